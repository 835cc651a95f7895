/* A survey's extent cut into large squares from its north-west corner, so that writers can pass over the empty ones. */
#ifndef RELIEF_JOBS_MAPPING_TILING_H
#define RELIEF_JOBS_MAPPING_TILING_H

#include <relief/survey.h>

enum { TILING_SIDE = 256 };
#define MOST_DENSE_CELLS 1e8 /* that a file lists one by one */

typedef struct tiling {
    relief_region extent;
    int64_t across, down;
    bool *is_seen; /* row by row; the caller frees it */
    size_t seen_count;
} tiling;

relief_status relief_tiling_of(const relief_survey *survey, tiling *t, relief_error *error);

static inline relief_region region_of_tile(const tiling *t, int64_t column, int64_t row) {
    return (relief_region){t->extent.column + column * TILING_SIDE,
                           t->extent.row + t->extent.height - (row + 1) * TILING_SIDE, TILING_SIDE, TILING_SIDE};
}

/* Refuses a map of so many cells that even the list of its squares would be too long. */
relief_status relief_check_span(double width, double height, relief_error *error);

#endif
