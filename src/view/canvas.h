/* A picture in memory, drawn by Cairo. Pixel (0, 0) is at the top left, and all lengths are in pixels.
 * Shapes may lie far outside the picture. Those that are not finite are left out.
 * Drawing calls return nothing. Ask relief_canvas_status before you use the picture. */
#ifndef RELIEF_VIEW_CANVAS_H
#define RELIEF_VIEW_CANVAS_H

#include "base/error.h"
#include "view/colour.h"
#include "view/font.h"

typedef struct pixel_point {
    double x;
    double y;
} pixel_point;

/* `right` and `bottom` lie just outside the box. */
typedef struct pixel_box {
    int left;
    int top;
    int right;
    int bottom;
} pixel_box;

typedef struct canvas {
    int width;
    int height;
    uint32_t *data; /* 0x00RRGGBB, row after row */
    uint8_t *rgb_row;
    struct _cairo *cairo; // NOLINT(bugprone-reserved-identifier): this is cairo_t, without Cairo's header.
    font *font;
} canvas;

/* The canvas owns the font from now on, even if this fails. After success, call relief_canvas_free. */
relief_status relief_canvas_create(canvas *c, int width, int height, colour background, font *f, relief_error *error);
void relief_canvas_free(canvas *c);

/* Fails if any drawing call ran out of memory. */
relief_status relief_canvas_status(const canvas *c, relief_error *error);

/* Returns a row as red, green and blue bytes. They are valid until the next call. */
const uint8_t *relief_canvas_rgb_row(const canvas *c, int row);

/* Limits later shapes and text to a box. NULL allows the whole canvas again. */
void relief_canvas_clip(canvas *c, const pixel_box *box);

/* ---- Shapes and text ---- */

void relief_canvas_rectangle(canvas *c, double left, double top, double width, double height, colour fill);
void relief_canvas_line(canvas *c, pixel_point from, pixel_point to, double thickness, colour ink);
void relief_canvas_circle(canvas *c, pixel_point centre, double radius, double thickness, colour ink);

/* `opacity` runs from 0 to 1. */
void relief_canvas_disc(canvas *c, pixel_point centre, double radius, colour fill, double opacity);

/* A line through any number of points. Draw nothing else between its beginning and its end. A point that is not finite
 * leaves a gap. */
typedef struct polyline {
    canvas *canvas;
    pixel_point drawn_to; /* the last point that was kept */
    pixel_point newest;
    bool is_newest_skipped;
    bool is_connected; /* Cairo's path ends at `drawn_to` */
    int segment_count; /* in Cairo's path */
} polyline;

polyline relief_polyline_begin(canvas *c, double thickness, colour ink);
void relief_polyline_add(polyline *line, pixel_point point);
void relief_polyline_end(polyline *line);

typedef enum text_alignment { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } text_alignment;

/* `anchor` lies on the baseline. The text may be any bytes: see view/font.h. */
void relief_canvas_text(canvas *c, pixel_point anchor, text_alignment alignment, colour ink, const char *text);

/* ---- Rasters ---- */

/* A map has too many cells for a Cairo call each. Set its pixels directly, between these two calls. */
void relief_canvas_begin_raster(canvas *c);
void relief_canvas_end_raster(canvas *c);

/* The pixel must be inside the canvas. The clip does not apply. */
static inline void canvas_set_pixel(canvas *c, int x, int y, colour fill) {
    c->data[(size_t)y * c->width + x] = (uint32_t)fill.red << 16 | (uint32_t)fill.green << 8 | fill.blue;
}

#endif
