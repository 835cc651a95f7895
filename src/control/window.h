/* The controller's own copy of the terrain around the robot, in the form that rollouts read.
 * An apron of unknown cells lies all round it, so that no loop needs a test for the edge. */
#ifndef RELIEF_CONTROL_WINDOW_H
#define RELIEF_CONTROL_WINDOW_H

#include "control/backend.h"

enum { STAMP_RUN = 16, STAMP_STRIDE = 2 * MOST_REACH_CELLS + STAMP_RUN, MOST_CELLS = MOST_SIDE * (MOST_SIDE + 1) };

/* For each cell around an obstacle, the headings at which a footprint centred there meets it. */
typedef struct stamp {
    int reach; /* cells from the middle to the edge */
    uint32_t headings[2 * MOST_REACH_CELLS + 1][STAMP_STRIDE];
} stamp;

/* What is averaged or maximised over the ground under the robot. */
enum { GRADE_PLANE, NORMAL_X_PLANE, NORMAL_Y_PLANE, KNOWN_PLANE, SPREAD_PLANES };

typedef struct terrain_window {
    relief_grid grid;  /* of `cost`; its values are NULL until terrain is set */
    int apron, spread; /* cells: the apron's width, and half the robot's */
    int pooling;       /* the terrain's cells along the side of one of these */
    int corner[2];     /* the terrain's cell at the window's first */
    stamp body, berth;
    uint8_t cost[MOST_CELLS];
    uint32_t blocked[MOST_CELLS], near[MOST_CELLS], surface[MOST_CELLS];
    float planes[SPREAD_PLANES][MOST_CELLS], scratch[MOST_CELLS];
} terrain_window;

/* In whole turns, from -0.5 to 0.5. */
static inline float turns_of(double yaw) { return (float)remainder(yaw / (2 * PI), 1); }

/* The robot's rectangle, seen from a cell that is not turned with it. */
typedef struct robot_box {
    float ahead_x, ahead_y, half_length, half_width;
} robot_box;

/* Whether it meets a square whose centre is (dx, dy) from its own: no side of either may separate them. */
PORTABLE bool meets_square(robot_box box, float dx, float dy, float half_side) {
    float c = fabsf(box.ahead_x), s = fabsf(box.ahead_y);
    return fabsf(dx * box.ahead_x + dy * box.ahead_y) <= box.half_length + half_side * (c + s) &&
           fabsf(dy * box.ahead_x - dx * box.ahead_y) <= box.half_width + half_side * (c + s) &&
           fabsf(dx) <= half_side + box.half_length * c + box.half_width * s &&
           fabsf(dy) <= half_side + box.half_length * s + box.half_width * c;
}

/* Fills a window that has been placed, but for `near`. The robot's box is centred (x, y) metres from its corner. */
typedef void window_filler(terrain_window *w, const relief_terrain *terrain, robot_box robot, float x, float y);

relief_status relief_take_terrain(terrain_window *w, const relief_control_config *config, const relief_terrain *terrain,
                                  relief_placement at, window_filler *fill, relief_error *error);

#endif
