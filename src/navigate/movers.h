/* Finds the things that move, from how the map changes. A mover fills new cells ahead of it and leaves cells behind it.
 * A rock or a wall that comes into view fills cells too, but leaves none. Its height plays no part. */
#ifndef RELIEF_NAVIGATE_MOVERS_H
#define RELIEF_NAVIGATE_MOVERS_H

#include <relief/track.h>

#include "navigate/settings.h"

enum { MAX_TRACKS = 64, TRACK_HISTORY = 16 };

typedef struct object_track {
    relief_tracker *tracker;
    relief_estimate estimate;
    double radius;                   /* Metres. */
    uint64_t detections;             /* 0 while this slot is free. */
    double places[TRACK_HISTORY][2]; /* Of the latest detections, in a ring. */
    bool has_departed;               /* It has been seen to leave those places. */
} object_track;

typedef struct mover_finder {
    /* A cell's age is the number of looks for which something has stood in it, or minus the number since that left. */
    int8_t *ages, *earlier_ages;
    relief_grid grid; /* The size and the place of `ages`. Its width is 0 before the first look. */
    double looked_at; /* Seconds. */
    object_track tracks[MAX_TRACKS];
    relief_mover movers[RELIEF_MAX_MOVERS];
    size_t count;
} mover_finder;

/* The finder must start as all zeros. Free it even if this fails. `cells` is the number in the window. */
relief_status relief_movers_create(mover_finder *finder, size_t cells, relief_error *error);
void relief_movers_free(mover_finder *finder);

/* `reasons` is laid out like `cost`. The robot stands `at`. */
void relief_movers_update(mover_finder *finder, const relief_grid *cost, const uint8_t *reasons, double time,
                          relief_placement at);

/* Makes the cells that movers have filled drivable. `costs` is laid out like `grid`. */
void relief_movers_erase(const mover_finder *finder, const relief_grid *grid, uint8_t *costs);

#endif
