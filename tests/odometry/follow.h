/* Feeds a simulated run to the odometry, and holds its poses against the truth. */
#ifndef RELIEF_TESTS_ODOMETRY_FOLLOW_H
#define RELIEF_TESTS_ODOMETRY_FOLLOW_H

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "odometry/rigid.h"
#include "sim/lidar_run.h"

enum { MOST_RAYS = 1 << 17 };

#define IMU_INTERVAL 0.005
#define WHEEL_INTERVAL 0.05

typedef struct follower {
    sim_lidar_run run;
    relief_odometry *odometry;
    double time, interval; /* of the next scan, and between scans */
    double epoch;          /* is added to every stamp */
    bool is_blind;         /* the scans are empty */
    double imu_unit;       /* m/s^2 in the IMU's unit; 0 for no IMU */
    double imu_lateness;   /* seconds that are added to its stamps */
    bool has_wheels;       /* they overstate travel by 3%, bend to the left, and feel no trot */
    rigid wheel_frame;
    int imu_samples, wheel_poses;

    relief_cloud cloud;
    relief_odometry_result result;
    rigid to_scene; /* from the odometry frame, by the first scan */
    int outcomes[RELIEF_SCAN_OUTCOME_COUNT];
    double error, worst_error, worst_angle; /* metres and radians, of the placed scans */
} follower;

static inline follower follower_of(sim_lidar_run run) {
    return (follower){.run = run, .interval = SIM_SWEEP_SECONDS, .wheel_frame = rigid_identity()};
}

static inline rigid true_pose(const follower *self, double time) {
    relief_pose pose = sim_run_pose(&self->run, time);
    return rigid_of_pose(&pose);
}

static inline relief_status feed_helpers(follower *self, double until, relief_error *failure) {
    const double lead = 0.2; /* seconds before the first scan */
    for (; self->imu_samples * IMU_INTERVAL - lead < until; self->imu_samples++) {
        if (self->imu_unit == 0) continue;
        relief_imu_sample sample = sim_run_imu(&self->run, self->imu_samples * IMU_INTERVAL - lead);
        store_vector(scaled(vector_from(sample.acceleration), 1 / self->imu_unit), sample.acceleration);
        sample.time += self->epoch + self->imu_lateness;
        TRY(relief_odometry_add_imu(self->odometry, &sample, failure));
    }
    sim_lidar_run wheels = self->run;
    wheels.speed *= 1.03;
    wheels.curvature += 0.003;
    wheels.trot = 0;
    for (; self->has_wheels && self->wheel_poses * WHEEL_INTERVAL - lead < until + WHEEL_INTERVAL;
         self->wheel_poses++) {
        relief_pose pose = sim_run_pose(&wheels, self->wheel_poses * WHEEL_INTERVAL - lead);
        pose = pose_of_rigid(rigid_compose(self->wheel_frame, rigid_of_pose(&pose)), pose.time + self->epoch);
        TRY(relief_odometry_add_pose(self->odometry, &pose, failure));
    }
    return RELIEF_OK;
}

/* Metres and radians by which a pose of the odometry's is off. */
static inline double pose_error(const follower *self, const relief_pose *pose, double *angle) {
    rigid miss =
        rigid_between(true_pose(self, pose->time - self->epoch), rigid_compose(self->to_scene, rigid_of_pose(pose)));
    *angle = length_of(turn_log(miss.turn));
    return length_of(miss.place);
}

/* Adds more scans. The odometry is made for the run's mounts, unless there is one already. */
static inline relief_status follow(follower *self, int scans, relief_error *failure) {
    static float points[MOST_RAYS][4];
    relief_odometry_config config = sim_odometry_config(&self->run);
    if (!self->odometry) TRY(relief_odometry_create(&config, &self->odometry, failure));
    relief_odometry_result *result = &self->result;
    for (int i = 0; i < scans; i++) {
        double time = self->time;
        self->time += self->interval;
        TRY(feed_helpers(self, time + self->run.first_time + SIM_SWEEP_SECONDS, failure));
        self->cloud = self->is_blind ? (relief_cloud){0} : sim_run_scan(&self->run, time, points);
        TRY(relief_odometry_add_scan(self->odometry, &self->cloud, self->epoch + time, result, failure));
        self->outcomes[result->outcome]++;
        if (result->outcome == RELIEF_SCAN_FIRST)
            self->to_scene = rigid_compose(true_pose(self, time), rigid_inverse(rigid_of_pose(&result->pose)));
        if (!result->is_placed) continue;
        double angle;
        self->error = pose_error(self, &result->pose, &angle);
        self->worst_error = max_double(self->worst_error, self->error);
        self->worst_angle = max_double(self->worst_angle, angle);
    }
    return RELIEF_OK;
}

#endif
