/* Gives the height and the normal of the surface at a point. */
#include "map/mapper.h"
#include "map/surface.h"

static float value_at(const relief_grid *grid, int x, int y) {
    bool inside = x >= 0 && x < grid->width && y >= 0 && y < grid->height;
    return inside ? ((const float *)grid->values)[y * grid->width + x] : NAN;
}

bool relief_map_surface_at(relief_map *map, double x, double y, relief_surface *surface) {
    relief_grid heights = relief_map_layer(map, RELIEF_LAYER_ELEVATION);
    double u = (x - heights.origin[0]) / heights.resolution;
    double v = (y - heights.origin[1]) / heights.resolution;
    if (!(u >= 0 && u < heights.width && v >= 0 && v < heights.height)) return false;
    int column = (int)u;
    int row = (int)v;
    if (isnan(value_at(&heights, column, row))) return false;

    float *normal = surface->normal;
    for (int k = 0; k < 3; k++) {
        relief_grid component = relief_map_layer(map, RELIEF_LAYER_NORMAL_X + k);
        normal[k] = value_at(&component, column, row);
    }
    surface->height = height_in_cell(value_at(&heights, column, row), normal, u - column, v - row, heights.resolution);
    return !isnan(surface->height);
}
