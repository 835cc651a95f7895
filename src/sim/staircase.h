/* A legged robot that walks up or down a straight flight of stairs. */
#ifndef RELIEF_SIM_STAIRCASE_H
#define RELIEF_SIM_STAIRCASE_H

#include "sim/drive.h"

#define SIM_FIRST_RISER 2.0 /* metres along the world's x */
#define SIM_LANDING 1.5     /* metres: the depth of the last tread */

typedef struct sim_staircase {
    int steps;    /* fewer than SIM_MAX_BOXES */
    double rise;  /* metres a step; negative if the flight leads down */
    double going; /* metres from one riser to the next */
    double width; /* metres */
    double yaw;   /* radians from the odometry's x to the world's, along which the flight runs */
} sim_staircase;

/* A walk to the end of the flight, with a camera that looks down at the steps, or with a lidar. */
sim_drive sim_staircase_drive(const sim_staircase *flight, relief_sensor_type sensor);

/* Like sim_next_frame, with the pose turned into the odometry's frame. */
bool sim_staircase_frame(const sim_staircase *flight, sim_drive *drive, void *memory, relief_frame *frame);

#endif
