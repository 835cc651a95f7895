/* Places the window on the terrain, and makes the footprint's stamps for its cells. */
#include "control/window.h"

#include "base/error.h"
#include "control/kernels/vehicle.h"

enum { FEWEST_WINDOW_CELLS = 16 };
#define FINEST_CELL 1e-4 /* metres */
#define COARSEST_CELL 100.0
#define FAR_CELLS 1e9 /* keeps sums of cell numbers within an int */

/* The obstacle's cell is grown by a quarter to each side, since the robot is seldom at the centre of its own. */
static void make_stamp(stamp *s, const double footprint[2], double margin, double cell) {
    robot_box box = {0, 0, (float)(footprint[0] / 2 + margin), (float)(footprint[1] / 2 + margin)};
    memset(s, 0, sizeof *s);
    s->reach = min_int((int)(sqrtf(squared(box.half_length) + squared(box.half_width)) / cell) + 1, MOST_REACH_CELLS);
    for (int heading = 0; heading <= HEADINGS; heading++) {
        float turns = (float)heading / (2 * HEADINGS) - 0.25f;
        box.ahead_x = cosine_of_turns(turns), box.ahead_y = sine_of_turns(turns);
        for (int y = -s->reach; y <= s->reach; y++)
            for (int x = -s->reach; x <= s->reach; x++)
                if (meets_square(box, (float)(x * cell), (float)(y * cell), (float)(0.75 * cell)))
                    s->headings[y + s->reach][x + s->reach] |= 1u << heading;
    }
}

static relief_status check_terrain(const relief_grid *cost, relief_placement at, relief_error *error) {
    if (!cost->values || cost->width < 1 || cost->height < 1) return REFUSE(error, "the terrain has no cost grid");
    if (!(cost->resolution >= FINEST_CELL && cost->resolution <= COARSEST_CELL))
        return REFUSE(error, "the terrain's resolution is %g m, but must be from %g to %g", cost->resolution,
                      FINEST_CELL, COARSEST_CELL);
    if (!isfinite(cost->origin[0] + cost->origin[1])) return REFUSE(error, "the terrain's origin is not finite");
    if (!isfinite(at.x + at.y + at.yaw)) return REFUSE(error, "the robot's placement is not finite");
    if (fabs(at.x - cost->origin[0]) + fabs(at.y - cost->origin[1]) > FAR_CELLS * cost->resolution)
        return REFUSE(error, "the robot at (%g, %g) is nowhere near the terrain: are they in one frame?", at.x, at.y);
    return RELIEF_OK;
}

/* Fine cells are pooled, so that time and memory do not depend on the terrain's size or resolution. */
static void fit_cells(terrain_window *w, const relief_control_config *config, double resolution) {
    const double *footprint = config->robot.footprint;
    double berth = fmax(config->berth, config->robot.margin);
    double reach = hypot(footprint[0] / 2 + berth, footprint[1] / 2 + berth);
    w->pooling = (int)ceil(fmax(config->window / MOST_WINDOW_CELLS, reach / (MOST_REACH_CELLS - 1)) / resolution);
    double cell = w->pooling * resolution;
    if (cell == w->grid.resolution) return;
    make_stamp(&w->body, footprint, config->robot.margin, cell), make_stamp(&w->berth, footprint, berth, cell);
    w->apron = w->berth.reach + 1, w->spread = (int)(fmin(footprint[0], footprint[1]) / 2 / cell + 0.5);
    int inside = clamp_int((int)ceil(config->window / cell), FEWEST_WINDOW_CELLS, MOST_WINDOW_CELLS);
    w->grid.width = w->grid.height = inside + 2 * w->apron;
    w->grid.resolution = cell;
}

relief_status relief_take_terrain(terrain_window *w, const relief_control_config *config, const relief_terrain *terrain,
                                  relief_placement at, window_filler *fill, relief_error *error) {
    const relief_grid *cost = &terrain->cost;
    w->grid.values = NULL;
    TRY(check_terrain(cost, at, error));
    fit_cells(w, config, cost->resolution);
    for (int k = 0; k < 2; k++) {
        int middle = (int)floor(((k ? at.y : at.x) - cost->origin[k]) / w->grid.resolution);
        w->corner[k] = (middle - w->grid.width / 2) * w->pooling;
        w->grid.origin[k] = cost->origin[k] + w->corner[k] * cost->resolution;
    }
    float turns = turns_of(at.yaw);
    robot_box robot = {cosine_of_turns(turns), sine_of_turns(turns), (float)(config->robot.footprint[0] / 2),
                       (float)(config->robot.footprint[1] / 2)};
    fill(w, terrain, robot, (float)(at.x - w->grid.origin[0]), (float)(at.y - w->grid.origin[1]));
    w->grid.values = w->cost;
    return RELIEF_OK;
}
