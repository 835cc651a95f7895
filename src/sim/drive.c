#include "sim/drive.h"

#include <stdio.h>

#define WHEELBASE 0.5 /* metres over which the robot takes the ground's slope */

sim_drive sim_default_drive(void) {
    return (sim_drive){.rig.config = relief_map_default_config(), .seconds = 3, .speed = 1.5, .noise = 1, .seed = 1};
}

static relief_sensor_config *add_sensor(sim_drive *drive, relief_sensor_type type, const char *name,
                                        sim_sensor sensor) {
    int index = drive->rig.sensor_count++;
    drive->sensors[index] = sensor;
    snprintf(drive->rig.sensors[index].name, sizeof drive->rig.sensors->name, index < 2 ? "%s" : "%s%d", name, index);
    drive->rig.sensors[index].config = relief_sensor_default_config(type);
    return &drive->rig.sensors[index].config;
}

int sim_add_camera(sim_drive *drive, int width, int height, double yaw) {
    relief_sensor_config *c = add_sensor(drive, RELIEF_SENSOR_DEPTH, "camera", (sim_sensor){.rate = 15});
    rotation optical = {{-0.5, 0.5, -0.5}, 0.5}, turn = rotation_exp(vector_of(0, 0, yaw));
    store_vector(rotated(turn, vector_of(0.5, 0, 1)), c->mount);
    store_rotation(composed(turn, composed(small_rotation(vector_of(0, 20 * DEGREE, 0)), optical)), c->mount + 3);
    c->width = width, c->height = height;
    c->intrinsics.fx = c->intrinsics.fy = 0.5f * (float)width;
    c->intrinsics.cx = 0.49f * (float)width, c->intrinsics.cy = 0.51f * (float)height;
    return drive->rig.sensor_count - 1;
}

int sim_add_lidar(sim_drive *drive, int points) {
    add_sensor(drive, RELIEF_SENSOR_LIDAR, "lidar", (sim_sensor){.rate = 10, .points = points})->mount[2] = 1.2;
    return drive->rig.sensor_count - 1;
}

sim_drive sim_demo_drive(void) {
    sim_drive drive = sim_default_drive();
    drive.seconds = 12, drive.speed = 2, drive.weave = 0.8;
    drive.rig.config.robot.footprint[0] = 1.2f, drive.rig.config.robot.footprint[1] = 0.8f,
    drive.rig.config.robot.base_height = 0;
    drive.odometry.drift = 0.015;
    drive.odometry.jumps[0].time = 2.5, drive.odometry.jumps[0].by[2] = 0.2;
    drive.odometry.jumps[1].time = 7, drive.odometry.jumps[1].by[2] = -0.12;

    sim_world *world = &drive.world;
    world->grade[0] = 0.02, world->grade[1] = 0.03, world->swell = 0.2;
    sim_add_box(world, 4, 3, 2, 1.5, -1, 0.09);      /* a slab */
    sim_add_box(world, 6, -2.5, 0.5, 0.5, -1, 0.35); /* rocks */
    sim_add_box(world, 17, 2.6, 0.8, 0.6, -1, 0.5);
    sim_add_box(world, 9, 2.5, 0.04, 0.04, -1, 1.8);   /* a pole */
    sim_add_box(world, 5, -5.5, 7, 0.2, -1, 1.8);      /* a wall */
    sim_add_box(world, 13, 0, 2.5, 5, 2, 2.3);         /* a roof that the robot fits under */
    sim_add_box(world, 21, -3.5, 0.1, 2.5, 0.9, 1.05); /* a beam that it does not */
    sim_add_box(world, 15, -4, 0.8, 3, -0.7, 0)->is_pit = true;
    for (int step = 0; step < 4; step++)
        sim_add_box(world, 23, 4.5 + 0.2 * step, 2.5, 3 - 0.4 * step, -1, 0.14 * (step + 1));
    sim_add_box(world, 19, -7, 0.4, 0.4, -1, 2)->velocity[1] = 1.2; /* someone who walks across the route */
    return drive;
}

static double floor_at(const sim_drive *drive, double x, double y) {
    return drive->floor ? drive->floor(drive, x, y) : sim_ground(&drive->world, x, y);
}

relief_pose sim_true_pose(const sim_drive *drive, double time) {
    if (drive->steered) return *drive->steered;
    const double *lift = drive->lift;
    double risen = time > lift[0] && lift[2] != 0 ? lift[2] * fmin((time - lift[0]) / (lift[1] - lift[0]), 1) : 0;
    double x = drive->speed * (drive->stop_time > 0 ? fmin(time, drive->stop_time) : time),
           y = drive->weave * sim_wave(x / 20), half = WHEELBASE / 2;
    double heading = drive->weave * (sim_wave((x + half) / 20) - sim_wave((x - half) / 20)) / WHEELBASE;
    vector tilt = vector_of((floor_at(drive, x, y + half) - floor_at(drive, x, y - half)) / WHEELBASE,
                            (floor_at(drive, x - half, y) - floor_at(drive, x + half, y)) / WHEELBASE, 0);
    rotation facing =
        composed(small_rotation(vector_of(0, 0, heading)), rotation_exp(vector_of(0, 0, drive->turn_rate * time)));
    relief_pose pose = {time, {x, y, floor_at(drive, x, y) + risen}, {0}};
    store_rotation(composed(small_rotation(tilt), facing), pose.orientation);
    return pose;
}

relief_pose sim_odometry(const sim_drive *drive, double time) {
    relief_pose pose = sim_true_pose(drive, time);
    pose.position[2] += drive->odometry.drift * time;
    for (int i = 0; i < LENGTH(drive->odometry.jumps); i++)
        for (int k = 0; k < 3 && time >= drive->odometry.jumps[i].time; k++)
            pose.position[k] += drive->odometry.jumps[i].by[k];
    return pose;
}
