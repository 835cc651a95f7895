/* The cost under a rectangle, standing or swept along a path. */

#include "base/box.h"
#include "base/cost.h"

static int cell_within(double at, int cells) { return (int)clamp_double(at, 0, cells); }

uint8_t relief_footprint_cost(const relief_grid *cost, double length, double width, relief_placement at) {
    if (!cost->values || !isfinite(at.x + at.y + at.yaw + length + width)) return RELIEF_COST_UNKNOWN;
    double scale = 1 / cost->resolution;
    oriented_box box = box_at((at.x - cost->origin[0]) * scale, (at.y - cost->origin[1]) * scale, cos(at.yaw),
                              sin(at.yaw), 0.5 * fabs(length) * scale, 0.5 * fabs(width) * scale);
    uint8_t worst = box_is_within(&box, cost->width, cost->height) ? 0 : severity(RELIEF_COST_UNKNOWN);
    for (int row = cell_within(box.y - box.reach_y, cost->height); row < cost->height && row <= box.y + box.reach_y;
         row++) {
        double first, last;
        box_span(&box, row, &first, &last);
        const uint8_t *costs = (const uint8_t *)cost->values + (size_t)row * cost->width;
        for (int x = cell_within(first, cost->width), end = cell_within(last + 1, cost->width); x < end; x++)
            worst = severity(costs[x]) > worst ? severity(costs[x]) : worst;
    }
    return severity(worst);
}

/* Each step's rectangle is grown by how far any of its points moves in half a step, so nothing slips between two. */
static uint8_t swept_cost(const relief_grid *cost, double length, double width, relief_placement from,
                          relief_placement to) {
    double dx = to.x - from.x, dy = to.y - from.y, turn = remainder(to.yaw - from.yaw, 2 * PI);
    double swing = 0.5 * fabs(turn) * hypot(length, width), travel = hypot(dx, dy) + swing;
    if (!isfinite(travel)) return RELIEF_COST_UNKNOWN;
    int steps = (int)min_double(2 * travel / cost->resolution, 4.0 * (cost->width + cost->height)) + 1;
    uint8_t worst = 0;
    for (int step = 0; step < steps && worst != RELIEF_COST_LETHAL; step++) {
        double share = (step + 0.5) / steps, yaw = from.yaw + share * turn, c = cos(yaw), s = sin(yaw);
        double longer = (fabs(c * dx + s * dy) + swing) / steps, wider = (fabs(c * dy - s * dx) + swing) / steps;
        relief_placement at = {from.x + share * dx, from.y + share * dy, yaw};
        worst = worse_of(worst, relief_footprint_cost(cost, length + longer, width + wider, at));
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
