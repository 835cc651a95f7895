/* The static obstacles, in a grid of buckets for fast queries. They are discs, and the segments of a map's outline. */
#ifndef RELIEF_FLEET_OBSTACLES_H
#define RELIEF_FLEET_OBSTACLES_H

#include <relief/fleet.h>

#include "base/error.h"
#include "fleet/geometry.h"

/* Each bucket lists every obstacle within `range` of it, so a query at a point reads only one bucket. */
typedef struct obstacle_grid {
    capsule *all; /* the discs come first */
    size_t count;
    size_t disc_count;
    double range;       /* metres */
    double bucket_size; /* metres */
    vec2 origin;        /* the lower left corner of the grid */
    int columns, rows;
    uint32_t *starts;  /* for each bucket, where its list begins in `members` */
    uint32_t *members; /* indices into `all` */
} obstacle_grid;

/* An iterator over the indices in one bucket. */
typedef struct obstacle_list {
    const uint32_t *next, *end;
} obstacle_list;

/* `map` may be NULL. Call relief_obstacles_ensure_range before any query. */
relief_status relief_obstacles_create(obstacle_grid *grid, const relief_fleet_disc *discs, size_t disc_count,
                                      const relief_grid *map, relief_error *error);
void relief_obstacles_free(obstacle_grid *grid);

/* Rebuilds the buckets if they were built for a shorter range. */
relief_status relief_obstacles_ensure_range(obstacle_grid *grid, double range, relief_error *error);

/* The list holds every obstacle whose surface is within the grid's range of the point, and perhaps some others. */
static inline obstacle_list obstacles_near(const obstacle_grid *grid, vec2 point) {
    if (!grid->count) return (obstacle_list){0};
    vec2 cell = scaled(minus(point, grid->origin), 1 / grid->bucket_size);
    if (!(cell.x >= 0 && cell.y >= 0 && cell.x < grid->columns && cell.y < grid->rows)) return (obstacle_list){0};
    const uint32_t *start = &grid->starts[(int)cell.y * grid->columns + (int)cell.x];
    return (obstacle_list){grid->members + start[0], grid->members + start[1]};
}

/* Returns the distance to the nearest surface, but at most the grid's range. If there is an obstacle within that range,
 * its index goes to `nearest`, which may be NULL. */
double relief_obstacles_clearance(const obstacle_grid *grid, vec2 point, size_t *nearest);

/* True if a disc can move along `path`. If an end of the path is already too near an obstacle, the path is still clear
 * as long as no other part of it is nearer. */
bool relief_obstacles_path_is_clear(const obstacle_grid *grid, segment path, double radius);

#endif
