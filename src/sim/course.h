/* Courses that are generated from a seed. Each starts at (0, 0), facing along x, and has its goal at x = 56 m. */
#ifndef RELIEF_SIM_COURSE_H
#define RELIEF_SIM_COURSE_H

#include "sim/drive.h"

typedef enum sim_course_kind {
    SIM_HAZARDS, /* rocks, a ditch, a side slope and a walker in any order, each across the straight line */
    SIM_ASPHALT  /* flat and empty, with the same noise and the same jumps in height */
} sim_course_kind;

typedef enum sim_feature {
    SIM_ROCK,
    SIM_STONE,
    SIM_POST,
    SIM_DITCH,
    SIM_WALKER
} sim_feature; /* A stone is drivable. */

typedef struct sim_course {
    sim_drive drive; /* the world, the sensors and the odometry's faults */
    sim_feature features[SIM_MAX_BOXES];
    relief_placement goal;
    struct {
        sim_box *box;     /* NULL if there is none */
        double speed;     /* m/s along y */
        double trigger_x; /* The walker starts when the rover passes this x, and never stops. */
    } walker;
} sim_course;

void sim_make_course(sim_course_kind kind, uint64_t seed, const double footprint[2], sim_course *course);

/* Moves the walker. */
void sim_advance_course(sim_course *course, double rover_x, double seconds);

#endif
