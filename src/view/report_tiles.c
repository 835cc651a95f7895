#include "view/report_tiles.h"

#include <stdlib.h>

#include "base/portable.h"

enum { SIDE = 64, HALF = SIDE / 2, CELLS = SIDE * SIDE, FINE_LEVELS = 2 };

enum {
    FEW_LEAVES = 256,        /* Up to this many, the page loads at once, so all levels count as coarse. */
    MAX_FINEST_TILES = 16384 /* The finest levels are left out until this holds, or no browser could load the page. */
};

/* How four cells become one. For WITH_COST, see merge_with_cost. */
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
    [SEEN] = {"seen", RELIEF_LAYER_COUNT, 2, MEAN}, /* the fraction of the survey's cells that are known */
};

typedef struct tile {
    float values[PLANES][CELLS]; /* NaN where unknown */
} tile;

/* ---- The list of leaves ---- */

/* Interleaves the bits of x and y. Sorted by this code, the descendants of any tile are next to each other. */
static uint64_t morton_code(int64_t x, int64_t y) {
    uint64_t code = 0;
    for (int bit = 0; (x | y) >> bit; bit++)
        code |= (uint64_t)((x >> bit & 1) | (y >> bit & 1) << 1) << 2 * bit;
    return code;
}

static void add_leaves(relief_region region, void *context) {
    pyramid *p = context;
    int64_t left = region.column - p->column;
    int64_t bottom = region.row - p->row;
    int64_t leaves_across = (int64_t)1 << p->top;
    int64_t first_x = left < 0 ? 0 : left / SIDE;
    int64_t first_y = bottom < 0 ? 0 : bottom / SIDE;
    for (int64_t y = first_y; y < leaves_across && y * SIDE < bottom + region.height; y++)
        for (int64_t x = first_x; x < leaves_across && x * SIDE < left + region.width; x++) {
            if (p->page->status != RELIEF_OK) return;
            uint64_t code = morton_code(x, y);
            p->page->status = relief_buffer_append(&p->leaves, &code, sizeof code, p->page->error);
        }
}

static int compare_codes(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

void relief_pyramid_create(pyramid *p, const relief_survey *survey, page *out) {
    relief_region extent = relief_survey_extent(survey);
    *p = (pyramid){.survey = survey, .page = out, .column = extent.column & -SIDE, .row = extent.row & -SIDE};
    while (extent.column + extent.width - p->column > (int64_t)SIDE << p->top ||
           extent.row + extent.height - p->row > (int64_t)SIDE << p->top)
        p->top++;
    p->tiles = malloc((p->top + 1) * sizeof(tile));
    if (!p->tiles) out->status = OUT_OF_MEMORY(out->error);
    relief_survey_regions(survey, add_leaves, p);

    uint64_t *leaves = p->leaves.data;
    size_t count = p->leaves.size / sizeof *leaves;
    size_t unique = 0;
    if (count) qsort(leaves, count, sizeof *leaves, compare_codes);
    for (size_t i = 0; i < count; i++)
        if (!unique || leaves[i] != leaves[unique - 1]) leaves[unique++] = leaves[i];
    p->leaves.size = unique * sizeof *leaves;
    while (unique >> 2 * p->finest > MAX_FINEST_TILES)
        p->finest++;
}

void relief_pyramid_destroy(pyramid *p) {
    relief_buffer_free(&p->leaves);
    free(p->tiles);
}

/* ---- Building a tile ---- */

static relief_status read_leaf(pyramid *p, int64_t x, int64_t y, tile *t) {
    relief_region region = {p->column + x * SIDE, p->row + y * SIDE, SIDE, SIDE};
    for (int plane = 0; plane < SEEN; plane++) {
        uint8_t bytes[CELLS];
        bool is_float = relief_layer_describe(planes[plane].layer).value_bytes == sizeof(float);
        TRY(relief_survey_read(p->survey, planes[plane].layer, region, is_float ? (void *)t->values[plane] : bytes,
                               p->page->error));
        if (is_float) continue;
        for (int i = 0; i < CELLS; i++)
            t->values[plane][i] = bytes[i] == RELIEF_COST_UNKNOWN ? NAN : (float)bytes[i];
    }
    /* To save space, the bound and the inflated cost are left out where the elevation and the cost say it all. */
    int known = 0;
    int lethal = 0;
    for (int i = 0; i < CELLS; i++) {
        float cost = t->values[COST][i];
        t->values[BOUND][i] = isnan(t->values[ELEVATION][i]) ? t->values[BOUND][i] : NAN;
        t->values[INFLATED][i] = t->values[INFLATED][i] > cost ? t->values[INFLATED][i] : NAN;
        t->values[DEVIATION][i] = sqrtf(t->values[DEVIATION][i]);
        t->values[SEEN][i] = isnan(cost) ? 0 : 1;
        known += !isnan(cost);
        lethal += cost == RELIEF_COST_LETHAL;
    }
    p->known += known;
    p->lethal += lethal;
    return RELIEF_OK;
}

/* Like fmaxf, but the compiler can vectorise it. */
static float max_ignoring_nan(float a, float b) { return max_float(a, isnan(b) ? a : b); }

static void merge_row(merge_rule rule, const float *restrict from, float *restrict to) {
    if (rule == MEAN) {
        for (int x = 0; x < HALF; x++)
            to[x] = (from[2 * x] + from[2 * x + 1] + from[SIDE + 2 * x] + from[SIDE + 2 * x + 1]) / 4;
        return;
    }
    /* The minimum is the negated maximum of the negated values. So one vectorised loop serves both rules. */
    float sign = rule == SMALLEST ? -1 : 1;
    for (int x = 0; x < HALF; x++) {
        float a = sign * from[2 * x];
        float b = sign * from[2 * x + 1];
        float c = sign * from[SIDE + 2 * x];
        float d = sign * from[SIDE + 2 * x + 1];
        to[x] = sign * max_ignoring_nan(max_ignoring_nan(a, b), max_ignoring_nan(c, d));
    }
}

/* The cell with the highest cost gives the reason. If it is lethal, it gives the height too, so that a thin pole is not
 * averaged away. Otherwise the height is the mean. */
static void merge_with_cost(const tile *restrict child, int from, tile *restrict parent, int to) {
    for (int x = 0; x < HALF; x++) {
        float cost = parent->values[COST][to + x];
        float reason = NAN;
        float sum = 0;
        float count = 0;
        float highest = NAN;
        UNROLLED for (int k = 0; k < 4; k++) {
            int at = from + 2 * x + k % 2 + k / 2 * SIDE;
            float height = child->values[ELEVATION][at];
            float child_reason = child->values[REASON][at];
            bool is_costliest = child->values[COST][at] == cost;
            sum += isnan(height) ? 0 : height;
            count += isnan(height) ? 0.0f : 1.0f;
            reason = is_costliest ? child_reason : reason;
            highest = max_ignoring_nan(highest, is_costliest ? height : NAN);
        }
        float mean = sum / max_float(count, 1);
        parent->values[REASON][to + x] = reason;
        bool keeps_highest = (count == 0) | ((cost == RELIEF_COST_LETHAL) & !isnan(highest));
        parent->values[ELEVATION][to + x] = keeps_highest ? highest : mean;
    }
}

static void merge_child(const tile *child, int quadrant, tile *parent) {
    for (int y = 0; y < HALF; y++) {
        int from = 2 * y * SIDE;
        int to = (quadrant / 2 * HALF + y) * SIDE + quadrant % 2 * HALF;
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

static void clear_tile(tile *t) {
    for (int plane = 0; plane < PLANES; plane++)
        for (int i = 0; i < CELLS; i++)
            t->values[plane][i] = plane == SEEN ? 0 : NAN;
}

/* Builds the tile that holds the leaf `next`, children first. Returns the first leaf that is not in the tile. */
static const uint64_t *build_tile(pyramid *p, int level, int64_t x, int64_t y, const uint64_t *next) {
    const uint64_t *end = (const uint64_t *)p->leaves.data + p->leaves.size / sizeof *next;
    uint64_t code = morton_code(x, y);
    tile *t = &p->tiles[level];
    int children = 0;
    if (level == 0) {
        p->page->status = read_leaf(p, x, y, t);
        next++;
    } else {
        clear_tile(t);
    }

    while (level > 0 && next < end && *next >> 2 * level == code && p->page->status == RELIEF_OK) {
        int quadrant = (int)(*next >> 2 * (level - 1) & 3);
        next = build_tile(p, level - 1, 2 * x + quadrant % 2, 2 * y + quadrant / 2, next);
        if (p->page->status == RELIEF_OK && level < p->first_level + p->level_count) merge_child(t - 1, quadrant, t);
        children |= 1 << quadrant;
    }
    if (p->page->status == RELIEF_OK && level >= p->first_level && level < p->first_level + p->level_count) {
        char name[64];
        snprintf(name, sizeof name, "%d-%lld-%lld", level, (long long)x, (long long)y);
        write_tile(p->page, t, name, level > p->finest ? children : 0);
    }
    return next;
}

/* The fine levels are built twice. Keeping them until the end of the file would take too much memory. */
static void write_levels(pyramid *p, int first, int count) {
    p->first_level = first;
    p->level_count = count;
    p->known = p->lethal = 0;
    if (count && p->leaves.size && p->page->status == RELIEF_OK) build_tile(p, p->top, 0, 0, p->leaves.data);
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
