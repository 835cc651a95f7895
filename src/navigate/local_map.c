#include "navigate/local_map.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/placement.h"
#include "navigate/cells.h"

#define MOVER_LOOKAHEAD 2.0 /* Seconds. */
#define RIM_WIDTH 0.3       /* Metres from the rim of a drop to where a low sensor proves it. */
#define MAX_RIM_CELLS 6     /* This bounds the work on fine cells. */

relief_status relief_local_map_create(local_map *local, size_t cells, relief_error *error) {
    local->cost = malloc(cells);
    local->lasting_cost = malloc(cells);
    local->normal_x = malloc(cells * sizeof(float));
    local->normal_y = malloc(cells * sizeof(float));
    return local->cost && local->lasting_cost && local->normal_x && local->normal_y ? RELIEF_OK : OUT_OF_MEMORY(error);
}

void relief_local_map_free(local_map *local) {
    free(local->cost);
    free(local->lasting_cost);
    free(local->normal_x);
    free(local->normal_y);
}

/* A drop is proven only some way past its rim, where rays have gone deep enough. The unseen strip between belongs to
 * it, and the robot must keep its margin from that too. */
static void widen_drops(local_map *local, const uint8_t *reasons) {
    const relief_grid *grid = &local->terrain.cost;
    const uint8_t *end = reasons + (size_t)grid->width * grid->height;
    const uint8_t *drop = memchr(reasons, RELIEF_REASON_DROP, (size_t)(end - reasons));
    for (; drop; drop = memchr(drop + 1, RELIEF_REASON_DROP, (size_t)(end - drop - 1))) {
        int index = (int)(drop - reasons);
        double reach = fmin(RIM_WIDTH, MAX_RIM_CELLS * grid->resolution);
        cell_box box = cells_around(grid, cell_x(grid, index % grid->width), cell_y(grid, index / grid->width), reach);
        EACH_CELL(box, column, row) {
            uint8_t *cost = &local->cost[row * grid->width + column];
            if (*cost == RELIEF_COST_UNKNOWN) *cost = RELIEF_COST_LETHAL;
        }
    }
}

static void clear_vouched_ground(local_map *local, disc vouched) {
    const relief_grid *grid = &local->terrain.cost;
    cell_box box = cells_around(grid, vouched.x, vouched.y, vouched.radius);
    EACH_CELL(box, column, row) {
        uint8_t *cost = &local->cost[row * grid->width + column];
        if (*cost == RELIEF_COST_UNKNOWN && cell_is_within(grid, column, row, vouched.x, vouched.y, vouched.radius))
            *cost = 0;
    }
}

relief_status relief_local_map_copy(local_map *local, relief_map *map, mover_finder *finder, disc vouched, double time,
                                    relief_placement at, relief_error *error) {
    relief_grid grid = relief_map_layer(map, RELIEF_LAYER_COST);
    const uint8_t *reasons = relief_map_layer(map, RELIEF_LAYER_REASON).values;
    const float *normal_x = relief_map_layer(map, RELIEF_LAYER_NORMAL_X).values;
    const float *normal_y = relief_map_layer(map, RELIEF_LAYER_NORMAL_Y).values;
    if (!grid.values || !reasons || !normal_x || !normal_y)
        return FAIL(error, RELIEF_UNAVAILABLE, "the mapper's layers cannot be read");
    relief_movers_update(finder, &grid, reasons, time, at);
    memcpy(local->movers, finder->movers, sizeof local->movers);
    local->mover_count = finder->count;

    size_t cells = (size_t)grid.width * grid.height;
    grid.values = memcpy(local->cost, grid.values, cells);
    local->terrain = (relief_terrain){grid, memcpy(local->normal_x, normal_x, cells * sizeof(float)),
                                      memcpy(local->normal_y, normal_y, cells * sizeof(float))};
    widen_drops(local, reasons);
    clear_vouched_ground(local, vouched);
    memcpy(local->lasting_cost, local->cost, cells);
    relief_movers_erase(finder, &grid, local->lasting_cost);
    return RELIEF_OK;
}

/* The robot tilts with the mean normal of the ground between its wheels. */
double relief_local_map_roll(const local_map *local, const navigator_model *model, relief_placement base) {
    const relief_grid *grid = &local->terrain.cost;
    const relief_control_config *control = &model->config.control;
    relief_placement centre = placement_ahead(base, control->robot.footprint_offset);
    cell_box box =
        cells_around(grid, centre.x, centre.y, fmin(control->robot.footprint[0], control->robot.footprint[1]) / 2);
    double sum_x = 0;
    double sum_y = 0;
    int count = 0;
    EACH_CELL(box, column, row) {
        int cell = row * grid->width + column;
        if (local->cost[cell] >= RELIEF_COST_LETHAL || isnan(local->normal_x[cell] + local->normal_y[cell])) continue;
        sum_x += local->normal_x[cell];
        sum_y += local->normal_y[cell];
        count++;
    }
    return fabs(sum_y * cos(base.yaw) - sum_x * sin(base.yaw)) / max_int(count, 1);
}

bool relief_local_map_has_mover_near(const local_map *local, const navigator_model *model, relief_placement base,
                                     double time, double gap) {
    relief_placement centre = placement_ahead(base, model->config.control.robot.footprint_offset);
    for (const relief_mover *mover = local->movers; mover < local->movers + local->mover_count; mover++) {
        double dx = mover->x + mover->vx * (time - mover->time) - centre.x;
        double dy = mover->y + mover->vy * (time - mover->time) - centre.y;
        double closest_in = -(dx * mover->vx + dy * mover->vy) / (mover->vx * mover->vx + mover->vy * mover->vy);
        closest_in = clamp_double(closest_in, 0, MOVER_LOOKAHEAD);
        double distance = hypot(dx + mover->vx * closest_in, dy + mover->vy * closest_in);
        if (distance < model->body_radius + mover->radius + gap) return true;
    }
    return false;
}
