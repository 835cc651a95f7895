/* One closed-loop run: the navigator drives the rover over a course. Only the ground truth decides the outcome. */
#ifndef RELIEF_SIM_EPISODE_H
#define RELIEF_SIM_EPISODE_H

#include <relief/navigate.h>

#include "sim/course.h"
#include "sim/rover.h"

typedef enum sim_outcome {
    SIM_RUNNING,
    SIM_ARRIVED,   /* at rest, and truly at the goal */
    SIM_MISPLACED, /* the navigator reports arrival, but the rover is not at the goal */
    SIM_CONTACT,   /* its footprint touched a rock, a post, the walker or the ditch */
    SIM_ROLLOVER,  /* one side's wheels lifted */
    SIM_GAVE_UP,
    SIM_OUT_OF_TIME
} sim_outcome;

const char *sim_outcome_name(sim_outcome outcome);

typedef struct sim_result {
    sim_outcome outcome;
    double min_gap;            /* metres from the footprint to a static hazard; infinite if there is none */
    double min_walker_gap;     /* metres from the footprint to the walker; infinite if there is none */
    double max_roll;           /* radians */
    double max_load_transfer;  /* see sim_rover */
    double max_lateral_offset; /* metres from the straight line to the goal */
    double goal_error;         /* metres */
    int unsafe_cycles;         /* control cycles in which no rollout was safe */
} sim_result;

typedef struct sim_episode {
    sim_course course;
    sim_rover rover;
    relief_pose true_pose;         /* of the rover, for the sensors */
    relief_control_config vehicle; /* the true rover */
    bool is_differential;

    /* The robot's own software. It gets frames and odometry, never the truth. */
    relief_map *map;
    relief_survey *survey;
    relief_navigator *navigator;
    relief_navigation navigation; /* of the last cycle */

    sim_result result;
    bool has_new_map; /* in the last cycle */
    int cycles;
    int max_cycles;
    double next_frame_time; /* seconds */
    void *frame_memory;
} sim_episode;

/* `config` describes the rover, and sets up its navigator. `limits` gives the height, step, slope and roughness that
 * its map is graded by. It is NULL for the mapper's defaults. */
relief_status sim_episode_create(sim_course_kind kind, uint64_t seed, const relief_navigator_config *config,
                                 const relief_robot *limits, sim_episode **episode, relief_error *error);
void sim_episode_destroy(sim_episode *episode);

/* Runs one control cycle. Call it while the outcome is SIM_RUNNING. */
relief_status sim_episode_step(sim_episode *episode, relief_error *error);

#endif
