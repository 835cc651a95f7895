#include "view/map_picture.h"

#include <stdio.h>
#include <stdlib.h>

#include "view/palette.h"
#include "view/round_length.h"

enum { ELEVATION_PANEL, COST_PANEL, PANEL_COUNT };

/* The layout, in pixels. */
enum {
    MAX_PANEL_SIDE = 880,
    MIN_PANEL_WIDTH = 520, /* The legend fits in it. */
    MARGIN = 24,
    TITLE_HEIGHT = 40,
    LEGEND_HEIGHT = 104,
    BAR_WIDTH = 220, /* of a colour bar, and the most that the scale bar takes */
    KEY_SIZE = 16,
    KEY_BASELINE = 13, /* from the top of a key to the baseline of its text */
    KEY_SPACING = 110
};
#define ROUTE_THICKNESS 2.5
#define ROUTE_START_RADIUS 5.0

/* The colours leave out the lowest and the highest 50th of the cells, so that a few trees do not flatten the rest. */
enum { OUTLIER_DIVISOR = 50, HEIGHT_BINS = 1024 };
#define MIN_HEIGHT_RANGE 0.1f /* metres; a narrower range would show a flat floor's noise as hills */

#define SLOPE_EXAGGERATION 3.0f /* Without it, the shading would not show gentle slopes. */
#define ELEVATION_SHADING 0.5f  /* the fraction of black in the darkest shadow */
#define COST_SHADING 0.15f      /* Stronger shading would look like cost. */
#define HIGHLIGHT_STRENGTH 0.6f /* relative to a shadow; at 1, lit slopes would lose their colour */

typedef struct drawing {
    const relief_survey *survey;
    canvas *canvas;
    relief_region extent;
    double zoom; /* pixels per cell */
    int width;   /* of the map, in pixels */
    int height;
    int panel_width;
    float min_height; /* metres, at the ends of the colour map */
    float max_height;
    size_t histogram[HEIGHT_BINS];
    uint8_t *worst_costs; /* for each pixel of the map; a pixel that covers several cells shows the worst one */
} drawing;

static int panel_left(const drawing *d, int panel) { return MARGIN + panel * (d->panel_width + MARGIN); }

/* ---- The range of heights ---- */

static float height_fraction(const drawing *d, float height) {
    return (height - d->min_height) / (d->max_height - d->min_height);
}

static void widen_height_range(relief_region region, void *context) {
    drawing *d = context;
    float heights[RELIEF_REGION_CELLS];
    relief_survey_read(d->survey, RELIEF_LAYER_ELEVATION, region, heights, NULL);
    for (int i = 0; i < RELIEF_REGION_CELLS; i++) {
        d->min_height = min_float(heights[i], d->min_height);
        d->max_height = max_float(heights[i], d->max_height);
    }
}

static void add_to_histogram(relief_region region, void *context) {
    drawing *d = context;
    float heights[RELIEF_REGION_CELLS];
    relief_survey_read(d->survey, RELIEF_LAYER_ELEVATION, region, heights, NULL);
    for (int i = 0; i < RELIEF_REGION_CELLS; i++) {
        if (isnan(heights[i])) continue;
        int bin = min_int((int)(height_fraction(d, heights[i]) * HEIGHT_BINS), HEIGHT_BINS - 1);
        d->histogram[bin]++;
    }
}

static void choose_height_range(drawing *d) {
    d->min_height = INFINITY;
    d->max_height = -INFINITY;
    relief_survey_regions(d->survey, widen_height_range, d);
    d->max_height = max_float(d->max_height, d->min_height + MIN_HEIGHT_RANGE);
    relief_survey_regions(d->survey, add_to_histogram, d);

    size_t total = 0;
    for (int bin = 0; bin < HEIGHT_BINS; bin++)
        total += d->histogram[bin];
    size_t outliers = total / OUTLIER_DIVISOR;
    float start = d->min_height;
    float bin_height = (d->max_height - d->min_height) / HEIGHT_BINS;
    size_t below = 0;
    for (int bin = 0; bin < HEIGHT_BINS; bin++) {
        if (below <= outliers) d->min_height = start + (float)bin * bin_height;
        if (below < total - outliers) d->max_height = start + (float)(bin + 1) * bin_height;
        below += d->histogram[bin];
    }
    d->max_height = max_float(d->max_height, d->min_height + MIN_HEIGHT_RANGE);
}

/* ---- The panels ---- */

/* The light comes from the top left, as is usual on maps. */
static colour hillshade(colour base, float normal_x, float normal_y, float strength) {
    if (isnan(normal_x)) return base;
    float light = clamp_float(SLOPE_EXAGGERATION * (normal_y - normal_x), -1, 1);
    if (light < 0) return mix_colours(base, BLACK, strength * -light);
    return mix_colours(base, WHITE, strength * (HIGHLIGHT_STRENGTH * light));
}

static void paint_cell(const drawing *d, int panel, int x, int y, colour fill) {
    int size = max_int((int)d->zoom, 1);
    int left = panel_left(d, panel) + x;
    canvas target = *d->canvas; /* A local copy stays in registers while the pixels are written. */
    for (int row = 0; row < size; row++)
        for (int column = 0; column < size; column++)
            canvas_set_pixel(&target, left + column, TITLE_HEIGHT + y + row, fill);
}

static void paint_region(relief_region region, void *context) {
    drawing *d = context;
    float heights[RELIEF_REGION_CELLS];
    float normal_x[RELIEF_REGION_CELLS];
    float normal_y[RELIEF_REGION_CELLS];
    uint8_t costs[RELIEF_REGION_CELLS];
    relief_survey_read(d->survey, RELIEF_LAYER_ELEVATION, region, heights, NULL);
    relief_survey_read(d->survey, RELIEF_LAYER_NORMAL_X, region, normal_x, NULL);
    relief_survey_read(d->survey, RELIEF_LAYER_NORMAL_Y, region, normal_y, NULL);
    relief_survey_read(d->survey, RELIEF_LAYER_COST, region, costs, NULL);
    for (int i = 0; i < RELIEF_REGION_CELLS; i++) {
        if (costs[i] == RELIEF_COST_UNKNOWN) continue;
        int64_t column = region.column + i % region.width - d->extent.column;
        int64_t row = d->extent.row + d->extent.height - 1 - (region.row + i / region.width);
        int x = (int)((double)column * d->zoom);
        int y = (int)((double)row * d->zoom);
        if (costs[i] < d->worst_costs[y * d->width + x]) continue;
        d->worst_costs[y * d->width + x] = costs[i];

        if (!isnan(heights[i])) {
            colour height = relief_height_colour(height_fraction(d, heights[i]));
            paint_cell(d, ELEVATION_PANEL, x, y, hillshade(height, normal_x[i], normal_y[i], ELEVATION_SHADING));
        }
        colour cost = relief_cost_colour(costs[i]);
        if (costs[i] != RELIEF_COST_LETHAL) cost = hillshade(cost, normal_x[i], normal_y[i], COST_SHADING);
        paint_cell(d, COST_PANEL, x, y, cost);
    }
}

/* A point outside the map moves to its edge. */
static pixel_point to_pixels(const drawing *d, int panel, relief_placement at) {
    double resolution = relief_survey_resolution(d->survey);
    double x = (at.x / resolution - (double)d->extent.column) * d->zoom;
    double y = ((double)(d->extent.row + d->extent.height) - at.y / resolution) * d->zoom;
    return (pixel_point){panel_left(d, panel) + clamp_double(x, 0, d->width),
                         TITLE_HEIGHT + clamp_double(y, 0, d->height)};
}

static void draw_route(const drawing *d, int panel, const relief_placement *route, size_t length) {
    if (length == 0) return;
    relief_canvas_disc(d->canvas, to_pixels(d, panel, route[0]), ROUTE_START_RADIUS, ROUTE, 1);
    polyline line = relief_polyline_begin(d->canvas, ROUTE_THICKNESS, ROUTE);
    for (size_t i = 0; i < length; i++)
        relief_polyline_add(&line, to_pixels(d, panel, route[i]));
    relief_polyline_end(&line);
}

/* ---- The legends ---- */

static void draw_text(const drawing *d, int x, int y, text_alignment alignment, const char *text) {
    relief_canvas_text(d->canvas, (pixel_point){x, y}, alignment, INK, text);
}

static void draw_colour_bar(const drawing *d, int x, int y, colour (*colour_map)(float fraction), const char *low,
                            const char *high) {
    relief_canvas_begin_raster(d->canvas);
    for (int column = 0; column < BAR_WIDTH; column++) {
        colour fill = colour_map((float)column / BAR_WIDTH);
        for (int row = 0; row < KEY_SIZE; row++)
            canvas_set_pixel(d->canvas, x + column, y + row, fill);
    }
    relief_canvas_end_raster(d->canvas);
    draw_text(d, x, y + KEY_SIZE + FONT_ASCENT, ALIGN_LEFT, low);
    draw_text(d, x + BAR_WIDTH, y + KEY_SIZE + FONT_ASCENT, ALIGN_RIGHT, high);
}

static void draw_key(const drawing *d, int x, int y, int thickness, colour fill, const char *text) {
    int top = y + (KEY_SIZE - thickness) / 2;
    relief_canvas_rectangle(d->canvas, x, top, KEY_SIZE, thickness, fill);
    draw_text(d, x + MARGIN, y + KEY_BASELINE, ALIGN_LEFT, text);
}

static void draw_scale_bar(const drawing *d, int x, int y) {
    double pixels_per_metre = d->zoom / relief_survey_resolution(d->survey);
    double metres = round_length(BAR_WIDTH / pixels_per_metre);
    int length = (int)lround(metres * pixels_per_metre);
    relief_canvas_rectangle(d->canvas, x, y + 7, length, 3, INK);
    relief_canvas_rectangle(d->canvas, x, y + 2, 2, 13, INK);
    relief_canvas_rectangle(d->canvas, x + length - 2, y + 2, 2, 13, INK);
    char text[32];
    snprintf(text, sizeof text, "%g m", metres);
    draw_text(d, x + length + KEY_SIZE / 2, y + KEY_BASELINE, ALIGN_LEFT, text);
}

static void draw_legends(const drawing *d) {
    int title_baseline = TITLE_HEIGHT - MARGIN / 2;
    int top = TITLE_HEIGHT + d->height + KEY_SIZE;
    int keys_offset = BAR_WIDTH + 2 * KEY_SIZE;
    char low[32];
    char high[32];
    snprintf(low, sizeof low, "%.2f m", d->min_height);
    snprintf(high, sizeof high, "%.2f m", d->max_height);

    int left = panel_left(d, ELEVATION_PANEL);
    draw_text(d, left, title_baseline, ALIGN_LEFT, "elevation (x to the right, y up)");
    draw_colour_bar(d, left, top, relief_height_colour, low, high);
    draw_key(d, left + keys_offset, top, (int)ceil(ROUTE_THICKNESS), ROUTE, "route, from the dot");
    draw_scale_bar(d, left, top + LEGEND_HEIGHT / 2);

    left = panel_left(d, COST_PANEL);
    draw_text(d, left, title_baseline, ALIGN_LEFT, "cost");
    draw_colour_bar(d, left, top, relief_grade_colour, "0 open", "252 slow");
    draw_key(d, left + keys_offset, top, KEY_SIZE, LETHAL, "lethal");
    draw_key(d, left + keys_offset + KEY_SPACING, top, KEY_SIZE, UNKNOWN, "unknown");
}

static relief_status draw(drawing *d, const relief_placement *route, size_t route_length, relief_error *error) {
    font *f;
    TRY(relief_font_open(&f, error));
    int canvas_height = TITLE_HEIGHT + d->height + LEGEND_HEIGHT;
    TRY(relief_canvas_create(d->canvas, panel_left(d, PANEL_COUNT), canvas_height, PAPER, f, error));
    choose_height_range(d);
    for (int panel = 0; panel < PANEL_COUNT; panel++)
        relief_canvas_rectangle(d->canvas, panel_left(d, panel), TITLE_HEIGHT, d->width, d->height, UNKNOWN);
    relief_canvas_begin_raster(d->canvas);
    relief_survey_regions(d->survey, paint_region, d);
    relief_canvas_end_raster(d->canvas);
    for (int panel = 0; panel < PANEL_COUNT; panel++)
        draw_route(d, panel, route, route_length);
    draw_legends(d);
    return RELIEF_OK;
}

relief_status relief_draw_map(const relief_survey *survey, const relief_placement *route, size_t route_length,
                              canvas *picture, relief_error *error) {
    drawing d = {.survey = survey, .canvas = picture, .extent = relief_survey_extent(survey)};
    d.zoom = MAX_PANEL_SIDE / fmax((double)d.extent.width, (double)d.extent.height);
    if (d.zoom > 1) d.zoom = floor(d.zoom); /* Every cell then has the same number of pixels. */
    d.width = (int)ceil((double)d.extent.width * d.zoom);
    d.height = (int)ceil((double)d.extent.height * d.zoom);
    d.panel_width = max_int(d.width, MIN_PANEL_WIDTH);
    d.worst_costs = calloc((size_t)d.width * d.height, 1);
    if (!d.worst_costs) return OUT_OF_MEMORY(error);
    relief_status status = draw(&d, route, route_length, error);
    free(d.worst_costs);
    return status;
}
