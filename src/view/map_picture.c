#include "view/map_picture.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/portable.h"
#include "view/palette.h"

enum {
    LONGEST_PANEL = 880,
    LEAST_PANEL_WIDTH = 520,
    MARGIN = 24,
    TITLE = 40,
    LEGEND = 104,
    BAR_WIDTH = 220,
    HEIGHT_BINS = 1024
};
#define EXAGGERATION 3.0f /* of slopes, so that the light shows gentle ones */

typedef struct drawing {
    const relief_survey *survey;
    canvas *canvas;
    relief_region extent;
    double zoom; /* pixels a cell */
    int width, height, panel_width;
    float low, high;
    size_t histogram[HEIGHT_BINS];
    uint8_t *worst; /* for each pixel of a panel: where cells share one, a hazard must win it */
} drawing;

static int panel_left(const drawing *d, int panel) { return MARGIN + panel * (d->panel_width + MARGIN); }

static void widen_heights(relief_region region, void *context) {
    drawing *d = context;
    float heights[RELIEF_REGION_CELLS];
    relief_survey_read(d->survey, RELIEF_LAYER_ELEVATION, region, heights, NULL);
    for (int i = 0; i < RELIEF_REGION_CELLS; i++)
        d->low = min_float(heights[i], d->low), d->high = max_float(heights[i], d->high);
}

static float height_share(const drawing *d, float height) { return (height - d->low) / (d->high - d->low); }

static void count_heights(relief_region region, void *context) {
    drawing *d = context;
    float heights[RELIEF_REGION_CELLS];
    relief_survey_read(d->survey, RELIEF_LAYER_ELEVATION, region, heights, NULL);
    for (int i = 0; i < RELIEF_REGION_CELLS; i++)
        if (!isnan(heights[i]))
            d->histogram[min_int((int)(height_share(d, heights[i]) * HEIGHT_BINS), HEIGHT_BINS - 1)]++;
}

/* The colours span the middle 96% of heights, so that a few tall things do not flatten the rest. */
static void choose_heights(drawing *d) {
    d->low = INFINITY, d->high = -INFINITY;
    relief_survey_regions(d->survey, widen_heights, d);
    d->high = max_float(d->high, d->low + 0.1f);
    relief_survey_regions(d->survey, count_heights, d);
    size_t total = 0, below = 0;
    for (int bin = 0; bin < HEIGHT_BINS; bin++)
        total += d->histogram[bin];
    float start = d->low, bin_height = (d->high - d->low) / HEIGHT_BINS;
    for (int bin = 0; bin < HEIGHT_BINS; below += d->histogram[bin++]) {
        if (below <= total / 50) d->low = start + (float)bin * bin_height;
        if (below < total - total / 50) d->high = start + (float)(bin + 1) * bin_height;
    }
    d->high = max_float(d->high, d->low + 0.1f);
}

/* Lit from the north-west. */
static colour shaded(colour base, float normal_x, float normal_y, float strength) {
    float light = clamp_float(EXAGGERATION * (normal_y - normal_x), -1, 1);
    if (isnan(normal_x)) return base;
    return relief_blend(base, light < 0 ? BLACK : WHITE, strength * (light < 0 ? -light : 0.6f * light));
}

static void paint_region(relief_region region, void *context) {
    drawing *d = context;
    float heights[RELIEF_REGION_CELLS], east[RELIEF_REGION_CELLS], north[RELIEF_REGION_CELLS];
    uint8_t costs[RELIEF_REGION_CELLS];
    relief_survey_read(d->survey, RELIEF_LAYER_ELEVATION, region, heights, NULL);
    relief_survey_read(d->survey, RELIEF_LAYER_NORMAL_X, region, east, NULL);
    relief_survey_read(d->survey, RELIEF_LAYER_NORMAL_Y, region, north, NULL);
    relief_survey_read(d->survey, RELIEF_LAYER_COST, region, costs, NULL);
    for (int i = 0, size = max_int((int)d->zoom, 1); i < RELIEF_REGION_CELLS; i++) {
        if (costs[i] == RELIEF_COST_UNKNOWN) continue;
        int64_t column = region.column + i % region.width - d->extent.column;
        int64_t row = d->extent.row + d->extent.height - 1 - (region.row + i / region.width);
        int x = (int)((double)column * d->zoom), y = (int)((double)row * d->zoom);
        if (costs[i] < d->worst[y * d->width + x]) continue;
        d->worst[y * d->width + x] = costs[i];

        colour height = shaded(relief_height_colour(height_share(d, heights[i])), east[i], north[i], 0.5f);
        colour cost = shaded(relief_cost_colour(costs[i]), east[i], north[i], 0.15f);
        if (!isnan(heights[i])) relief_canvas_fill(d->canvas, panel_left(d, 0) + x, TITLE + y, size, size, height);
        relief_canvas_fill(d->canvas, panel_left(d, 1) + x, TITLE + y, size, size,
                           costs[i] == RELIEF_COST_LETHAL ? LETHAL : cost);
    }
}

static void draw_route(const drawing *d, int panel, const relief_placement *route, size_t length) {
    double resolution = relief_survey_resolution(d->survey);
    spot last = {0, 0};
    for (size_t i = 0; i < length; i++) {
        double x = (route[i].x / resolution - (double)d->extent.column) * d->zoom;
        double y = ((double)(d->extent.row + d->extent.height) - route[i].y / resolution) * d->zoom;
        spot next = {(float)panel_left(d, panel) + clamp_float((float)x, 0, (float)d->width),
                     TITLE + clamp_float((float)y, 0, (float)d->height)};
        relief_canvas_line(d->canvas, i ? last : next, next, i ? 2.5f : 10, ROUTE);
        last = next;
    }
}

static void label(const drawing *d, int x, int y, const char *text) {
    relief_canvas_text(d->canvas, (spot){(float)x, (float)y}, INK, text);
}

static void draw_bar(const drawing *d, int x, int y, colour (*ramp)(float share), const char *first, const char *last) {
    for (int i = 0; i < BAR_WIDTH; i++)
        relief_canvas_fill(d->canvas, x + i, y, 1, 16, ramp((float)i / BAR_WIDTH));
    label(d, x, y + 34, first);
    label(d, x + BAR_WIDTH - LETTER_WIDTH * (int)strlen(last), y + 34, last);
}

static void draw_key(const drawing *d, int x, int y, int thickness, colour fill, const char *text) {
    relief_canvas_fill(d->canvas, x, y + 8 - thickness / 2, 16, thickness, fill);
    label(d, x + 24, y + 13, text);
}

static void draw_scale(const drawing *d, int x, int y) {
    double per_metre = d->zoom / relief_survey_resolution(d->survey),
           metres = relief_round_length(BAR_WIDTH / per_metre);
    int pixels = (int)lround(metres * per_metre);
    char text[32];
    snprintf(text, sizeof text, "%g m", metres);
    relief_canvas_fill(d->canvas, x, y + 7, pixels, 3, INK);
    relief_canvas_fill(d->canvas, x, y + 2, 2, 13, INK);
    relief_canvas_fill(d->canvas, x + pixels - 2, y + 2, 2, 13, INK);
    label(d, x + pixels + 10, y + 13, text);
}

static void draw_legends(const drawing *d) {
    int left = panel_left(d, 0), right = panel_left(d, 1), y = TITLE + d->height + 16, keys = BAR_WIDTH + 32;
    char low[32], high[32];
    snprintf(low, sizeof low, "%.2f m", d->low);
    snprintf(high, sizeof high, "%.2f m", d->high);
    label(d, left, TITLE - 12, "elevation (x to the right, y up)");
    label(d, right, TITLE - 12, "cost");
    draw_bar(d, left, y, relief_height_colour, low, high);
    draw_bar(d, right, y, relief_grade_colour, "0 open", "252 slow");
    draw_key(d, left + keys, y, 3, ROUTE, "route, from the dot");
    draw_key(d, right + keys, y, 16, LETHAL, "lethal");
    draw_key(d, right + keys + 110, y, 16, UNKNOWN, "unknown");
    draw_scale(d, left, y + 52);
}

relief_status relief_draw_map(const relief_survey *survey, const relief_placement *route, size_t route_length,
                              canvas *picture, relief_error *error) {
    drawing d = {.survey = survey, .canvas = picture, .extent = relief_survey_extent(survey)};
    d.zoom = LONGEST_PANEL / fmax((double)d.extent.width, (double)d.extent.height);
    if (d.zoom > 1) d.zoom = floor(d.zoom);
    d.width = (int)ceil((double)d.extent.width * d.zoom), d.height = (int)ceil((double)d.extent.height * d.zoom);
    d.panel_width = max_int(d.width, LEAST_PANEL_WIDTH);
    if (!(d.worst = calloc((size_t)d.width * d.height, 1))) return OUT_OF_MEMORY(error);

    relief_status status = relief_canvas_create(picture, panel_left(&d, 2), TITLE + d.height + LEGEND, PAPER, error);
    if (status == RELIEF_OK) {
        choose_heights(&d);
        for (int panel = 0; panel < 2; panel++)
            relief_canvas_fill(picture, panel_left(&d, panel), TITLE, d.width, d.height, UNKNOWN);
        relief_survey_regions(survey, paint_region, &d);
        for (int panel = 0; panel < 2; panel++)
            draw_route(&d, panel, route, route_length);
        draw_legends(&d);
    }
    free(d.worst);
    return status;
}
