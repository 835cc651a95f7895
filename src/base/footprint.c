/* The cost under a rectangle, standing or swept along a path. */
#include <relief/grid.h>

#include "base/rotation.h"

/* Ranks costs so that lethal is the worst. It is its own inverse. */
static uint8_t severity(uint8_t cost) { return cost >= RELIEF_COST_LETHAL ? cost ^ 1 : cost; }
static uint8_t worse(uint8_t a, uint8_t b) { return severity(a) > severity(b) ? a : b; }

/* Where the part of a convex outline that lies in a row of cells begins and ends. */
static void span_in_row(const vector corners[4], int row, double *first, double *last) {
    *first = INFINITY, *last = -INFINITY;
    for (int k = 0; k < 4; k++) {
        vector a = corners[k], b = corners[(k + 1) % 4];
        double low = max_double(min_double(a.y, b.y), row), high = min_double(max_double(a.y, b.y), row + 1);
        if (low > high) continue;
        double run = (b.x - a.x) / (b.y - a.y);
        double x0 = a.y == b.y ? a.x : a.x + (low - a.y) * run, x1 = a.y == b.y ? b.x : a.x + (high - a.y) * run;
        *first = min_double(*first, min_double(x0, x1)), *last = max_double(*last, max_double(x0, x1));
    }
}

uint8_t relief_footprint_cost(const relief_grid *cost, double length, double width, relief_placement at) {
    if (!cost->values || !isfinite(at.x + at.y + at.yaw + length + width)) return RELIEF_COST_UNKNOWN;
    double scale = 1 / cost->resolution, low = INFINITY, high = -INFINITY;
    vector centre = vector_of((at.x - cost->origin[0]) * scale, (at.y - cost->origin[1]) * scale, 0), corners[4];
    vector ahead = vector_of(cos(at.yaw), sin(at.yaw), 0), left = vector_of(-ahead.y, ahead.x, 0);
    uint8_t worst = 0;
    for (int k = 0; k < 4; k++) {
        double along = (k < 2 ? 0.5 : -0.5) * length * scale, across = (k % 3 ? 0.5 : -0.5) * width * scale;
        vector c = corners[k] = plus(centre, plus(scaled(ahead, along), scaled(left, across)));
        low = min_double(low, c.y), high = max_double(high, c.y);
        if (c.x < 0 || c.x >= cost->width || c.y < 0 || c.y >= cost->height) worst = severity(RELIEF_COST_UNKNOWN);
    }
    for (int row = (int)min_double(max_double(low, 0), cost->height); row < cost->height && row <= high; row++) {
        double first, last;
        span_in_row(corners, row, &first, &last);
        const uint8_t *costs = (const uint8_t *)cost->values + (size_t)row * cost->width;
        int end = (int)min_double(max_double(last + 1, 0), cost->width);
        for (int x = (int)min_double(max_double(first, 0), cost->width); x < end; x++)
            worst = (uint8_t)max_int(worst, severity(costs[x]));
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
        worst = worse(worst, relief_footprint_cost(cost, length + longer, width + wider, at));
    }
    return worst;
}

uint8_t relief_path_cost(const relief_grid *cost, double length, double width, const relief_placement *path,
                         size_t count) {
    if (count == 0 || !cost->values) return RELIEF_COST_UNKNOWN;
    uint8_t worst = relief_footprint_cost(cost, length, width, path[0]);
    for (size_t i = 1; i < count && worst != RELIEF_COST_LETHAL; i++)
        worst = worse(worst, swept_cost(cost, length, width, path[i - 1], path[i]));
    return worst;
}
