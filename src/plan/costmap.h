/* The terrain in the form that a search reads: one bit a cell for collision checks, and square blocks of cells for
 * costs and the heuristic. The size of a block follows the robot, so a finer terrain has no more blocks.
 * Poses are in metres from the costmap's own corner. Blocks describe where the footprint's centre can be. */
#ifndef RELIEF_PLAN_COSTMAP_H
#define RELIEF_PLAN_COSTMAP_H

#include "plan/curves.h"
#include "plan/pages.h"
#include "plan/terrain_source.h"

enum { BLOCK_CLOSED = 255 }; /* The grade of a block that cannot hold the robot's centre anywhere. */

/* The bits of `neighbours`. */
enum { EAST = 1, SOUTH = 2, WEST = 4, NORTH = 8, NORTH_EAST = 16, SOUTH_WEST = 32, NORTH_WEST = 64, SOUTH_EAST = 128 };

/* The bit numbers of `steep_axes`. */
enum { AXIS_X, AXIS_RISING, AXIS_Y, AXIS_FALLING, AXIS_COUNT };

enum { START, GOAL }; /* The two ends of a path. */

typedef struct goal_region {
    pose2d pose;
    double position_tolerance; /* Metres. */
    double yaw_tolerance;      /* Radians to each side. */
} goal_region;

typedef struct costmap {
    terrain_source terrain;
    const relief_plan_config *config;
    motion_model model;
    double step;         /* Metres. No segment of a route is longer. */
    double pose_spacing; /* Metres. No two poses of a path are further apart. */
    float max_roll_sine;
    double footprint_offset; /* Metres from a pose forward to the footprint's centre. */
    goal_region goal;
    pose2d ends[2];           /* The start, and the pose in the goal region that the search aims at. */
    bool end_lacks_margin[2]; /* Whether an obstacle lies within the margin at that end. */

    /* The cells cover the terrain, any unknown ground around it that may be crossed, and an occupied border. */
    int width, height;
    page_table pages;                /* Only for a tiled terrain. */
    int stored_width, stored_height; /* Of the stack of pages, or else the same as the above. */
    int row_words;                   /* 64-bit words in a row of `occupied`. */
    int terrain_offset[2];           /* The cell that holds the terrain's first cell. */
    double origin[2];
    double cells_per_metre;
    buffer occupied; /* One bit a cell. */

    /* The stored blocks have a border of closed ones. Each buffer holds one byte a block. */
    int block_cells; /* Along the side of a block. */
    int block_columns, block_rows;
    double block_size, blocks_per_metre;
    buffer grades;     /* The worst grade within about half the robot's width. */
    buffer steep_axes; /* The axes along which the robot would roll too far. */
    buffer neighbours; /* The neighbouring blocks that the robot can pass to. See connectivity.h. */

    float cost_factors[256]; /* The cost of a metre at each grade. */
    buffer scratch;
    buffer footprint_cells; /* A copy of the tiled terrain under one footprint. */
} costmap;

/* Fills in all but `end_lacks_margin`, the closed blocks and the neighbours. That is enough for collision checks. */
bool relief_costmap_build(costmap *map, const terrain_source *terrain, const relief_plan_request *request,
                          plan_budget *budget);

/* The worst cost of the terrain under a footprint that is grown by `extra` metres in length and in width.
 * The placement is in the terrain's frame. */
uint8_t relief_costmap_footprint_cost(const costmap *map, relief_placement at, double extra);

/* The radius of the tightest arcs. A robot that can spin has arcs too, so that it need not stop for every turn. */
static inline double arc_radius(const relief_plan_config *config) {
    if (config->robot.turning_radius > 0) return config->robot.turning_radius;
    return max_double(config->robot.footprint[0], config->robot.footprint[1]);
}

static inline bool is_paged(const costmap *map) { return map->terrain.tiles != NULL; }
static inline bool goal_is_exact(const costmap *map) {
    return map->goal.position_tolerance == 0 && map->goal.yaw_tolerance == 0;
}

/* The radius of the disc that the robot covers at every yaw. */
static inline double inscribed_radius(const costmap *map) {
    return 0.5 * min_double(map->config->robot.footprint[0], map->config->robot.footprint[1]);
}

/* Whether any of `count` bits differs from the bits of `expected`. It reads up to seven bytes past them. */
static inline bool any_bit_differs(const uint8_t *bits, unsigned first, unsigned count, uint64_t expected) {
    enum { BITS_PER_READ = 56 }; /* A read starts at a whole byte, so it may waste seven of its 64 bits. */
    for (;;) {
        uint64_t word;
        memcpy(&word, bits + first / 8, sizeof word);
        word = (word ^ expected) >> first % 8;
        if (count <= BITS_PER_READ) return word & (((uint64_t)1 << count) - 1);
        if (word) return true;
        first += BITS_PER_READ;
        count -= BITS_PER_READ;
    }
}

static inline bool costmap_contains(const costmap *map, double x, double y) {
    return x >= 0 && y >= 0 && x * map->cells_per_metre < map->width && y * map->cells_per_metre < map->height;
}

/* The index of a block of the area among the stored ones. It is 0, which is closed, for a block that no page holds. */
static inline int stored_block(const costmap *map, grid_index block) {
    if (is_paged(map)) {
        int page = page_of_block(&map->pages, block);
        if (page == NO_PAGE) return 0;
        grid_index corner = page_corner(&map->pages, page);
        block.column -= corner.column;
        block.row += page * page_side_blocks(&map->pages) - corner.row;
    }
    return (block.row + 1) * map->block_columns + block.column + 1;
}

/* The reverse: the block of the area that a stored block holds. Both are counted without the border. */
static inline grid_index area_block(const costmap *map, grid_index stored) {
    if (!is_paged(map)) return stored;
    int side = page_side_blocks(&map->pages);
    grid_index corner = page_corner(&map->pages, stored.row / side);
    return (grid_index){corner.column + stored.column, corner.row + stored.row % side};
}

/* The costmap must contain the position in both of these. */
static inline grid_index area_block_at(const costmap *map, double x, double y) {
    return (grid_index){(int)(x * map->blocks_per_metre), (int)(y * map->blocks_per_metre)};
}

static inline int block_at(const costmap *map, double x, double y) {
    return stored_block(map, area_block_at(map, x, y));
}

static inline uint8_t block_grade(const costmap *map, int block) { return ((const uint8_t *)map->grades.data)[block]; }

/* The cost of a metre at a position. It is infinite where the robot's centre cannot be. */
static inline float cost_factor_at(const costmap *map, double x, double y) {
    return costmap_contains(map, x, y) ? map->cost_factors[block_grade(map, block_at(map, x, y))] : INFINITY;
}

static inline surface_normal normal_of_cell(const costmap *map, int column, int row) {
    return terrain_normal(&map->terrain, column - map->terrain_offset[0], row - map->terrain_offset[1]);
}

#endif
