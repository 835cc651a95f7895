/* Finds things as tall as a person in the map, and tracks them to learn which ones move. */
#ifndef RELIEF_SIM_LOOKOUT_H
#define RELIEF_SIM_LOOKOUT_H

#include <relief/control.h>
#include <relief/map.h>
#include <relief/track.h>

typedef struct sim_target {
    relief_tracker *tracker;
    relief_estimate estimate;
    int sightings; /* 0 while the place is free */
} sim_target;

typedef struct sim_lookout {
    sim_target targets[RELIEF_MAX_MOVERS];
    relief_mover movers[RELIEF_MAX_MOVERS];
    size_t mover_count;
} sim_lookout;

/* Call it after each scan, on a lookout that began as zeros. */
relief_status sim_look_out(sim_lookout *lookout, relief_map *map, const relief_vehicle_state *state,
                           relief_error *error);
void sim_free_lookout(sim_lookout *lookout);

#endif
