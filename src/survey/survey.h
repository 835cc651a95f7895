/* The inside of a survey, which keeps the tiles that have left a mapper's window. */
#ifndef RELIEF_SURVEY_SURVEY_H
#define RELIEF_SURVEY_SURVEY_H

#include <relief/survey.h>

#include "map/mapper.h"
#include "survey/store.h"

/* Both ends are included. It is empty if `low` lies above `high`. */
typedef struct cell_bounds {
    int64_t low[2];
    int64_t high[2];
} cell_bounds;

/* The first read that failed. So a caller who makes many reads need only check the last. */
typedef struct read_failure {
    relief_status status;
    relief_error error;
} read_failure;

struct relief_survey {
    relief_map *map;
    uint64_t slides; /* How many of the mapper's slides have been drained. */
    tile_store store;
    cell_bounds stored_bounds; /* These hold the store's known cells. */
    read_failure *failure;     /* It lies outside the struct, since reading takes a const survey. */

    /* The window as it was captured. It hides the store's tiles until the window next slides. */
    bool is_captured;
    patch *captured;
    attribute_tile *captured_records; /* In the same order. NULL without attributes. */
    int64_t captured_at[2];           /* The window's first tile. */
    cell_bounds captured_bounds;      /* These hold the known cells of both the store and the window. */
    double height_error;              /* Metres. Stored heights leave it out. */
};

/* Widens the bounds to hold the known cells of the tile that lies at `tile_place`. */
void relief_extend_bounds(cell_bounds *bounds, const int64_t tile_place[2], const uint8_t costs[TILE_CELLS]);

/* Widens the stored bounds to hold the known cells of a block. */
relief_status relief_bound_block(relief_survey *survey, const sparse_cell *block, relief_error *error);

/* Gives NULL if the captured window does not hold the tile. */
const patch *relief_captured_tile(const relief_survey *survey, int64_t x, int64_t y);

/* Stores a tile, in place of any that was there. */
relief_status relief_survey_keep(relief_survey *survey, const patch *p, relief_error *error);

#endif
