/* The order of costs: lethal is worse than unknown, and unknown is worse than any graded cost. */
#ifndef RELIEF_BASE_COST_H
#define RELIEF_BASE_COST_H

#include <relief/grid.h>

/* A step is lethal from this fraction of the robot's limit, so that noise cannot hide one that is just at the limit. */
#define STEP_MARGIN 0.96f

/* Swaps the codes of lethal and unknown, so that a larger number is always worse. Apply it again to get the cost. */
static inline uint8_t severity(uint8_t cost) { return cost >= RELIEF_COST_LETHAL ? cost ^ 1 : cost; }

static inline uint8_t worse_of(uint8_t a, uint8_t b) { return severity(a) > severity(b) ? a : b; }

#endif
