#include "survey/regrade.h"

#include "map/output.h"
#include "map/regrade.h"

/* The rim of a stored drop may lie in the window. */
static relief_status lend_tile(const void *context, int64_t x, int64_t y, int layer, const uint8_t **values,
                               relief_error *error) {
    const relief_survey *survey = context;
    TRY(relief_store_peek(&survey->store, x, y, layer, values, error));
    const patch *in_window = relief_captured_tile(survey, x, y);
    if (!*values && in_window) *values = patch_values(in_window, layer);
    return RELIEF_OK;
}

static relief_status put_bytes(const tile_store *store, const sparse_cell *block, int layer, const uint8_t *bytes,
                               relief_error *error) {
    uint8_t *stored;
    TRY(relief_store_block_layer(store, block, layer, true, &stored, error));
    memcpy(stored, bytes, BLOCK_CELLS);
    return RELIEF_OK;
}

static relief_status regrade_block(relief_survey *survey, const sparse_cell *block, relief_error *error) {
    static const uint8_t no_marks[BLOCK_CELLS];
    uint8_t costs[BLOCK_CELLS];
    uint8_t reasons[BLOCK_CELLS];
    uint8_t *old_costs;
    TRY(relief_store_block_layer(&survey->store, block, RELIEF_LAYER_COST, false, &old_costs, error));
    memcpy(costs, old_costs, sizeof costs);
    tile_square square = {{block->at[0] * BLOCK_SIDE, block->at[1] * BLOCK_SIDE}, BLOCK_SIDE, costs, reasons};
    TRY(relief_regrade_tiles(&survey->map->data.model, (tile_source){lend_tile, survey}, square, error));
    TRY(put_bytes(&survey->store, block, RELIEF_LAYER_COST, costs, error));
    TRY(put_bytes(&survey->store, block, RELIEF_LAYER_REASON, reasons, error));
    TRY(put_bytes(&survey->store, block, SURVEYED_INHERITED, no_marks, error));
    return relief_bound_block(survey, block, error);
}

/* The mapper has graded the tiles that it remembers, but without their neighbours in the survey. */
static relief_status update_remembered_tile(relief_survey *survey, int x, int y, relief_error *error) {
    static const int layers[] = {RELIEF_LAYER_COST, RELIEF_LAYER_REASON};
    const window *w = &survey->map->data.state.window;
    patch *p = patch_in(&survey->map->data, w, x, y);
    for (int i = 0; i < LENGTH(layers) && p->state >= REMEMBERED; i++) {
        const uint8_t *values;
        TRY(relief_store_peek(&survey->store, w->at[0] + x, w->at[1] + y, layers[i], &values, error));
        if (values) memcpy(patch_values(p, layers[i]), values, TILE_CELLS);
    }
    return RELIEF_OK;
}

relief_status relief_survey_regrade(relief_survey *survey, relief_error *error) {
    TRY(relief_survey_capture(survey, error));
    for (size_t i = 0; i < sparse_grid_count(&survey->store.blocks); i++)
        TRY(regrade_block(survey, sparse_grid_cell(&survey->store.blocks, i), error));
    survey->is_captured = false;
    for (int y = 0; y < survey->map->data.model.tiles; y++)
        for (int x = 0; x < survey->map->data.model.tiles; x++)
            TRY(update_remembered_tile(survey, x, y, error));
    relief_outputs_reset(survey->map);
    return RELIEF_OK;
}
