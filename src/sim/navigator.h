/* What runs on board: mapper, planner and controller in a loop. It is given frames and odometry, and never the truth.
 */
#ifndef RELIEF_SIM_NAVIGATOR_H
#define RELIEF_SIM_NAVIGATOR_H

#include <relief/rig.h>
#include <relief/survey.h>

#include "sim/mover_detector.h"

enum { SIM_CAREFUL, SIM_BOLD, SIM_PLANNERS };

typedef struct sim_navigator {
    relief_map *map;
    relief_survey *survey;
    relief_planner *planners[SIM_PLANNERS]; /* the bold one is for where the careful one finds no way */
    relief_controller *controller;
    sim_mover_detector detector;
    relief_control_config config;
    relief_placement goal;

    relief_region region; /* that it plans in */
    uint8_t *cost;
    float *normal_x, *normal_y;
    relief_terrain terrain; /* of those */

    relief_path_pose *path;
    size_t path_count;
    int plans;
    relief_command command;
    double reviewed_at, planned_at, moved_at; /* seconds */
} sim_navigator;

/* On a navigator that began as zeros. Free it even if this fails. */
relief_status sim_start_navigator(sim_navigator *navigator, const relief_rig *rig, const relief_control_config *config,
                                  relief_placement goal, relief_error *error);
void sim_free_navigator(sim_navigator *navigator);

relief_status sim_navigator_add_frame(sim_navigator *navigator, const relief_frame *frame, relief_error *error);

/* After new frames: passes the map to the controller, and plans again if the path will no longer do. */
relief_status sim_navigator_update(sim_navigator *navigator, const relief_vehicle_state *state, relief_error *error);

/* Brings `terrain` up to date with everything seen. */
relief_status sim_navigator_read_survey(sim_navigator *navigator, relief_error *error);

#endif
