/* Finds how far the IMU's clock is off, by matching the gyroscope with the turns between fitted scans. */
#ifndef RELIEF_ODOMETRY_IMU_CLOCK_H
#define RELIEF_ODOMETRY_IMU_CLOCK_H

#include "odometry/filter.h"

enum {
    CLOCK_OFFSETS = 51, /* that are tried, evenly over RELIEF_MAX_IMU_OFFSET to either side */
    WAITING_TURNS = 16  /* a turn waits for the samples that follow it; this is enough up to 60 scans a second */
};

typedef struct timed_turn {
    double from, to;
    vector rate; /* rad/s, in the IMU's frame */
} timed_turn;

/* A struct of all zeros has no evidence. */
typedef struct imu_clock {
    bool has_attitude;
    double attitude_time;
    rotation attitude; /* the IMU's, by the last fitted scan */
    int waiting_count;
    timed_turn waiting[WAITING_TURNS];

    /* Sums over the turns: of their rates, and of what the gyroscope misses them by at each offset. */
    int count;
    vector rates, misses[CLOCK_OFFSETS];
    double squared_rates, squared_misses[CLOCK_OFFSETS];
} imu_clock;

typedef enum clock_verdict { CLOCK_HOLDS, CLOCK_IS_OFF, CLOCK_IS_FAR_OFF } clock_verdict;

/* Takes in the base's attitude at the middle of a sweep, from a scan that holds every direction. */
void relief_imu_clock_add(imu_clock *clock, const motion_inputs *inputs, double time, rotation attitude);

/* Judges the offset that `inputs` has. With CLOCK_IS_OFF it gives the right one. */
clock_verdict relief_imu_clock_judge(const imu_clock *clock, const motion_inputs *inputs, double *offset);

#endif
