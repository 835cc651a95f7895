/* The survey: a hash table of the tiles that have left the window. */
#include <relief/survey.h>
#include <stdlib.h>

#include "map/mapper.h"

enum { FIRST_ROOM = 1024 };

struct relief_survey {
    relief_map *map;
    uint64_t slides;     /* of the mapper, that have been drained */
    double height_error; /* the newest, which stored heights leave out */
    patch **table;
    size_t room, count;      /* `room` is a power of two */
    int64_t low[2], high[2]; /* the cells that are known or bounded, both ends included */
};

static patch **entry_for(patch **table, size_t room, int64_t x, int64_t y) {
    size_t at = (size_t)(((uint64_t)x * 0x9E3779B97F4A7C15u + (uint64_t)y * 0xC2B2AE3D27D4EB4Fu) >> 32);
    for (;; at++) {
        patch **entry = &table[at & (room - 1)];
        if (!*entry || ((*entry)->at[0] == x && (*entry)->at[1] == y)) return entry;
    }
}

static bool grow_table(relief_survey *survey) {
    size_t room = survey->room ? 2 * survey->room : FIRST_ROOM;
    patch **table = calloc(room, sizeof(patch *));
    if (!table) return false;
    for (size_t i = 0; i < survey->room; i++) {
        patch *p = survey->table[i];
        if (p) *entry_for(table, room, p->at[0], p->at[1]) = p;
    }
    free(survey->table);
    survey->table = table, survey->room = room;
    return true;
}

relief_status relief_survey_create(relief_map *map, relief_survey **survey, relief_error *error) {
    relief_survey *made = *survey = malloc(sizeof *made);
    if (!made) return OUT_OF_MEMORY(error);
    *made = (relief_survey){
        .map = map, .slides = map->slides, .low = {INT64_MAX, INT64_MAX}, .high = {INT64_MIN, INT64_MIN}};
    if (grow_table(made)) return RELIEF_OK;
    free(made);
    *survey = NULL;
    return OUT_OF_MEMORY(error);
}

void relief_survey_destroy(relief_survey *survey) {
    if (!survey) return;
    for (size_t i = 0; i < survey->room; i++) free(survey->table[i]);
    free(survey->table);
    free(survey);
}

static bool is_known(const patch *p, int cell) {
    return p->bytes[RELIEF_LAYER_COST - FLOAT_LAYERS][cell] != RELIEF_COST_UNKNOWN;
}

static bool extend_to(relief_survey *survey, const patch *p) {
    bool any = false;
    for (int cell = 0; cell < TILE_CELLS; cell++) {
        if (!is_known(p, cell)) continue;
        any = true;
        int64_t at[2] = {p->at[0] * TILE + cell % TILE, p->at[1] * TILE + cell / TILE};
        for (int k = 0; k < 2; k++) {
            if (at[k] < survey->low[k]) survey->low[k] = at[k];
            if (at[k] > survey->high[k]) survey->high[k] = at[k];
        }
    }
    return any;
}

/* A later visit replaces the cells that it knows, and leaves the others. */
static void merge_patch(patch *old, const patch *newer) {
    for (int cell = 0; cell < TILE_CELLS; cell++) {
        if (!is_known(newer, cell) && (is_known(old, cell) || isnan(newer->floats[RELIEF_LAYER_UPPER_BOUND][cell])))
            continue;
        for (int layer = 0; layer < LENGTH(old->floats); layer++) old->floats[layer][cell] = newer->floats[layer][cell];
        for (int layer = 0; layer < LENGTH(old->bytes); layer++) old->bytes[layer][cell] = newer->bytes[layer][cell];
    }
}

static relief_status keep_patches(relief_survey *survey, const patch *patches, size_t count, relief_error *error) {
    for (const patch *p = patches; p < patches + count; p++) {
        if (p->at[0] == EMPTY_PATCH) continue;
        bool informative = extend_to(survey, p);
        for (int cell = 0; cell < TILE_CELLS; cell++) informative |= !isnan(p->floats[RELIEF_LAYER_UPPER_BOUND][cell]);
        if (!informative) continue;
        if (2 * survey->count >= survey->room && !grow_table(survey)) return OUT_OF_MEMORY(error);
        patch **entry = entry_for(survey->table, survey->room, p->at[0], p->at[1]);
        if (*entry) merge_patch(*entry, p);
        else if ((*entry = malloc(sizeof *p))) **entry = *p, survey->count++;
        else return OUT_OF_MEMORY(error);
    }
    return RELIEF_OK;
}

relief_status relief_survey_drain(relief_survey *survey, relief_error *error) {
    relief_map *map = survey->map;
    uint64_t slides = map->slides - survey->slides;
    if (slides == 0) return RELIEF_OK;
    survey->slides = map->slides;
    uint32_t count;
    TRY(relief_map_fetch(map, &count, &map->frame.state->tally.patches, sizeof count, error));
    TRY(keep_patches(survey, map->frame.patches, count, error));
    return slides == map->frame.slid ? RELIEF_OK : REFUSE(error, "cells were lost: drain the survey after every frame");
}

relief_status relief_survey_capture(relief_survey *survey, relief_error *error) {
    TRY(relief_survey_drain(survey, error));
    relief_map *map = survey->map;
    const frame *f = &map->frame;
    map->backend->calls->read_out(map->backend, f, &(readout){.kind = READ_PATCHES, .out = f->patches});
    TRY(relief_map_fetch(map, &survey->height_error, &f->state->tally.height_error, sizeof(double), error));
    return keep_patches(survey, f->patches, (size_t)f->tiles * f->tiles, error);
}

double relief_survey_resolution(const relief_survey *survey) { return survey->map->config.map.resolution; }

relief_region relief_survey_extent(const relief_survey *survey) {
    const int64_t *low = survey->low, *high = survey->high;
    if (low[0] > high[0]) return (relief_region){0};
    return (relief_region){low[0], low[1], high[0] - low[0] + 1, high[1] - low[1] + 1};
}

void relief_survey_regions(const relief_survey *survey, void (*visit)(relief_region region, void *context),
                           void *context) {
    for (size_t i = 0; i < survey->room; i++) {
        const patch *p = survey->table[i];
        if (p) visit((relief_region){p->at[0] * TILE, p->at[1] * TILE, TILE, TILE}, context);
    }
}

/* Copies `count` values from a row of a patch, or writes unknowns if there is none. */
static void read_run(const relief_survey *survey, const patch *p, relief_layer layer, int cell, int count, void *out) {
    if ((int)layer >= FLOAT_LAYERS) {
        if (p) memcpy(out, &p->bytes[layer - FLOAT_LAYERS][cell], count);
        else memset(out, RELIEF_COST_UNKNOWN, count);
        return;
    }
    float lift = layer == RELIEF_LAYER_ELEVATION || layer == RELIEF_LAYER_UPPER_BOUND ? (float)survey->height_error : 0;
    for (int i = 0; i < count; i++) ((float *)out)[i] = p ? p->floats[layer][cell + i] + lift : NAN;
}

static void read_stored(const relief_survey *survey, relief_layer layer, relief_region region, uint8_t *values) {
    size_t value_bytes = relief_layer_describe(layer).value_bytes;
    for (int64_t y = 0, rows; y < region.height; y += rows) {
        int row = (int)((region.row + y) & (TILE - 1));
        rows = min_int(TILE - row, (int)(region.height - y));
        for (int64_t x = 0, count; x < region.width; x += count) {
            int column = (int)((region.column + x) & (TILE - 1));
            count = min_int(TILE - column, (int)(region.width - x));
            const patch *p = *entry_for(survey->table, survey->room, (region.column + x) >> 3, (region.row + y) >> 3);
            for (int k = 0; k < rows; k++)
                read_run(survey, p, layer, (row + k) * TILE + column, (int)count,
                         values + ((y + k) * region.width + x) * value_bytes);
        }
    }
}

/* Lethal cells just outside the region count too, so the cost is read with a border. */
static relief_status read_inflated(const relief_survey *survey, relief_region region, uint8_t *values,
                                   relief_error *error) {
    inflation job = inflation_for(&survey->map->config, (int)region.width, (int)region.height);
    int border = (int)job.radius;
    job.width += 2 * border, job.height += 2 * border;
    size_t cells = (size_t)job.width * job.height;
    uint8_t *cost = malloc(3 * cells);
    if (!cost) return OUT_OF_MEMORY(error);
    job.cost = cost, job.along_rows = cost + cells, job.inflated = cost + 2 * cells;
    read_stored(survey, RELIEF_LAYER_COST,
                (relief_region){region.column - border, region.row - border, job.width, job.height}, cost);

    uint16_t scratch[INFLATION_SPAN];
    for (int y = 0; y < job.height; y++) measure_along_row(&job, 0, y, job.width);
    for (int y = 0; y < region.height; y++) {
        for (int x = 0; x < region.width; x += INFLATION_SPAN)
            inflate_row(&job, border + x, border + y, min_int(INFLATION_SPAN, (int)region.width - x), scratch);
        memcpy(values + y * region.width, job.inflated + (size_t)(border + y) * job.width + border, region.width);
    }
    free(cost);
    return RELIEF_OK;
}

relief_status relief_survey_read(const relief_survey *survey, relief_layer layer, relief_region region, void *values,
                                 relief_error *error) {
    if ((unsigned)layer >= RELIEF_LAYER_COUNT) return REFUSE(error, "there is no layer %d", layer);
    if ((uint64_t)(region.width | region.height) >= 1 << 30)
        return REFUSE(error, "the region's size is negative or too large");
    if (layer == RELIEF_LAYER_INFLATED_COST) return read_inflated(survey, region, values, error);
    read_stored(survey, layer, region, values);
    return RELIEF_OK;
}
