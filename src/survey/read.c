/* Reading a survey. */
#include <stdlib.h>

#include "survey/survey.h"

double relief_survey_resolution(const relief_survey *survey) { return survey->map->config.map.resolution; }

relief_region relief_survey_extent(const relief_survey *survey) {
    const cell_bounds *b = survey->is_captured ? &survey->all : &survey->stored;
    if (b->low[0] > b->high[0]) return (relief_region){0};
    return (relief_region){b->low[0], b->low[1], b->high[0] - b->low[0] + 1, b->high[1] - b->low[1] + 1};
}

static const patch *captured_tile(const relief_survey *survey, int64_t x, int64_t y) {
    const map_data *d = &survey->map->data;
    uint64_t column = (uint64_t)(x - survey->captured_at[0]), row = (uint64_t)(y - survey->captured_at[1]);
    if (!survey->is_captured || column >= (uint64_t)d->model.tiles || row >= (uint64_t)d->model.tiles) return NULL;
    const patch *p = survey->captured + row * d->model.tiles + column;
    return p->state == EXPORTED ? p : NULL;
}

void relief_survey_regions(const relief_survey *survey, void (*visit)(relief_region region, void *context),
                           void *context) {
    for (size_t i = 0; i < sparse_grid_count(&survey->store.blocks); i++) {
        const sparse_cell *b = sparse_grid_cell(&survey->store.blocks, i);
        for (uint64_t left = b->value; left; left &= left - 1) {
            int64_t x = b->at[0] * BLOCK_SIDE + lowest_bit(left) % BLOCK_SIDE;
            int64_t y = b->at[1] * BLOCK_SIDE + lowest_bit(left) / BLOCK_SIDE;
            if (!captured_tile(survey, x, y)) visit((relief_region){x * TILE, y * TILE, TILE, TILE}, context);
        }
    }
    for (int i = 0, tiles = survey->map->data.model.tiles; survey->is_captured && i < tiles * tiles; i++) {
        const patch *p = survey->captured + i;
        if (p->state == EXPORTED) visit((relief_region){p->at[0] * TILE, p->at[1] * TILE, TILE, TILE}, context);
    }
}

/* NULL where there is no tile. */
static const uint8_t *tile_values(const relief_survey *survey, relief_layer layer, int64_t x, int64_t y) {
    const patch *p = captured_tile(survey, x, y);
    if (p) return field_in_patch(p, field_of_layer(layer));
    const uint8_t *values = NULL;
    read_failure *failure = survey->failure;
    if (failure->status == RELIEF_OK)
        failure->status = relief_store_peek(&survey->store, x, y, field_of_layer(layer), &values, &failure->error);
    return values;
}

/* Copies `count` values from a row of a tile, or writes unknowns if there is none. */
static void read_run(const relief_survey *survey, const uint8_t *from, relief_layer layer, int place, int count,
                     void *out) {
    if ((int)layer >= FLOAT_LAYERS) {
        if (from)
            memcpy(out, from + place, count);
        else
            memset(out, RELIEF_COST_UNKNOWN, count);
        return;
    }
    float lift = is_height_layer(layer) ? (float)survey->height_error : 0;
    for (int i = 0; i < count; i++)
        ((float *)out)[i] = from ? ((const float *)from)[place + i] + lift : NAN;
}

static void read_stored(const relief_survey *survey, relief_layer layer, relief_region region, uint8_t *values) {
    size_t value_bytes = field_bytes(field_of_layer(layer));
    for (int64_t y = 0, rows; y < region.height; y += rows) {
        int row = (int)((region.row + y) & (TILE - 1));
        rows = min_int(TILE - row, (int)(region.height - y));
        for (int64_t x = 0, count; x < region.width; x += count) {
            int column = (int)((region.column + x) & (TILE - 1));
            count = min_int(TILE - column, (int)(region.width - x));
            const uint8_t *from = tile_values(survey, layer, (region.column + x) >> 3, (region.row + y) >> 3);
            for (int k = 0; k < rows; k++)
                read_run(survey, from, layer, (row + k) * TILE + column, (int)count,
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
    for (int y = 0; y < job.height; y++)
        measure_along_row(&job, 0, y, job.width);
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
    if (layer == RELIEF_LAYER_INFLATED_COST)
        TRY(read_inflated(survey, region, values, error));
    else
        read_stored(survey, layer, region, values);
    const read_failure *failure = survey->failure;
    return failure->status == RELIEF_OK ? RELIEF_OK : FAIL(error, failure->status, "%s", failure->error.message);
}
