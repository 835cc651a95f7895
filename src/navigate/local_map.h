/* The navigator's copy of the mapper's window, so that a command never waits for the mapper. */
#ifndef RELIEF_NAVIGATE_LOCAL_MAP_H
#define RELIEF_NAVIGATE_LOCAL_MAP_H

#include "navigate/movers.h"

typedef struct disc {
    double x, y, radius;
} disc;

typedef struct local_map {
    relief_terrain terrain; /* It points at the arrays below. Its cost has no values until the first copy. */
    uint8_t *cost;
    uint8_t *lasting_cost; /* Without the movers. They will be gone when the robot comes, so plans ignore them. */
    float *normal_x, *normal_y;
    relief_mover movers[RELIEF_MAX_MOVERS];
    size_t mover_count;
} local_map;

/* The map must start as all zeros. Free it even if this fails. */
relief_status relief_local_map_create(local_map *local, size_t cells, relief_error *error);
void relief_local_map_free(local_map *local);

/* Copies the window, and looks for movers in it. Unknown ground in `vouched` becomes drivable. */
relief_status relief_local_map_copy(local_map *local, relief_map *map, mover_finder *finder, disc vouched, double time,
                                    relief_placement at, relief_error *error);

/* The sine of the robot's roll with its base at a place. Unknown ground counts as level. */
double relief_local_map_roll(const local_map *local, const navigator_model *model, relief_placement base);

/* Whether a mover will come within `gap` metres of the robot in the next few seconds, if the robot stays at `base`. */
bool relief_local_map_has_mover_near(const local_map *local, const navigator_model *model, relief_placement base,
                                     double time, double gap);

#endif
