#include "sim/staircase.h"

#define WALKING_SPEED 0.7 /* m/s */
#define CAMERA_PITCH (35 * DEGREE)

/* The body follows the ground, averaged over its own length. */
static double body_floor(const sim_drive *drive, double x, double y) {
    enum { SAMPLES = 30 };
    const double length = 0.6;
    double sum = 0;
    for (int i = 0; i < SAMPLES; i++)
        sum += sim_surface(&drive->world, x + length * ((i + 0.5) / SAMPLES - 0.5), y);
    return sum / SAMPLES;
}

/* Each step is a box that stands on the ground. A flight that leads down starts from a platform. */
static void build_flight(const sim_staircase *flight, sim_world *world) {
    double top = fabs(flight->rise) * flight->steps;
    double end = SIM_FIRST_RISER + (flight->steps - 1) * flight->going + SIM_LANDING;
    for (int step = 0; step < flight->steps; step++) {
        double riser = SIM_FIRST_RISER + step * flight->going;
        double from = flight->rise > 0 ? riser : -SIM_LANDING;
        double to = flight->rise > 0 ? end : riser;
        double height = flight->rise > 0 ? (step + 1) * flight->rise : top + step * flight->rise;
        sim_add_box(world, (from + to) / 2, 0, to - from, flight->width, -1, height);
    }
}

sim_drive sim_staircase_drive(const sim_staircase *flight, relief_sensor_type sensor) {
    sim_drive drive = sim_default_drive();
    build_flight(flight, &drive.world);
    drive.floor = body_floor;
    drive.speed = WALKING_SPEED;
    drive.seconds = (SIM_FIRST_RISER + flight->steps * flight->going) / WALKING_SPEED;
    if (sensor == RELIEF_SENSOR_LIDAR) {
        drive.rig.sensors[sim_add_lidar(&drive, 20000)].config.mount[2] = 0.8;
        return drive;
    }
    double *mount = drive.rig.sensors[sim_add_camera(&drive, 320, 240, 0)].config.mount;
    rotation optical = {{-0.5, 0.5, -0.5}, 0.5};
    store_vector(vector_of(0.35, 0, 0.6), mount);
    store_rotation(composed(rotation_exp(vector_of(0, CAMERA_PITCH, 0)), optical), mount + 3);
    return drive;
}

bool sim_staircase_frame(const sim_staircase *flight, sim_drive *drive, void *memory, relief_frame *frame) {
    if (!sim_next_frame(drive, memory, frame)) return false;
    rotation turn = rotation_exp(vector_of(0, 0, flight->yaw));
    store_vector(rotated(turn, vector_from(frame->pose.position)), frame->pose.position);
    store_rotation(composed(turn, rotation_from(frame->pose.orientation)), frame->pose.orientation);
    return true;
}
