/* Finds the things that move, from how the map changes. A rock or a wall that comes into view fills new cells, just as
 * a mover does. But only a mover keeps coming onto ground that was seen open, and leaves ground open behind it. */
#ifndef RELIEF_NAVIGATE_MOVERS_H
#define RELIEF_NAVIGATE_MOVERS_H

#include <relief/track.h>

#include "navigate/settings.h"

enum { MAX_TRACKS = 64, TRACK_HISTORY = 24 };

/* Counts are of looks at the map, and stop at their highest value. */
typedef struct cell_history {
    int8_t age;         /* For which a thing has stood in it, or minus those since that left. 0 if neither. */
    uint8_t open_looks; /* In a row at which it was open ground. This is kept while a thing stands in it. */
} cell_history;

typedef struct object_track {
    relief_tracker *tracker;
    relief_estimate estimate;
    double radius;                   /* Metres. */
    uint64_t detections;             /* 0 while this slot is free. */
    double places[TRACK_HISTORY][2]; /* Of the latest detections, in a ring. */
    uint32_t intrusions;             /* A bit for each of them: it had come onto open ground. */
    double proven_at;                /* When it was last shown to move, in seconds. */
} object_track;

typedef struct mover_finder {
    cell_history *cells, *earlier_cells;
    relief_grid grid; /* The size and the place of `cells`. Its width is 0 before the first look. */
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
