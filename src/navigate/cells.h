/* Finding the cells of a grid around a place. */
#ifndef RELIEF_NAVIGATE_CELLS_H
#define RELIEF_NAVIGATE_CELLS_H

#include <relief/grid.h>

#include "base/portable.h"

/* Columns and rows from `first` up to, but not including, `end`. */
typedef struct cell_box {
    int first[2], end[2];
} cell_box;

/* The grid's cells that come within `reach` metres of a place along both axes. */
static inline cell_box cells_around(const relief_grid *grid, double x, double y, double reach) {
    const double place[2] = {x - grid->origin[0], y - grid->origin[1]};
    const int size[2] = {grid->width, grid->height};
    cell_box box;
    for (int axis = 0; axis < 2; axis++) {
        box.first[axis] = (int)clamp_double((place[axis] - reach) / grid->resolution, 0, size[axis]);
        box.end[axis] = (int)clamp_double((place[axis] + reach) / grid->resolution + 1, 0, size[axis]);
    }
    return box;
}

#define EACH_CELL(box, column, row)                                                                                    \
    for (int row = (box).first[1]; row < (box).end[1]; row++)                                                          \
        for (int column = (box).first[0]; column < (box).end[0]; column++)

static inline double cell_x(const relief_grid *grid, int column) {
    return grid->origin[0] + (column + 0.5) * grid->resolution;
}

static inline double cell_y(const relief_grid *grid, int row) {
    return grid->origin[1] + (row + 0.5) * grid->resolution;
}

static inline bool cell_is_within(const relief_grid *grid, int column, int row, double x, double y, double radius) {
    double dx = cell_x(grid, column) - x;
    double dy = cell_y(grid, row) - y;
    return dx * dx + dy * dy < radius * radius;
}

/* The cells by which `to` lies further along an axis than `from`. The result is bounded, so that sums fit an int. */
static inline int grid_shift(const relief_grid *from, const relief_grid *to, int axis) {
    return (int)lround(clamp_double((to->origin[axis] - from->origin[axis]) / to->resolution, -1e8, 1e8));
}

/* A footprint that is grown so that it holds the centre of every cell that it touches. */
typedef struct cell_footprint {
    double x, y, cos_yaw, sin_yaw, half_length, half_width;
} cell_footprint;

static inline cell_footprint footprint_on_cells(const double size[2], double offset, relief_placement base,
                                                double resolution) {
    double c = cos(base.yaw);
    double s = sin(base.yaw);
    double growth = resolution / 2 * (fabs(c) + fabs(s));
    return (cell_footprint){base.x + offset * c, base.y + offset * s, c, s, size[0] / 2 + growth, size[1] / 2 + growth};
}

static inline double metres_ahead(const cell_footprint *body, double x, double y) {
    return (x - body->x) * body->cos_yaw + (y - body->y) * body->sin_yaw;
}

/* How far the cell with this centre lies outside the footprint, in metres. It is not positive if they touch. */
static inline double gap_to_cell(const cell_footprint *body, double x, double y) {
    double left = (y - body->y) * body->cos_yaw - (x - body->x) * body->sin_yaw;
    return max_double(fabs(metres_ahead(body, x, y)) - body->half_length, fabs(left) - body->half_width);
}

static inline cell_box cells_near_footprint(const relief_grid *grid, const cell_footprint *body, double margin) {
    return cells_around(grid, body->x, body->y, hypot(body->half_length + margin, body->half_width + margin));
}

#endif
