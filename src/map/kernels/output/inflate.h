/* The inflated cost, from a Euclidean distance transform that is exact as far as the inflation reaches:
 * first the nearest lethal cell along each row, then the nearest of those up and down. */
#ifndef RELIEF_KERNELS_OUTPUT_INFLATE_H
#define RELIEF_KERNELS_OUTPUT_INFLATE_H

#include <relief/map.h>

#include "base/portable.h"

enum { INFLATION_SPAN = 256, FAR_FROM_LETHAL = 255 };

typedef struct inflation {
    const uint8_t *cost;
    uint8_t *along_rows, *inflated; /* each the size of `cost` */
    int width, height;
    float inscribed, radius; /* cells; under FAR_FROM_LETHAL */
} inflation;

static inline inflation inflation_for(const relief_map_config *config, int width, int height) {
    float cells = 1.00001f / (float)config->map.resolution; /* so that a radius of whole cells includes the last one */
    inflation job = {
        NULL, NULL, NULL, width, height, config->inflation.inscribed * cells, config->inflation.radius * cells};
    return job;
}

PORTABLE void measure_along_row(const inflation *job, int x0, int y, int count) {
    const uint8_t *cost = job->cost + (size_t)y * job->width;
    uint8_t *distance = job->along_rows + (size_t)y * job->width;
    memset(distance + x0, FAR_FROM_LETHAL, (size_t)count);
    for (int reach = (int)job->radius, shift = -reach; shift <= reach; shift++) {
        uint8_t cells = (uint8_t)(shift < 0 ? -shift : shift);
        int end = min_int(x0 + count, job->width - shift);
        VECTORISED for (int x = max_int(x0, -shift); x < end; x++) {
            uint8_t found = cost[x + shift] == RELIEF_COST_LETHAL ? cells : (uint8_t)FAR_FROM_LETHAL;
            distance[x] = found < distance[x] ? found : distance[x];
        }
    }
}

/* Unknown stays unknown, unless the robot's centre cannot be there anyway. `count` is at most INFLATION_SPAN. */
PORTABLE void inflate_row(const inflation *job, int x0, int y, int count, uint16_t *nearest2) {
    int reach = (int)job->radius;
    for (int i = 0; i < count; i++)
        nearest2[i] = UINT16_MAX;
    for (int row = max_int(y - reach, 0); row <= min_int(y + reach, job->height - 1); row++) {
        const uint8_t *along = job->along_rows + (size_t)row * job->width + x0;
        uint16_t down2 = (uint16_t)((row - y) * (row - y)), room = (uint16_t)(UINT16_MAX - down2);
        VECTORISED for (int i = 0; i < count; i++) {
            uint16_t along2 = (uint16_t)(along[i] * along[i]),
                     both = (uint16_t)((along2 < room ? along2 : room) + down2);
            nearest2[i] = both < nearest2[i] ? both : nearest2[i];
        }
    }
    const uint8_t *costs = job->cost + (size_t)y * job->width + x0;
    uint8_t *inflated = job->inflated + (size_t)y * job->width + x0;
    float radius = job->radius, inscribed = job->inscribed, fade = 1 / max_float(radius - inscribed, 1e-3f);
    VECTORISED for (int i = 0; i < count; i++) {
        float distance = sqrtf((float)nearest2[i]);
        int cost = costs[i],
            added = (int)(RELIEF_COST_MAX_GRADED * squared(clamp_float((radius - distance) * fade, 0, 1)));
        int near = cost == RELIEF_COST_LETHAL ? RELIEF_COST_LETHAL : RELIEF_COST_INSCRIBED;
        inflated[i] = (uint8_t)(distance <= inscribed ? near : max_int(cost, added));
    }
}

#endif
