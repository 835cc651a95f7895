/* What stands still: discs, and the outline of a map's blocked cells, filed by place. */
#ifndef RELIEF_FLEET_OBSTACLES_H
#define RELIEF_FLEET_OBSTACLES_H

#include <relief/fleet.h>

#include "base/error.h"
#include "fleet/plane.h"

/* All points within `radius` of `core`. A disc's core is a point, and a piece of outline has no radius. */
typedef struct obstacle {
    segment core;
    double radius;
} obstacle;

/* Each bucket of a grid lists every obstacle within `reach` of it, so a point needs to look into only one. */
typedef struct obstacles {
    obstacle *all; /* the discs come first */
    size_t count, disc_count;
    double reach, side;
    vec corner;
    int columns, rows;
    uint32_t *starts, *members;
} obstacles;

typedef struct obstacle_list {
    const uint32_t *next, *end;
} obstacle_list;

/* `map` may be NULL. Nothing is filed yet. */
relief_status relief_fleet_obstacles_create(obstacles *o, const relief_fleet_disc *discs, size_t disc_count,
                                            const relief_grid *map, relief_error *error);
void relief_fleet_obstacles_free(obstacles *o);

/* Files them again if they were filed for less than `reach`. */
relief_status relief_fleet_obstacles_cover(obstacles *o, double reach, relief_error *error);

/* Holds at least the obstacles whose surface is within `reach` of the point. */
static inline obstacle_list obstacles_near(const obstacles *o, vec point) {
    if (!o->count) return (obstacle_list){0};
    vec place = times(minus(point, o->corner), 1 / o->side);
    if (!(place.x >= 0 && place.y >= 0 && place.x < o->columns && place.y < o->rows)) return (obstacle_list){0};
    const uint32_t *start = &o->starts[(int)place.y * o->columns + (int)place.x];
    return (obstacle_list){o->members + start[0], o->members + start[1]};
}

/* The distance to the nearest surface, or `reach` if that is less. `nearest` may be NULL. */
double relief_fleet_obstacles_clearance(const obstacles *o, vec point, size_t *nearest);

/* Whether a disc can move along `way`. One whose end is too near an obstacle already may not come nearer still. */
bool relief_fleet_obstacles_let_pass(const obstacles *o, segment way, double radius);

/* ---- fence.c ---- */

/* True is certain. False is not: a fence of discs much larger than the robot is missed. */
relief_status relief_fleet_is_fenced_off(const obstacles *o, segment way, double radius, bool *is_fenced_off);

/* ---- outline.c ---- */

/* Whether the point is on a lethal or unknown cell, or off the map. */
bool relief_fleet_outline_encloses(const relief_grid *map, vec point);

/* Traces the straight pieces of the border between blocked and open cells, and counts them. `pieces` may be NULL. */
size_t relief_fleet_outline_trace(const relief_grid *map, obstacle *pieces);

#endif
