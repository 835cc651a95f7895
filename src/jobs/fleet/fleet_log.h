/* All that is kept of a fleet's run, and the files made from it. */
#ifndef RELIEF_JOBS_FLEET_FLEET_LOG_H
#define RELIEF_JOBS_FLEET_FLEET_LOG_H

#include <relief/playback.h>

#include "jobs/fleet/fleet_world.h"
#include "view/fleet_picture.h"

typedef struct robot_tally {
    double at[2];
    double metres, waited;
    double arrived_at; /* for the last time; NaN while under way */
    double touched_at; /* for the first time; NaN if never */
} robot_tally;

typedef struct fleet_log {
    const relief_scenario *scenario;
    robot_tally *tallies;
    double *gaps;
    trails trails;
    relief_playback *playback;
} fleet_log;

/* Free it however this goes. */
relief_status relief_fleet_log_begin(fleet_log *log, const relief_scenario *scenario, relief_error *error);
void relief_fleet_log_free(fleet_log *log);

/* Takes in the world as it is now, and adds its rows to `trajectories`. */
relief_status relief_fleet_log_step(fleet_log *log, const fleet_world *w, FILE *trajectories, relief_error *error);

relief_scenario_outcome relief_fleet_log_sum_up(const fleet_log *log, const fleet_world *w);
void relief_fleet_log_write_robots(const fleet_log *log, FILE *file);
relief_status relief_fleet_log_write_page(fleet_log *log, const relief_scenario_outcome *outcome, FILE *file,
                                          relief_error *error);

#endif
