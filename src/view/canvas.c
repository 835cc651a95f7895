#include "view/canvas.h"

#include <cairo.h>
#include <stdlib.h>

/* Cairo's coordinates are fixed-point numbers that overflow at 8 million pixels. So shapes are first cut down to the
 * canvas and a margin, in doubles. */
#define MARGIN 16.0         /* pixels; more than half of any line's thickness */
#define MAX_COORDINATE 1e15 /* pixels; beyond this, a double cannot tell neighbouring pixels apart */
#define MAX_RADIUS 1e6      /* pixels; across a picture, a larger circle differs from this one by under half a pixel */

#define MIN_SEGMENT 2.0            /* pixels along x plus along y; shorter segments would cost time and add no detail */
enum { SEGMENTS_PER_STROKE = 64 }; /* Cairo slows down on a long path that crosses itself often. */

/* Cairo 1.16 may crash, or silently draw nothing, when one of its own allocations fails. So a canvas is only made if
 * this much memory is free for Cairo. It needs far less, because it only gets one short path at a time. */
#define CAIRO_HEADROOM ((size_t)2 << 20) /* bytes */

static bool has_headroom(void) {
    void *volatile block = malloc(CAIRO_HEADROOM); /* Without volatile, the compiler removes the allocation. */
    bool is_available = block != NULL;
    free(block);
    return is_available;
}

static void set_colour(canvas *c, colour ink, double opacity) {
    cairo_set_source_rgba(c->cairo, ink.red / 255.0, ink.green / 255.0, ink.blue / 255.0, opacity);
}

relief_status relief_canvas_create(canvas *c, int width, int height, colour background, font *f, relief_error *error) {
    *c = (canvas){.width = width, .height = height, .font = f};
    c->data = malloc(sizeof *c->data * width * height);
    c->rgb_row = calloc((size_t)width, 3);
    if (!c->data || !c->rgb_row || !has_headroom()) {
        relief_canvas_free(c);
        return OUT_OF_MEMORY(error);
    }
    cairo_surface_t *surface = cairo_image_surface_create_for_data((unsigned char *)c->data, CAIRO_FORMAT_RGB24, width,
                                                                   height, width * (int)sizeof *c->data);
    c->cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_set_line_cap(c->cairo, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(c->cairo, CAIRO_LINE_JOIN_ROUND);
    set_colour(c, background, 1);
    cairo_paint(c->cairo);
    relief_status status = relief_canvas_status(c, error);
    if (status != RELIEF_OK) relief_canvas_free(c);
    return status;
}

void relief_canvas_free(canvas *c) {
    cairo_destroy(c->cairo);
    relief_font_close(c->font);
    free(c->data);
    free(c->rgb_row);
    *c = (canvas){0};
}

relief_status relief_canvas_status(const canvas *c, relief_error *error) {
    cairo_status_t status = cairo_status(c->cairo);
    if (status == CAIRO_STATUS_NO_MEMORY || relief_font_has_failed(c->font)) return OUT_OF_MEMORY(error);
    if (status == CAIRO_STATUS_SUCCESS) return RELIEF_OK;
    return FAIL(error, RELIEF_NO_RESULT, "cannot draw the picture: %s", cairo_status_to_string(status));
}

const uint8_t *relief_canvas_rgb_row(const canvas *c, int row) {
    cairo_surface_flush(cairo_get_target(c->cairo));
    const uint32_t *restrict pixels = c->data + (size_t)row * c->width;
    uint8_t *restrict bytes = c->rgb_row;
    int width = c->width;
    for (int x = 0; x < width; x++) {
        bytes[3 * x] = (uint8_t)(pixels[x] >> 16);
        bytes[3 * x + 1] = (uint8_t)(pixels[x] >> 8);
        bytes[3 * x + 2] = (uint8_t)pixels[x];
    }
    return c->rgb_row;
}

void relief_canvas_clip(canvas *c, const pixel_box *box) {
    cairo_reset_clip(c->cairo);
    if (!box) return;
    cairo_rectangle(c->cairo, box->left, box->top, box->right - box->left, box->bottom - box->top);
    cairo_clip(c->cairo);
}

void relief_canvas_begin_raster(canvas *c) { cairo_surface_flush(cairo_get_target(c->cairo)); }
void relief_canvas_end_raster(canvas *c) { cairo_surface_mark_dirty(cairo_get_target(c->cairo)); }

/* ---- Rectangles and text ---- */

/* False for NaN too. */
static bool overlaps_canvas(const canvas *c, double left, double top, double width, double height) {
    return left < c->width && left + width > 0 && top < c->height && top + height > 0;
}

void relief_canvas_rectangle(canvas *c, double left, double top, double width, double height, colour fill) {
    if (!overlaps_canvas(c, left, top, width, height)) return;
    set_colour(c, fill, 1);
    cairo_rectangle(c->cairo, left, top, width, height);
    cairo_fill(c->cairo);
}

void relief_canvas_text(canvas *c, pixel_point anchor, text_alignment alignment, colour ink, const char *text) {
    int width = relief_font_text_width(c->font, text, c->width);
    int height = FONT_ASCENT + FONT_DESCENT;
    double left = anchor.x;
    if (alignment == ALIGN_CENTRE) left -= width / 2.0;
    if (alignment == ALIGN_RIGHT) left -= width;
    double top = anchor.y - FONT_ASCENT;
    if (!overlaps_canvas(c, left, top, width, height)) return;

    cairo_surface_t *mask = cairo_image_surface_create(CAIRO_FORMAT_A8, width, height);
    if (cairo_surface_status(mask) == CAIRO_STATUS_SUCCESS) {
        cairo_surface_flush(mask);
        relief_font_render(c->font, text, cairo_image_surface_get_data(mask), width,
                           cairo_image_surface_get_stride(mask));
        cairo_surface_mark_dirty(mask);
    }
    /* A mask that failed passes its error on to the context. Whole pixels keep the letters sharp. */
    set_colour(c, ink, 1);
    cairo_mask_surface(c->cairo, mask, round(left), round(top));
    cairo_surface_destroy(mask);
}

/* ---- Circles ---- */

/* Adds a circle to Cairo's path. A huge one is replaced by a smaller one that looks the same on the canvas. */
static void add_circle(canvas *c, pixel_point centre, double radius) {
    if (!(radius >= 0 && fabs(centre.x) + fabs(centre.y) + radius < MAX_COORDINATE)) return;
    pixel_point middle = {c->width / 2.0, c->height / 2.0};
    double canvas_radius = hypot(middle.x, middle.y) + MARGIN;
    double distance = hypot(centre.x - middle.x, centre.y - middle.y);
    double to_edge = distance - radius;
    if (to_edge > canvas_radius) return;
    if (to_edge < -canvas_radius) { /* The circle encloses the whole canvas. */
        centre = middle;
        radius = canvas_radius;
    } else if (radius > MAX_RADIUS) { /* The new circle touches the true one where that is nearest to the middle. */
        double shrink = (to_edge + MAX_RADIUS) / distance;
        centre = (pixel_point){middle.x + (centre.x - middle.x) * shrink, middle.y + (centre.y - middle.y) * shrink};
        radius = MAX_RADIUS;
    }
    cairo_arc(c->cairo, centre.x, centre.y, radius, 0, 2 * PI);
    cairo_close_path(c->cairo);
}

void relief_canvas_circle(canvas *c, pixel_point centre, double radius, double thickness, colour ink) {
    add_circle(c, centre, radius);
    set_colour(c, ink, 1);
    cairo_set_line_width(c->cairo, thickness);
    cairo_stroke(c->cairo);
}

void relief_canvas_disc(canvas *c, pixel_point centre, double radius, colour fill, double opacity) {
    add_circle(c, centre, radius);
    set_colour(c, fill, opacity);
    cairo_fill(c->cairo);
}

/* ---- Lines ---- */

/* A part of a segment, as fractions of its length. It is empty if `enter` exceeds `leave`. */
typedef struct interval {
    double enter;
    double leave;
} interval;

/* One axis of Liang and Barsky's line clipping, for a canvas that is `size` long on that axis. */
static void clip_to_canvas(interval *part, double start, double change, int size) {
    double low = -MARGIN;
    double high = size + MARGIN;
    if (change == 0) {
        if (start < low || start > high) part->leave = -1;
        return;
    }
    double at_low = (low - start) / change;
    double at_high = (high - start) / change;
    part->enter = max_double(part->enter, min_double(at_low, at_high));
    part->leave = min_double(part->leave, max_double(at_low, at_high));
}

static void stroke(polyline *line) {
    cairo_stroke(line->canvas->cairo);
    line->is_connected = false;
    line->segment_count = 0;
}

static void draw_to(polyline *line, pixel_point to) {
    canvas *c = line->canvas;
    pixel_point from = line->drawn_to;
    bool was_connected = line->is_connected;
    line->drawn_to = to;
    line->is_connected = false;
    double dx = to.x - from.x;
    double dy = to.y - from.y;
    if (!(fabs(from.x) + fabs(from.y) + fabs(dx) + fabs(dy) < MAX_COORDINATE)) return;
    interval part = {0, 1};
    clip_to_canvas(&part, from.x, dx, c->width);
    clip_to_canvas(&part, from.y, dy, c->height);
    if (part.enter > part.leave) return;

    if (!was_connected) cairo_move_to(c->cairo, from.x + part.enter * dx, from.y + part.enter * dy);
    cairo_line_to(c->cairo, from.x + part.leave * dx, from.y + part.leave * dy);
    line->is_connected = part.leave == 1;
    line->segment_count++;
    if (line->segment_count == SEGMENTS_PER_STROKE) stroke(line);
}

polyline relief_polyline_begin(canvas *c, double thickness, colour ink) {
    set_colour(c, ink, 1);
    cairo_set_line_width(c->cairo, thickness);
    return (polyline){.canvas = c, .drawn_to = {NAN, NAN}};
}

void relief_polyline_add(polyline *line, pixel_point point) {
    line->newest = point;
    line->is_newest_skipped = fabs(point.x - line->drawn_to.x) + fabs(point.y - line->drawn_to.y) < MIN_SEGMENT;
    if (!line->is_newest_skipped) draw_to(line, point);
}

void relief_polyline_end(polyline *line) {
    if (line->is_newest_skipped) draw_to(line, line->newest);
    stroke(line);
}

void relief_canvas_line(canvas *c, pixel_point from, pixel_point to, double thickness, colour ink) {
    polyline line = relief_polyline_begin(c, thickness, ink);
    relief_polyline_add(&line, from);
    relief_polyline_add(&line, to);
    relief_polyline_end(&line);
}
