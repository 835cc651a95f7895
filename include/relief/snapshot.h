/* Lets one other thread, such as a planner's, read a mapper's layers while frames go on coming.
 * Neither thread ever waits for the other. For several readers, create a snapshot for each. */
#ifndef RELIEF_SNAPSHOT_H
#define RELIEF_SNAPSHOT_H

#include <relief/map.h>

typedef struct relief_snapshot relief_snapshot;

/* The window as it was after one frame. */
typedef struct relief_map_view {
    uint64_t frames;                        /* that the mapper had taken */
    relief_pose pose;                       /* of the last of them */
    relief_grid layers[RELIEF_LAYER_COUNT]; /* those that were not asked for have NULL values */
} relief_map_view;

/* Takes memory for three copies of each of the layers. Call it from the mapper's thread. */
RELIEF_API relief_status relief_snapshot_create(relief_map *map, const relief_layer *layers, size_t count,
                                                relief_snapshot **snapshot, relief_error *error);

/* Once neither thread uses it. */
RELIEF_API void relief_snapshot_destroy(relief_snapshot *snapshot);

/* For the mapper's thread, between frames: copies the layers. It allocates nothing. */
RELIEF_API relief_status relief_snapshot_publish(relief_snapshot *snapshot, relief_error *error);

/* For the reader's thread: lends the newest view, which stays as it is until the next take. NULL before the first. */
RELIEF_API const relief_map_view *relief_snapshot_take(relief_snapshot *snapshot);

#endif
