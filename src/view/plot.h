/* A top view in metres, with a title, axes and a legend. x points right and y points up, at the same scale.
 * Positions and radii are in metres. Thicknesses and the sizes of marks are in pixels. Later shapes cover earlier ones.
 * Shapes are clipped to the axes, and those that are not finite are left out. */
#ifndef RELIEF_VIEW_PLOT_H
#define RELIEF_VIEW_PLOT_H

#include <relief/map.h>

#include "view/canvas.h"
#include "view/palette.h"

/* The part of the world to show. All zeros means empty. */
typedef struct plot_bounds {
    double low[2];
    double high[2];
    bool has_points;
} plot_bounds;

void relief_bounds_add(plot_bounds *bounds, double x, double y, double radius);
void relief_bounds_add_grid(plot_bounds *bounds, const relief_grid *grid);

typedef struct plot {
    canvas canvas;
    pixel_box axes;
    double left;  /* the world's x at the canvas's left edge */
    double top;   /* the world's y at the canvas's top edge */
    double scale; /* pixels per metre */
    int key_count;
} plot;

/* Shows `bounds` with a small margin. After success, call relief_plot_free or relief_finish_plot. */
relief_status relief_plot_begin(plot *p, plot_bounds bounds, const char *title, relief_error *error);
void relief_plot_free(plot *p);

/* Draws a grid of uint8 costs as the background, and adds its keys to the legend. The area outside the grid is unknown.
 * A pixel that covers several cells shows the worst of them. */
void relief_plot_costs(plot *p, const relief_grid *costs);

/* `xy` points at the first x. Each y follows its x, and the points are `stride` bytes apart:
 *     relief_plot_path(p, &poses[0].x, sizeof poses[0], count, 2, ROUTE); */
void relief_plot_path(plot *p, const double *xy, size_t stride, size_t count, float thickness, colour ink);

/* `opacity` runs from 0 to 1. */
void relief_plot_disc(plot *p, double x, double y, double radius, colour fill, float opacity);
void relief_plot_circle(plot *p, double x, double y, double radius, float thickness, colour ink);

/* The ellipse at `sigmas` standard deviations from (x, y). The covariance holds var_x, cov_xy and var_y. */
void relief_plot_ellipse(plot *p, double x, double y, const double covariance[3], double sigmas, float thickness,
                         colour ink);

/* A footprint's outline, with an arrowhead at its front. */
void relief_plot_vehicle(plot *p, relief_placement at, double length, double width, float thickness, colour ink);

typedef enum plot_mark { MARK_DOT, MARK_RING, MARK_CROSS, MARK_SQUARE, MARK_DIAMOND, MARK_LINE } plot_mark;

/* A mark is `size` pixels across at any scale. */
void relief_plot_mark(plot *p, double x, double y, plot_mark mark, float size, colour ink);

/* A label stands above and to the right of its point, unless it would leave the axes there. */
void relief_plot_label(plot *p, double x, double y, colour ink, const char *text);

/* Adds a row to the legend. About 26 letters fit. */
void relief_plot_key(plot *p, plot_mark mark, colour ink, const char *text);

#endif
