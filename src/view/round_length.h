/* Round lengths, for scale bars and the ticks of axes. */
#ifndef RELIEF_VIEW_ROUND_LENGTH_H
#define RELIEF_VIEW_ROUND_LENGTH_H

#include <math.h>

/* The largest of 1, 2 and 5 times a power of ten that does not exceed `limit`. */
static inline double round_length(double limit) {
    double power = pow(10, floor(log10(limit)));
    if (limit >= 5 * power) return 5 * power;
    if (limit >= 2 * power) return 2 * power;
    return power;
}

#endif
