/* A run for the odometry: a swept lidar and an IMU ride through a scene of boxes. It uses no libm but the square root,
 * so it gives the same bytes on every machine. */
#ifndef RELIEF_SIM_LIDAR_RUN_H
#define RELIEF_SIM_LIDAR_RUN_H

#include <relief/odometry.h>

enum { SIM_RUN_BOXES = 128 };

#define SIM_SWEEP_SECONDS 0.1

typedef struct sim_lidar_run {
    uint64_t seed;
    int box_count;
    relief_box boxes[SIM_RUN_BOXES]; /* in the scene's frame */

    /* The base starts at the scene's origin, and drives on a circle or a line. */
    double heading;       /* radians */
    double speed;         /* m/s */
    double curvature;     /* radians a metre */
    double spin;          /* radians that it also turns on the spot for each metre */
    double start_seconds; /* that it takes to reach its speed; 0 if it already moves */
    double trot;          /* 1 adds a walker's 2 cm of bounce, 3 degrees of pitch and 2 of roll */
    double lean;          /* radians of steady pitch */

    int rays, beams;   /* with 0 beams the pattern is new in every scan */
    double low, high;  /* radians of elevation */
    double width;      /* radians of azimuth */
    double range;      /* metres */
    double first_time; /* seconds from the stamp to the start of the sweep */
    bool is_swept;     /* if not, a scan is of one instant, and has no times */
    double lidar_mount[7], imu_mount[7];
    double gyroscope_bias[3], accelerometer_bias[3];
} sim_lidar_run;

/* Level ground, and a lidar of 5,000 rays that speeds up to 1.5 m/s along a line. */
sim_lidar_run sim_open_field(uint64_t seed);

/* The same on a circle of 8 m, among sheds and posts. */
sim_lidar_run sim_lidar_yard(uint64_t seed);

/* The same along a bare corridor that is 3 m wide, and too long to see its ends. */
sim_lidar_run sim_corridor(uint64_t seed);

void sim_run_add_box(sim_lidar_run *run, double x0, double x1, double y0, double y1, double z0, double z1);

relief_odometry_config sim_odometry_config(const sim_lidar_run *run);
relief_pose sim_run_pose(const sim_lidar_run *run, double time);
relief_imu_sample sim_run_imu(const sim_lidar_run *run, double time);

/* `points` has room for every ray's x, y, z and time. The ranges have 1.5 cm of noise. */
relief_cloud sim_run_scan(const sim_lidar_run *run, double stamp, float (*points)[4]);

#endif
