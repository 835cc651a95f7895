/* Steers round robots to their goals, past each other and past obstacles.
 * Robots and discs are numbered from 0, in the order given. A robot can move in any direction, and holds its velocity
 * for one step. A fleet belongs to one thread at a time; different fleets share nothing. */
#ifndef RELIEF_FLEET_H
#define RELIEF_FLEET_H

#include <relief/grid.h>

enum { RELIEF_FLEET_MAX_ROBOTS = 1 << 22, RELIEF_FLEET_MAX_OBSTACLES = 1 << 24 };

typedef enum relief_fleet_method {
    RELIEF_FLEET_ROUTES, /* follows routes around obstacles, clears jams, and never makes contact */
    RELIEF_FLEET_FIELDS  /* the classic potential fields, which can be trapped and can collide */
} relief_fleet_method;

typedef struct relief_fleet_config {
    relief_fleet_method method; /* RELIEF_FLEET_ROUTES */
    double dt;                  /* seconds a step. 0.1 */
    double tolerance;           /* metres: a robot this near its goal has arrived. 0.2 */
    /* These hold for robots of 0.5 m radius at 2 m/s, and scale with each robot's size and speed. */
    struct {
        double k_robot;  /* m^2/s: the push from another robot. 0.5 */
        double k_side;   /* m^2/s: the sidestep to the right. 0.5 */
        double detect;   /* metres between surfaces at which both begin. 2 */
        double patience; /* seconds without progress before others must make way. 2 */
    } routes;
    struct {
        double k_goal;     /* m/s: the pull to the goal. 2 */
        double k_obstacle; /* m^2/s: the push from an obstacle. 2 */
        double k_robot;    /* m^2/s: the push from another robot. 2 */
        double k_side;     /* m^2/s: the sidestep to the right. 2 */
        double detect;     /* metres between surfaces at which the last three begin. 3 */
        double yield;      /* metres between centres within which a robot waits for a more urgent one. 1.5 */
        double eps;        /* metres, added to the distance to the goal; also the least gap. 1e-5 */
    } fields;
} relief_fleet_config;

RELIEF_API relief_fleet_config relief_fleet_default_config(void);
RELIEF_API const relief_setting *relief_fleet_settings(void);

typedef struct relief_fleet_robot {
    double start[2], goal[2]; /* metres: x and y. No default: NaN is refused */
    double radius;            /* metres. 0.5 */
    double max_speed;         /* metres a second. 2 */
    double max_acceleration;  /* m/s^2, for braking and turning too. 0, which is no limit */
    int priority;             /* the lower number goes first. 0 */
} relief_fleet_robot;

RELIEF_API relief_fleet_robot relief_fleet_default_robot(void);
RELIEF_API const relief_setting *relief_fleet_robot_settings(void);

typedef struct relief_fleet_disc {
    double x, y, radius; /* metres */
} relief_fleet_disc;

RELIEF_API const relief_setting *relief_fleet_disc_settings(void);

typedef struct relief_fleet_scene {
    const relief_fleet_robot *robots;
    size_t robot_count;
    const relief_fleet_disc *obstacles;
    size_t obstacle_count;
    const relief_grid *map; /* uint8_t costs, or NULL. Any cost over 252, and all outside it, is an obstacle */
} relief_fleet_scene;

typedef struct relief_fleet relief_fleet;

/* Keeps nothing that `scene` points at. Starts or goals that overlap each other or an obstacle are RELIEF_BAD_INPUT,
 * and a goal that cannot be reached is RELIEF_NO_RESULT. The message names the robots. */
RELIEF_API relief_status relief_fleet_create(const relief_fleet_config *config, const relief_fleet_scene *scene,
                                             relief_fleet **fleet, relief_error *error);
RELIEF_API void relief_fleet_destroy(relief_fleet *fleet);

/* ---- All robots together ---- */

/* Chooses every velocity, and then moves every robot for `dt`. It allocates only to search for ways around obstacles;
 * if that fails, no robot has moved. */
RELIEF_API relief_status relief_fleet_step(relief_fleet *fleet, relief_error *error);

typedef enum relief_fleet_state { RELIEF_FLEET_MOVING, RELIEF_FLEET_WAITING, RELIEF_FLEET_ARRIVED } relief_fleet_state;

/* A robot at one moment: all that another needs to know of it. */
typedef struct relief_fleet_body {
    double position[2];      /* metres */
    double velocity[2];      /* metres a second, over the step that ended here */
    double radius;           /* metres, with the margin for an uncertain position */
    double max_acceleration; /* m/s^2; 0 for no limit */
    int priority;
    relief_fleet_state state;
} relief_fleet_body;

/* All zeros if there is no such robot. */
RELIEF_API relief_fleet_body relief_fleet_look(const relief_fleet *fleet, size_t robot);

/* How many robots have not arrived. */
RELIEF_API size_t relief_fleet_under_way(const relief_fleet *fleet);

/* Fills in each robot's gap, in metres, to the nearest robot or obstacle: negative in contact, and at most its radius.
 */
RELIEF_API void relief_fleet_gaps(relief_fleet *fleet, double *gaps);

/* Corrects where a robot is, between steps. It and the others keep `margin` metres more apart from then on. */
RELIEF_API relief_status relief_fleet_locate(relief_fleet *fleet, size_t robot, const double position[2], double margin,
                                             relief_error *error);

/* Gives a robot a new goal. One that is blocked or out of reach is refused, and the old one stays. */
RELIEF_API relief_status relief_fleet_send(relief_fleet *fleet, size_t robot, const double goal[2],
                                           relief_error *error);

typedef struct relief_fleet_report {
    uint64_t steps;
    uint64_t jam_moves;  /* the moves, of one robot for one step, that were chosen to clear a jam */
    size_t route_fields; /* held now: one for each robot that cannot see its goal */
    size_t route_bytes;
} relief_fleet_report;

RELIEF_API relief_fleet_report relief_fleet_sum_up(const relief_fleet *fleet);

/* ---- One robot, on board ---- */

/* Steps one robot alone; its fleet need hold no other. `others` are what its neighbours' relief_fleet_look gave at
 * the start of this step, in any order, and `moved` is what to tell them next: drive at its velocity.
 * Robots that all step at the same times never make contact. No jam is cleared, since that takes a joint decision. */
RELIEF_API relief_status relief_fleet_step_one(relief_fleet *fleet, size_t robot, const relief_fleet_body *others,
                                               size_t count, relief_fleet_body *moved, relief_error *error);

#endif
