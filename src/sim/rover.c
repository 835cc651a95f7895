#include "sim/rover.h"

#define GRAVITY 9.81       /* m/s^2 */
#define MAX_TIME_STEP 0.01 /* seconds; well below the actuators' lag, so that Euler integration is stable */
#define ACTUATOR_LAG 0.03  /* seconds; the time constant of speed and steering */
#define TURN_LAG 0.1       /* seconds; the time constant of a differential rover's yaw rate */
#define TURN_GAIN 0.9      /* the share of the commanded yaw rate that its slipping wheels give */

static vector body_to_world(relief_placement at, double ahead, double left) {
    double c = cos(at.yaw);
    double s = sin(at.yaw);
    return vector_of(at.x + ahead * c - left * s, at.y + ahead * s + left * c, 0);
}

static double curvature_of(const sim_rover *rover, const relief_control_config *config) {
    return tan(rover->state.steering) / config->robot.wheelbase;
}

/* Sets height, pitch and roll from the least-squares plane through the four wheels, and then the load transfer. */
static void rest_on_ground(sim_rover *rover, const sim_world *world, const relief_control_config *config) {
    double wheelbase = config->robot.wheelbase;
    double track = config->robot.track_width;
    double height = 0;
    double forward_gradient = 0;
    double rightward_gradient = 0;
    for (int ahead = -1; ahead <= 1; ahead += 2)
        for (int left = -1; left <= 1; left += 2) {
            vector wheel = body_to_world(rover->state.at, ahead * wheelbase / 2, left * track / 2);
            double z = sim_surface(world, wheel.x, wheel.y);
            height += z / 4;
            forward_gradient += ahead * z / (2 * wheelbase);
            rightward_gradient -= left * z / (2 * track);
        }
    rover->height = height;
    rover->pitch = atan(forward_gradient);
    rover->roll = atan(rightward_gradient * cos(rover->pitch));
    double speed = rover->state.speed;
    double weight = GRAVITY * cos(rover->pitch);
    double lateral = weight * sin(rover->roll) - speed * (speed * curvature_of(rover, config) + rover->yaw_rate);
    rover->load_transfer = fabs(lateral) / (weight * cos(rover->roll)) * 2 * config->robot.mass_height / track;
}

sim_rover sim_place_rover(const sim_world *world, const relief_control_config *config, relief_placement at) {
    sim_rover rover = {.state.at = at};
    rest_on_ground(&rover, world, config);
    return rover;
}

static void update_actuators(sim_rover *rover, const relief_control_config *config, const relief_command *command,
                             double dt) {
    relief_vehicle_state *state = &rover->state;
    double wanted = (command->speed - state->speed) / ACTUATOR_LAG;
    double limit = wanted * state->speed < 0 ? config->speed.deceleration : config->speed.acceleration;
    double downhill = GRAVITY * sin(rover->pitch);
    double traction = config->robot.traction;
    double thrust = clamp_double(clamp_double(wanted, -limit, limit) + downhill, -traction, traction);
    state->speed += (thrust - downhill) * dt;
    if (command->steering == state->steering) return;

    double max_steering = atan2(config->robot.wheelbase, config->robot.turning_radius);
    double rate = (clamp_double(command->steering, -max_steering, max_steering) - state->steering) / ACTUATOR_LAG;
    state->steering += clamp_double(rate, -config->robot.steering_rate, config->robot.steering_rate) * dt;
}

/* This is the kinematic bicycle model on a slope, with a yaw rate of its own for a differential rover. */
static void move(sim_rover *rover, const sim_world *world, const relief_control_config *config,
                 const relief_command *command, double yaw_rate, double seconds) {
    relief_vehicle_state *state = &rover->state;
    int steps = (int)ceil(seconds / MAX_TIME_STEP - 1e-9);
    double dt = seconds / steps;
    for (int i = 0; i < steps; i++) {
        update_actuators(rover, config, command, dt);
        rover->yaw_rate += (TURN_GAIN * yaw_rate - rover->yaw_rate) * dt / TURN_LAG;
        double distance = state->speed * dt;
        double turn = distance * curvature_of(rover, config) + rover->yaw_rate * dt;
        state->at.x += distance * cos(rover->pitch) * cos(state->at.yaw + turn / 2);
        state->at.y += distance * cos(rover->pitch) * sin(state->at.yaw + turn / 2);
        state->at.yaw += turn;
        rover->travelled += fabs(distance);
        rest_on_ground(rover, world, config);
    }
    state->time += seconds;
}

void sim_move_rover(sim_rover *rover, const sim_world *world, const relief_control_config *config,
                    const relief_command *command, double seconds) {
    move(rover, world, config, command, 0, seconds);
}

void sim_move_differential_rover(sim_rover *rover, const sim_world *world, const relief_control_config *config,
                                 double speed, double yaw_rate, double seconds) {
    move(rover, world, config, &(relief_command){.speed = speed}, yaw_rate, seconds);
}

relief_pose sim_rover_pose(const sim_rover *rover) {
    const relief_placement *at = &rover->state.at;
    relief_pose pose = {rover->state.time, {at->x, at->y, rover->height}, {0}};
    rotation tilt = composed(rotation_exp(vector_of(0, -rover->pitch, 0)), rotation_exp(vector_of(-rover->roll, 0, 0)));
    store_rotation(composed(rotation_exp(vector_of(0, 0, at->yaw)), tilt), pose.orientation);
    return pose;
}

/* The smallest distance from a corner of the first rectangle to the second rectangle. Sets `is_separated` if all four
 * corners lie outside one side of the second, which is then a separating axis. */
static double corner_distance(relief_placement first, const double size[2], relief_placement second,
                              const double second_size[2], bool *is_separated) {
    double c = cos(second.yaw);
    double s = sin(second.yaw);
    double nearest = INFINITY;
    unsigned outside_sides = 0xF; /* one bit for each side of the second rectangle */
    for (int k = 0; k < 4; k++) {
        vector corner = body_to_world(first, (k & 1 ? 0.5 : -0.5) * size[0], (k & 2 ? 0.5 : -0.5) * size[1]);
        double x = (corner.x - second.x) * c + (corner.y - second.y) * s;
        double y = (corner.y - second.y) * c - (corner.x - second.x) * s;
        nearest = fmin(nearest, hypot(fmax(fabs(x) - second_size[0] / 2, 0), fmax(fabs(y) - second_size[1] / 2, 0)));
        outside_sides &= (2 * x > second_size[0]) | (2 * x < -second_size[0]) << 1 | (2 * y > second_size[1]) << 2 |
                         (2 * y < -second_size[1]) << 3;
    }
    *is_separated |= outside_sides != 0;
    return nearest;
}

double sim_gap(const double footprint[2], relief_placement at, const sim_box *box, double time) {
    double size[2] = {box->max[0] - box->min[0], box->max[1] - box->min[1]};
    relief_placement centre = sim_box_centre(box, time);
    bool is_separated = false;
    double gap = corner_distance(at, footprint, centre, size, &is_separated);
    gap = fmin(gap, corner_distance(centre, size, at, footprint, &is_separated));
    return is_separated ? gap : 0;
}
