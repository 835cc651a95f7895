/* The controller's local costmap: its own copy of the terrain around the robot, in the form that rollouts read.
 * It is padded with unknown cells, so that no loop needs a test for the edge. */
#ifndef RELIEF_CONTROL_WINDOW_H
#define RELIEF_CONTROL_WINDOW_H

#include "control/kernels/problem.h"

/* These limits let the window be allocated once. A finer terrain is pooled to fit them. */
enum {
    MAX_WINDOW_CELLS = 256, /* Along a side, without the padding. */
    MAX_MASK_RADIUS = 32,   /* Cells from the robot's centre to the far corner of its berth. */
    MAX_PADDED_CELLS = MAX_WINDOW_CELLS + 2 * (MAX_MASK_RADIUS + 1)
};

enum {
    MASK_VECTOR = 16, /* Words of a mask's row that are applied at once. */
    MASK_STRIDE = 2 * MAX_MASK_RADIUS + MASK_VECTOR,
    WINDOW_CAPACITY = MAX_PADDED_CELLS * (MAX_PADDED_CELLS + 1) /* The spare row takes a mask's last vector. */
};

/* For each cell around an obstacle, the headings at which a footprint centred there touches that obstacle. */
typedef struct collision_mask {
    int radius; /* Cells from the centre to the edge. */
    uint32_t headings[2 * MAX_MASK_RADIUS + 1][MASK_STRIDE];
} collision_mask;

/* The values that are filtered over the ground under the robot. */
enum { GRADE_PLANE, NORMAL_X_PLANE, NORMAL_Y_PLANE, KNOWN_PLANE, PLANE_COUNT };

typedef struct robot_box {
    float cos_yaw, sin_yaw, half_length, half_width;
} robot_box;

typedef struct terrain_window {
    relief_grid grid;  /* A view of `cost`. Its values are NULL until a terrain is set. */
    int padding;       /* Cells on each side. */
    int filter_radius; /* Cells in half the robot's width. */
    int pooling;       /* The terrain's cells along the side of one of the window's. */
    int corner[2];     /* The terrain's cell at the window's first cell. */
    robot_box robot;   /* As it stood when the terrain was set. */
    float robot_at[2]; /* Metres from the window's corner to its centre. */
    collision_mask body_mask, berth_mask;

    /* What lies above is set when the window is placed. The rest is filled by kernels/tables.h. */
    uint8_t cost[WINDOW_CAPACITY];
    uint32_t blocked[WINDOW_CAPACITY], near[WINDOW_CAPACITY], surface[WINDOW_CAPACITY]; /* See terrain_tables. */
    float planes[PLANE_COUNT][WINDOW_CAPACITY];
    float scratch[WINDOW_CAPACITY];
} terrain_window;

/* Radians to whole turns, from -0.5 to 0.5. */
static inline float yaw_to_turns(double yaw) { return (float)remainder(yaw / (2 * PI), 1); }

/* The separating axis test, for an axis-aligned square whose centre is (dx, dy) from the box's. */
PORTABLE bool box_touches_square(robot_box box, float dx, float dy, float half_side) {
    float c = fabsf(box.cos_yaw);
    float s = fabsf(box.sin_yaw);
    return fabsf(dx * box.cos_yaw + dy * box.sin_yaw) <= box.half_length + half_side * (c + s) &&
           fabsf(dy * box.cos_yaw - dx * box.sin_yaw) <= box.half_width + half_side * (c + s) &&
           fabsf(dx) <= half_side + box.half_length * c + box.half_width * s &&
           fabsf(dy) <= half_side + box.half_length * s + box.half_width * c;
}

/* What to fill a placed window from. */
typedef struct table_job {
    relief_terrain terrain; /* If it has no costs, only the movers have changed. */
    relief_mover movers[RELIEF_MAX_MOVERS];
    int mover_count;
} table_job;

/* Centres the window on the robot. Its grid has no values until the caller has filled it. */
relief_status relief_control_place_window(terrain_window *window, const relief_control_config *config,
                                          const relief_grid *cost, relief_placement at, relief_error *error);

#endif
