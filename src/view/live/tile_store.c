#include "view/live/tile_store.h"

typedef struct stored_tile {
    map_tile tile;
    uint32_t versions[MAP_TILE_CELLS];
} stored_tile;

typedef struct tile_slot {
    stored_tile *stored;
    size_t entry; /* It holds this entry's tile only if that names the slot too. */
    uint64_t last_use;
    bool is_saved; /* The scratch file has the same. */
} tile_slot;

static size_t slot_count(const tile_store *store) { return store->slots.size / sizeof(tile_slot); }
static tile_slot *slot_at(const tile_store *store, size_t i) { return (tile_slot *)store->slots.data + i; }

/* ---- Finding a tile ---- */

static int64_t indexed_x(tile_place place) { return place.x * (LIVE_TOP_LEVEL + 1) + place.level; }

static tile_entry *find_entry(const tile_store *store, tile_place place) {
    const sparse_cell *cell = relief_sparse_grid_find(&store->index, indexed_x(place), place.y);
    return cell ? tile_at_index(store, sparse_grid_index(&store->index, cell)) : NULL;
}

/* Pointers to other entries do not outlast this. */
static relief_status find_or_add_entry(tile_store *store, tile_place place, tile_entry **entry, relief_error *error) {
    *entry = find_entry(store, place);
    if (*entry) return RELIEF_OK;
    TRY(relief_buffer_append(&store->entries, &(tile_entry){.place = place, .slot = -1}, sizeof **entry, error));
    *entry = tile_at_index(store, tile_count(store) - 1);
    sparse_cell *cell;
    relief_status status = relief_sparse_grid_find_or_add(&store->index, indexed_x(place), place.y, &cell, error);
    if (status != RELIEF_OK) store->entries.size -= sizeof **entry;
    return status;
}

/* Gives a new slot, or else empties the one that was used longest ago. */
static relief_status free_slot(tile_store *store, size_t *index, relief_error *error) {
    *index = slot_count(store);
    if (*index < store->max_slots) {
        TRY(relief_buffer_append(&store->slots, &(tile_slot){0}, sizeof(tile_slot), error));
        slot_at(store, *index)->stored = malloc(sizeof(stored_tile));
        if (slot_at(store, *index)->stored) return RELIEF_OK;
        store->slots.size -= sizeof(tile_slot);
        return OUT_OF_MEMORY(error);
    }
    *index = 0;
    for (size_t i = 1; i < slot_count(store); i++)
        if (slot_at(store, i)->last_use < slot_at(store, *index)->last_use) *index = i;
    const tile_slot *slot = slot_at(store, *index);
    tile_entry *evicted = tile_at_index(store, slot->entry);
    if (evicted->slot != (int)*index) return RELIEF_OK;
    if (!slot->is_saved)
        TRY(relief_scratch_write(&store->file, slot->entry * sizeof(stored_tile), slot->stored, sizeof(stored_tile),
                                 error));
    evicted->slot = -1;
    return RELIEF_OK;
}

/* The tile stays in memory until max_slots others have been used. */
static relief_status load_tile(tile_store *store, tile_entry *entry, stored_tile **stored, relief_error *error) {
    if (entry->slot < 0) {
        size_t index;
        TRY(free_slot(store, &index, error));
        tile_slot *slot = slot_at(store, index);
        slot->entry = (size_t)(entry - tile_at_index(store, 0));
        slot->is_saved = true;
        if (entry->version) {
            TRY(relief_scratch_read(&store->file, slot->entry * sizeof **stored, slot->stored, sizeof **stored, error));
        } else {
            relief_tile_clear(&slot->stored->tile);
            memset(slot->stored->versions, 0, sizeof slot->stored->versions);
        }
        entry->slot = (int)index;
    }
    slot_at(store, entry->slot)->last_use = ++store->uses;
    *stored = slot_at(store, entry->slot)->stored;
    return RELIEF_OK;
}

/* ---- Changing tiles ---- */

static void mark_changed(tile_store *store, tile_entry *entry, uint32_t version) {
    entry->version = version;
    entry->awaits_merging = entry->place.level < LIVE_TOP_LEVEL;
    slot_at(store, entry->slot)->is_saved = false;
}

/* Noise is left out once, at the leaves. So it does not add up from level to level. */
static void take_changes(tile_store *store, tile_entry *entry, stored_tile *stored, const map_tile *fresh,
                         uint32_t version) {
    bool differs[MAP_TILE_CELLS];
    relief_tile_compare(&stored->tile, fresh, entry->place.level == 0, differs);
    if (!memchr(differs, true, sizeof differs)) return;
    for (int plane = 0; plane < PLANES; plane++) {
        float *values = stored->tile.values[plane];
        for (int i = 0; i < MAP_TILE_CELLS; i++) {
            float value = fresh->values[plane][i];
            values[i] = differs[i] ? value : values[i];
        }
    }
    for (int i = 0; i < MAP_TILE_CELLS; i++)
        stored->versions[i] = differs[i] ? version : stored->versions[i];
    mark_changed(store, entry, version);
}

relief_status relief_tile_store_put(tile_store *store, int64_t x, int64_t y, const map_tile *leaf, uint32_t version,
                                    relief_error *error) {
    tile_entry *entry;
    stored_tile *stored;
    TRY(find_or_add_entry(store, (tile_place){0, x, y}, &entry, error));
    TRY(load_tile(store, entry, &stored, error));
    cell_counts before = relief_tile_count(&stored->tile);
    take_changes(store, entry, stored, leaf, version);
    cell_counts after = relief_tile_count(&stored->tile);
    store->cells.known += after.known - before.known;
    store->cells.lethal += after.lethal - before.lethal;
    return RELIEF_OK;
}

/* Merges all of a tile's children that have changed. */
static relief_status merge_children(tile_store *store, tile_place place, uint32_t version, relief_error *error) {
    tile_entry *parent;
    stored_tile *stored;
    TRY(find_or_add_entry(store, place, &parent, error));
    TRY(load_tile(store, parent, &stored, error));
    *store->merged = stored->tile;
    for (int quadrant = 0; quadrant < 4; quadrant++) {
        tile_entry *child =
            find_entry(store, (tile_place){place.level - 1, 2 * place.x + quadrant % 2, 2 * place.y + quadrant / 2});
        if (!child || !child->awaits_merging) continue;
        stored_tile *finer;
        TRY(load_tile(store, child, &finer, error));
        relief_tile_merge(&finer->tile, quadrant, store->merged);
        child->awaits_merging = false;
        if (!(parent->children >> quadrant & 1)) mark_changed(store, parent, version);
        parent->children |= 1 << quadrant;
    }
    take_changes(store, parent, stored, store->merged, version);
    return RELIEF_OK;
}

relief_status relief_tile_store_merge(tile_store *store, uint32_t version, relief_error *error) {
    if (!store->merged) store->merged = malloc(sizeof *store->merged);
    if (!store->merged) return OUT_OF_MEMORY(error);
    for (int level = 0; level < LIVE_TOP_LEVEL; level++) {
        for (size_t i = 0; i < tile_count(store); i++) {
            const tile_entry *child = tile_at_index(store, i);
            if (child->place.level != level || !child->awaits_merging) continue;
            TRY(merge_children(store, (tile_place){level + 1, child->place.x >> 1, child->place.y >> 1}, version,
                               error));
        }
    }
    return RELIEF_OK;
}

/* ---- Sending ---- */

void relief_tile_store_send(tile_store *store, tile_place place, uint32_t since, page *out) {
    tile_entry *entry = find_entry(store, place);
    stored_tile *stored = NULL;
    if (entry && entry->version > since && out->status == RELIEF_OK)
        out->status = load_tile(store, entry, &stored, out->error);
    int cells[MAP_TILE_CELLS];
    int count = 0;
    for (int i = 0; stored && i < MAP_TILE_CELLS; i++)
        if (stored->versions[i] > since) cells[count++] = i;

    const double head[] = {entry ? entry->version : 0, entry ? entry->children : 0};
    relief_page_add_table(out, head, 2, sizeof *head, 0);
    relief_page_open_column(out, count, 0);
    for (int i = 0; i < count; i++)
        relief_page_add_number(out, cells[i]);
    relief_tile_add_to_page(stored ? &stored->tile : NULL, cells, count, out);
}

void relief_tile_store_free(tile_store *store) {
    for (size_t i = 0; i < slot_count(store); i++)
        free(slot_at(store, i)->stored);
    relief_buffer_free(&store->slots);
    relief_buffer_free(&store->entries);
    relief_sparse_grid_free(&store->index);
    relief_scratch_close(&store->file);
    free(store->merged);
    *store = (tile_store){0};
}
