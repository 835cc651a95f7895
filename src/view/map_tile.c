#include "view/map_tile.h"

#include "base/portable.h"

enum { SIDE = MAP_TILE_SIDE, HALF = SIDE / 2, CELLS = MAP_TILE_CELLS };

/* How four cells become one. For WITH_COST, see merge_with_cost. */
typedef enum merge_rule { LARGEST, SMALLEST, MEAN, WITH_COST } merge_rule;

/* Where cells merge, the worse value wins. `noise` is a change that could hardly be seen, in the plane's unit. */
static const struct {
    const char *name;
    relief_layer layer;
    int decimals;
    merge_rule rule;
    float noise;
} planes[PLANES] = {
    [PLANE_ELEVATION] = {"elevation", RELIEF_LAYER_ELEVATION, 3, WITH_COST, 0.01f},
    [PLANE_BOUND] = {"bound", RELIEF_LAYER_UPPER_BOUND, 2, SMALLEST, 0.1f},
    [PLANE_DEVIATION] = {"deviation", RELIEF_LAYER_VARIANCE, 4, LARGEST, 0.003f},
    [PLANE_SLOPE] = {"slope", RELIEF_LAYER_SLOPE, 1, LARGEST, 1},
    [PLANE_STEP] = {"step", RELIEF_LAYER_STEP, 3, LARGEST, 0.01f},
    [PLANE_ROUGHNESS] = {"roughness", RELIEF_LAYER_ROUGHNESS, 3, LARGEST, 0.005f},
    [PLANE_CLEARANCE] = {"clearance", RELIEF_LAYER_CLEARANCE, 2, SMALLEST, 0.05f},
    [PLANE_GROWTH] = {"growth", RELIEF_LAYER_GROWTH_HEIGHT, 2, LARGEST, 0.05f},
    [PLANE_DENSITY] = {"density", RELIEF_LAYER_GROWTH_DENSITY, 0, LARGEST, 10},
    [PLANE_FILLED] = {"filled", RELIEF_LAYER_FILLED, 0, LARGEST, 0},
    [PLANE_REASON] = {"reason", RELIEF_LAYER_REASON, 0, WITH_COST, 0},
    [PLANE_COST] = {"cost", RELIEF_LAYER_COST, 0, LARGEST, 8},
    [PLANE_INFLATED] = {"inflated", RELIEF_LAYER_INFLATED_COST, 0, LARGEST, 8},
    [PLANE_SEEN] = {"seen", RELIEF_LAYER_COUNT, 2, MEAN, 0}, /* the fraction of the survey's cells that are known */
};

void relief_tile_clear(map_tile *tile) {
    for (int plane = 0; plane < PLANES; plane++)
        for (int i = 0; i < CELLS; i++)
            tile->values[plane][i] = plane == PLANE_SEEN ? 0 : NAN;
}

/* ---- Leaves ---- */

relief_status relief_tile_read(const relief_survey *survey, int64_t column, int64_t row, map_tile *leaf,
                               relief_error *error) {
    relief_region region = {column, row, SIDE, SIDE};
    float(*values)[CELLS] = leaf->values;
    for (int plane = 0; plane < PLANE_SEEN; plane++) {
        uint8_t bytes[CELLS];
        bool is_float = relief_layer_describe(planes[plane].layer).value_bytes == sizeof(float);
        TRY(relief_survey_read(survey, planes[plane].layer, region, is_float ? (void *)values[plane] : bytes, error));
        if (is_float) continue;
        for (int i = 0; i < CELLS; i++)
            values[plane][i] = bytes[i] == RELIEF_COST_UNKNOWN ? NAN : (float)bytes[i];
    }
    /* To save space, the bound and the inflated cost are left out where the elevation and the cost say it all. */
    for (int i = 0; i < CELLS; i++) {
        float cost = values[PLANE_COST][i];
        values[PLANE_BOUND][i] = isnan(values[PLANE_ELEVATION][i]) ? values[PLANE_BOUND][i] : NAN;
        values[PLANE_INFLATED][i] = values[PLANE_INFLATED][i] > cost ? values[PLANE_INFLATED][i] : NAN;
        values[PLANE_DEVIATION][i] = sqrtf(values[PLANE_DEVIATION][i]);
        values[PLANE_SEEN][i] = isnan(cost) ? 0 : 1;
    }
    return RELIEF_OK;
}

cell_counts relief_tile_count(const map_tile *leaf) {
    int known = 0;
    int lethal = 0;
    for (int i = 0; i < CELLS; i++) {
        known += !isnan(leaf->values[PLANE_COST][i]);
        lethal += leaf->values[PLANE_COST][i] == RELIEF_COST_LETHAL;
    }
    return (cell_counts){known, lethal};
}

void relief_tile_raise(map_tile *tile, float metres) {
    for (int i = 0; i < CELLS; i++) {
        tile->values[PLANE_ELEVATION][i] += metres;
        tile->values[PLANE_BOUND][i] += metres;
    }
}

/* ---- Merging ---- */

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
static void merge_with_cost(const map_tile *restrict child, int from, map_tile *restrict parent, int to) {
    for (int x = 0; x < HALF; x++) {
        float cost = parent->values[PLANE_COST][to + x];
        float reason = NAN;
        float sum = 0;
        float count = 0;
        float highest = NAN;
        UNROLLED for (int k = 0; k < 4; k++) {
            int at = from + 2 * x + k % 2 + k / 2 * SIDE;
            float height = child->values[PLANE_ELEVATION][at];
            float child_reason = child->values[PLANE_REASON][at];
            bool is_costliest = child->values[PLANE_COST][at] == cost;
            sum += isnan(height) ? 0 : height;
            count += isnan(height) ? 0.0f : 1.0f;
            reason = is_costliest ? child_reason : reason;
            highest = max_ignoring_nan(highest, is_costliest ? height : NAN);
        }
        float mean = sum / max_float(count, 1);
        parent->values[PLANE_REASON][to + x] = reason;
        bool keeps_highest = (count == 0) | ((cost == RELIEF_COST_LETHAL) & !isnan(highest));
        parent->values[PLANE_ELEVATION][to + x] = keeps_highest ? highest : mean;
    }
}

void relief_tile_merge(const map_tile *child, int quadrant, map_tile *parent) {
    for (int y = 0; y < HALF; y++) {
        int from = 2 * y * SIDE;
        int to = (quadrant / 2 * HALF + y) * SIDE + quadrant % 2 * HALF;
        for (int plane = 0; plane < PLANES; plane++)
            if (planes[plane].rule != WITH_COST)
                merge_row(planes[plane].rule, child->values[plane] + from, parent->values[plane] + to);
        merge_with_cost(child, from, parent, to);
    }
}

/* ---- Comparing ---- */

void relief_tile_compare(const map_tile *a, const map_tile *b, bool forgives_noise, bool differs[CELLS]) {
    memset(differs, 0, CELLS * sizeof *differs);
    for (int plane = 0; plane < PLANES; plane++) {
        float noise = forgives_noise ? planes[plane].noise : 0;
        /* Costs above the graded ones forbid a cell, so no change to or from them is noise. */
        bool is_cost = plane == PLANE_COST || plane == PLANE_INFLATED;
        float exact_above = is_cost ? (float)RELIEF_COST_MAX_GRADED : INFINITY;
        for (int i = 0; i < CELLS; i++) {
            float first = a->values[plane][i];
            float second = b->values[plane][i];
            float allowed = (first > exact_above) | (second > exact_above) ? 0 : noise;
            differs[i] |= (fabsf(first - second) > allowed) | (!isnan(first) != !isnan(second));
        }
    }
}

/* ---- Writing ---- */

void relief_tile_add_to_page(const map_tile *tile, const int *cells, int count, page *out) {
    for (int plane = 0; plane < PLANES; plane++) {
        double values[CELLS];
        for (int i = 0; i < count; i++)
            values[i] = tile->values[plane][cells ? cells[i] : i];
        relief_page_add_table(out, values, count, sizeof(double), planes[plane].decimals);
    }
}

json_t *relief_describe_tiles(double resolution, int64_t column, int64_t row, int finest, int top) {
    json_t *names = json_array();
    for (int plane = 0; plane < PLANES; plane++)
        names = with_item(names, json_string(planes[plane].name));
    return json_pack("{si si si sf s[ff] so}", "side", SIDE, "finest", finest, "top", top, "resolution", resolution,
                     "origin", (double)column * resolution, (double)row * resolution, "planes", names);
}
