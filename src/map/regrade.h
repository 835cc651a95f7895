/* Grades a saved map again, for the limits of the mapper that has loaded it. No height, slope, step or roughness
 * depends on the limits, so only the grader's last two passes run. */
#ifndef RELIEF_MAP_REGRADE_H
#define RELIEF_MAP_REGRADE_H

#include "map/mapper.h"

/* Grades the window, and the patches that it remembers. The host must be able to use all of `d`. */
relief_status relief_regrade_window(const map_data *d, relief_error *error);

/* Where exported tiles come from. `x` and `y` count tiles. `lend` gives a layer of a tile until it is next called, or
 * NULL if there is no such tile. */
typedef struct tile_source {
    relief_status (*lend)(const void *context, int64_t x, int64_t y, int layer, const uint8_t **values,
                          relief_error *error);
    const void *context;
} tile_source;

/* A square of tiles, with its costs, which are replaced, and room for its reasons. Both go tile by tile, row by row. */
typedef struct tile_square {
    int64_t at[2];
    int side;
    uint8_t *costs;
    uint8_t *reasons;
} tile_square;

relief_status relief_regrade_tiles(const map_model *model, tile_source source, tile_square square, relief_error *error);

#endif
