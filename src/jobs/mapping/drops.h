/* Finding the main reason why a sensor's returns were not used. */
#ifndef RELIEF_JOBS_MAPPING_DROPS_H
#define RELIEF_JOBS_MAPPING_DROPS_H

#include <relief/map.h>

/* Returns without a reading count as the reason only if there is no other. A camera that sees much sky has many of
 * them, and they would hide its real fault. */
static inline relief_drop main_drop_cause(const uint64_t dropped[RELIEF_DROP_COUNT]) {
    relief_drop main_cause = RELIEF_DROP_INVALID;
    uint64_t max_count = 0;
    for (relief_drop cause = RELIEF_DROP_INVALID + 1; cause < RELIEF_DROP_COUNT; cause++) {
        if (dropped[cause] <= max_count) continue;
        max_count = dropped[cause];
        main_cause = cause;
    }
    return main_cause;
}

#endif
