/* Why the returns of a sensor went unused. */
#ifndef RELIEF_JOBS_MAPPING_DROPS_H
#define RELIEF_JOBS_MAPPING_DROPS_H

#include <relief/map.h>

/* A return without a reading is the cause only if all are so: a camera that sees much sky may have another fault. */
static inline relief_drop leading_drop(const uint64_t dropped[RELIEF_DROP_COUNT]) {
    relief_drop cause = RELIEF_DROP_INVALID;
    uint64_t most = 0;
    for (relief_drop k = RELIEF_DROP_INVALID + 1; k < RELIEF_DROP_COUNT; k++)
        if (dropped[k] > most) most = dropped[k], cause = k;
    return cause;
}

#endif
