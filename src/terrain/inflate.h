/* The inflated cost. It comes from a Euclidean distance transform that is exact as far as the inflation reaches.
 * One pass finds the nearest lethal cell along each row. A second finds the nearest of those up and down. */
#ifndef RELIEF_TERRAIN_INFLATE_H
#define RELIEF_TERRAIN_INFLATE_H

#include <relief/map.h>

#include "base/portable.h"

enum {
    INFLATION_SPAN = 256, /* The most cells that inflate_row takes at once. */
    FAR_FROM_LETHAL = 255 /* Cells. It is the largest distance that a byte holds. */
};

/* The three arrays have `width` x `height` cells, without a border. */
typedef struct inflation {
    const uint8_t *cost;
    uint8_t *along_rows; /* The first pass writes the distances here. */
    uint8_t *inflated;
    int width, height;
    float inscribed; /* Cells. */
    float radius;    /* Cells, fewer than FAR_FROM_LETHAL. */
} inflation;

/* The caller sets the arrays. */
static inline inflation inflation_for(const relief_map_config *config, int width, int height) {
    /* It is a little large, so that a radius of a whole number of cells includes the last one. */
    float cells_per_metre = 1.00001f / (float)config->map.resolution;
    float inscribed = config->inflation.inscribed * cells_per_metre;
    inflation job = {NULL, NULL, NULL, width, height, inscribed, config->inflation.radius * cells_per_metre};
    return job;
}

PORTABLE void measure_along_row(const inflation *job, int x0, int y, int count) {
    const uint8_t *cost = job->cost + (size_t)y * job->width;
    uint8_t *distance = job->along_rows + (size_t)y * job->width;
    memset(distance + x0, FAR_FROM_LETHAL, (size_t)count);
    int reach = (int)job->radius;
    for (int shift = -reach; shift <= reach; shift++) {
        uint8_t cells = (uint8_t)(shift < 0 ? -shift : shift);
        int end = min_int(x0 + count, job->width - shift);
        VECTORISED for (int x = max_int(x0, -shift); x < end; x++) {
            uint8_t found = cost[x + shift] == RELIEF_COST_LETHAL ? cells : (uint8_t)FAR_FROM_LETHAL;
            distance[x] = found < distance[x] ? found : distance[x];
        }
    }
}

/* The sums saturate at 16 bits, which gives the vectors twice as many lanes. */
PORTABLE void find_squared_distances(const inflation *job, int x0, int y, int count, uint16_t *nearest) {
    int reach = (int)job->radius;
    for (int i = 0; i < count; i++)
        nearest[i] = UINT16_MAX;
    for (int row = max_int(y - reach, 0); row <= min_int(y + reach, job->height - 1); row++) {
        const uint8_t *along = job->along_rows + (size_t)row * job->width + x0;
        uint16_t dy_squared = (uint16_t)((row - y) * (row - y));
        uint16_t headroom = (uint16_t)(UINT16_MAX - dy_squared);
        VECTORISED for (int i = 0; i < count; i++) {
            uint16_t dx_squared = (uint16_t)(along[i] * along[i]);
            uint16_t sum = (uint16_t)((dx_squared < headroom ? dx_squared : headroom) + dy_squared);
            nearest[i] = sum < nearest[i] ? sum : nearest[i];
        }
    }
}

/* Unknown stays unknown, unless the robot's centre cannot be there anyway. `scratch` has room for `count` values. */
PORTABLE void inflate_row(const inflation *job, int x0, int y, int count, uint16_t *scratch) {
    find_squared_distances(job, x0, y, count, scratch);
    const uint8_t *costs = job->cost + (size_t)y * job->width + x0;
    uint8_t *inflated = job->inflated + (size_t)y * job->width + x0;
    float radius = job->radius;
    float inscribed = job->inscribed;
    float fade = 1 / max_float(radius - inscribed, 1e-3f); /* The two radii may be equal. */
    VECTORISED for (int i = 0; i < count; i++) {
        float distance = sqrtf((float)scratch[i]);
        int cost = costs[i];
        int faded = (int)(RELIEF_COST_MAX_GRADED * squared(clamp_float((radius - distance) * fade, 0, 1)));
        int blocked = cost == RELIEF_COST_LETHAL ? RELIEF_COST_LETHAL : RELIEF_COST_INSCRIBED;
        inflated[i] = (uint8_t)(distance <= inscribed ? blocked : max_int(cost, faded));
    }
}

#endif
