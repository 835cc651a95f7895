#include "view/layer_plot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/portable.h"

enum {
    RANGE_SAMPLES = 4096, /* cells that the range of the colours is taken from */
    OUTLIER_DIVISOR =
        50, /* that range leaves out the lowest and the highest 50th, so that a tree does not flatten it */
    SCALE_KEYS = 5,
    MAX_CLASS_KEYS = 14 /* more do not fit beside the smallest plot */
};

typedef struct layer_colours {
    const relief_grid *grid;
    relief_cell_type type;
    float low; /* the values at the ends of the colour map */
    float high;
} layer_colours;

static size_t cell_count(const relief_grid *grid) { return (size_t)grid->width * (size_t)grid->height; }

static int compare_floats(const void *a, const void *b) {
    float first = *(const float *)a;
    float second = *(const float *)b;
    return (first > second) - (first < second);
}

/* Returns false if no cell has a finite value. */
static bool choose_range(layer_colours *colours) {
    const float *values = colours->grid->values;
    size_t finite = 0;
    for (size_t i = 0; i < cell_count(colours->grid); i++)
        finite += isfinite(values[i]) != 0;

    float samples[RANGE_SAMPLES];
    size_t spacing = finite / RANGE_SAMPLES + 1;
    size_t count = 0;
    for (size_t i = 0, seen = 0; i < cell_count(colours->grid) && count < RANGE_SAMPLES; i++) {
        float value = values[i];
        if (isfinite(value) && seen++ % spacing == 0) samples[count++] = value;
    }
    if (count == 0) return false;
    qsort(samples, count, sizeof *samples, compare_floats);
    size_t outliers = count / OUTLIER_DIVISOR;
    if (samples[outliers] == samples[count - 1 - outliers]) outliers = 0; /* they are all that there is to see */
    colours->low = samples[outliers];
    colours->high = samples[count - 1 - outliers];
    return true;
}

static colour colour_of_class(int value) {
    if (value == UINT8_MAX) return UNKNOWN;
    return value == 0 ? relief_grade_colour(0) : relief_series_colour((size_t)value - 1);
}

static colour colour_of_rgba(const uint8_t rgba[4]) { return rgba[3] ? (colour){rgba[0], rgba[1], rgba[2]} : UNKNOWN; }

static colour colour_of_cell(const layer_colours *colours, size_t cell) {
    if (colours->type == RELIEF_CELL_COLOUR) return colour_of_rgba((const uint8_t *)colours->grid->values + 4 * cell);
    if (colours->type == RELIEF_CELL_BYTE) return colour_of_class(((const uint8_t *)colours->grid->values)[cell]);
    float value = ((const float *)colours->grid->values)[cell];
    if (isnan(value)) return UNKNOWN;
    if (value <= colours->low) return relief_height_colour(0);
    if (value >= colours->high) return relief_height_colour(1);
    return relief_height_colour((float)(((double)value - colours->low) / ((double)colours->high - colours->low)));
}

/* Each pixel shows the cell under its centre. */
static void paint_cells(plot *p, const layer_colours *colours) {
    const relief_grid *grid = colours->grid;
    relief_canvas_begin_raster(&p->canvas);
    for (int y = p->axes.top; y < p->axes.bottom; y++) {
        double row = (p->top - (y + 0.5) / p->scale - grid->origin[1]) / grid->resolution;
        for (int x = p->axes.left; x < p->axes.right; x++) {
            double column = (p->left + (x + 0.5) / p->scale - grid->origin[0]) / grid->resolution;
            bool is_inside = row >= 0 && row < grid->height && column >= 0 && column < grid->width;
            colour fill = is_inside ? colour_of_cell(colours, (size_t)row * grid->width + (size_t)column) : UNKNOWN;
            canvas_set_pixel(&p->canvas, x, y, fill);
        }
    }
    relief_canvas_end_raster(&p->canvas);
}

static void add_scale_keys(plot *p, const layer_colours *colours, const char *unit) {
    int top_key = colours->high > colours->low ? SCALE_KEYS - 1 : 0;
    for (int key = top_key; key >= 0; key--) {
        float fraction = (float)key / (SCALE_KEYS - 1);
        char text[64];
        snprintf(text, sizeof text, "%.5g %s%s", colours->low + fraction * ((double)colours->high - colours->low), unit,
                 key == SCALE_KEYS - 1 ? " or more" : "");
        relief_plot_key(p, MARK_SQUARE, relief_height_colour(fraction), text);
    }
}

static void add_class_keys(plot *p, const relief_grid *grid, bool are_reasons) {
    bool occurs[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < cell_count(grid); i++)
        occurs[((const uint8_t *)grid->values)[i]] = true;
    for (int value = 0; value < UINT8_MAX && p->key_count < MAX_CLASS_KEYS; value++) {
        if (!occurs[value]) continue;
        bool has_name = are_reasons && value < RELIEF_REASON_COUNT;
        char text[64];
        snprintf(text, sizeof text, "%d %s", value, has_name ? relief_reason_label(value).name : "");
        relief_plot_key(p, MARK_SQUARE, colour_of_class(value), text);
    }
}

static bool is_layer(const relief_named_grid *layer, relief_layer known) {
    return layer->type == RELIEF_CELL_BYTE && strcmp(layer->name, relief_layer_describe(known).name) == 0;
}

relief_status relief_plot_layer(plot *p, const relief_named_grid *layer, relief_error *error) {
    const relief_grid *grid = &layer->grid;
    plot_bounds bounds = {0};
    relief_bounds_add_grid(&bounds, grid);
    TRY(relief_plot_begin(p, bounds, layer->name, error));
    if (is_layer(layer, RELIEF_LAYER_COST) || is_layer(layer, RELIEF_LAYER_INFLATED_COST)) {
        relief_plot_costs(p, grid);
        return RELIEF_OK;
    }
    layer_colours colours = {.grid = grid, .type = layer->type};
    if (layer->type == RELIEF_CELL_BYTE) add_class_keys(p, grid, is_layer(layer, RELIEF_LAYER_REASON));
    if (layer->type == RELIEF_CELL_FLOAT && choose_range(&colours)) add_scale_keys(p, &colours, layer->unit);
    relief_plot_key(p, MARK_SQUARE, UNKNOWN, "unknown");
    paint_cells(p, &colours);
    return RELIEF_OK;
}
