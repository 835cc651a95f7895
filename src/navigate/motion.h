/* The robot's own motion: what was commanded, what the odometry then showed, the lag between the two, and so where the
 * robot will be when the next command reaches its wheels. */
#ifndef RELIEF_NAVIGATE_MOTION_H
#define RELIEF_NAVIGATE_MOTION_H

#include "navigate/settings.h"

enum {
    COMMAND_HISTORY = 1024, /* At the shortest period, this covers the longest lag and the oldest odometry. */
    LAG_CANDIDATES = 41
};

typedef struct twist {
    double speed;    /* Metres a second, or metres in a sum over time. */
    double yaw_rate; /* Radians a second, or radians. */
} twist;

typedef struct timed_twist {
    double time;
    twist value;
} timed_twist;

/* For each candidate lag, the sums of a least-squares fit of measured = gain * commanded. */
typedef struct lag_fit {
    double products[LAG_CANDIDATES], squares[LAG_CANDIDATES];
    double excitation; /* The sum of the squared changes of the commands that were fitted. */
} lag_fit;

typedef struct robot_motion {
    const navigator_model *model;

    double time; /* Of the newest pose. NaN before the first. */
    relief_placement at;
    twist measured;    /* The mean over the last whole span. */
    double span_start; /* Seconds. */
    twist span_travel;

    /* Commands as the wheels can follow them: a stop is given at once, but is kept here as a ramp. */
    timed_twist commands[COMMAND_HISTORY];
    uint64_t command_count;
    twist expected;   /* The newest of them. */
    double steering;  /* Radians, as last commanded. */
    double moved_at;  /* When a command last asked for motion. */
    double fits_from; /* Before this time the wheels may still be answering an abrupt stop. */
    int direction;    /* In which the robot was last told to drive: 1 or -1. */

    lag_fit fit;
    double lag; /* Seconds. */
    /* The share of a commanded yaw rate that the robot makes while it drives. `commands` hold what it should make. */
    double turn_gain;
} robot_motion;

void relief_motion_reset(robot_motion *motion, const navigator_model *model);
void relief_motion_add_pose(robot_motion *motion, double time, relief_placement at);
void relief_motion_add_command(robot_motion *motion, double time, twist command, double steering);

/* The state in which a command that is given at `time` will find the robot. */
relief_vehicle_state relief_motion_predict(const robot_motion *motion, double time);

/* Whether the robot stands still, with no command on its way. */
bool relief_motion_is_at_rest(const robot_motion *motion, double time);

/* Where an arc of this length and turn ends. */
relief_placement relief_placement_after(relief_placement from, twist travel);

#endif
