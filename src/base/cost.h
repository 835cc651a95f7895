/* What all graders of terrain share. Lethal is worse than unknown, and unknown than any grade. */
#ifndef RELIEF_BASE_COST_H
#define RELIEF_BASE_COST_H

#include <relief/grid.h>

#define STEP_MARGIN 0.96f /* so that noise does not let a step right at the limit through */

/* Larger for a worse cost. It is its own inverse. */
static inline uint8_t severity(uint8_t cost) { return cost >= RELIEF_COST_LETHAL ? cost ^ 1 : cost; }

static inline uint8_t worse_of(uint8_t a, uint8_t b) { return severity(a) > severity(b) ? a : b; }

#endif
