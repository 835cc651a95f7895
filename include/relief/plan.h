/* Paths over a cost grid, for a car-like robot or one that turns on the spot: hybrid A* and a state lattice.
 * One thread at a time may use a planner. Separate planners share nothing, and may read the same terrain. */
#ifndef RELIEF_PLAN_H
#define RELIEF_PLAN_H

#include <relief/grid.h>

/* Ground to drive on. It only points at grids, such as a mapper's layers. */
typedef struct relief_terrain {
    relief_grid cost;                 /* uint8_t: not inflated; the inscribed cost counts as lethal */
    const float *normal_x, *normal_y; /* laid out like the cost, NaN where unknown. NULL: the ground is level */
} relief_terrain;

/* A large map that is mostly unknown, such as that of a long route, is better held as square tiles. */
enum { RELIEF_TILE_CELLS = 64 };

typedef struct relief_terrain_tile {
    uint8_t cost[RELIEF_TILE_CELLS * RELIEF_TILE_CELLS]; /* row by row, as in a grid */
    float normal_x[RELIEF_TILE_CELLS * RELIEF_TILE_CELLS], normal_y[RELIEF_TILE_CELLS * RELIEF_TILE_CELLS];
} relief_terrain_tile;

typedef struct relief_tiled_terrain {
    relief_grid extent; /* the size and place of the whole; its values are not read */
    /* Row by row from the origin, with the width and the height rounded up to whole tiles. NULL where all is unknown */
    const relief_terrain_tile *const *tiles;
} relief_tiled_terrain;

/* ---- Creating a planner ---- */

typedef struct relief_planner relief_planner;
typedef struct relief_lattice relief_lattice;

typedef enum relief_planner_kind { RELIEF_PLANNER_HYBRID, RELIEF_PLANNER_LATTICE } relief_planner_kind;
typedef enum relief_permission { RELIEF_FORBIDDEN, RELIEF_ALLOWED } relief_permission;

typedef struct relief_plan_config {
    relief_planner_kind planner; /* default RELIEF_PLANNER_HYBRID */
    relief_permission reversing; /* default RELIEF_ALLOWED */
    relief_permission unknown;   /* crossing unknown cells, and leaving the grid. Default RELIEF_FORBIDDEN */
    struct {
        double turning_radius;     /* metres, of the pose; 0 turns on the spot. Default 3.9 */
        double footprint[2];       /* metres: length and width. Default 2, 1.2 */
        double margin;             /* metres kept clear all round, except near an end that has less. Default 0.03 */
        double max_side_slope_deg; /* of roll. Default 15 */
        double footprint_offset;   /* metres from the pose forward to the footprint's centre. Default 0 */
    } robot;
    struct {
        double max;                  /* metres a second. Default 2 */
        double reverse;              /* metres a second. Default 1 */
        double rough;                /* metres a second, on the highest grade and on unknown ground. Default 0.4 */
        double acceleration;         /* metres a second squared. Default 1 */
        double deceleration;         /* metres a second squared. Default 1.5 */
        double lateral_acceleration; /* metres a second squared, in turns. Default 0.8 */
        double rotation;             /* radians a second, on the spot. Default 1 */
    } speed;
    /* A metre of path counts as 1 + terrain * grade / 252 metres, by the worst grade beside or under the robot. */
    struct {
        double terrain;    /* default 4 */
        int unknown;       /* the grade, 0 to 252, of unknown ground where it is allowed. Default 60 */
        int near_obstacle; /* the grade of ground within about a quarter of the width of a blocked cell. Default 20 */
        double reverse;    /* the factor on a metre driven backwards. Default 2 */
        double cusp;       /* metres that a change of direction counts as. Default 4 */
    } cost;
    struct {
        int headings;   /* 16 or 24. Default 16 */
        double spacing; /* metres between its points, whatever the map's cells. Default 0: turning_radius / 32 */
        const relief_lattice *primitives; /* used in place of generated ones, and copied. Default NULL */
    } lattice;
    struct {
        double greed;                /* weighs the heuristic: more is faster, and may go further round. Default 1.3 */
        relief_permission shortcuts; /* that straighten the path once it is found. Default RELIEF_ALLOWED */
        double max_seconds;          /* default 5 */
        double max_memory_mb;        /* default 1000 */
        int max_expansions;          /* a limit that repeats from run to run. Default 0: none */
    } search;
    /* The path ends at the goal if it can, and else near it. It ends with whichever allowed yaw is cheapest. */
    struct {
        double tolerance;         /* metres. Default 0 */
        double yaw_tolerance_deg; /* to each side; 180 is any yaw. Default 0 */
    } goal;
} relief_plan_config;

RELIEF_API relief_plan_config relief_plan_default_config(void);
RELIEF_API const relief_setting *relief_plan_settings(void);

RELIEF_API relief_status relief_planner_create(const relief_plan_config *config, relief_planner **planner,
                                               relief_error *error);
RELIEF_API void relief_planner_destroy(relief_planner *planner);

/* ---- Planning ---- */

typedef struct relief_plan_request {
    relief_placement start, goal; /* in the terrain's frame */
    double start_speed;           /* metres a second, negative backwards; 0 at rest */
} relief_plan_request;

typedef struct relief_path_pose {
    double x, y, yaw; /* yaw is where the robot faces, from -pi to pi */
    double curvature; /* per metre, on to the next pose; positive to the left, and infinite on the spot */
    double speed;     /* metres a second, never negative; 0 at the goal, at a cusp and on the spot */
    double distance;  /* metres driven since the start */
    double time;      /* seconds since the start */
    int direction;    /* 1 forwards or -1 backwards, on to the next pose; the last pose repeats the one before */
    uint8_t cost;     /* the worst under the footprint */
} relief_path_pose;

typedef enum relief_plan_outcome {
    RELIEF_PLAN_FOUND,
    RELIEF_PLAN_START_BLOCKED,
    RELIEF_PLAN_GOAL_BLOCKED,
    RELIEF_PLAN_NO_PATH,
    RELIEF_PLAN_LIMIT_REACHED, /* of time, memory or expansions; there may still be a path */
    RELIEF_PLAN_FAILED         /* bad input, or an allocation failed */
} relief_plan_outcome;

typedef struct relief_path {
    relief_plan_outcome outcome;
    const relief_path_pose *poses; /* at most 0.1 m apart, from the exact start to the goal */
    size_t count;                  /* 0 unless a path was found */
    int cusps;                     /* changes of direction */
    size_t expansions;             /* states that the search visited */
    size_t memory_bytes;           /* that the planner holds */
    double prepare_ms;             /* of CPU time, to read through the terrain's cells */
    double search_ms;              /* of CPU time, for all the rest */
} relief_path;

/* Anything but a path is RELIEF_NO_RESULT with a message, and the outcome in `path` says which it was.
 * The terrain is read only during the call. The poses are lent until the planner's next call.
 * A planner keeps its memory, so planning again on a grid of the same size seldom allocates. */
RELIEF_API relief_status relief_plan(relief_planner *planner, const relief_terrain *terrain,
                                     const relief_plan_request *request, relief_path *path, relief_error *error);

/* The same on tiles, with memory and time that follow their number. If unknown ground is allowed, the path crosses it
 * only near a tile, or near the straight line from the start to the goal. */
RELIEF_API relief_status relief_plan_tiled(relief_planner *planner, const relief_tiled_terrain *terrain,
                                           const relief_plan_request *request, relief_path *path, relief_error *error);

/* ---- Lattices ---- */

/* One arc and one straight, in either order, from a lattice point to another. */
typedef struct relief_primitive {
    int from, to; /* headings, by index */
    int cells[2]; /* how far it goes along x and y, in spacings */
} relief_primitive;

enum { RELIEF_MAX_HEADINGS = 64, RELIEF_MAX_PRIMITIVES = 1024 };

struct relief_lattice {
    double turning_radius; /* metres; no primitive turns tighter */
    double spacing;        /* metres */
    int heading_count, primitive_count;
    double headings[RELIEF_MAX_HEADINGS];               /* radians, rising from 0 to under 2 pi */
    relief_primitive primitives[RELIEF_MAX_PRIMITIVES]; /* forwards; reversing mirrors them */
};

/* For each of 16 or 24 headings: a straight, and the shortest turns to two headings on either side.
 * A spacing of 0 is turning_radius / 32. */
RELIEF_API relief_status relief_lattice_generate(double turning_radius, double spacing, int headings,
                                                 relief_lattice *lattice, relief_error *error);

/* Whether every primitive can be driven, and every heading can reach every other. */
RELIEF_API relief_status relief_lattice_check(const relief_lattice *lattice, relief_error *error);

typedef struct relief_primitive_shape {
    double length; /* metres in all; 0 if no arc and straight join the primitive's ends */
    double turn;   /* radians, positive to the left */
    double radius; /* metres; 0 for a straight */
} relief_primitive_shape;

RELIEF_API relief_primitive_shape relief_primitive_measure(const relief_lattice *lattice,
                                                           const relief_primitive *primitive);

/* The pose `distance` metres along, from the primitive's start and in the lattice's axes. Its yaw is 0 to 2 pi. */
RELIEF_API relief_placement relief_primitive_at(const relief_lattice *lattice, const relief_primitive *primitive,
                                                double distance);

#endif
