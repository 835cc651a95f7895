/* Moves tiles between a mapper's window and its survey. */
#include "survey/survey.h"

#include <stdlib.h>

#include "map/attributes.h"
#include "map/memory.h"
#include "map/output.h"

relief_status relief_survey_create(relief_map *map, relief_survey **survey, relief_error *error) {
    *survey = NULL;
    relief_survey *made = malloc(sizeof *made);
    if (!made) return OUT_OF_MEMORY(error);
    *made = (relief_survey){.map = map,
                            .slides = map->slides,
                            .stored_bounds = {{INT64_MAX, INT64_MAX}, {INT64_MIN, INT64_MIN}},
                            .failure = calloc(1, sizeof *made->failure)};
    relief_status status =
        made->failure ? relief_store_create(&made->store, map->config.attributes.count, error) : OUT_OF_MEMORY(error);
    if (status == RELIEF_OK)
        *survey = made;
    else
        relief_survey_destroy(made);
    return status;
}

void relief_survey_destroy(relief_survey *survey) {
    if (!survey) return;
    backend *owner = survey->map->backend;
    if (survey->captured) owner->calls->release(owner, survey->captured, VISIBLE_MEMORY);
    if (survey->captured_records) owner->calls->release(owner, survey->captured_records, VISIBLE_MEMORY);
    relief_store_destroy(&survey->store);
    free(survey->failure);
    free(survey);
}

void relief_extend_bounds(cell_bounds *bounds, const int64_t tile_place[2], const uint8_t costs[TILE_CELLS]) {
    for (int place = 0; place < TILE_CELLS; place++) {
        if (costs[place] == RELIEF_COST_UNKNOWN) continue;
        int64_t at[2] = {tile_place[0] * TILE + place % TILE, tile_place[1] * TILE + place / TILE};
        for (int k = 0; k < 2; k++) {
            if (at[k] < bounds->low[k]) bounds->low[k] = at[k];
            if (at[k] > bounds->high[k]) bounds->high[k] = at[k];
        }
    }
}

relief_status relief_bound_block(relief_survey *survey, const sparse_cell *block, relief_error *error) {
    uint8_t *costs;
    TRY(relief_store_block_layer(&survey->store, block, RELIEF_LAYER_COST, false, &costs, error));
    for (int k = 0; k < BLOCK_TILES; k++) {
        int64_t at[] = {block->at[0] * BLOCK_SIDE + k % BLOCK_SIDE, block->at[1] * BLOCK_SIDE + k / BLOCK_SIDE};
        if (block->value >> k & 1) relief_extend_bounds(&survey->stored_bounds, at, costs + k * TILE_CELLS);
    }
    return RELIEF_OK;
}

const patch *relief_captured_tile(const relief_survey *survey, int64_t x, int64_t y) {
    int tiles = survey->map->data.model.tiles;
    int64_t column = x - survey->captured_at[0];
    int64_t row = y - survey->captured_at[1];
    if (!survey->is_captured || column < 0 || column >= tiles || row < 0 || row >= tiles) return NULL;
    const patch *p = survey->captured + row * tiles + column;
    return p->state == EXPORTED ? p : NULL;
}

/* A patch is worth keeping if it knows or bounds a cell, or if it replaces a stored tile. */
static bool is_worth_keeping(const relief_survey *survey, const patch *p) {
    for (int place = 0; place < TILE_CELLS; place++)
        if (!isnan(patch_float(p, RELIEF_LAYER_UPPER_BOUND, place))) return true;
    return relief_store_holds(&survey->store, p->at[0], p->at[1]);
}

relief_status relief_survey_keep(relief_survey *survey, const patch *p, relief_error *error) {
    survey->is_captured = false;
    if (!is_worth_keeping(survey, p)) return RELIEF_OK;
    relief_extend_bounds(&survey->stored_bounds, p->at, patch_values(p, RELIEF_LAYER_COST));
    return relief_store_put(&survey->store, p, error);
}

static bool has_just_entered(const map_data *d, int64_t x, int64_t y) {
    int64_t column = x - d->frame.window_before.at[0];
    int64_t row = y - d->frame.window_before.at[1];
    return d->frame.motion.restart || column < 0 || column >= d->model.tiles || row < 0 || row >= d->model.tiles;
}

/* Copies the records of a patch to the store, or from it. */
static relief_status move_records(const tile_store *store, const attribute_patch *p, attribute_tile *records,
                                  relief_error *error) {
    bool is_leaving = p->state == EXPORTED;
    for (int attribute = 0; attribute < store->attributes; attribute++) {
        attribute_tile *stored;
        TRY(relief_store_records(store, p->at[0], p->at[1], attribute, is_leaving, &stored, error));
        if (stored && is_leaving) *stored = records[attribute];
        if (stored && !is_leaving) records[attribute] = *stored;
    }
    return RELIEF_OK;
}

/* The attributes go with the tile's heights, which have just been exchanged. */
static relief_status exchange_records(relief_survey *survey, int tile_x, int tile_y, relief_error *error) {
    const map_data *d = &survey->map->data;
    const attribute_state *state = &survey->map->attributes->job.state;
    int ring = ring_index(d, &d->state.window, tile_x, tile_y);
    attribute_patch *p = state->patches + ring;
    attribute_tile *records = state->patch_tiles + ring * state->count;
    if (p->state == EXPORTED) {
        TRY(move_records(&survey->store, p, records, error));
        p->state = NO_PATCH;
    }
    int64_t x = d->state.window.at[0] + tile_x;
    int64_t y = d->state.window.at[1] + tile_y;
    if (!has_just_entered(d, x, y) || !relief_store_holds(&survey->store, x, y)) return RELIEF_OK;
    *p = (attribute_patch){.at = {x, y}, .things = UINT64_MAX, .state = REMEMBERED};
    return move_records(&survey->store, p, records, error);
}

/* A tile that enters the window takes the place in the ring of one that has left, so they use the same patch. */
static relief_status exchange_patch(relief_survey *survey, int tile_x, int tile_y, relief_error *error) {
    map_data *d = &survey->map->data;
    patch *p = patch_in(d, &d->state.window, tile_x, tile_y);
    if (p->state == EXPORTED) {
        TRY(relief_survey_keep(survey, p, error));
        p->state = NO_PATCH;
    }
    int64_t x = d->state.window.at[0] + tile_x;
    int64_t y = d->state.window.at[1] + tile_y;
    if (has_just_entered(d, x, y) && relief_store_holds(&survey->store, x, y)) {
        TRY(relief_store_get(&survey->store, x, y, p, error));
        p->state = REMEMBERED;
    }
    d->state.has_remembered_tiles |= p->state >= REMEMBERED;
    return survey->map->attributes ? exchange_records(survey, tile_x, tile_y, error) : RELIEF_OK;
}

relief_status relief_survey_drain(relief_survey *survey, relief_error *error) {
    relief_map *map = survey->map;
    map_data *d = &map->data;
    uint64_t slides = map->slides - survey->slides;
    if (slides == 0) return RELIEF_OK;
    survey->slides = map->slides;
    survey->is_captured = false;
    TRY(map->backend->calls->finish(map->backend, error));
    d->state.has_remembered_tiles = false;
    relief_outputs_reset(map);
    for (int y = 0; y < d->model.tiles; y++)
        for (int x = 0; x < d->model.tiles; x++)
            TRY(exchange_patch(survey, x, y, error));
    /* A patch that is not taken before the next frame may be overwritten. */
    bool is_timely = slides == 1 && (d->frame.slid || d->frame.motion.restart);
    return is_timely ? RELIEF_OK : REFUSE(error, "cells were lost: drain the survey after every frame");
}

static bool capture_records(relief_survey *survey, size_t tiles) {
    relief_map *map = survey->map;
    size_t bytes = tiles * survey->store.attributes * sizeof(attribute_tile);
    if (!survey->captured_records)
        survey->captured_records = map->backend->calls->allocate(map->backend, bytes, VISIBLE_MEMORY);
    if (!survey->captured_records) return false;
    map->attributes->job.readout = (attribute_readout){.out = survey->captured_records};
    relief_attributes_run(map, READ_TILES);
    return true;
}

relief_status relief_survey_capture(relief_survey *survey, relief_error *error) {
    TRY(relief_survey_drain(survey, error));
    relief_map *map = survey->map;
    const map_data *d = &map->data;
    size_t tiles = (size_t)d->model.tiles * d->model.tiles;
    if (!survey->captured)
        survey->captured = map->backend->calls->allocate(map->backend, tiles * sizeof(patch), VISIBLE_MEMORY);
    if (!survey->captured || (map->attributes && !capture_records(survey, tiles))) return OUT_OF_MEMORY(error);
    map->backend->calls->read_out(map->backend, d, &(readout){.kind = READ_PATCHES, .out = survey->captured});
    TRY(relief_map_copy(map, &survey->height_error, &d->state.global->height_error, sizeof(double), error));

    survey->is_captured = true;
    survey->failure->status = RELIEF_OK;
    survey->captured_bounds = survey->stored_bounds;
    memcpy(survey->captured_at, d->state.window.at, sizeof survey->captured_at);
    for (patch *p = survey->captured; p < survey->captured + tiles; p++) {
        if (p->state == EXPORTED && is_worth_keeping(survey, p))
            relief_extend_bounds(&survey->captured_bounds, p->at, patch_values(p, RELIEF_LAYER_COST));
        else
            p->state = NO_PATCH;
    }
    return RELIEF_OK;
}
