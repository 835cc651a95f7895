/* The closed loop: a navigator drives the true rover over a course, and the outcome is judged by the truth alone. */
#ifndef RELIEF_SIM_EPISODE_H
#define RELIEF_SIM_EPISODE_H

#include "sim/course.h"
#include "sim/navigator.h"
#include "sim/rover.h"

typedef enum sim_outcome {
    SIM_RUNNING,
    SIM_ARRIVED,   /* at rest, and truly at the goal */
    SIM_MISPLACED, /* it believes that it has arrived, and has not */
    SIM_CONTACT,   /* its footprint touched a rock, a post, the walker or the ditch */
    SIM_ROLLOVER,  /* one side's wheels lifted */
    SIM_OUT_OF_TIME
} sim_outcome;

const char *sim_outcome_name(sim_outcome outcome);

typedef struct sim_result {
    sim_outcome outcome;
    double min_gap, min_walker_gap;        /* metres from the footprint; infinite if there was nothing */
    double max_roll, max_load_transfer;    /* radians, and a share of what lifts the wheels */
    double max_lateral_offset, goal_error; /* metres: from the straight line, and from the goal */
    int unsafe_cycles;                     /* in which no rollout was safe */
} sim_result;

typedef struct sim_episode {
    sim_course course;
    sim_rover rover;
    relief_pose true_pose; /* of the rover, for the sensors */
    sim_navigator navigator;
    sim_result result;
    relief_vehicle_state odometry; /* what the navigator was told in the last cycle */
    bool has_new_map;              /* in the last cycle */
    int cycles, max_cycles;
    double next_frames; /* seconds */
    void *frame_memory;
} sim_episode;

/* The rover is built to `config`, which also sets its controller. */
relief_status sim_episode_create(sim_course_kind kind, uint64_t seed, const relief_control_config *config,
                                 sim_episode **episode, relief_error *error);
void sim_episode_destroy(sim_episode *episode);

/* One period of the controller. Call it while the result is SIM_RUNNING. */
relief_status sim_episode_step(sim_episode *episode, relief_error *error);

#endif
