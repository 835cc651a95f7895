/* Where a survey's tiles lie: in a scratch file, behind a cache of fixed size.
 *
 * Tiles go in blocks of 4 x 4. A block has a page for each float layer, so that reading one layer reads no other.
 * Four layers of bytes share a page. After them come the records of the attributes, if there are any. */
#ifndef RELIEF_SURVEY_STORE_H
#define RELIEF_SURVEY_STORE_H

#include "base/scratch.h"
#include "base/sparse_grid.h"
#include "map/kernels/attributes/job.h"
#include "map/patch_fields.h"

enum { BLOCK_SIDE = 4, BLOCK_TILES = BLOCK_SIDE * BLOCK_SIDE, BLOCK_CELLS = BLOCK_TILES * TILE_CELLS };

typedef struct tile_store {
    sparse_grid blocks; /* A block's value has a bit for each tile that it holds, row by row. */
    struct page_cache *cache;
    buffer is_saved; /* A bool for each block that relief_survey_archive_changes has met. */
    int attributes;  /* How many each tile has. */
} tile_store;

relief_status relief_store_create(tile_store *store, int attributes, relief_error *error);
void relief_store_destroy(tile_store *store);

/* Lends a layer of all a block's tiles, one tile after another, until the store is next used. */
relief_status relief_store_block_layer(const tile_store *store, const sparse_cell *block, int layer, bool will_change,
                                       uint8_t **values, relief_error *error);

/* From here on, x and y count tiles in the odometry frame. */

bool relief_store_holds(const tile_store *store, int64_t x, int64_t y);

/* Lends a layer of one tile, until the store is next used. It gives NULL if the store does not hold the tile. */
relief_status relief_store_peek(const tile_store *store, int64_t x, int64_t y, int layer, const uint8_t **values,
                                relief_error *error);

/* Copies out the layers of a tile that the store holds. */
relief_status relief_store_get(const tile_store *store, int64_t x, int64_t y, patch *p, relief_error *error);

/* Lends a tile's records of an attribute, like relief_store_peek. */
relief_status relief_store_records(const tile_store *store, int64_t x, int64_t y, int attribute, bool will_change,
                                   attribute_tile **records, relief_error *error);

/* If it fails part of the way, the store no longer holds the tile. */
relief_status relief_store_put(tile_store *store, const patch *p, relief_error *error);

#endif
