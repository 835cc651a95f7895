/* A view of a raster, and the cost of standing on one. Any thread may call these. */
#ifndef RELIEF_GRID_H
#define RELIEF_GRID_H

#include <relief/base.h>

/* Cell (column, row) is values[row * width + column]. Columns run along x and rows along y. */
typedef struct relief_grid {
    const void *values; /* NULL if the layer could not be had: relief_map_report then says why */
    int width, height;
    double resolution; /* metres a cell */
    double origin[2];  /* the lowest x and y of cell (0, 0) in the odometry frame; multiples of the resolution */
} relief_grid;

enum { RELIEF_COST_MAX_GRADED = 252, RELIEF_COST_INSCRIBED, RELIEF_COST_LETHAL, RELIEF_COST_UNKNOWN };

typedef struct relief_placement {
    double x, y, yaw;
} relief_placement;

/* The worst cost of any cell that a rectangle, centred on the placement, touches.
 * Lethal is worse than unknown, and ground outside the grid is unknown. */
RELIEF_API uint8_t relief_footprint_cost(const relief_grid *cost, double length, double width, relief_placement at);

/* The same for the rectangle swept along a path, between the placements as well as at them. */
RELIEF_API uint8_t relief_path_cost(const relief_grid *cost, double length, double width, const relief_placement *path,
                                    size_t count);

#endif
