/* Queries of many points or cells at once, in the odometry frame. Threads are as in relief/map.h. */
#ifndef RELIEF_QUERY_H
#define RELIEF_QUERY_H

#include <relief/survey.h>

typedef struct relief_surface_query {
    const double *xy; /* metres: x and y of each point in turn */
    size_t count;
    double *heights; /* out: metres, one for each point, NaN where the ground is unknown. May be NULL */
    float *normals;  /* out: x, y and z of a unit normal for each point, NaN likewise. May be NULL */
} relief_surface_query;

/* Gives for each point what relief_map_surface_at would. It allocates nothing. */
RELIEF_API relief_status relief_map_surfaces_at(relief_map *map, const relief_surface_query *query,
                                                relief_error *error);

/* The same anywhere along the route. Call relief_survey_capture first. */
RELIEF_API relief_status relief_survey_surfaces_at(const relief_survey *survey, const relief_surface_query *query,
                                                   relief_error *error);

enum { RELIEF_MAX_GRID_CELLS = 1 << 28 }; /* a gigabyte of floats */

/* Reads a layer into a new grid, whose values the caller frees. Call relief_survey_capture first.
 * `bounds` holds the lowest x and y and then the highest, in metres; the grid has every cell that they touch. With NULL
 * it has all that is known, and an empty survey is RELIEF_NO_RESULT. Over RELIEF_MAX_GRID_CELLS are refused. */
RELIEF_API relief_status relief_survey_copy_layer(const relief_survey *survey, relief_layer layer, const double *bounds,
                                                  relief_grid *grid, relief_error *error);

/* The same for a layer of relief/attributes.h. */
RELIEF_API relief_status relief_survey_copy_attribute(const relief_survey *survey, const char *name,
                                                      const double *bounds, relief_grid *grid, relief_error *error);

#endif
