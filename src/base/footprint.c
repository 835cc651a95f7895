/* The worst cost under a rectangular footprint, at one pose or swept along a path. */
#include "base/box.h"
#include "base/cost.h"

/* A sweep is checked every half cell. The second limit bounds the work for a path that leads far off the grid. */
#define STEPS_PER_CELL 2
#define MAX_STEPS_PER_GRID_CELL 4.0 /* times the grid's width plus its height */

static int clamp_to_cells(double coordinate, int cells) { return (int)clamp_double(coordinate, 0, cells); }

uint8_t relief_footprint_cost(const relief_grid *cost, double length, double width, relief_placement at) {
    if (!cost->values || !isfinite(at.x + at.y + at.yaw + length + width)) return RELIEF_COST_UNKNOWN;
    double scale = 1 / cost->resolution;
    oriented_box box = box_at((at.x - cost->origin[0]) * scale, (at.y - cost->origin[1]) * scale, cos(at.yaw),
                              sin(at.yaw), 0.5 * fabs(length) * scale, 0.5 * fabs(width) * scale);
    uint8_t worst = box_is_within(&box, cost->width, cost->height) ? 0 : severity(RELIEF_COST_UNKNOWN);
    int first_row = clamp_to_cells(box.y - box.reach_y, cost->height);
    for (int row = first_row; row < cost->height && row <= box.y + box.reach_y; row++) {
        double first;
        double last;
        box_span(&box, row, &first, &last);
        const uint8_t *costs = (const uint8_t *)cost->values + (size_t)row * cost->width;
        int end = clamp_to_cells(last + 1, cost->width);
        for (int x = clamp_to_cells(first, cost->width); x < end; x++)
            worst = severity(costs[x]) > worst ? severity(costs[x]) : worst;
    }
    return severity(worst);
}

/* The rectangle at each step is enlarged by the furthest that any of its points moves in half a step. So no obstacle
 * can slip through between two steps. */
static uint8_t swept_cost(const relief_grid *cost, double length, double width, relief_placement from,
                          relief_placement to) {
    double dx = to.x - from.x;
    double dy = to.y - from.y;
    double turn = remainder(to.yaw - from.yaw, 2 * PI);
    double corner_arc = 0.5 * fabs(turn) * hypot(length, width);
    double travel = hypot(dx, dy) + corner_arc;
    if (!isfinite(travel)) return RELIEF_COST_UNKNOWN;
    double max_steps = MAX_STEPS_PER_GRID_CELL * (cost->width + cost->height);
    int steps = (int)min_double(STEPS_PER_CELL * travel / cost->resolution, max_steps) + 1;
    uint8_t worst = 0;
    for (int step = 0; step < steps && worst != RELIEF_COST_LETHAL; step++) {
        double fraction = (step + 0.5) / steps;
        double yaw = from.yaw + fraction * turn;
        double cosine = cos(yaw);
        double sine = sin(yaw);
        double extra_length = (fabs(cosine * dx + sine * dy) + corner_arc) / steps;
        double extra_width = (fabs(cosine * dy - sine * dx) + corner_arc) / steps;
        relief_placement at = {from.x + fraction * dx, from.y + fraction * dy, yaw};
        worst = worse_of(worst, relief_footprint_cost(cost, length + extra_length, width + extra_width, at));
    }
    return worst;
}

uint8_t relief_path_cost(const relief_grid *cost, double length, double width, const relief_placement *path,
                         size_t count) {
    if (count == 0 || !cost->values) return RELIEF_COST_UNKNOWN;
    uint8_t worst = relief_footprint_cost(cost, length, width, path[0]);
    for (size_t i = 1; i < count && worst != RELIEF_COST_LETHAL; i++)
        worst = worse_of(worst, swept_cost(cost, length, width, path[i - 1], path[i]));
    return worst;
}
