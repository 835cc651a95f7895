#include "survey/store.h"

#include <stdlib.h>

enum {
    PAGE_BYTES = BLOCK_CELLS * sizeof(float),
    BLOCK_PAGES = FLOAT_FIELDS + 1,
    CACHED_PAGES = 8191 /* a prime, so that the pages of any one layer can fill the cache */
};

/* A page has one place in the cache. Blocks are numbered along the route, so the newest never displace each other. */
struct page_cache {
    scratch_file file;
    struct {
        size_t page; /* plus one */
        bool changed;
    } lines[CACHED_PAGES];
    uint8_t pages[CACHED_PAGES][PAGE_BYTES];
};

relief_status relief_store_create(tile_store *store, relief_error *error) {
    *store = (tile_store){.cache = calloc(1, sizeof *store->cache)};
    return store->cache ? RELIEF_OK : OUT_OF_MEMORY(error);
}

void relief_store_destroy(tile_store *store) {
    if (store->cache) relief_scratch_close(&store->cache->file);
    free(store->cache);
    relief_sparse_grid_free(&store->blocks);
}

relief_status relief_store_field(const tile_store *store, const sparse_cell *b, int field, bool will_change,
                                 uint8_t **values, relief_error *error) {
    struct page_cache *cache = store->cache;
    size_t page = sparse_grid_index(&store->blocks, b) * BLOCK_PAGES + min_int(field, FLOAT_FIELDS);
    size_t line = page % CACHED_PAGES, held = cache->lines[line].page;
    if (held != page + 1) {
        if (cache->lines[line].changed)
            TRY(relief_scratch_write(&cache->file, (held - 1) * PAGE_BYTES, cache->pages[line], PAGE_BYTES, error));
        cache->lines[line].page = 0, cache->lines[line].changed = false;
        TRY(relief_scratch_read(&cache->file, page * PAGE_BYTES, cache->pages[line], PAGE_BYTES, error));
        cache->lines[line].page = page + 1;
    }
    cache->lines[line].changed |= will_change;
    *values = cache->pages[line] + max_int(field - FLOAT_FIELDS, 0) * BLOCK_CELLS;
    return RELIEF_OK;
}

static int64_t block_of(int64_t at) { return at >> 2; }
static int place_in_block(int64_t x, int64_t y) {
    return (int)((y & (BLOCK_SIDE - 1)) * BLOCK_SIDE + (x & (BLOCK_SIDE - 1)));
}

static const sparse_cell *block_holding(const tile_store *store, int64_t x, int64_t y) {
    const sparse_cell *b = relief_sparse_grid_find(&store->blocks, block_of(x), block_of(y));
    return b && b->value >> place_in_block(x, y) & 1 ? b : NULL;
}

bool relief_store_holds(const tile_store *store, int64_t x, int64_t y) { return block_holding(store, x, y) != NULL; }

relief_status relief_store_peek(const tile_store *store, int64_t x, int64_t y, int field, const uint8_t **values,
                                relief_error *error) {
    const sparse_cell *b = block_holding(store, x, y);
    uint8_t *all;
    *values = NULL;
    if (!b) return RELIEF_OK;
    TRY(relief_store_field(store, b, field, false, &all, error));
    *values = all + field_bytes(field) * TILE_CELLS * place_in_block(x, y);
    return RELIEF_OK;
}

relief_status relief_store_get(const tile_store *store, int64_t x, int64_t y, patch *p, relief_error *error) {
    for (int field = 0; field < PATCH_FIELDS; field++) {
        const uint8_t *values;
        TRY(relief_store_peek(store, x, y, field, &values, error));
        if (values) memcpy(field_in_patch(p, field), values, field_bytes(field) * TILE_CELLS);
    }
    return RELIEF_OK;
}

/* A tile that could be written only in part is not held. */
relief_status relief_store_put(tile_store *store, const patch *p, relief_error *error) {
    sparse_cell *b;
    TRY(relief_sparse_grid_find_or_add(&store->blocks, block_of(p->at[0]), block_of(p->at[1]), &b, error));
    int place = place_in_block(p->at[0], p->at[1]);
    b->value &= ~((uint64_t)1 << place);
    for (int field = 0; field < PATCH_FIELDS; field++) {
        uint8_t *all;
        size_t bytes = field_bytes(field) * TILE_CELLS;
        TRY(relief_store_field(store, b, field, true, &all, error));
        memcpy(all + bytes * place, field_in_patch(p, field), bytes);
    }
    b->value |= (uint64_t)1 << place;
    return RELIEF_OK;
}
