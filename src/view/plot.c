/* A plot's frame: the fit, the axes, the legend and the background. Shapes are in plot_shapes.c. */
#include "view/plot.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/cost.h"
#include "base/portable.h"

enum {
    LONGEST_SIDE = 880,
    SHORTEST_SIDE = 420,
    LEFT = 112, /* room for a UTM northing */
    TOP = 44,
    BOTTOM = 60,
    KEY_HEIGHT = 24,
    LEGEND_WIDTH = 56 + PLOT_KEY_LETTERS * LETTER_WIDTH,
    WIDEST_TICK_GAP = 260
};
#define ROOM 1.06       /* the axes' span over that of the bounds */
#define LEAST_SPAN 0.01 /* metres */
#define FURTHEST 1e12   /* metres; further out, a double cannot tell the pixels of the least span apart */

static const colour GRID_LINE = {228, 230, 234};

void relief_bounds_add(plot_bounds *bounds, double x, double y, double radius) {
    if (!(fabs(x) + fabs(y) + fabs(radius) < FURTHEST)) return;
    for (int axis = 0; axis < 2; axis++) {
        double low = (axis ? y : x) - fabs(radius), high = (axis ? y : x) + fabs(radius);
        bounds->low[axis] = bounds->holds_any ? fmin(bounds->low[axis], low) : low;
        bounds->high[axis] = bounds->holds_any ? fmax(bounds->high[axis], high) : high;
    }
    bounds->holds_any = true;
}

void relief_bounds_add_grid(plot_bounds *bounds, const relief_grid *grid) {
    relief_bounds_add(bounds, grid->origin[0], grid->origin[1], 0);
    relief_bounds_add(bounds, grid->origin[0] + grid->width * grid->resolution,
                      grid->origin[1] + grid->height * grid->resolution, 0);
}

/* Its clip takes in the margins too. */
static canvas whole_canvas(const plot *p) {
    canvas whole = p->canvas;
    whole.clip = (pixel_box){0, 0, whole.width, whole.height};
    return whole;
}

static void draw_ticks(const plot *p, bool upright) {
    canvas c = whole_canvas(p);
    pixel_box axes = p->canvas.clip;
    double step = relief_round_length(WIDEST_TICK_GAP / p->scale);
    double low = upright ? p->top - axes.bottom / p->scale : p->left + axes.left / p->scale;
    int pixels = upright ? axes.bottom - axes.top : axes.right - axes.left;
    for (int k = 0; k < LONGEST_SIDE; k++) {
        double value = (ceil(low / step) + k) * step;
        int along = (int)((value - low) * p->scale);
        if (along >= pixels) break;
        char text[32];
        int letters = snprintf(text, sizeof text, "%.*f", (int)fmax(0, ceil(-log10(step))), value);
        int x = upright ? axes.left : axes.left + along, y = upright ? axes.bottom - 1 - along : axes.bottom;
        if (upright) {
            relief_canvas_fill(&c, x, y, axes.right - x, 1, GRID_LINE);
            relief_canvas_fill(&c, x - 6, y, 6, 1, INK);
            relief_canvas_text(&c, (spot){(float)(x - 8 - letters * LETTER_WIDTH), (float)y + 6}, INK, text);
        } else {
            relief_canvas_fill(&c, x, axes.top, 1, y - axes.top, GRID_LINE);
            relief_canvas_fill(&c, x, y, 1, 6, INK);
            relief_canvas_text(&c, (spot){(float)x + 2 - 0.5f * (float)(letters * LETTER_WIDTH), (float)y + 24}, INK,
                               text);
        }
    }
}

relief_status relief_plot_begin(plot *p, plot_bounds bounds, const char *title, relief_error *error) {
    double span_x = bounds.high[0] - bounds.low[0], span_y = bounds.high[1] - bounds.low[1];
    double scale = LONGEST_SIDE / (ROOM * fmax(fmax(span_x, span_y), LEAST_SPAN));
    int width = max_int((int)lround(ROOM * span_x * scale), SHORTEST_SIDE);
    int height = max_int((int)lround(ROOM * span_y * scale), SHORTEST_SIDE);
    *p = (plot){.left = bounds.low[0] + span_x / 2 - (LEFT + width / 2.0) / scale,
                .top = bounds.high[1] - span_y / 2 + (TOP + height / 2.0) / scale,
                .scale = scale};
    canvas *c = &p->canvas;
    int title_width = LETTER_WIDTH * (int)strnlen(title, LONGEST_SIDE / LETTER_WIDTH + PLOT_KEY_LETTERS);
    TRY(relief_canvas_create(c, LEFT + max_int(width + LEGEND_WIDTH, title_width + 16), TOP + height + BOTTOM, PAPER,
                             error));
    relief_canvas_fill(c, LEFT - 1, TOP - 1, width + 2, height + 2, INK);
    relief_canvas_fill(c, LEFT, TOP, width, height, WHITE);
    relief_canvas_text(c, (spot){LEFT, TOP - 14}, INK, title);
    relief_canvas_text(c, (spot){LEFT + 0.5f * (float)width - 24, (float)(TOP + height + 48)}, INK, "x (m)");
    relief_canvas_text(c, (spot){LEFT - 84, TOP - 14}, INK, "y (m)");
    c->clip = (pixel_box){LEFT, TOP, LEFT + width, TOP + height};
    draw_ticks(p, false);
    draw_ticks(p, true);
    return RELIEF_OK;
}

void relief_plot_free(plot *p) {
    free(p->canvas.pixels);
    p->canvas.pixels = NULL;
}

static void draw_mark(canvas *c, spot at, plot_mark mark, float pixels, colour ink) {
    float r = pixels / 2, pen = clamp_float(pixels / 6, 1, 2.5f);
    spot left = {at.x - r, at.y}, right = {at.x + r, at.y}, top = {at.x, at.y - r}, bottom = {at.x, at.y + r};
    switch (mark) {
    case MARK_DOT:
        relief_canvas_ring(c, at, 0, r, ink, 1);
        break;
    case MARK_RING:
        relief_canvas_ring(c, at, r - pen, r, ink, 1);
        break;
    case MARK_LINE:
        relief_canvas_line(c, left, right, pen, ink);
        break;
    case MARK_SQUARE:
        relief_canvas_fill(c, (int)lrintf(left.x), (int)lrintf(top.y), (int)pixels, (int)pixels, ink);
        break;
    case MARK_CROSS:
        r *= 0.8f;
        relief_canvas_line(c, (spot){at.x - r, at.y - r}, (spot){at.x + r, at.y + r}, pen, ink);
        relief_canvas_line(c, (spot){at.x - r, at.y + r}, (spot){at.x + r, at.y - r}, pen, ink);
        break;
    case MARK_DIAMOND:
        for (int side = 0; side < 4; side++)
            relief_canvas_line(c, side & 1 ? left : right, side & 2 ? top : bottom, pen, ink);
    }
}

/* False where the place is too far from the canvas for a mark or a label to reach it. */
static bool find_spot(const plot *p, double x, double y, spot *at) {
    double across = (x - p->left) * p->scale, down = (p->top - y) * p->scale;
    if (!(fabs(across) + fabs(down) < 8 * LONGEST_SIDE)) return false;
    *at = (spot){(float)across, (float)down};
    return true;
}

void relief_plot_mark(plot *p, double x, double y, plot_mark mark, float pixels, colour ink) {
    spot at;
    if (find_spot(p, x, y, &at)) draw_mark(&p->canvas, at, mark, pixels, ink);
}

void relief_plot_label(plot *p, double x, double y, colour ink, const char *text) {
    spot at;
    if (!find_spot(p, x, y, &at)) return;
    pixel_box axes = p->canvas.clip;
    /* Beside an edge, it moves to the other side of its place. */
    float width = (float)(LETTER_WIDTH * strlen(text));
    at.x += at.x + 8 + width > (float)axes.right ? -6 - width : 8;
    at.y += at.y - 22 < (float)axes.top ? 20 : -8;
    relief_canvas_text(&p->canvas, at, ink, text);
}

void relief_plot_key(plot *p, plot_mark mark, colour ink, const char *text) {
    canvas c = whole_canvas(p);
    spot at = {(float)p->canvas.clip.right + 28, (float)(TOP + 10 + KEY_HEIGHT * p->keys++)};
    if (at.y > (float)(c.height - KEY_HEIGHT)) return;
    draw_mark(&c, at, mark, mark == MARK_LINE ? 18.0f : mark == MARK_DOT ? 9.0f : 14.0f, ink);
    relief_canvas_text(&c, (spot){at.x + 20, at.y + 5}, INK, text);
}

/* The cells that a pixel stands for, along one axis: those whose centres it holds, or else the one under its own.
 * `start` and `length` are the pixel's, in cells. */
static void cells_of_pixel(double start, double length, int cells, int *first, int *end) {
    double from = length > 1 ? ceil(start - 0.5) : floor(start + length / 2);
    double to = length > 1 ? ceil(start + length - 0.5) : from + 1;
    *first = (int)fmin(fmax(from, 0), cells), *end = (int)fmin(fmax(to, 0), cells);
}

void relief_plot_costs(plot *p, const relief_grid *costs) {
    const uint8_t *values = costs->values;
    pixel_box axes = p->canvas.clip;
    double cells_a_pixel = 1 / (p->scale * costs->resolution);
    double left = (p->left - costs->origin[0]) / costs->resolution,
           top = (p->top - costs->origin[1]) / costs->resolution;
    for (int y = axes.top; y < axes.bottom; y++) {
        int first_row, end_row, first_column, end_column;
        cells_of_pixel(top - (y + 1) * cells_a_pixel, cells_a_pixel, costs->height, &first_row, &end_row);
        for (int x = axes.left; x < axes.right; x++) {
            cells_of_pixel(left + x * cells_a_pixel, cells_a_pixel, costs->width, &first_column, &end_column);
            uint8_t worst = first_row < end_row && first_column < end_column ? 0 : RELIEF_COST_UNKNOWN;
            for (int row = first_row; row < end_row; row++)
                for (int column = first_column; column < end_column; column++)
                    worst = worse_of(worst, values[(size_t)row * costs->width + column]);
            p->canvas.pixels[y * p->canvas.width + x] = relief_cost_colour(worst);
        }
    }
    relief_plot_key(p, MARK_SQUARE, LETHAL, "lethal");
    relief_plot_key(p, MARK_SQUARE, UNKNOWN, "unknown");
    relief_plot_key(p, MARK_SQUARE, relief_grade_colour(0.6f), "darker costs more");
}
