/* Decides from the map's layers which cells could carry a foot. */
#include "footholds/cells.h"

#include "base/portable.h"
#include "footholds/thresholds.h"

enum { MAX_SIDE = 16384 }; /* cells; a place must fit 16 bits */

_Static_assert((int)RELIEF_TRUST_FILLED == RELIEF_HEIGHT_FILLED && (int)RELIEF_TRUST_ASSUMED == RELIEF_HEIGHT_ASSUMED,
               "a trust is the largest value of the filled layer that it accepts");

static const relief_layer needed_layers[] = {RELIEF_LAYER_ELEVATION, RELIEF_LAYER_VARIANCE, RELIEF_LAYER_FILLED,
                                             RELIEF_LAYER_REASON, RELIEF_LAYER_COST};

const relief_layer *relief_footholds_layers(size_t *count) {
    *count = LENGTH(needed_layers);
    return needed_layers;
}

static relief_status check_view(const relief_map_view *view, relief_error *error) {
    const relief_grid *first = &view->layers[RELIEF_LAYER_ELEVATION];
    for (int i = 0; i < LENGTH(needed_layers); i++) {
        const relief_grid *grid = &view->layers[needed_layers[i]];
        const char *name = relief_layer_describe(needed_layers[i]).name;
        if (!grid->values) return REFUSE(error, "footholds need the layer %s", name);
        if (grid->width != first->width || grid->height != first->height)
            return REFUSE(error, "the layer %s differs in size from the elevation", name);
    }
    if (first->width < 1 || first->width > MAX_SIDE || first->height < 1 || first->height > MAX_SIDE)
        return REFUSE(error, "footholds need 1 to %d cells a side, not %d x %d", MAX_SIDE, first->width, first->height);
    if (!(first->resolution > 0) || !isfinite(first->resolution + first->origin[0] + first->origin[1]))
        return REFUSE(error, "the elevation's resolution or origin is not valid");
    return RELIEF_OK;
}

static relief_status lay_out(foothold_cells *cells, const relief_grid *grid, relief_error *error) {
    cells->width = grid->width + 2;
    cells->height = grid->height + 2;
    cells->resolution = grid->resolution;
    cells->origin[0] = grid->origin[0] - grid->resolution;
    cells->origin[1] = grid->origin[1] - grid->resolution;
    size_t count = (size_t)cells->width * cells->height;
    size_t cell_bytes = 2 * sizeof(float) + sizeof(int32_t) + sizeof(cell_place) + sizeof(uint8_t);
    TRY(relief_buffer_resize(&cells->memory, count * cell_bytes, error));
    cells->elevation = cells->memory.data;
    cells->weight = cells->elevation + count;
    cells->label = (int32_t *)(cells->weight + count);
    cells->queue = (cell_place *)(cells->label + count);
    cells->use = (uint8_t *)(cells->queue + count);
    for (size_t i = 0; i < count; i++)
        cells->elevation[i] = NAN;
    memset(cells->label, NO_REGION, count * sizeof *cells->label);
    memset(cells->use, CELL_UNUSABLE, count);
    return RELIEF_OK;
}

/* Slopes, steps and roughness are graded for wheels, over several cells, and the planes judge them anew. Whatever else
 * is lethal is lethal for a foot too. */
static inline bool allows_a_foot(uint8_t cost, uint8_t reason) {
    return (cost < RELIEF_COST_LETHAL) | (reason == RELIEF_REASON_SLOPE) | (reason == RELIEF_REASON_STEP) |
           (reason == RELIEF_REASON_ROUGHNESS);
}

static void load_row(foothold_cells *cells, const relief_map_view *view, const relief_footholds_config *config,
                     int row) {
    int count = cells->width - 2;
    size_t from = (size_t)row * count;
    const float *elevation = (const float *)view->layers[RELIEF_LAYER_ELEVATION].values + from;
    const float *variance = (const float *)view->layers[RELIEF_LAYER_VARIANCE].values + from;
    const uint8_t *filled = (const uint8_t *)view->layers[RELIEF_LAYER_FILLED].values + from;
    const uint8_t *reason = (const uint8_t *)view->layers[RELIEF_LAYER_REASON].values + from;
    const uint8_t *cost = (const uint8_t *)view->layers[RELIEF_LAYER_COST].values + from;
    size_t to = (size_t)(row + 1) * cells->width + 1;
    float *heights = cells->elevation + to;
    float *weights = cells->weight + to;
    uint8_t *uses = cells->use + to;
    uint8_t trust = (uint8_t)config->trust;
    float sure_variance = squared(SEED_SHARE * config->tolerance);
    VECTORISED for (int i = 0; i < count; i++) {
        bool is_trusted = filled[i] <= trust;
        bool is_known = (is_trusted | (filled[i] == RELIEF_HEIGHT_FILLED)) & (fabsf(elevation[i]) < MAX_HEIGHT);
        bool is_usable = is_known & allows_a_foot(cost[i], reason[i]) & (variance[i] >= 0) & (variance[i] < INFINITY);
        /* The user has vouched for the trusted heights that were not measured. */
        bool is_sure = (variance[i] <= sure_variance) | (filled[i] != RELIEF_HEIGHT_MEASURED);
        uint32_t use = blend_bits(is_trusted, blend_bits(is_sure, CELL_SEED, CELL_MEMBER), CELL_GUESSED);
        heights[i] = blend(is_known, elevation[i], NAN);
        weights[i] = 1 / (variance[i] + squared(MIN_SIGMA));
        uses[i] = (uint8_t)blend_bits(is_usable, use, CELL_UNUSABLE);
    }
}

relief_status relief_foothold_cells_load(foothold_cells *cells, const relief_map_view *view,
                                         const relief_footholds_config *config, relief_error *error) {
    TRY(check_view(view, error));
    TRY(lay_out(cells, &view->layers[RELIEF_LAYER_ELEVATION], error));
    for (int row = 0; row < cells->height - 2; row++)
        load_row(cells, view, config, row);
    return RELIEF_OK;
}
