/* Saves or loads a survey, a block at a time. */
#include "base/serialise.h"
#include "map/attribute_archive.h"
#include "map/version_1.h"
#include "survey/regrade.h"

/* Version 1 lacked some layers, which follow from the others. */
static relief_status complete_block(tile_store *store, const sparse_cell *block, relief_error *error) {
    for (uint64_t left = block->value; left; left &= left - 1) {
        patch p = {.at = {block->at[0] * BLOCK_SIDE + lowest_bit(left) % BLOCK_SIDE,
                          block->at[1] * BLOCK_SIDE + lowest_bit(left) / BLOCK_SIDE}};
        TRY(relief_store_get(store, p.at[0], p.at[1], &p, error));
        relief_version_1_complete_patch(&p);
        TRY(relief_store_put(store, &p, error));
    }
    return RELIEF_OK;
}

static void exchange_block_records(const relief_survey *survey, relief_archive *a, const sparse_cell *block) {
    int places[RELIEF_MAX_ATTRIBUTES];
    int count = relief_archived_attributes(survey->map, a, places);
    for (int i = 0; i < count; i++) {
        for (uint64_t left = block->value; left && a->status == RELIEF_OK; left &= left - 1) {
            attribute_tile *records = NULL;
            a->status = relief_store_records(&survey->store, block->at[0] * BLOCK_SIDE + lowest_bit(left) % BLOCK_SIDE,
                                             block->at[1] * BLOCK_SIDE + lowest_bit(left) / BLOCK_SIDE, places[i],
                                             a->is_loading, &records, a->error);
            relief_exchange_records(a, records, 1, 0);
        }
    }
}

static void exchange_block(relief_survey *survey, relief_archive *a, int version, size_t number) {
    tile_store *store = &survey->store;
    sparse_cell saved = a->is_loading ? (sparse_cell){0} : *sparse_grid_cell(&store->blocks, number);
    uint16_t tiles = (uint16_t)saved.value;
    SERIALISE_ALL(a, "block.at", saved.at);
    SERIALISE(a, "block.tiles", tiles);
    if (!serialise_check(a, is_possible_tile(saved.at), "block")) return;
    sparse_cell *block = NULL;
    a->status = relief_sparse_grid_find_or_add(&store->blocks, saved.at[0], saved.at[1], &block, a->error);
    /* A block that stands twice in a file would not have been added. */
    if (!serialise_check(a, sparse_grid_count(&store->blocks) == number + 1, "block")) return;
    block->value = tiles;

    for (int k = 0; k < EXPORTED_LAYER_COUNT && a->status == RELIEF_OK; k++) {
        const layer_row *row = &relief_exported_layers()[k];
        int layer = relief_layer_to_exchange(version, row);
        if (layer < 0) continue;
        uint8_t *values = NULL;
        a->status = relief_store_block_layer(store, block, layer, a->is_loading, &values, a->error);
        relief_exchange_layer(a, row, values, BLOCK_CELLS);
    }
    exchange_block_records(survey, a, block);
    if (version == 1 && a->status == RELIEF_OK) a->status = complete_block(store, block, a->error);
    /* The bounds are worked out again from what was loaded, so that no cell can lie outside them. */
    if (a->is_loading && a->status == RELIEF_OK) a->status = relief_bound_block(survey, block, a->error);
}

static bool are_possible(const cell_bounds *bounds) {
    const int64_t *low = bounds->low;
    const int64_t *high = bounds->high;
    if (low[0] == INT64_MAX && low[1] == INT64_MAX && high[0] == INT64_MIN && high[1] == INT64_MIN) return true;
    return is_possible_tile(low) && is_possible_tile(high) && low[0] <= high[0] && low[1] <= high[1];
}

static bool encloses(const cell_bounds *outer, const cell_bounds *inner) {
    return outer->low[0] <= inner->low[0] && outer->low[1] <= inner->low[1] && outer->high[0] >= inner->high[0] &&
           outer->high[1] >= inner->high[1];
}

static size_t exchange_block_count(const relief_survey *survey, relief_archive *archive, int *version) {
    uint64_t count =
        serialise_versioned_count(archive, "survey.blocks", sparse_grid_count(&survey->store.blocks), version);
    return serialise_check(archive, count <= SPARSE_GRID_MAX_CELLS, "survey.blocks") ? count : 0;
}

/* The bounds are saved too, since they may be wider than the cells that are known now. */
static void exchange_bounds(relief_survey *survey, relief_archive *archive) {
    cell_bounds saved = survey->stored_bounds;
    SERIALISE_ALL(archive, "survey.low", saved.low);
    SERIALISE_ALL(archive, "survey.high", saved.high);
    serialise_check(archive, are_possible(&saved) && encloses(&saved, &survey->stored_bounds), "extent");
    survey->stored_bounds = saved;
}

relief_status relief_survey_archive(relief_survey *survey, relief_archive *archive) {
    int version;
    size_t blocks = exchange_block_count(survey, archive, &version);
    for (size_t i = 0; i < blocks && archive->status == RELIEF_OK; i++)
        exchange_block(survey, archive, version, i);
    exchange_bounds(survey, archive);
    if (archive->is_loading && archive->status == RELIEF_OK && survey->map->was_regraded)
        archive->status = relief_survey_regrade(survey, archive->error);
    return archive->status;
}

relief_status relief_survey_archive_changes(relief_survey *survey,
                                            void (*begin_part)(relief_archive *archive, uint32_t number),
                                            relief_archive *archive) {
    TRY(archive->status);
    if (archive->is_loading) return REFUSE(archive->error, "a survey's changes are loaded by relief_survey_archive");
    begin_part(archive, 0);
    int version;
    size_t blocks = exchange_block_count(survey, archive, &version);
    buffer *flags = &survey->store.is_saved;
    if (archive->status == RELIEF_OK) archive->status = relief_buffer_zero_extend(flags, blocks, archive->error);
    bool *is_saved = flags->data;
    for (size_t i = 0; i < blocks && archive->status == RELIEF_OK; i++) {
        if (is_saved[i]) continue;
        begin_part(archive, (uint32_t)i + 1);
        exchange_block(survey, archive, version, i);
    }
    begin_part(archive, UINT32_MAX);
    exchange_bounds(survey, archive);
    if (blocks && archive->status == RELIEF_OK) memset(is_saved, true, blocks);
    return archive->status;
}
