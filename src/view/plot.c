#include "view/plot.h"

#include <stdio.h>

#include "base/cost.h"
#include "view/round_length.h"

/* The layout, in pixels. */
enum {
    MAX_SIDE = 880, /* of the axes */
    MIN_SIDE = 420,
    LEFT_MARGIN = 112, /* A UTM northing fits in it. */
    TOP_MARGIN = 44,
    BOTTOM_MARGIN = 60,
    LEGEND_WIDTH = 276,
    KEY_HEIGHT = 24,
    TICK_LENGTH = 6,
    MAX_TICK_SPACING = 260,
    LABEL_OFFSET = 7,
    TEXT_HEIGHT = 11 /* of a capital or a digit */
};

#define AXES_GROWTH 1.06     /* the axes' span over that of the bounds, so that no shape touches the frame */
#define MIN_SPAN 0.01        /* metres; a single point still needs a scale */
#define MAX_COORDINATE 1e12  /* metres; beyond this, a double cannot tell the pixels of MIN_SPAN apart */
#define MIN_DISC_RADIUS 0.75 /* pixels; a smaller disc would be too faint to see */
enum { ELLIPSE_SIDES = 64 };

static const colour GRID_LINE = {228, 230, 234};

/* ---- Bounds ---- */

void relief_bounds_add(plot_bounds *bounds, double x, double y, double radius) {
    if (!(fabs(x) + fabs(y) + fabs(radius) < MAX_COORDINATE)) return;
    const double centre[2] = {x, y};
    for (int axis = 0; axis < 2; axis++) {
        double low = centre[axis] - fabs(radius);
        double high = centre[axis] + fabs(radius);
        bounds->low[axis] = bounds->has_points ? fmin(bounds->low[axis], low) : low;
        bounds->high[axis] = bounds->has_points ? fmax(bounds->high[axis], high) : high;
    }
    bounds->has_points = true;
}

void relief_bounds_add_grid(plot_bounds *bounds, const relief_grid *grid) {
    relief_bounds_add(bounds, grid->origin[0], grid->origin[1], 0);
    relief_bounds_add(bounds, grid->origin[0] + grid->width * grid->resolution,
                      grid->origin[1] + grid->height * grid->resolution, 0);
}

/* ---- The frame ---- */

static void draw_x_tick(plot *p, int offset, const char *text) {
    int x = p->axes.left + offset;
    relief_canvas_rectangle(&p->canvas, x, p->axes.top, 1, p->axes.bottom - p->axes.top, GRID_LINE);
    relief_canvas_rectangle(&p->canvas, x, p->axes.bottom, 1, TICK_LENGTH, INK);
    pixel_point anchor = {x, p->axes.bottom + TICK_LENGTH + LABEL_OFFSET + TEXT_HEIGHT};
    relief_canvas_text(&p->canvas, anchor, ALIGN_CENTRE, INK, text);
}

static void draw_y_tick(plot *p, int offset, const char *text) {
    int y = p->axes.bottom - 1 - offset;
    relief_canvas_rectangle(&p->canvas, p->axes.left, y, p->axes.right - p->axes.left, 1, GRID_LINE);
    relief_canvas_rectangle(&p->canvas, p->axes.left - TICK_LENGTH, y, TICK_LENGTH, 1, INK);
    pixel_point anchor = {p->axes.left - TICK_LENGTH - LABEL_OFFSET / 2.0, y + TEXT_HEIGHT / 2.0};
    relief_canvas_text(&p->canvas, anchor, ALIGN_RIGHT, INK, text);
}

/* The axis starts at `start` metres, and is `length` pixels long. */
static void draw_ticks(plot *p, double start, int length, void (*draw_tick)(plot *, int, const char *)) {
    double step = round_length(MAX_TICK_SPACING / p->scale);
    int decimals = (int)fmax(0, ceil(-log10(step)));
    for (int k = 0; k < length; k++) {
        double value = (ceil(start / step) + k) * step;
        int offset = (int)((value - start) * p->scale);
        if (offset >= length) break;
        char text[32];
        snprintf(text, sizeof text, "%.*f", decimals, value);
        draw_tick(p, offset, text);
    }
}

static void draw_frame(plot *p, const char *title) {
    canvas *c = &p->canvas;
    pixel_box axes = p->axes;
    int width = axes.right - axes.left;
    int height = axes.bottom - axes.top;
    relief_canvas_rectangle(c, axes.left - 1, axes.top - 1, width + 2, height + 2, INK);
    relief_canvas_rectangle(c, axes.left, axes.top, width, height, WHITE);
    double title_baseline = axes.top - 2 * LABEL_OFFSET;
    relief_canvas_text(c, (pixel_point){axes.left, title_baseline}, ALIGN_LEFT, INK, title);
    relief_canvas_text(c, (pixel_point){axes.left / 2.0, title_baseline}, ALIGN_CENTRE, INK, "y (m)");
    relief_canvas_text(c, (pixel_point){axes.left + width / 2.0, c->height - TEXT_HEIGHT}, ALIGN_CENTRE, INK, "x (m)");
    draw_ticks(p, p->left + axes.left / p->scale, width, draw_x_tick);
    draw_ticks(p, p->top - axes.bottom / p->scale, height, draw_y_tick);
}

relief_status relief_plot_begin(plot *p, plot_bounds bounds, const char *title, relief_error *error) {
    double span_x = bounds.high[0] - bounds.low[0];
    double span_y = bounds.high[1] - bounds.low[1];
    double scale = MAX_SIDE / (AXES_GROWTH * fmax(fmax(span_x, span_y), MIN_SPAN));
    int width = max_int((int)lround(AXES_GROWTH * span_x * scale), MIN_SIDE);
    int height = max_int((int)lround(AXES_GROWTH * span_y * scale), MIN_SIDE);
    *p = (plot){.axes = {LEFT_MARGIN, TOP_MARGIN, LEFT_MARGIN + width, TOP_MARGIN + height},
                .left = bounds.low[0] + span_x / 2 - (LEFT_MARGIN + width / 2.0) / scale,
                .top = bounds.high[1] - span_y / 2 + (TOP_MARGIN + height / 2.0) / scale,
                .scale = scale};
    font *f;
    TRY(relief_font_open(&f, error));
    int title_width = relief_font_text_width(f, title, MAX_SIDE + LEGEND_WIDTH) + 2 * LABEL_OFFSET;
    int canvas_width = LEFT_MARGIN + max_int(width + LEGEND_WIDTH, title_width);
    TRY(relief_canvas_create(&p->canvas, canvas_width, p->axes.bottom + BOTTOM_MARGIN, PAPER, f, error));
    draw_frame(p, title);
    relief_canvas_clip(&p->canvas, &p->axes);
    return RELIEF_OK;
}

void relief_plot_free(plot *p) { relief_canvas_free(&p->canvas); }

/* ---- Shapes that are measured in metres ---- */

static pixel_point to_pixels(const plot *p, double x, double y) {
    return (pixel_point){(x - p->left) * p->scale, (p->top - y) * p->scale};
}

void relief_plot_path(plot *p, const double *xy, size_t stride, size_t count, float thickness, colour ink) {
    polyline line = relief_polyline_begin(&p->canvas, thickness, ink);
    for (size_t i = 0; i < count; i++) {
        const double *point = (const double *)((const char *)xy + i * stride);
        relief_polyline_add(&line, to_pixels(p, point[0], point[1]));
    }
    relief_polyline_end(&line);
}

void relief_plot_disc(plot *p, double x, double y, double radius, colour fill, float opacity) {
    relief_canvas_disc(&p->canvas, to_pixels(p, x, y), max_double(MIN_DISC_RADIUS, radius * p->scale), fill, opacity);
}

void relief_plot_circle(plot *p, double x, double y, double radius, float thickness, colour ink) {
    relief_canvas_circle(&p->canvas, to_pixels(p, x, y), radius * p->scale, thickness, ink);
}

/* The ellipse is a circle times the covariance's Cholesky factor. */
void relief_plot_ellipse(plot *p, double x, double y, const double covariance[3], double sigmas, float thickness,
                         colour ink) {
    double l_xx = sqrt(covariance[0]);
    double l_yx = l_xx > 0 ? covariance[1] / l_xx : 0;
    double l_yy = sqrt(max_double(0, covariance[2] - l_yx * l_yx));
    double outline[ELLIPSE_SIDES + 1][2];
    for (int k = 0; k <= ELLIPSE_SIDES; k++) {
        double u = sigmas * cos(2 * PI * k / ELLIPSE_SIDES);
        double v = sigmas * sin(2 * PI * k / ELLIPSE_SIDES);
        outline[k][0] = x + l_xx * u;
        outline[k][1] = y + l_yx * u + l_yy * v;
    }
    relief_plot_path(p, outline[0], sizeof outline[0], LENGTH(outline), thickness, ink);
}

void relief_plot_vehicle(plot *p, relief_placement at, double length, double width, float thickness, colour ink) {
    /* The corners are in half lengths and half widths. They trace the rectangle, and then the arrowhead. */
    static const double corners[][2] = {{0.3, 1}, {-1, 1}, {-1, -1}, {1, -1}, {1, 1}, {0.3, 1}, {1, 0}, {0.3, -1}};
    double cos_yaw = cos(at.yaw);
    double sin_yaw = sin(at.yaw);
    double outline[LENGTH(corners)][2];
    for (int k = 0; k < LENGTH(corners); k++) {
        double ahead = corners[k][0] * length / 2;
        double left = corners[k][1] * width / 2;
        outline[k][0] = at.x + cos_yaw * ahead - sin_yaw * left;
        outline[k][1] = at.y + sin_yaw * ahead + cos_yaw * left;
    }
    relief_plot_path(p, outline[0], sizeof outline[0], LENGTH(outline), thickness, ink);
}

/* ---- Marks, labels and the legend ---- */

static void draw_diamond(canvas *c, pixel_point at, double radius, double thickness, colour ink) {
    static const int corners[][2] = {{-1, 0}, {0, -1}, {1, 0}, {0, 1}, {-1, 0}};
    polyline line = relief_polyline_begin(c, thickness, ink);
    for (int k = 0; k < LENGTH(corners); k++)
        relief_polyline_add(&line, (pixel_point){at.x + corners[k][0] * radius, at.y + corners[k][1] * radius});
    relief_polyline_end(&line);
}

/* Draws a line from at - (dx, dy) to at + (dx, dy). */
static void draw_centred_line(canvas *c, pixel_point at, double dx, double dy, double thickness, colour ink) {
    relief_canvas_line(c, (pixel_point){at.x - dx, at.y - dy}, (pixel_point){at.x + dx, at.y + dy}, thickness, ink);
}

static void draw_mark(canvas *c, pixel_point at, plot_mark mark, double size, colour ink) {
    double radius = size / 2;
    double thickness = clamp_double(size / 6, 1, 2.5);
    double cross_arm = 0.8 * radius; /* With this, a cross looks as large as a ring. */
    switch (mark) {
    case MARK_DOT:
        relief_canvas_disc(c, at, radius, ink, 1);
        break;
    case MARK_RING:
        relief_canvas_circle(c, at, radius - thickness / 2, thickness, ink);
        break;
    case MARK_LINE:
        draw_centred_line(c, at, radius, 0, thickness, ink);
        break;
    case MARK_SQUARE:
        relief_canvas_rectangle(c, round(at.x - radius), round(at.y - radius), floor(size), floor(size), ink);
        break;
    case MARK_CROSS:
        draw_centred_line(c, at, cross_arm, cross_arm, thickness, ink);
        draw_centred_line(c, at, cross_arm, -cross_arm, thickness, ink);
        break;
    case MARK_DIAMOND:
        draw_diamond(c, at, radius, thickness, ink);
        break;
    }
}

void relief_plot_mark(plot *p, double x, double y, plot_mark mark, float size, colour ink) {
    draw_mark(&p->canvas, to_pixels(p, x, y), mark, size, ink);
}

void relief_plot_label(plot *p, double x, double y, colour ink, const char *text) {
    pixel_point at = to_pixels(p, x, y);
    bool fits_right = at.x + LABEL_OFFSET + relief_font_text_width(p->canvas.font, text, MAX_SIDE) <= p->axes.right;
    bool fits_above = at.y - LABEL_OFFSET - FONT_ASCENT >= p->axes.top;
    at.x += fits_right ? LABEL_OFFSET : -LABEL_OFFSET;
    at.y += fits_above ? -LABEL_OFFSET : LABEL_OFFSET + TEXT_HEIGHT;
    relief_canvas_text(&p->canvas, at, fits_right ? ALIGN_LEFT : ALIGN_RIGHT, ink, text);
}

void relief_plot_key(plot *p, plot_mark mark, colour ink, const char *text) {
    static const double sizes[] = {
        [MARK_DOT] = 9, [MARK_RING] = 14, [MARK_CROSS] = 14, [MARK_SQUARE] = 14, [MARK_DIAMOND] = 14, [MARK_LINE] = 18};
    pixel_point at = {p->axes.right + KEY_HEIGHT, p->axes.top + KEY_HEIGHT * (p->key_count + 0.5)};
    p->key_count++;
    if (at.y > p->canvas.height - KEY_HEIGHT) return;
    relief_canvas_clip(&p->canvas, NULL);
    draw_mark(&p->canvas, at, mark, sizes[mark], ink);
    pixel_point anchor = {at.x + sizes[MARK_LINE], at.y + floor(TEXT_HEIGHT / 2.0)};
    relief_canvas_text(&p->canvas, anchor, ALIGN_LEFT, INK, text);
    relief_canvas_clip(&p->canvas, &p->axes);
}

/* ---- Costs ---- */

typedef struct cell_range {
    int first;
    int end;
} cell_range;

/* The cells that a pixel shows along one axis. `start` and `length` give the pixel in cells. A large pixel shows the
 * cells whose centres it holds. A small one shows the cell under its own centre. */
static cell_range cells_of_pixel(double start, double length, int cell_count) {
    double first = length > 1 ? ceil(start - 0.5) : floor(start + length / 2);
    double end = length > 1 ? ceil(start + length - 0.5) : first + 1;
    return (cell_range){(int)clamp_double(first, 0, cell_count), (int)clamp_double(end, 0, cell_count)};
}

static uint8_t worst_cost(const relief_grid *costs, cell_range columns, cell_range rows) {
    if (rows.first >= rows.end || columns.first >= columns.end) return RELIEF_COST_UNKNOWN;
    const uint8_t *values = costs->values;
    uint8_t worst = 0;
    for (int row = rows.first; row < rows.end; row++)
        for (int column = columns.first; column < columns.end; column++)
            worst = worse_of(worst, values[(size_t)row * costs->width + column]);
    return worst;
}

void relief_plot_costs(plot *p, const relief_grid *costs) {
    double cells_per_pixel = 1 / (p->scale * costs->resolution);
    double left = (p->left - costs->origin[0]) / costs->resolution;
    double top = (p->top - costs->origin[1]) / costs->resolution;
    colour colours[UINT8_MAX + 1];
    for (int cost = 0; cost <= UINT8_MAX; cost++)
        colours[cost] = relief_cost_colour((uint8_t)cost);

    relief_canvas_begin_raster(&p->canvas);
    for (int y = p->axes.top; y < p->axes.bottom; y++) {
        cell_range rows = cells_of_pixel(top - (y + 1) * cells_per_pixel, cells_per_pixel, costs->height);
        for (int x = p->axes.left; x < p->axes.right; x++) {
            cell_range columns = cells_of_pixel(left + x * cells_per_pixel, cells_per_pixel, costs->width);
            canvas_set_pixel(&p->canvas, x, y, colours[worst_cost(costs, columns, rows)]);
        }
    }
    relief_canvas_end_raster(&p->canvas);
    relief_plot_key(p, MARK_SQUARE, LETHAL, "lethal");
    relief_plot_key(p, MARK_SQUARE, UNKNOWN, "unknown");
    relief_plot_key(p, MARK_SQUARE, relief_grade_colour(0.6f), "darker costs more");
}
