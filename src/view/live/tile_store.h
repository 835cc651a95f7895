/* The server's own copy of a growing map, as a pyramid of tiles. Each cell knows the version in which it last changed,
 * so a browser is sent only the cells that it lacks, and nothing is kept for any one browser. The tiles that were used
 * last are in memory, and the others in a scratch file. */
#ifndef RELIEF_VIEW_LIVE_TILE_STORE_H
#define RELIEF_VIEW_LIVE_TILE_STORE_H

#include "base/scratch.h"
#include "base/sparse_grid.h"
#include "view/map_tile.h"

/* The top level has as many tiles as the map needs. Each is 410 m wide for cells of 10 cm. */
enum { LIVE_TOP_LEVEL = 6 };

typedef struct tile_place {
    int level;
    int64_t x;
    int64_t y;
} tile_place;

typedef struct tile_entry {
    tile_place place;
    uint32_t version; /* in which it last changed; 0 while it is empty */
    int children;     /* a bit for each quadrant that has a tile */
    int slot;         /* where it lies in memory, or -1 */
    bool awaits_merging;
} tile_entry;

/* A struct of all zeros is empty. */
typedef struct tile_store {
    size_t max_slots; /* Set it before the first leaf. */
    cell_counts cells;
    sparse_grid index; /* Its cells are numbered like the entries. */
    buffer entries;
    buffer slots;
    uint64_t uses;
    scratch_file file;
    map_tile *merged; /* scratch */
} tile_store;

static inline size_t tile_count(const tile_store *store) { return store->entries.size / sizeof(tile_entry); }
static inline tile_entry *tile_at_index(const tile_store *store, size_t i) {
    return (tile_entry *)store->entries.data + i;
}

/* Takes the cells of a leaf that differ from the stored ones by more than noise. */
relief_status relief_tile_store_put(tile_store *store, int64_t x, int64_t y, const map_tile *leaf, uint32_t version,
                                    relief_error *error);

/* Brings the coarser levels up to date with the leaves that were put. */
relief_status relief_tile_store_merge(tile_store *store, uint32_t version, relief_error *error);

/* Adds the columns that page/live_tiles.js reads: the tile's version and children, the cells that changed after the
 * version `since`, and their planes. A tile that does not exist has the version 0. */
void relief_tile_store_send(tile_store *store, tile_place place, uint32_t since, page *out);

void relief_tile_store_free(tile_store *store);

#endif
