/* The closed loop: a pilot drives the true rover over a course, and the outcome is judged by the truth alone. */
#ifndef RELIEF_SIM_MISSION_H
#define RELIEF_SIM_MISSION_H

#include "sim/course.h"
#include "sim/pilot.h"
#include "sim/rover.h"

typedef enum sim_outcome {
    SIM_UNDER_WAY,
    SIM_ARRIVED,   /* at rest, and truly at the goal */
    SIM_MISPLACED, /* it believes that it has arrived, and has not */
    SIM_CONTACT,   /* its footprint touched a rock, a post, the walker or the ditch */
    SIM_ROLLOVER,  /* one side's wheels lifted */
    SIM_OUT_OF_TIME
} sim_outcome;

const char *sim_outcome_name(sim_outcome outcome);

typedef struct sim_verdict {
    sim_outcome outcome;
    double least_gap, least_walker_gap;   /* metres from the footprint; infinite if there was nothing */
    double most_roll, most_load_transfer; /* radians, and a share of what lifts the wheels */
    double most_aside, goal_error;        /* metres: from the straight line, and from the goal */
    int unsafe_cycles;                    /* in which no rollout was safe */
} sim_verdict;

typedef struct sim_mission {
    sim_course course;
    sim_rover rover;
    relief_pose true_pose; /* of the rover, for the sensors */
    sim_pilot pilot;
    sim_verdict verdict;
    relief_vehicle_state odometry; /* what the pilot was told in the last cycle */
    bool has_new_map;              /* in the last cycle */
    int cycles, most_cycles;
    double next_frames; /* seconds */
    void *frame_memory;
} sim_mission;

/* The rover is built to `config`, which also sets its controller. */
relief_status sim_mission_create(sim_course_kind kind, uint64_t seed, const relief_control_config *config,
                                 sim_mission **mission, relief_error *error);
void sim_mission_destroy(sim_mission *mission);

/* One period of the controller. Call it while the verdict is SIM_UNDER_WAY. */
relief_status sim_mission_step(sim_mission *mission, relief_error *error);

#endif
