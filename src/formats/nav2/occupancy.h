/* Converts between Relief's cost and the occupancy of Nav2 and of OccupancyGrid. */
#ifndef RELIEF_FORMATS_NAV2_OCCUPANCY_H
#define RELIEF_FORMATS_NAV2_OCCUPANCY_H

#include <relief/grid.h>

enum {
    MAX_GRADED_OCCUPANCY = 98,
    INSCRIBED_OCCUPANCY = 99,
    LETHAL_OCCUPANCY = 100,
    UNKNOWN_OCCUPANCY = 255 /* -1 as a signed byte */
};

static inline uint8_t occupancy_of(uint8_t cost) {
    int occupancy = (cost * MAX_GRADED_OCCUPANCY + RELIEF_COST_MAX_GRADED / 2) / RELIEF_COST_MAX_GRADED;
    /* On both scales, inscribed and lethal come just after the highest grade. */
    if (cost > RELIEF_COST_MAX_GRADED) occupancy = cost - RELIEF_COST_MAX_GRADED + MAX_GRADED_OCCUPANCY;
    return (uint8_t)(cost == RELIEF_COST_UNKNOWN ? UNKNOWN_OCCUPANCY : occupancy);
}

static inline uint8_t cost_of_occupancy(int occupancy) {
    if (occupancy > LETHAL_OCCUPANCY) return RELIEF_COST_UNKNOWN;
    if (occupancy == LETHAL_OCCUPANCY) return RELIEF_COST_LETHAL;
    if (occupancy == INSCRIBED_OCCUPANCY) return RELIEF_COST_INSCRIBED;
    return (uint8_t)((occupancy * RELIEF_COST_MAX_GRADED + MAX_GRADED_OCCUPANCY / 2) / MAX_GRADED_OCCUPANCY);
}

#endif
