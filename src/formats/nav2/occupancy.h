/* The cost as Nav2 and OccupancyGrid have it. */
#ifndef RELIEF_FORMATS_NAV2_OCCUPANCY_H
#define RELIEF_FORMATS_NAV2_OCCUPANCY_H

#include <relief/grid.h>

enum { MOST_GRADED_OCCUPANCY = 98, INSCRIBED_OCCUPANCY, LETHAL_OCCUPANCY, UNKNOWN_OCCUPANCY = 255 /* -1, if signed */ };

static inline uint8_t occupancy_of(uint8_t cost) {
    int graded = (cost * MOST_GRADED_OCCUPANCY + RELIEF_COST_MAX_GRADED / 2) / RELIEF_COST_MAX_GRADED;
    if (cost > RELIEF_COST_MAX_GRADED) graded = cost - RELIEF_COST_MAX_GRADED + MOST_GRADED_OCCUPANCY;
    return (uint8_t)(cost == RELIEF_COST_UNKNOWN ? UNKNOWN_OCCUPANCY : graded);
}

static inline uint8_t cost_of_occupancy(int occupancy) {
    if (occupancy > LETHAL_OCCUPANCY) return RELIEF_COST_UNKNOWN;
    if (occupancy > MOST_GRADED_OCCUPANCY)
        return occupancy == LETHAL_OCCUPANCY ? RELIEF_COST_LETHAL : RELIEF_COST_INSCRIBED;
    return (uint8_t)((occupancy * RELIEF_COST_MAX_GRADED + MOST_GRADED_OCCUPANCY / 2) / MOST_GRADED_OCCUPANCY);
}

#endif
