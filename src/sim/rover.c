#include "sim/rover.h"

#define GRAVITY 9.81
#define TICK 0.01         /* seconds */
#define ACTUATOR_LAG 0.03 /* seconds */

static vector point_on(relief_placement at, double ahead, double left) {
    double c = cos(at.yaw), s = sin(at.yaw);
    return vector_of(at.x + ahead * c - left * s, at.y + ahead * s + left * c, 0);
}

static double curvature_of(const sim_rover *rover, const relief_control_config *build) {
    return tan(rover->state.steering) / build->robot.wheelbase;
}

/* The body takes the plane that fits its wheels best. */
static void settle(sim_rover *rover, const sim_world *world, const relief_control_config *build) {
    double base = build->robot.wheelbase, track = build->robot.track_width, height = 0, rise = 0, fall = 0;
    for (int ahead = -1; ahead <= 1; ahead += 2)
        for (int left = -1; left <= 1; left += 2) {
            vector wheel = point_on(rover->state.at, ahead * base / 2, left * track / 2);
            double z = sim_surface(world, wheel.x, wheel.y);
            height += z / 4, rise += ahead * z / (2 * base), fall -= left * z / (2 * track);
        }
    rover->height = height, rover->pitch = atan(rise), rover->roll = atan(fall * cos(rover->pitch));
    double speed = rover->state.speed, weight = GRAVITY * cos(rover->pitch);
    double sideways = weight * sin(rover->roll) - speed * speed * curvature_of(rover, build);
    rover->load_transfer = fabs(sideways) / (weight * cos(rover->roll)) * 2 * build->robot.mass_height / track;
}

sim_rover sim_place_rover(const sim_world *world, const relief_control_config *build, relief_placement at) {
    sim_rover rover = {.state.at = at};
    settle(&rover, world, build);
    return rover;
}

void sim_move_rover(sim_rover *rover, const sim_world *world, const relief_control_config *build,
                    const relief_command *command, double seconds) {
    relief_vehicle_state *s = &rover->state;
    int ticks = (int)ceil(seconds / TICK - 1e-9);
    double tick = seconds / ticks, lock = atan2(build->robot.wheelbase, build->robot.turning_radius);
    for (int i = 0; i < ticks; i++) {
        double asked = (command->speed - s->speed) / ACTUATOR_LAG, pull = GRAVITY * sin(rover->pitch);
        double most = asked * s->speed < 0 ? build->speed.deceleration : build->speed.acceleration;
        double force =
            clamp_double(clamp_double(asked, -most, most) + pull, -build->robot.traction, build->robot.traction);
        double swing = (clamp_double(command->steering, -lock, lock) - s->steering) / ACTUATOR_LAG;
        s->speed += (force - pull) * tick;
        s->steering += clamp_double(swing, -build->robot.steering_rate, build->robot.steering_rate) * tick;

        double run = s->speed * tick, turn = run * curvature_of(rover, build);
        s->at.x += run * cos(rover->pitch) * cos(s->at.yaw + turn / 2);
        s->at.y += run * cos(rover->pitch) * sin(s->at.yaw + turn / 2);
        s->at.yaw += turn, rover->travelled += fabs(run);
        settle(rover, world, build);
    }
    s->time += seconds;
}

relief_pose sim_rover_pose(const sim_rover *rover) {
    const relief_placement *at = &rover->state.at;
    relief_pose pose = {rover->state.time, {at->x, at->y, rover->height}, {0}};
    rotation tilt = composed(rotation_exp(vector_of(0, -rover->pitch, 0)), rotation_exp(vector_of(-rover->roll, 0, 0)));
    store_rotation(composed(rotation_exp(vector_of(0, 0, at->yaw)), tilt), pose.orientation);
    return pose;
}

/* How far the corners of one rectangle are from another: the least distance, and whether a side of it parts them. */
static double corner_distance(relief_placement of, const double size[2], relief_placement to, const double other[2],
                              bool *is_parted) {
    double c = cos(to.yaw), s = sin(to.yaw), least = INFINITY;
    unsigned beyond = 0xF;
    for (int k = 0; k < 4; k++) {
        vector corner = point_on(of, (k & 1 ? 0.5 : -0.5) * size[0], (k & 2 ? 0.5 : -0.5) * size[1]);
        double x = (corner.x - to.x) * c + (corner.y - to.y) * s, y = (corner.y - to.y) * c - (corner.x - to.x) * s;
        least = fmin(least, hypot(fmax(fabs(x) - other[0] / 2, 0), fmax(fabs(y) - other[1] / 2, 0)));
        beyond &= (2 * x > other[0]) | (2 * x < -other[0]) << 1 | (2 * y > other[1]) << 2 | (2 * y < -other[1]) << 3;
    }
    *is_parted |= beyond != 0;
    return least;
}

double sim_gap(const double footprint[2], relief_placement at, const sim_box *box, double time) {
    double size[2] = {box->max[0] - box->min[0], box->max[1] - box->min[1]};
    relief_placement centre = sim_box_centre(box, time);
    bool is_parted = false;
    double gap = corner_distance(at, footprint, centre, size, &is_parted);
    gap = fmin(gap, corner_distance(centre, size, at, footprint, &is_parted));
    return is_parted ? gap : 0;
}
