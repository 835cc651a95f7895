/* A simulated vehicle that goes straight and turns around a range and bearing sensor, with exact truth. */
#ifndef RELIEF_SIM_TARGET_H
#define RELIEF_SIM_TARGET_H

#include <relief/track.h>

typedef struct sim_target {
    uint64_t seed;
    double speed;           /* metres a second */
    double turn_rate;       /* radians a second, on average */
    double leg_seconds;     /* between turns, on average */
    double interval;        /* seconds between readings, on average */
    double interval_jitter; /* each interval differs from that by up to this share */
    double sigma_range, sigma_bearing;
    double outlier_share; /* of readings with twenty times the noise */
    double sensor_speed;  /* metres a second, on a circle, facing the way it goes */
} sim_target;

sim_target sim_demo_target(void);

/* Fills in `count` readings, and the true x and y at each. */
void sim_measure_target(const sim_target *voyage, size_t count, relief_reading *readings, double (*truth)[2]);

#endif
