/* A scenario as it really unfolds. With noise, the fleet that steers knows only a tracker's estimates of it. */
#ifndef RELIEF_JOBS_FLEET_FLEET_WORLD_H
#define RELIEF_JOBS_FLEET_FLEET_WORLD_H

#include <relief/fleet_io.h>
#include <relief/track.h>

typedef struct fleet_world {
    const relief_scenario *scenario;
    relief_fleet *fleet;
    relief_fleet *truth; /* holds the true positions: `fleet` itself, without noise */
    relief_tracker **trackers;
    uint64_t steps;
} fleet_world;

/* Free it however this goes. */
relief_status relief_fleet_world_begin(fleet_world *w, const relief_scenario *scenario, relief_error *error);
relief_status relief_fleet_world_step(fleet_world *w, relief_error *error);
void relief_fleet_world_free(fleet_world *w);

static inline double time_in(const fleet_world *w) { return (double)w->steps * w->scenario->config.fleet.dt; }

#endif
