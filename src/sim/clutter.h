/* Planning problems: a square of blocks and walls, cleared along a route that is known to be drivable. */
#ifndef RELIEF_SIM_CLUTTER_H
#define RELIEF_SIM_CLUTTER_H

#include <relief/plan.h>

typedef struct sim_clutter {
    relief_terrain terrain;
    relief_plan_request request;
    double route_length; /* metres */
} sim_clutter;

/* For the default robot. A seed gives the same scene at any resolution. `size` is 40 m or more.
 * `costs` has room for the square of size / resolution. */
sim_clutter sim_make_clutter(uint64_t seed, double size, double resolution, uint8_t *costs);

#endif
