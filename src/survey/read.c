/* Reads regions of a survey's layers. */
#include <stdlib.h>

#include "survey/attributes.h"

/* Cells. With the inflation's border, a region's side must still fit an int. */
enum { MAX_REGION_SIDE = 1 << 30 };

double relief_survey_resolution(const relief_survey *survey) { return survey->map->config.map.resolution; }

relief_region relief_survey_extent(const relief_survey *survey) {
    const cell_bounds *b = survey->is_captured ? &survey->captured_bounds : &survey->stored_bounds;
    if (b->low[0] > b->high[0]) return (relief_region){0};
    return (relief_region){b->low[0], b->low[1], b->high[0] - b->low[0] + 1, b->high[1] - b->low[1] + 1};
}

static relief_region region_of_tile(int64_t x, int64_t y) { return (relief_region){x * TILE, y * TILE, TILE, TILE}; }

void relief_survey_regions(const relief_survey *survey, void (*visit)(relief_region region, void *context),
                           void *context) {
    for (size_t i = 0; i < sparse_grid_count(&survey->store.blocks); i++) {
        const sparse_cell *block = sparse_grid_cell(&survey->store.blocks, i);
        for (uint64_t left = block->value; left; left &= left - 1) {
            int64_t x = block->at[0] * BLOCK_SIDE + lowest_bit(left) % BLOCK_SIDE;
            int64_t y = block->at[1] * BLOCK_SIDE + lowest_bit(left) / BLOCK_SIDE;
            if (!relief_captured_tile(survey, x, y)) visit(region_of_tile(x, y), context);
        }
    }
    if (!survey->is_captured) return;
    int tiles = survey->map->data.model.tiles;
    for (int i = 0; i < tiles * tiles; i++) {
        const patch *p = survey->captured + i;
        if (p->state == EXPORTED) visit(region_of_tile(p->at[0], p->at[1]), context);
    }
}

/* Gives NULL where there is no tile, or after a failure. */
static const uint8_t *tile_values(const relief_survey *survey, int layer, int64_t x, int64_t y) {
    const patch *p = relief_captured_tile(survey, x, y);
    if (p) return patch_values(p, layer);
    const uint8_t *values = NULL;
    read_failure *failure = survey->failure;
    if (failure->status == RELIEF_OK)
        failure->status = relief_store_peek(&survey->store, x, y, layer, &values, &failure->error);
    return values;
}

/* `layer` is a constant, and nothing branches, so the loop vectorises. */
PORTABLE void tilt_cells(int layer, float *restrict along_x, const float *restrict along_y) {
    for (int place = 0; place < TILE_CELLS; place++)
        along_x[place] = blend(isnan(along_x[place]), NAN, tilt_of(layer, along_x[place], along_y[place]));
}

/* Works a tilt layer out into `tilts`. Gives NULL like tile_values. */
static const uint8_t *tile_tilts(const relief_survey *survey, int layer, int64_t x, int64_t y,
                                 float tilts[TILE_CELLS]) {
    const uint8_t *gradients = tile_values(survey, SURVEYED_GRADIENT_X, x, y);
    if (!gradients) return NULL;
    memcpy(tilts, gradients, TILE_CELLS * sizeof *tilts);
    gradients = tile_values(survey, SURVEYED_GRADIENT_Y, x, y);
    if (!gradients) return NULL;
    const float *along_y = (const float *)gradients;
    if (layer == RELIEF_LAYER_SLOPE) tilt_cells(RELIEF_LAYER_SLOPE, tilts, along_y);
    if (layer == RELIEF_LAYER_NORMAL_X) tilt_cells(RELIEF_LAYER_NORMAL_X, tilts, along_y);
    if (layer == RELIEF_LAYER_NORMAL_Y) tilt_cells(RELIEF_LAYER_NORMAL_Y, tilts, along_y);
    if (layer == RELIEF_LAYER_NORMAL_Z) tilt_cells(RELIEF_LAYER_NORMAL_Z, tilts, along_y);
    return (const uint8_t *)tilts;
}

/* Works out the costs or the reasons as the classes raise them. Gives NULL like tile_values. */
static const uint8_t *tile_grades(const relief_survey *survey, int layer, int64_t x, int64_t y, uint8_t *memory) {
    uint8_t *costs = memory;
    uint8_t *reasons = memory + TILE_CELLS;
    const uint8_t *stored = tile_values(survey, RELIEF_LAYER_COST, x, y);
    if (!stored) return NULL;
    memcpy(costs, stored, TILE_CELLS);
    stored = tile_values(survey, RELIEF_LAYER_REASON, x, y);
    if (!stored) return NULL;
    memcpy(reasons, stored, TILE_CELLS);
    relief_raise_surveyed_costs(survey, x, y, costs, reasons);
    return layer == RELIEF_LAYER_COST ? costs : reasons;
}

/* What is read: an attribute's layer, or else `layer`. */
typedef struct layer_choice {
    relief_layer layer;
    const relief_attribute_layer *attribute;
} layer_choice;

/* Lends a tile's values, which may lie in `memory`. Gives NULL like tile_values, but never for an attribute. */
static const uint8_t *lend_values(const relief_survey *survey, layer_choice choice, int64_t x, int64_t y,
                                  float memory[TILE_CELLS]) {
    if (choice.attribute) {
        relief_export_surveyed_tile(survey, choice.attribute, x, y, memory);
        return (const uint8_t *)memory;
    }
    if (exported_kind(choice.layer) == TILT_LAYER) return tile_tilts(survey, choice.layer, x, y, memory);
    bool is_graded = choice.layer == RELIEF_LAYER_COST || choice.layer == RELIEF_LAYER_REASON;
    if (is_graded && survey->map->attributes && survey->map->attributes->raises_costs)
        return tile_grades(survey, choice.layer, x, y, (uint8_t *)memory);
    return tile_values(survey, choice.layer, x, y);
}

/* How a layer's values are copied out. */
typedef struct value_copy {
    size_t bytes;     /* of one value */
    bool adds_offset; /* to floats */
    float offset;
    float unknown[TILE_CELLS]; /* stands in for a missing tile; it may hold bytes */
} value_copy;

static void prepare_copy(const relief_survey *survey, layer_choice choice, value_copy *copy) {
    copy->bytes = choice.attribute ? ATTRIBUTE_VALUE_BYTES : exported_bytes(choice.layer);
    copy->adds_offset = !choice.attribute && is_float_layer(choice.layer);
    copy->offset = survey_offset(choice.layer, survey->height_error);
    fill_unknown(choice.layer, copy->unknown, TILE_CELLS);
}

/* Copies `rows` rows of `columns` values out of a tile. With a constant for `columns`, a row is a few moves. */
PORTABLE void copy_rows(const value_copy *copy, const uint8_t *restrict from, int columns, int rows,
                        uint8_t *restrict out, size_t row_bytes) {
    float offset = copy->offset;
    for (int k = 0; k < rows; k++) {
        if (copy->adds_offset) {
            for (int i = 0; i < columns; i++)
                ((float *)(out + k * row_bytes))[i] = ((const float *)from)[k * TILE + i] + offset;
        } else if (copy->bytes == 1) {
            memcpy(out + k * row_bytes, from + k * TILE, (size_t)columns);
        } else {
            memcpy(out + k * row_bytes, from + k * TILE * sizeof(float), columns * sizeof(float));
        }
    }
}

/* It goes tile by tile, so that each is looked up once. */
static void read_stored(const relief_survey *survey, layer_choice choice, relief_region region, uint8_t *values) {
    value_copy copy;
    prepare_copy(survey, choice, &copy);
    size_t row_bytes = (size_t)region.width * copy.bytes;
    for (int64_t y = 0; y < region.height;) {
        int row = (int)((region.row + y) & (TILE - 1));
        int rows = min_int(TILE - row, (int)(region.height - y));
        for (int64_t x = 0; x < region.width;) {
            int column = (int)((region.column + x) & (TILE - 1));
            int columns = min_int(TILE - column, (int)(region.width - x));
            int64_t tile_x = (region.column + x - column) / TILE;
            int64_t tile_y = (region.row + y - row) / TILE;
            float memory[TILE_CELLS];
            const uint8_t *from = lend_values(survey, choice, tile_x, tile_y, memory);
            from = (from ? from : (const uint8_t *)copy.unknown) + (row * TILE + column) * copy.bytes;
            uint8_t *out = values + y * row_bytes + x * copy.bytes;
            if (columns == TILE)
                copy_rows(&copy, from, TILE, rows, out, row_bytes);
            else
                copy_rows(&copy, from, columns, rows, out, row_bytes);
            x += columns;
        }
        y += rows;
    }
}

/* Lethal cells just outside the region count too, so the cost is read with a border. */
static relief_status read_inflated(const relief_survey *survey, relief_region region, uint8_t *values,
                                   relief_error *error) {
    inflation job = inflation_for(&survey->map->config, (int)region.width, (int)region.height);
    int border = (int)job.radius;
    job.width += 2 * border;
    job.height += 2 * border;
    size_t cells = (size_t)job.width * job.height;
    uint8_t *cost = malloc(3 * cells);
    if (!cost) return OUT_OF_MEMORY(error);
    job.cost = cost;
    job.along_rows = cost + cells;
    job.inflated = cost + 2 * cells;
    relief_region with_border = {region.column - border, region.row - border, job.width, job.height};
    read_stored(survey, (layer_choice){.layer = RELIEF_LAYER_COST}, with_border, cost);

    uint16_t scratch[INFLATION_SPAN];
    int last_lethal_row = -1;
    for (int y = 0; y < job.height; y++) {
        if (memchr(cost + (size_t)y * job.width, RELIEF_COST_LETHAL, (size_t)job.width)) {
            measure_along_row(&job, 0, y, job.width);
            last_lethal_row = y;
        } else {
            memset(job.along_rows + (size_t)y * job.width, FAR_FROM_LETHAL, (size_t)job.width);
        }
        /* Every row within reach of this one has now been measured. Without a lethal cell in them, it keeps its cost.
         */
        int row = y - 2 * border;
        if (row < 0) continue;
        bool is_near_lethal = last_lethal_row >= row;
        for (int x = 0; is_near_lethal && x < region.width; x += INFLATION_SPAN)
            inflate_row(&job, border + x, border + row, min_int(INFLATION_SPAN, (int)region.width - x), scratch);
        const uint8_t *result = is_near_lethal ? job.inflated : cost;
        memcpy(values + row * region.width, result + (size_t)(border + row) * job.width + border, region.width);
    }
    free(cost);
    return RELIEF_OK;
}

static relief_status read_region(const relief_survey *survey, layer_choice choice, relief_region region, void *values,
                                 relief_error *error) {
    if ((uint64_t)region.width >= MAX_REGION_SIDE || (uint64_t)region.height >= MAX_REGION_SIDE)
        return REFUSE(error, "the region's size is negative or too large");
    if (choice.layer == RELIEF_LAYER_INFLATED_COST)
        TRY(read_inflated(survey, region, values, error));
    else
        read_stored(survey, choice, region, values);
    const read_failure *failure = survey->failure;
    return failure->status == RELIEF_OK ? RELIEF_OK : FAIL(error, failure->status, "%s", failure->error.message);
}

relief_status relief_survey_read(const relief_survey *survey, relief_layer layer, relief_region region, void *values,
                                 relief_error *error) {
    if ((unsigned)layer >= RELIEF_LAYER_COUNT) return REFUSE(error, "there is no layer %d", layer);
    return read_region(survey, (layer_choice){.layer = layer}, region, values, error);
}

relief_status relief_survey_read_attribute(const relief_survey *survey, const char *name, relief_region region,
                                           void *values, relief_error *error) {
    const relief_attribute_layer *layer = relief_attributes_find_layer(survey->map, name);
    if (!layer) return REFUSE(error, "the map has no layer of your own named %.64s", name);
    return read_region(survey, (layer_choice){.attribute = layer}, region, values, error);
}
