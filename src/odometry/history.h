/* The newest IMU samples, or given poses, in order of time. */
#ifndef RELIEF_ODOMETRY_HISTORY_H
#define RELIEF_ODOMETRY_HISTORY_H

#include <relief/odometry.h>

#include "odometry/rigid.h"

typedef struct imu_reading {
    vector rate, force; /* in the IMU's frame; the force is in the IMU's own unit */
} imu_reading;

typedef struct history_entry {
    double time;
    union {
        imu_reading reading;
        rigid pose;
    };
} history_entry;

typedef struct history {
    uint64_t count; /* ever added */
    history_entry entries[RELIEF_ODOMETRY_HISTORY];
} history;

relief_status relief_inputs_add(history *self, const history_entry *entry, relief_error *error);

/* What would take a new pose to where the last two lead, if it lies further on than a robot can have moved. Other
 * odometry jumps like that when it corrects itself. False if there is no jump. */
bool relief_inputs_find_jump(const history *self, double time, rigid pose, rigid *undo);

/* The mean reading between two times, in either order. False unless samples cover them without a gap. */
bool relief_inputs_reading(const history *self, double from, double to, imu_reading *mean);

/* The mean force of whatever samples lie between two times. False if there is none. */
bool relief_inputs_force(const history *self, double from, double to, vector *mean);

/* False outside the poses' times. */
bool relief_inputs_pose(const history *self, double time, rigid *pose);

#endif
