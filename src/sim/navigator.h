/* The robot's own software: mapper, planner and controller in a loop. It gets frames and odometry, never the truth. */
#ifndef RELIEF_SIM_NAVIGATOR_H
#define RELIEF_SIM_NAVIGATOR_H

#include <relief/rig.h>
#include <relief/survey.h>

#include "sim/mover_detector.h"

enum { SIM_CAREFUL, SIM_BOLD, SIM_PLANNERS };

typedef struct sim_navigator {
    relief_map *map;
    relief_survey *survey;
    relief_planner *planners[SIM_PLANNERS]; /* The bold one is tried when the careful one finds no path. */
    relief_controller *controller;
    sim_mover_detector detector;
    relief_control_config config;
    relief_placement goal;

    relief_region region; /* the area in which it plans */
    uint8_t *cost;
    float *normal_x;
    float *normal_y;
    relief_terrain terrain; /* points at the three arrays above */

    relief_path_pose *path;
    size_t path_count;
    int plans;
    relief_command command;
    double reviewed_at; /* seconds */
    double planned_at;
    double moved_at;
} sim_navigator;

/* The navigator must start as all zeros. Free it even if this fails. */
relief_status sim_start_navigator(sim_navigator *navigator, const relief_rig *rig, const relief_control_config *config,
                                  relief_placement goal, relief_error *error);
void sim_free_navigator(sim_navigator *navigator);

relief_status sim_navigator_add_frame(sim_navigator *navigator, const relief_frame *frame, relief_error *error);

/* Call this after new frames. It gives the map to the controller, and replans if the path is no longer usable. */
relief_status sim_navigator_update(sim_navigator *navigator, const relief_vehicle_state *state, relief_error *error);

/* Updates `terrain` from the survey. */
relief_status sim_navigator_read_survey(sim_navigator *navigator, relief_error *error);

#endif
