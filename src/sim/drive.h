/* A simulated drive: a route through a world, noisy sensors, and odometry with faults. */
#ifndef RELIEF_SIM_DRIVE_H
#define RELIEF_SIM_DRIVE_H

#include <relief/rig.h>

#include "sim/world.h"

typedef struct sim_sensor {
    double rate;        /* frames a second */
    int points;         /* of a lidar's scan */
    double sweep;       /* seconds that a scan takes; 0 for an instant one without point times */
    double pitch_error; /* radians that it truly points below its stated mount */
} sim_sensor;

typedef struct sim_drive sim_drive;

struct sim_drive {
    sim_world world;
    relief_rig rig;
    sim_sensor sensors[RELIEF_MAX_SENSORS];
    double seconds;
    double speed, weave; /* m/s along x, and metres to each side */
    double stop_time;    /* when it comes to rest; 0 for never */
    double lift[3];      /* it rises between two times, by the third number in metres */
    double turn_rate;    /* rad/s that the robot spins as it goes */
    double (*floor)(const sim_drive *drive, double x, double y); /* what it drives on; NULL for the ground */
    const relief_pose *steered; /* if not NULL, the true pose now, in place of the route above */
    struct {
        double drift; /* m/s in height */
        struct {
            double time, by[3];
        } jumps[4];
    } odometry;
    double noise; /* 1 for that of real sensors, with their dust and strays; 0 for none */
    uint64_t seed;

    uint64_t frames_made[RELIEF_MAX_SENSORS];
};

/* On flat ground, with no sensor yet. */
sim_drive sim_default_drive(void);

/* These mount a sensor as on the rover, turned by `yaw`, and give its number. */
int sim_add_camera(sim_drive *drive, int width, int height, double yaw);
int sim_add_lidar(sim_drive *drive, int points);

/* Rolling ground with one of each hazard, and odometry that drifts and jumps. It has no sensor yet either. */
sim_drive sim_demo_drive(void);

relief_pose sim_true_pose(const sim_drive *drive, double time);
relief_pose sim_odometry(const sim_drive *drive, double time);

/* Enough memory for any frame of the drive. */
size_t sim_frame_bytes(const sim_drive *drive);

/* Renders a sensor's frame into `memory`. */
void sim_render_frame(sim_drive *drive, int sensor, double time, void *memory, relief_frame *frame);

/* Renders the next frame in time into `memory`. False once the drive is over. */
bool sim_next_frame(sim_drive *drive, void *memory, relief_frame *frame);

#endif
