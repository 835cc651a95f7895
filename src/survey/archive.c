/* Saving and loading a survey, a block at a time. */
#include "base/serialise.h"
#include "survey/survey.h"

/* Loading works the bounds out anew, so that no cell can lie outside them. */
static void keep_block(relief_survey *survey, relief_archive *a, size_t number) {
    tile_store *store = &survey->store;
    sparse_cell saved = a->is_loading ? (sparse_cell){0} : *sparse_grid_cell(&store->blocks, number), *b = NULL;
    uint16_t tiles = (uint16_t)saved.value;
    SERIALISE_ALL(a, "block.at", saved.at);
    SERIALISE(a, "block.tiles", tiles);
    if (!serialise_check(a, is_possible_tile(saved.at), "block")) return;
    a->status = relief_sparse_grid_find_or_add(&store->blocks, saved.at[0], saved.at[1], &b, a->error);
    if (!serialise_check(a, sparse_grid_count(&store->blocks) == number + 1, "block")) return;
    b->value = tiles;

    uint8_t *values = NULL;
    for (int field = 0; field < PATCH_FIELDS && a->status == RELIEF_OK; field++) {
        a->status = relief_store_field(store, b, field, a->is_loading, &values, a->error);
        relief_patch_exchange_field(a, field, values, BLOCK_CELLS);
    }
    _Static_assert(RELIEF_LAYER_COST == STORED_LAYERS - 1, "the last field is the cost");
    for (int k = 0; k < BLOCK_TILES && a->is_loading && a->status == RELIEF_OK; k++) {
        int64_t at[] = {b->at[0] * BLOCK_SIDE + k % BLOCK_SIDE, b->at[1] * BLOCK_SIDE + k / BLOCK_SIDE};
        if (tiles >> k & 1) relief_extend_bounds(&survey->stored, at, values + k * TILE_CELLS);
    }
}

relief_status relief_survey_archive(relief_survey *survey, relief_archive *archive) {
    size_t blocks =
        serialise_count(archive, "survey.blocks", sparse_grid_count(&survey->store.blocks), SPARSE_GRID_MAX_CELLS);
    for (size_t i = 0; i < blocks && archive->status == RELIEF_OK; i++)
        keep_block(survey, archive, i);

    /* They may be wider than the cells that are known now. */
    cell_bounds saved = survey->stored, *needed = &survey->stored;
    SERIALISE_ALL(archive, "survey.low", saved.low);
    SERIALISE_ALL(archive, "survey.high", saved.high);
    for (int k = 0; k < 2; k++) {
        bool is_empty = saved.low[k] == INT64_MAX && saved.high[k] == INT64_MIN && saved.low[0] > saved.high[0] &&
                        saved.low[1] > saved.high[1];
        bool is_sound =
            is_empty || (is_possible_tile(saved.low) && is_possible_tile(saved.high) && saved.low[k] <= saved.high[k]);
        serialise_check(archive, is_sound && saved.low[k] <= needed->low[k] && saved.high[k] >= needed->high[k],
                        "extent");
    }
    survey->stored = saved;
    return archive->status;
}
