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

/* The narrow types let a loop over a whole map use vectors. */
static inline uint8_t occupancy_of(uint8_t cost) {
    uint16_t scaled = (uint16_t)(cost * MAX_GRADED_OCCUPANCY + RELIEF_COST_MAX_GRADED / 2);
    uint8_t graded = (uint8_t)(scaled / RELIEF_COST_MAX_GRADED);
    /* On both scales, inscribed and lethal come just after the highest grade. */
    uint8_t blocked = (uint8_t)(cost - RELIEF_COST_MAX_GRADED + MAX_GRADED_OCCUPANCY);
    uint8_t known = cost > RELIEF_COST_MAX_GRADED ? blocked : graded;
    return cost == RELIEF_COST_UNKNOWN ? UNKNOWN_OCCUPANCY : known;
}

static inline uint8_t cost_of_occupancy(int occupancy) {
    if (occupancy > LETHAL_OCCUPANCY) return RELIEF_COST_UNKNOWN;
    if (occupancy == LETHAL_OCCUPANCY) return RELIEF_COST_LETHAL;
    if (occupancy == INSCRIBED_OCCUPANCY) return RELIEF_COST_INSCRIBED;
    return (uint8_t)((occupancy * RELIEF_COST_MAX_GRADED + MAX_GRADED_OCCUPANCY / 2) / MAX_GRADED_OCCUPANCY);
}

#endif
