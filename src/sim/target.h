/* A target for the tracker: a vehicle that alternates straight legs and turns around a range and bearing sensor. */
#ifndef RELIEF_SIM_TARGET_H
#define RELIEF_SIM_TARGET_H

#include <relief/track.h>

typedef struct sim_target {
    uint64_t seed;
    double speed;           /* m/s */
    double turn_rate;       /* rad/s, on average */
    double leg_seconds;     /* between turns, on average */
    double interval;        /* seconds between readings, on average */
    double interval_jitter; /* the largest fraction by which an interval differs from the average */
    double sigma_range;     /* metres */
    double sigma_bearing;   /* radians */
    double outlier_share;   /* the fraction of readings that have twenty times the noise */
    double sensor_speed;    /* m/s; the sensor drives forwards on a circle */
} sim_target;

sim_target sim_demo_target(void);

/* Writes `count` readings, and the target's true x and y at each. */
void sim_measure_target(const sim_target *target, size_t count, relief_reading *readings, double (*truth)[2]);

#endif
