/* Recording a fleet's run: each robot's totals, its trail for the picture, and the playback. */
#ifndef RELIEF_JOBS_FLEET_FLEET_LOG_H
#define RELIEF_JOBS_FLEET_FLEET_LOG_H

#include <relief/playback.h>

#include "formats/motion_csv/motion_csv.h"
#include "jobs/fleet/fleet_world.h"
#include "view/fleet_picture.h"

typedef struct fleet_log {
    const relief_scenario *scenario;
    robot_totals *totals;        /* for each robot, like the next two */
    double (*last_positions)[2]; /* at the previous step */
    double *gaps;                /* metres to the nearest other thing, at this step */
    trails trails;
    relief_playback *playback;
} fleet_log;

/* Free the log even if this fails. */
relief_status relief_fleet_log_begin(fleet_log *log, const relief_scenario *scenario, relief_error *error);
void relief_fleet_log_free(fleet_log *log);

/* Records the world as it is now, and adds its rows to `trajectories`. */
relief_status relief_fleet_log_step(fleet_log *log, const fleet_world *world, FILE *trajectories, relief_error *error);

relief_scenario_outcome relief_fleet_log_outcome(const fleet_log *log, const fleet_world *world);
relief_status relief_fleet_log_write_page(fleet_log *log, const relief_scenario_outcome *outcome, FILE *file,
                                          relief_error *error);

#endif
