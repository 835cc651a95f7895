/* Planning problems: a square of blocks and walls, cleared along a route that is known to be drivable. */
#ifndef RELIEF_SIM_CLUTTER_H
#define RELIEF_SIM_CLUTTER_H

#include <relief/plan.h>

typedef struct sim_clutter {
    relief_terrain terrain;
    relief_plan_request request;
    double route_length; /* metres */
} sim_clutter;

/* The problem suits the default robot. A seed gives the same scene at any resolution. `size` must be 40 m or more, and
 * `costs` must have room for (size / resolution)^2 cells. */
sim_clutter sim_make_clutter(uint64_t seed, double size, double resolution, uint8_t *costs);

#endif
