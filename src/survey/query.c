/* Reads the surface at many points, and a survey's layer as one grid. */
#include <relief/query.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/portable.h"
#include "map/surface.h"

#define MAX_CELL_INDEX 1e12 /* further than any pose can lie, and still exact as a double */

static const relief_layer surface_layers[] = {RELIEF_LAYER_ELEVATION, RELIEF_LAYER_NORMAL_X, RELIEF_LAYER_NORMAL_Y,
                                              RELIEF_LAYER_NORMAL_Z};
enum { SURFACE_LAYERS = LENGTH(surface_layers) };

/* `cell` holds a value of each of surface_layers, and `u` and `v` are as for height_in_cell. */
static void answer(const relief_surface_query *query, size_t point, const float cell[SURFACE_LAYERS], double u,
                   double v, double resolution) {
    double height = height_in_cell(cell[0], cell + 1, u, v, resolution);
    if (query->heights) query->heights[point] = height;
    for (int k = 0; k < 3 && query->normals; k++)
        query->normals[3 * point + k] = isnan(height) ? NAN : cell[1 + k];
}

static void answer_unknown(const relief_surface_query *query, size_t point) {
    if (query->heights) query->heights[point] = NAN;
    for (int k = 0; k < 3 && query->normals; k++)
        query->normals[3 * point + k] = NAN;
}

relief_status relief_map_surfaces_at(relief_map *map, const relief_surface_query *query, relief_error *error) {
    const float *layers[SURFACE_LAYERS];
    relief_grid grid;
    for (int k = 0; k < SURFACE_LAYERS; k++) {
        grid = relief_map_layer(map, surface_layers[k]);
        layers[k] = grid.values;
        if (grid.values) continue;
        TRY(relief_map_report(map, &(relief_frame_report){0}, error));
        return OUT_OF_MEMORY(error);
    }
    for (size_t point = 0; point < query->count; point++) {
        double u = (query->xy[2 * point] - grid.origin[0]) / grid.resolution;
        double v = (query->xy[2 * point + 1] - grid.origin[1]) / grid.resolution;
        if (!(u >= 0 && u < grid.width && v >= 0 && v < grid.height)) {
            answer_unknown(query, point);
            continue;
        }
        int column = (int)u;
        int row = (int)v;
        float cell[SURFACE_LAYERS];
        for (int k = 0; k < SURFACE_LAYERS; k++)
            cell[k] = layers[k][(size_t)row * grid.width + column];
        answer(query, point, cell, u - column, v - row, grid.resolution);
    }
    return RELIEF_OK;
}

relief_status relief_survey_surfaces_at(const relief_survey *survey, const relief_surface_query *query,
                                        relief_error *error) {
    double resolution = relief_survey_resolution(survey);
    for (size_t point = 0; point < query->count; point++) {
        double u = query->xy[2 * point] / resolution;
        double v = query->xy[2 * point + 1] / resolution;
        if (!(fabs(u) < MAX_CELL_INDEX && fabs(v) < MAX_CELL_INDEX)) {
            answer_unknown(query, point);
            continue;
        }
        relief_region region = {(int64_t)floor(u), (int64_t)floor(v), 1, 1};
        float cell[SURFACE_LAYERS];
        for (int k = 0; k < SURFACE_LAYERS; k++)
            TRY(relief_survey_read(survey, surface_layers[k], region, &cell[k], error));
        answer(query, point, cell, u - floor(u), v - floor(v), resolution);
    }
    return RELIEF_OK;
}

static relief_status region_of_bounds(const double bounds[4], double resolution, relief_region *region,
                                      relief_error *error) {
    int64_t first[2];
    int64_t end[2];
    for (int axis = 0; axis < 2; axis++) {
        double low = bounds[axis] / resolution;
        double high = bounds[2 + axis] / resolution;
        if (!(-MAX_CELL_INDEX < low && low < high && high < MAX_CELL_INDEX))
            return REFUSE(error, "the bounds must be the lowest x and y and then the highest, but %c is from %g to %g",
                          "xy"[axis], bounds[axis], bounds[2 + axis]);
        first[axis] = (int64_t)floor(low);
        end[axis] = (int64_t)ceil(high);
    }
    *region = (relief_region){first[0], first[1], end[0] - first[0], end[1] - first[1]};
    return RELIEF_OK;
}

/* It copies `attribute` unless that is NULL, and else `layer`. */
static relief_status copy_grid(const relief_survey *survey, relief_layer layer, const char *attribute,
                               const double *bounds, relief_grid *grid, relief_error *error) {
    *grid = (relief_grid){0};
    size_t value_bytes = attribute ? sizeof(float) : relief_layer_describe(layer).value_bytes;
    if (!value_bytes) return REFUSE(error, "there is no layer %d", layer);
    double resolution = relief_survey_resolution(survey);
    relief_region region = relief_survey_extent(survey);
    if (bounds) TRY(region_of_bounds(bounds, resolution, &region, error));
    if (region.width == 0) return FAIL(error, RELIEF_NO_RESULT, "the map is empty");
    if ((double)region.width * (double)region.height > RELIEF_MAX_GRID_CELLS)
        return REFUSE(error, "%lld x %lld cells are more than the %d of one grid: give smaller bounds",
                      (long long)region.width, (long long)region.height, RELIEF_MAX_GRID_CELLS);

    void *values = malloc((size_t)(region.width * region.height) * value_bytes);
    if (!values) return OUT_OF_MEMORY(error);
    relief_status status = attribute ? relief_survey_read_attribute(survey, attribute, region, values, error)
                                     : relief_survey_read(survey, layer, region, values, error);
    if (status != RELIEF_OK) {
        free(values);
        return status;
    }
    *grid = (relief_grid){.values = values,
                          .width = (int)region.width,
                          .height = (int)region.height,
                          .resolution = resolution,
                          .origin = {(double)region.column * resolution, (double)region.row * resolution}};
    return RELIEF_OK;
}

relief_status relief_survey_copy_layer(const relief_survey *survey, relief_layer layer, const double *bounds,
                                       relief_grid *grid, relief_error *error) {
    return copy_grid(survey, layer, NULL, bounds, grid, error);
}

relief_status relief_survey_copy_attribute(const relief_survey *survey, const char *name, const double *bounds,
                                           relief_grid *grid, relief_error *error) {
    return copy_grid(survey, RELIEF_LAYER_COUNT, name, bounds, grid, error);
}
