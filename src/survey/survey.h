/* The inside of a survey. */
#ifndef RELIEF_SURVEY_SURVEY_H
#define RELIEF_SURVEY_SURVEY_H

#include <relief/archive.h>

#include "map/mapper.h"
#include "survey/store.h"

/* Both ends are included. */
typedef struct cell_bounds {
    int64_t low[2], high[2];
} cell_bounds;

/* The first read that failed, so that a caller who makes many need check only the last. */
typedef struct read_failure {
    relief_status status;
    relief_error error;
} read_failure;

struct relief_survey {
    relief_map *map;
    uint64_t slides; /* of the mapper, that have been drained */
    tile_store store;
    cell_bounds stored; /* of its known cells */
    read_failure *failure;

    /* The window as it was captured. It lies over the store until the window next slides. */
    bool is_captured;
    patch *captured;
    int64_t captured_at[2];
    cell_bounds all;
    double height_error; /* which stored heights leave out */
};

void relief_extend_bounds(cell_bounds *bounds, const int64_t tile_place[2], const uint8_t costs[TILE_CELLS]);

/* Puts a tile in the place of any that was there. */
relief_status relief_survey_keep(relief_survey *survey, const patch *p, relief_error *error);

#endif
