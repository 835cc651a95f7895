#include "survey/store.h"

#include <stdlib.h>

enum {
    PAGE_BYTES = BLOCK_CELLS * sizeof(float),
    BYTE_LAYERS_PER_PAGE = PAGE_BYTES / BLOCK_CELLS,
    BLOCK_PAGES = PATCH_FLOATS + (PATCH_BYTES + BYTE_LAYERS_PER_PAGE - 1) / BYTE_LAYERS_PER_PAGE,
    ATTRIBUTE_PAGES = BLOCK_TILES * sizeof(attribute_tile) / PAGE_BYTES,
    CACHED_PAGES = 8191 /* It is a prime, so that the pages of any one layer can fill the cache. */
};

typedef struct cache_line {
    bool is_used;
    bool is_dirty;
    size_t page;
} cache_line;

/* The cache is direct-mapped. Blocks are numbered along the route, so the newest never displace each other. */
struct page_cache {
    scratch_file file;
    cache_line lines[CACHED_PAGES];
    uint8_t pages[CACHED_PAGES][PAGE_BYTES];
};

relief_status relief_store_create(tile_store *store, int attributes, relief_error *error) {
    *store = (tile_store){.cache = calloc(1, sizeof *store->cache), .attributes = attributes};
    return store->cache ? RELIEF_OK : OUT_OF_MEMORY(error);
}

void relief_store_destroy(tile_store *store) {
    if (store->cache) relief_scratch_close(&store->cache->file);
    free(store->cache);
    relief_sparse_grid_free(&store->blocks);
    relief_buffer_free(&store->is_saved);
}

static relief_status load_page(struct page_cache *cache, size_t page, bool will_change, uint8_t **bytes,
                               relief_error *error) {
    cache_line *line = &cache->lines[page % CACHED_PAGES];
    uint8_t *cached = cache->pages[page % CACHED_PAGES];
    if (!line->is_used || line->page != page) {
        if (line->is_dirty) TRY(relief_scratch_write(&cache->file, line->page * PAGE_BYTES, cached, PAGE_BYTES, error));
        *line = (cache_line){.page = page};
        TRY(relief_scratch_read(&cache->file, page * PAGE_BYTES, cached, PAGE_BYTES, error));
        line->is_used = true;
    }
    line->is_dirty |= will_change;
    *bytes = cached;
    return RELIEF_OK;
}

static size_t first_page_of(const tile_store *store, const sparse_cell *block) {
    return sparse_grid_index(&store->blocks, block) * (BLOCK_PAGES + store->attributes * ATTRIBUTE_PAGES);
}

relief_status relief_store_block_layer(const tile_store *store, const sparse_cell *block, int layer, bool will_change,
                                       uint8_t **values, relief_error *error) {
    size_t slot = (size_t)patch_slot(layer);
    size_t offset = is_float_layer(layer) ? slot * PAGE_BYTES : (size_t)PATCH_FLOATS * PAGE_BYTES + slot * BLOCK_CELLS;
    size_t page = first_page_of(store, block) + offset / PAGE_BYTES;
    TRY(load_page(store->cache, page, will_change, values, error));
    *values += offset % PAGE_BYTES;
    return RELIEF_OK;
}

_Static_assert(BLOCK_SIDE == 1 << 2, "block_of shifts, since a division would round towards zero");
static int64_t block_of(int64_t tile_number) { return tile_number >> 2; }

static int place_in_block(int64_t x, int64_t y) {
    return (int)((y & (BLOCK_SIDE - 1)) * BLOCK_SIDE + (x & (BLOCK_SIDE - 1)));
}

static const sparse_cell *block_holding(const tile_store *store, int64_t x, int64_t y) {
    const sparse_cell *block = relief_sparse_grid_find(&store->blocks, block_of(x), block_of(y));
    return block && block->value >> place_in_block(x, y) & 1 ? block : NULL;
}

bool relief_store_holds(const tile_store *store, int64_t x, int64_t y) { return block_holding(store, x, y) != NULL; }

relief_status relief_store_peek(const tile_store *store, int64_t x, int64_t y, int layer, const uint8_t **values,
                                relief_error *error) {
    *values = NULL;
    const sparse_cell *block = block_holding(store, x, y);
    if (!block) return RELIEF_OK;
    uint8_t *of_block;
    TRY(relief_store_block_layer(store, block, layer, false, &of_block, error));
    *values = of_block + exported_bytes(layer) * TILE_CELLS * place_in_block(x, y);
    return RELIEF_OK;
}

relief_status relief_store_get(const tile_store *store, int64_t x, int64_t y, patch *p, relief_error *error) {
    for (int layer = 0; layer < EXPORTED_LAYER_COUNT; layer++) {
        if (!is_in_patch(layer)) continue;
        const uint8_t *values;
        TRY(relief_store_peek(store, x, y, layer, &values, error));
        if (values) memcpy(patch_values(p, layer), values, exported_bytes(layer) * TILE_CELLS);
    }
    return RELIEF_OK;
}

static void mark_unsaved(const tile_store *store, const sparse_cell *block) {
    size_t index = sparse_grid_index(&store->blocks, block);
    if (index < store->is_saved.size) ((bool *)store->is_saved.data)[index] = false;
}

relief_status relief_store_records(const tile_store *store, int64_t x, int64_t y, int attribute, bool will_change,
                                   attribute_tile **records, relief_error *error) {
    _Static_assert(PAGE_BYTES % sizeof(attribute_tile) == 0, "a tile's records must not straddle two pages");
    *records = NULL;
    const sparse_cell *block = block_holding(store, x, y);
    if (!block) return RELIEF_OK;
    if (will_change) mark_unsaved(store, block);
    size_t offset = (size_t)(attribute * BLOCK_TILES + place_in_block(x, y)) * sizeof(attribute_tile);
    uint8_t *page;
    TRY(load_page(store->cache, first_page_of(store, block) + BLOCK_PAGES + offset / PAGE_BYTES, will_change, &page,
                  error));
    *records = (attribute_tile *)(page + offset % PAGE_BYTES);
    return RELIEF_OK;
}

relief_status relief_store_put(tile_store *store, const patch *p, relief_error *error) {
    sparse_cell *block;
    TRY(relief_sparse_grid_find_or_add(&store->blocks, block_of(p->at[0]), block_of(p->at[1]), &block, error));
    mark_unsaved(store, block);
    int place = place_in_block(p->at[0], p->at[1]);
    block->value &= ~((uint64_t)1 << place);
    for (int layer = 0; layer < EXPORTED_LAYER_COUNT; layer++) {
        if (!is_in_patch(layer)) continue;
        uint8_t *of_block;
        TRY(relief_store_block_layer(store, block, layer, true, &of_block, error));
        size_t bytes = exported_bytes(layer) * TILE_CELLS;
        memcpy(of_block + bytes * place, patch_values(p, layer), bytes);
    }
    block->value |= (uint64_t)1 << place;
    return RELIEF_OK;
}
