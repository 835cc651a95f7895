/* Places the window on the terrain, and makes the collision masks for its cell size. */
#include "control/window.h"

#include "base/error.h"
#include "control/kernels/vehicle.h"

enum { MIN_WINDOW_CELLS = 16 }; /* Along a side. The filters need this many to fill their vectors. */

/* Metres. These lie far beyond any real map, and keep positions exact enough in a float. */
#define MIN_RESOLUTION 1e-4
#define MAX_RESOLUTION 100.0

#define MAX_CELL_INDEX 1e9 /* This keeps sums of cell indices within an int. */

/* Cells. An obstacle is grown by a quarter of a cell on each side, since the robot is seldom at its own
 * cell's centre. */
#define OBSTACLE_HALF_SIDE 0.75

static void build_mask(collision_mask *mask, const double footprint[2], double margin, double cell) {
    robot_box box = {0, 0, (float)(footprint[0] / 2 + margin), (float)(footprint[1] / 2 + margin)};
    float half_diagonal = sqrtf(squared(box.half_length) + squared(box.half_width));
    int radius = min_int((int)(half_diagonal / cell) + 1, MAX_MASK_RADIUS);
    memset(mask, 0, sizeof *mask);
    mask->radius = radius;
    for (int bin = 0; bin <= HEADING_BINS; bin++) {
        float yaw_turns = (float)bin / (2 * HEADING_BINS) - 0.25f;
        box.cos_yaw = cosine_of_turns(yaw_turns);
        box.sin_yaw = sine_of_turns(yaw_turns);
        for (int y = -radius; y <= radius; y++)
            for (int x = -radius; x <= radius; x++)
                if (box_touches_square(box, (float)(x * cell), (float)(y * cell), (float)(OBSTACLE_HALF_SIDE * cell)))
                    mask->headings[y + radius][x + radius] |= 1u << bin;
    }
}

static relief_status check_terrain(const relief_grid *cost, relief_placement at, relief_error *error) {
    if (!cost->values || cost->width < 1 || cost->height < 1) return REFUSE(error, "the terrain has no cost grid");
    if (!(cost->resolution >= MIN_RESOLUTION && cost->resolution <= MAX_RESOLUTION))
        return REFUSE(error, "the terrain's resolution is %g m, but must be from %g to %g", cost->resolution,
                      MIN_RESOLUTION, MAX_RESOLUTION);
    if (!isfinite(cost->origin[0] + cost->origin[1])) return REFUSE(error, "the terrain's origin is not finite");
    if (!isfinite(at.x + at.y + at.yaw)) return REFUSE(error, "the robot's placement is not finite");
    if (fabs(at.x - cost->origin[0]) + fabs(at.y - cost->origin[1]) > MAX_CELL_INDEX * cost->resolution)
        return REFUSE(error, "the robot at (%g, %g) is nowhere near the terrain: are they in one frame?", at.x, at.y);
    return RELIEF_OK;
}

/* Fine cells are pooled, so that time and memory do not depend on the terrain's size or resolution. */
static void choose_cell_size(terrain_window *window, const relief_control_config *config, double resolution) {
    const double *footprint = config->robot.footprint;
    double berth = fmax(config->berth, config->robot.margin);
    double berth_radius = hypot(footprint[0] / 2 + berth, footprint[1] / 2 + berth);
    double min_cell = fmax(config->window / MAX_WINDOW_CELLS, berth_radius / (MAX_MASK_RADIUS - 1));
    window->pooling = (int)ceil(min_cell / resolution);
    double cell = window->pooling * resolution;
    if (cell == window->grid.resolution) return;

    build_mask(&window->body_mask, footprint, config->robot.margin, cell);
    build_mask(&window->berth_mask, footprint, berth, cell);
    window->padding = window->berth_mask.radius + 1;
    window->filter_radius = (int)(fmin(footprint[0], footprint[1]) / 2 / cell + 0.5);
    int inner_cells = clamp_int((int)ceil(config->window / cell), MIN_WINDOW_CELLS, MAX_WINDOW_CELLS);
    window->grid.width = inner_cells + 2 * window->padding;
    window->grid.height = window->grid.width;
    window->grid.resolution = cell;
}

relief_status relief_control_place_window(terrain_window *window, const relief_control_config *config,
                                          const relief_grid *cost, relief_placement at, relief_error *error) {
    relief_grid *grid = &window->grid;
    grid->values = NULL;
    TRY(check_terrain(cost, at, error));
    choose_cell_size(window, config, cost->resolution);
    float yaw_turns = yaw_to_turns(at.yaw);
    const double position[2] = {at.x + config->robot.footprint_offset * cosine_of_turns(yaw_turns),
                                at.y + config->robot.footprint_offset * sine_of_turns(yaw_turns)};
    for (int axis = 0; axis < 2; axis++) {
        int centre = (int)floor((position[axis] - cost->origin[axis]) / grid->resolution);
        window->corner[axis] = (centre - grid->width / 2) * window->pooling;
        grid->origin[axis] = cost->origin[axis] + window->corner[axis] * cost->resolution;
    }
    window->robot = (robot_box){cosine_of_turns(yaw_turns), sine_of_turns(yaw_turns),
                                (float)(config->robot.footprint[0] / 2), (float)(config->robot.footprint[1] / 2)};
    for (int axis = 0; axis < 2; axis++)
        window->robot_at[axis] = (float)(position[axis] - grid->origin[axis]);
    return RELIEF_OK;
}
