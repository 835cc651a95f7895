/* Simulating a scenario. With noise, the fleet that steers knows only a tracker's estimates of the true positions. */
#ifndef RELIEF_JOBS_FLEET_FLEET_WORLD_H
#define RELIEF_JOBS_FLEET_FLEET_WORLD_H

#include <relief/fleet_io.h>
#include <relief/track.h>

typedef struct fleet_world {
    const relief_scenario *scenario;
    relief_fleet *fleet;       /* steers the robots */
    relief_fleet *truth;       /* holds the true positions; without noise, this is `fleet` itself */
    relief_tracker **trackers; /* one for each robot; NULL without noise */
    uint64_t steps;
} fleet_world;

/* Free the world even if this fails. */
relief_status relief_fleet_world_begin(fleet_world *world, const relief_scenario *scenario, relief_error *error);
relief_status relief_fleet_world_step(fleet_world *world, relief_error *error);
void relief_fleet_world_free(fleet_world *world);

static inline double world_time(const fleet_world *world) {
    return (double)world->steps * world->scenario->config.fleet.dt;
}

#endif
