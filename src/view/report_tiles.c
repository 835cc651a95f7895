#include "view/report_tiles.h"

#include <stdlib.h>

#include "base/portable.h"

enum { SIDE = 64, HALF = SIDE / 2, CELLS = SIDE * SIDE, FINE_LEVELS = 2 };

/* A survey of few tiles is written in one go. One of more than the most loses levels, or no browser could hold it. */
enum { FEW_LEAVES = 256, MOST_LEAVES = 16384 };

typedef enum merge_rule { LARGEST, SMALLEST, MEAN, WITH_COST } merge_rule;

enum { ELEVATION, BOUND, DEVIATION, SLOPE, STEP, ROUGHNESS, CLEARANCE, FILLED, REASON, COST, INFLATED, SEEN, PLANES };

/* Where cells merge, the worse value wins. */
static const struct {
    const char *name;
    relief_layer layer;
    int decimals;
    merge_rule rule;
} planes[PLANES] = {
    [ELEVATION] = {"elevation", RELIEF_LAYER_ELEVATION, 3, WITH_COST},
    [BOUND] = {"bound", RELIEF_LAYER_UPPER_BOUND, 2, SMALLEST},
    [DEVIATION] = {"deviation", RELIEF_LAYER_VARIANCE, 4, LARGEST},
    [SLOPE] = {"slope", RELIEF_LAYER_SLOPE, 1, LARGEST},
    [STEP] = {"step", RELIEF_LAYER_STEP, 3, LARGEST},
    [ROUGHNESS] = {"roughness", RELIEF_LAYER_ROUGHNESS, 3, LARGEST},
    [CLEARANCE] = {"clearance", RELIEF_LAYER_CLEARANCE, 2, SMALLEST},
    [FILLED] = {"filled", RELIEF_LAYER_FILLED, 0, LARGEST},
    [REASON] = {"reason", RELIEF_LAYER_REASON, 0, WITH_COST},
    [COST] = {"cost", RELIEF_LAYER_COST, 0, LARGEST},
    [INFLATED] = {"inflated", RELIEF_LAYER_INFLATED_COST, 0, LARGEST},
    [SEEN] = {"seen", RELIEF_LAYER_COUNT, 2, MEAN}, /* the share of the survey's cells that are known */
};

typedef struct tile {
    float values[PLANES][CELLS]; /* NaN where unknown */
} tile;

/* ---- Which tiles there are ---- */

static uint64_t z_order(int64_t x, int64_t y) {
    uint64_t place = 0;
    for (int bit = 0; (x | y) >> bit; bit++)
        place |= (uint64_t)((x >> bit & 1) | (y >> bit & 1) << 1) << 2 * bit;
    return place;
}

static void note_leaves(relief_region region, void *context) {
    pyramid *p = context;
    int64_t left = region.column - p->column, bottom = region.row - p->row, across = (int64_t)1 << p->top;
    for (int64_t y = bottom < 0 ? 0 : bottom / SIDE; y < across && y * SIDE < bottom + region.height; y++)
        for (int64_t x = left < 0 ? 0 : left / SIDE; x < across && x * SIDE < left + region.width; x++)
            if (p->page->status == RELIEF_OK)
                p->page->status =
                    relief_buffer_append(&p->leaves, &(uint64_t){z_order(x, y)}, sizeof(uint64_t), p->page->error);
}

static int compare_places(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

void relief_pyramid_create(pyramid *p, const relief_survey *survey, page *out) {
    relief_region extent = relief_survey_extent(survey);
    *p = (pyramid){.survey = survey, .page = out, .column = extent.column & -SIDE, .row = extent.row & -SIDE};
    while (extent.column + extent.width - p->column > (int64_t)SIDE << p->top ||
           extent.row + extent.height - p->row > (int64_t)SIDE << p->top)
        p->top++;
    if (!(p->tiles = malloc((p->top + 1) * sizeof(tile)))) out->status = OUT_OF_MEMORY(out->error);
    relief_survey_regions(survey, note_leaves, p);

    uint64_t *leaves = p->leaves.data;
    size_t count = p->leaves.size / sizeof *leaves, kept = 0;
    if (count) qsort(leaves, count, sizeof *leaves, compare_places);
    for (size_t i = 0; i < count; i++)
        if (!kept || leaves[i] != leaves[kept - 1]) leaves[kept++] = leaves[i];
    p->leaves.size = kept * sizeof *leaves;
    while (kept >> 2 * p->finest > MOST_LEAVES)
        p->finest++;
}

void relief_pyramid_destroy(pyramid *p) { relief_buffer_free(&p->leaves), free(p->tiles); }

/* ---- Making a tile ---- */

static relief_status read_leaf(pyramid *p, int64_t x, int64_t y, tile *t) {
    relief_region region = {p->column + x * SIDE, p->row + y * SIDE, SIDE, SIDE};
    for (int plane = 0; plane < SEEN; plane++) {
        uint8_t bytes[CELLS];
        bool is_float = relief_layer_describe(planes[plane].layer).value_bytes == sizeof(float);
        TRY(relief_survey_read(p->survey, planes[plane].layer, region, is_float ? (void *)t->values[plane] : bytes,
                               p->page->error));
        for (int i = 0; i < CELLS && !is_float; i++)
            t->values[plane][i] = bytes[i] == RELIEF_COST_UNKNOWN ? NAN : (float)bytes[i];
    }
    /* The bound and the inflated cost are left out wherever they only repeat the elevation and the cost. */
    int known = 0, lethal = 0;
    for (int i = 0; i < CELLS; i++) {
        float cost = t->values[COST][i];
        t->values[BOUND][i] = isnan(t->values[ELEVATION][i]) ? t->values[BOUND][i] : NAN;
        t->values[INFLATED][i] = t->values[INFLATED][i] > cost ? t->values[INFLATED][i] : NAN;
        t->values[DEVIATION][i] = sqrtf(t->values[DEVIATION][i]);
        t->values[SEEN][i] = isnan(cost) ? 0 : 1;
        known += !isnan(cost), lethal += cost == RELIEF_COST_LETHAL;
    }
    p->known += known, p->lethal += lethal;
    return RELIEF_OK;
}

static float larger_known(float a, float b) { return max_float(a, isnan(b) ? a : b); }

static void merge_row(merge_rule rule, const float *restrict from, float *restrict to) {
    float sign = rule == SMALLEST ? -1 : 1;
    for (int x = 0; x < HALF && rule == MEAN; x++)
        to[x] = (from[2 * x] + from[2 * x + 1] + from[SIDE + 2 * x] + from[SIDE + 2 * x + 1]) / 4;
    for (int x = 0; x < HALF && rule != MEAN; x++) {
        float a = sign * from[2 * x], b = sign * from[2 * x + 1];
        float c = sign * from[SIDE + 2 * x], d = sign * from[SIDE + 2 * x + 1];
        to[x] = sign * larger_known(larger_known(a, b), larger_known(c, d));
    }
}

/* The costliest cell gives the reason. A lethal one gives its height too, so that a pole stays standing. */
static void merge_with_cost(const tile *restrict child, int from, tile *restrict parent, int to) {
    for (int x = 0; x < HALF; x++) {
        float cost = parent->values[COST][to + x], reason = NAN, sum = 0, count = 0, highest = NAN;
        UNROLLED for (int k = 0; k < 4; k++) {
            int at = from + 2 * x + k % 2 + k / 2 * SIDE;
            float height = child->values[ELEVATION][at], its_reason = child->values[REASON][at];
            bool is_costliest = child->values[COST][at] == cost;
            sum += isnan(height) ? 0 : height, count += isnan(height) ? 0.0f : 1.0f;
            reason = is_costliest ? its_reason : reason;
            highest = larger_known(highest, is_costliest ? height : NAN);
        }
        float mean = sum / max_float(count, 1);
        parent->values[REASON][to + x] = reason;
        parent->values[ELEVATION][to + x] =
            (count == 0) | ((cost == RELIEF_COST_LETHAL) & !isnan(highest)) ? highest : mean;
    }
}

static void merge_child(const tile *child, int quarter, tile *parent) {
    for (int y = 0; y < HALF; y++) {
        int from = 2 * y * SIDE, to = (quarter / 2 * HALF + y) * SIDE + quarter % 2 * HALF;
        for (int plane = 0; plane < PLANES; plane++)
            if (planes[plane].rule != WITH_COST)
                merge_row(planes[plane].rule, child->values[plane] + from, parent->values[plane] + to);
        merge_with_cost(child, from, parent, to);
    }
}

static void write_tile(page *out, const tile *t, const char *name, int children) {
    relief_page_add_table(out, &(double){children}, 1, sizeof(double), 0);
    for (int plane = 0; plane < PLANES; plane++) {
        double values[CELLS];
        for (int i = 0; i < CELLS; i++)
            values[i] = t->values[plane][i];
        relief_page_add_table(out, values, CELLS, sizeof(double), planes[plane].decimals);
    }
    relief_page_write_block(out, name);
}

/* Makes the tile that holds the next leaf, children first, and returns the first leaf past it. */
static const uint64_t *make_tile(pyramid *p, int level, int64_t x, int64_t y, const uint64_t *next) {
    const uint64_t *end = (const uint64_t *)p->leaves.data + p->leaves.size / sizeof *next;
    uint64_t place = z_order(x, y);
    tile *t = &p->tiles[level];
    int children = 0;
    if (level == 0)
        p->page->status = read_leaf(p, x, y, t), next++;
    else
        for (int plane = 0; plane < PLANES; plane++)
            for (int i = 0; i < CELLS; i++)
                t->values[plane][i] = plane == SEEN ? 0 : NAN;

    while (level > 0 && next < end && *next >> 2 * level == place && p->page->status == RELIEF_OK) {
        int quarter = (int)(*next >> 2 * (level - 1) & 3);
        next = make_tile(p, level - 1, 2 * x + quarter % 2, 2 * y + quarter / 2, next);
        if (p->page->status == RELIEF_OK && level < p->first_level + p->levels) merge_child(t - 1, quarter, t);
        children |= 1 << quarter;
    }
    if (p->page->status == RELIEF_OK && level >= p->first_level && level < p->first_level + p->levels) {
        char name[64];
        snprintf(name, sizeof name, "%d-%lld-%lld", level, (long long)x, (long long)y);
        write_tile(p->page, t, name, level > p->finest ? children : 0);
    }
    return next;
}

/* The fine levels are made twice, because keeping them for the end of the file would take memory. */
static void write_levels(pyramid *p, int first, int count) {
    p->first_level = first, p->levels = count, p->known = p->lethal = 0;
    if (count && p->leaves.size && p->page->status == RELIEF_OK) make_tile(p, p->top, 0, 0, p->leaves.data);
}

void relief_pyramid_write_coarse(pyramid *p) {
    int first = p->leaves.size / sizeof(uint64_t) > FEW_LEAVES ? p->finest + FINE_LEVELS : 0;
    write_levels(p, first, p->top + 1 - first);
}

void relief_pyramid_write_fine(pyramid *p) { write_levels(p, p->finest, p->first_level - p->finest); }

json_t *relief_pyramid_describe(const pyramid *p) {
    json_t *names = json_array();
    for (int plane = 0; plane < PLANES; plane++)
        names = with_item(names, json_string(planes[plane].name));
    double resolution = relief_survey_resolution(p->survey);
    return json_pack("{si si si sf s[ff] so}", "side", SIDE, "finest", p->finest, "top", p->top, "resolution",
                     resolution, "origin", (double)p->column * resolution, (double)p->row * resolution, "planes",
                     names);
}
