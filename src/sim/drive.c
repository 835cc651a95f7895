#include "sim/drive.h"

#include <stdio.h>

#define WHEELBASE 0.5   /* metres between the points at which the robot touches the ground */
#define WEAVE_PERIOD 20 /* metres along x */

sim_drive sim_default_drive(void) {
    return (sim_drive){.rig.config = relief_map_default_config(), .seconds = 3, .speed = 1.5, .noise = 1, .seed = 1};
}

static relief_sensor_config *add_sensor(sim_drive *drive, relief_sensor_type type, const char *name,
                                        sim_sensor sensor) {
    int index = drive->rig.sensor_count;
    drive->rig.sensor_count++;
    drive->sensors[index] = sensor;
    snprintf(drive->rig.sensors[index].name, sizeof drive->rig.sensors->name, index < 2 ? "%s" : "%s%d", name, index);
    drive->rig.sensors[index].config = relief_sensor_default_config(type);
    return &drive->rig.sensors[index].config;
}

int sim_add_camera(sim_drive *drive, int width, int height, double yaw) {
    relief_sensor_config *config = add_sensor(drive, RELIEF_SENSOR_DEPTH, "camera", (sim_sensor){.rate = 15});
    rotation optical = {{-0.5, 0.5, -0.5}, 0.5};
    rotation turn = rotation_exp(vector_of(0, 0, yaw));
    store_vector(rotated(turn, vector_of(0.5, 0, 1)), config->mount);
    store_rotation(composed(turn, composed(small_rotation(vector_of(0, 20 * DEGREE, 0)), optical)), config->mount + 3);
    config->width = width;
    config->height = height;
    /* The field of view is 90 degrees wide. As in a real camera, the principal point is slightly off centre. */
    config->intrinsics.fx = 0.5f * (float)width;
    config->intrinsics.fy = config->intrinsics.fx;
    config->intrinsics.cx = 0.49f * (float)width;
    config->intrinsics.cy = 0.51f * (float)height;
    return drive->rig.sensor_count - 1;
}

int sim_add_lidar(sim_drive *drive, int points) {
    relief_sensor_config *config =
        add_sensor(drive, RELIEF_SENSOR_LIDAR, "lidar", (sim_sensor){.rate = 10, .points = points});
    config->mount[2] = 1.2;
    return drive->rig.sensor_count - 1;
}

sim_drive sim_demo_drive(void) {
    sim_drive drive = sim_default_drive();
    drive.seconds = 12;
    drive.speed = 2;
    drive.weave = 0.8;
    drive.rig.config.robot.footprint[0] = 1.2f;
    drive.rig.config.robot.footprint[1] = 0.8f;
    drive.rig.config.robot.base_height = 0;
    drive.odometry.drift = 0.015;
    drive.odometry.jumps[0].time = 2.5;
    drive.odometry.jumps[0].by[2] = 0.2;
    drive.odometry.jumps[1].time = 7;
    drive.odometry.jumps[1].by[2] = -0.12;

    sim_world *world = &drive.world;
    world->grade[0] = 0.02;
    world->grade[1] = 0.03;
    world->swell = 0.2;
    sim_add_box(world, 4, 3, 2, 1.5, -1, 0.09);      /* a slab */
    sim_add_box(world, 6, -2.5, 0.5, 0.5, -1, 0.35); /* rocks */
    sim_add_box(world, 17, 2.6, 0.8, 0.6, -1, 0.5);
    sim_add_box(world, 9, 2.5, 0.04, 0.04, -1, 1.8);            /* a pole */
    sim_add_box(world, 5, -5.5, 7, 0.2, -1, 1.8);               /* a wall */
    sim_add_box(world, 13, 0, 2.5, 5, 2, 2.3);                  /* a roof that the robot fits under */
    sim_add_box(world, 21, -3.5, 0.1, 2.5, 0.9, 1.05);          /* a beam that is too low */
    sim_add_box(world, 15, -4, 0.8, 3, -0.7, 0)->is_pit = true; /* a ditch */
    for (int step = 0; step < 4; step++)                        /* stairs */
        sim_add_box(world, 23, 4.5 + 0.2 * step, 2.5, 3 - 0.4 * step, -1, 0.14 * (step + 1));
    sim_add_box(world, 19, -7, 0.4, 0.4, -1, 2)->velocity[1] = 1.2; /* someone who walks across the route */
    return drive;
}

static double floor_height(const sim_drive *drive, double x, double y) {
    return drive->floor ? drive->floor(drive, x, y) : sim_ground(&drive->world, x, y);
}

static double lift_at(const sim_drive *drive, double time) {
    double start = drive->lift[0];
    double end = drive->lift[1];
    double height = drive->lift[2];
    if (time <= start || height == 0) return 0;
    return height * fmin((time - start) / (end - start), 1);
}

relief_pose sim_true_pose(const sim_drive *drive, double time) {
    if (drive->steered) return *drive->steered;
    double x = drive->speed * (drive->stop_time > 0 ? fmin(time, drive->stop_time) : time);
    double y = drive->weave * sim_wave(x / WEAVE_PERIOD);
    double half = WHEELBASE / 2;
    double heading =
        drive->weave * (sim_wave((x + half) / WEAVE_PERIOD) - sim_wave((x - half) / WEAVE_PERIOD)) / WHEELBASE;
    vector tilt = vector_of((floor_height(drive, x, y + half) - floor_height(drive, x, y - half)) / WHEELBASE,
                            (floor_height(drive, x - half, y) - floor_height(drive, x + half, y)) / WHEELBASE, 0);
    rotation yaw_rotation =
        composed(small_rotation(vector_of(0, 0, heading)), rotation_exp(vector_of(0, 0, drive->turn_rate * time)));
    relief_pose pose = {time, {x, y, floor_height(drive, x, y) + lift_at(drive, time)}, {0}};
    store_rotation(composed(small_rotation(tilt), yaw_rotation), pose.orientation);
    return pose;
}

relief_pose sim_odometry(const sim_drive *drive, double time) {
    relief_pose pose = sim_true_pose(drive, time);
    pose.position[2] += drive->odometry.drift * time;
    for (int i = 0; i < LENGTH(drive->odometry.jumps); i++) {
        if (time < drive->odometry.jumps[i].time) continue;
        for (int k = 0; k < 3; k++)
            pose.position[k] += drive->odometry.jumps[i].by[k];
    }
    return pose;
}

void sim_add_trajectory(const sim_drive *drive, relief_frame *frame) {
    const int poses_a_side = (RELIEF_MAX_TRAJECTORY_POSES - 1) / 2;
    const double step = 0.2 / poses_a_side;
    frame->trajectory.count = 2 * poses_a_side + 1;
    for (int i = 0; i < frame->trajectory.count; i++)
        frame->trajectory.poses[i] = sim_odometry(drive, frame->pose.time + (i - poses_a_side) * step);
}
