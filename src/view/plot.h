/* A plan view in metres: x to the right, y up, equal scales, with a title, axes and a legend.
 * Places and radii are in metres, and thicknesses and marks in pixels. Later things cover earlier ones. What lies
 * outside the axes is cut off, and what is not finite is left out. */
#ifndef RELIEF_VIEW_PLOT_H
#define RELIEF_VIEW_PLOT_H

#include <relief/map.h>

#include "view/palette.h"

/* The part of the world to show. All zeros holds nothing yet. */
typedef struct plot_bounds {
    double low[2], high[2];
    bool holds_any;
} plot_bounds;

void relief_bounds_add(plot_bounds *bounds, double x, double y, double radius);
void relief_bounds_add_grid(plot_bounds *bounds, const relief_grid *grid);

typedef struct plot {
    canvas canvas;    /* clipped to the axes */
    double left, top; /* the world's x and y at the canvas's top left corner */
    double scale;     /* pixels a metre */
    int keys;         /* in the legend so far */
} plot;

/* Shows `bounds` with a little room around them. After success, free the plot, or save it (io/rasters/picture_file.h).
 */
relief_status relief_plot_begin(plot *p, plot_bounds bounds, const char *title, relief_error *error);
void relief_plot_free(plot *p);

/* A grid of uint8 costs as the background, with its keys. Outside it is unknown. A hazard wins a pixel that it shares.
 */
void relief_plot_costs(plot *p, const relief_grid *costs);

/* `xy` points at the first x, each y follows its x, and `stride` bytes part the points:
 *     relief_plot_path(p, &poses[0].x, sizeof poses[0], count, 2, ROUTE); */
void relief_plot_path(plot *p, const double *xy, size_t stride, size_t count, float thickness, colour ink);
void relief_plot_line(plot *p, double from_x, double from_y, double to_x, double to_y, float thickness, colour ink);

/* `opacity` runs from 0 to 1. */
void relief_plot_disc(plot *p, double x, double y, double radius, colour fill, float opacity);
void relief_plot_ring(plot *p, double x, double y, double radius, float thickness, colour ink);

/* The outline that lies `sigmas` from (x, y) under a covariance of var_x, cov_xy and var_y. */
void relief_plot_ellipse(plot *p, double x, double y, const double covariance[3], double sigmas, float thickness,
                         colour ink);

/* A footprint's outline, with a point that shows its front. */
void relief_plot_vehicle(plot *p, relief_placement at, double length, double width, float thickness, colour ink);

typedef enum plot_mark { MARK_DOT, MARK_RING, MARK_CROSS, MARK_SQUARE, MARK_DIAMOND, MARK_LINE } plot_mark;

/* These keep their size, `pixels` across, at any scale. A label stands above and to the right of its place. */
void relief_plot_mark(plot *p, double x, double y, plot_mark mark, float pixels, colour ink);
void relief_plot_label(plot *p, double x, double y, colour ink, const char *text);

enum { PLOT_KEY_LETTERS = 22 }; /* that always fit */

/* Adds a row to the legend. */
void relief_plot_key(plot *p, plot_mark mark, colour ink, const char *text);

#endif
