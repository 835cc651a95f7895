/* A simulated drive: a route through a world, noisy sensors, and odometry with faults. */
#ifndef RELIEF_SIM_DRIVE_H
#define RELIEF_SIM_DRIVE_H

#include <relief/rig.h>

#include "sim/world.h"

typedef struct sim_sensor {
    double rate;        /* frames a second */
    int points;         /* in a lidar's scan */
    double sweep;       /* seconds that a scan takes; 0 for an instant scan without point times */
    double pitch_error; /* radians by which it truly points lower than its mount says */
} sim_sensor;

typedef struct sim_drive sim_drive;

struct sim_drive {
    sim_world world;
    relief_rig rig;
    sim_sensor sensors[RELIEF_MAX_SENSORS];
    double seconds;   /* the drive's duration */
    double speed;     /* m/s along x */
    double weave;     /* the amplitude of the route's slalom, in metres */
    double stop_time; /* when the robot stops; 0 for never */
    double lift[3];   /* Between the times lift[0] and lift[1], the robot truly rises by lift[2] metres. */
    double turn_rate; /* rad/s at which the robot spins while it moves */
    double (*floor)(const sim_drive *drive, double x, double y); /* the height that it drives at; NULL for the ground */
    const relief_pose *steered; /* If this is not NULL, it is the true pose, and the route above is not used. */
    struct {
        double drift; /* m/s in height */
        struct {
            double time;
            double by[3]; /* metres */
        } jumps[4];
    } odometry;
    double noise; /* 1 for the noise and the outliers of real sensors; 0 for none */
    uint64_t seed;

    uint64_t frames_made[RELIEF_MAX_SENSORS];
};

/* A drive over flat ground. It has no sensors yet. */
sim_drive sim_default_drive(void);

/* These mount a sensor, and return its index. `yaw` turns the camera about the robot's centre. */
int sim_add_camera(sim_drive *drive, int width, int height, double yaw);
int sim_add_lidar(sim_drive *drive, int points);

/* Rolling ground with one of each hazard, and odometry that drifts and jumps. It has no sensors yet. */
sim_drive sim_demo_drive(void);

relief_pose sim_true_pose(const sim_drive *drive, double time);
relief_pose sim_odometry(const sim_drive *drive, double time);

/* Gives a frame the odometry's poses from 0.2 s before its stamp to 0.2 s after it. */
void sim_add_trajectory(const sim_drive *drive, relief_frame *frame);

/* The size of the drive's largest frame. */
size_t sim_frame_bytes(const sim_drive *drive);

/* Renders a sensor's frame into `memory`. */
void sim_render_frame(sim_drive *drive, int sensor, double time, void *memory, relief_frame *frame);

/* Renders the next frame in time into `memory`. Returns false once the drive is over. */
bool sim_next_frame(sim_drive *drive, void *memory, relief_frame *frame);

#endif
