/* Detects objects of the height of a person in the map, and tracks them to find the ones that move. */
#ifndef RELIEF_SIM_MOVER_DETECTOR_H
#define RELIEF_SIM_MOVER_DETECTOR_H

#include <relief/control.h>
#include <relief/map.h>
#include <relief/track.h>

typedef struct sim_tracked_object {
    relief_tracker *tracker;
    relief_estimate estimate;
    int detections; /* 0 while this slot is free */
} sim_tracked_object;

typedef struct sim_mover_detector {
    sim_tracked_object objects[RELIEF_MAX_MOVERS];
    relief_mover movers[RELIEF_MAX_MOVERS];
    size_t mover_count;
} sim_mover_detector;

/* Call this after each scan. The detector must start as all zeros. */
relief_status sim_detect_movers(sim_mover_detector *detector, relief_map *map, const relief_vehicle_state *state,
                                relief_error *error);
void sim_free_mover_detector(sim_mover_detector *detector);

#endif
