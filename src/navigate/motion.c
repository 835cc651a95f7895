#include "navigate/motion.h"

#include "base/placement.h"

#define LAG_STEP 0.025 /* Seconds between candidates. The longest is one second. */
#define MAX_LAG (LAG_STEP * (LAG_CANDIDATES - 1))
#define FIRST_LAG 0.2 /* Seconds, until it is measured. That takes the first second or so, while the robot is slow. */

#define MIN_SPAN 0.095  /* Seconds over which speeds are measured. Over less, noise in the poses would drown them. */
#define FIT_MEMORY 0.99 /* What a span leaves of the sums, so that the lag follows a change of load or ground. */

/* These are shares of the top speed. Steady commands say nothing about the lag, so only changing ones are fitted. */
#define MIN_CHANGE 0.1
#define MIN_EXCITATION 1.0 /* Squared, and summed over spans. */

/* Metres a second by which the wheels may miss their command through slip, slope and noise. Beyond that, they are not
 * following it, and the odometry is believed. */
#define SPEED_SLACK 0.35

#define MIN_TURN_GAIN 0.6      /* Below this the wheels are blocked or spinning, and asking for more would not help. */
#define TURN_GAIN_MEMORY 1.0   /* Square radians a second, of turning over which the gain is learnt. */
#define MIN_DRIVING_SHARE 0.15 /* Of the top speed. A slower robot may be held, or be turning on the spot. */

#define ABRUPT_CHANGE 0.1 /* Metres a second beyond what the deceleration allows. */
#define REST_SPEED 0.04   /* Metres a second. */
#define SETTLING_TIME 1.0 /* Seconds. Motion that lasts this long after a stop is noise, or creep down a slope. */
#define REST_YAW_RATE 0.1 /* Radians a second. */

void relief_motion_reset(robot_motion *motion, const navigator_model *model) {
    *motion = (robot_motion){.model = model,
                             .time = NAN,
                             .moved_at = -INFINITY,
                             .fits_from = -INFINITY,
                             .direction = 1,
                             .lag = FIRST_LAG,
                             .turn_gain = 1};
}

relief_placement relief_placement_after(relief_placement from, twist travel) {
    double half_turn = travel.yaw_rate / 2;
    from.yaw += half_turn;
    relief_placement to =
        placement_ahead(from, half_turn == 0 ? travel.speed : travel.speed * sin(half_turn) / half_turn);
    to.yaw += half_turn;
    return to;
}

/* The distance and the turn that were commanded between two times. Each command holds until the next. */
static twist commanded_travel(const robot_motion *motion, double from, double to) {
    twist travel = {0};
    uint64_t oldest = motion->command_count > COMMAND_HISTORY ? motion->command_count - COMMAND_HISTORY : 0;
    for (uint64_t i = motion->command_count; i > oldest && to > from; i--) {
        const timed_twist *command = &motion->commands[(i - 1) % COMMAND_HISTORY];
        if (command->time >= to) continue;
        double seconds = to - fmax(command->time, from);
        travel.speed += command->value.speed * seconds;
        travel.yaw_rate += command->value.yaw_rate * seconds;
        to = command->time;
    }
    return travel;
}

/* A turn counts by the speed that it gives the footprint's corners. */
static double twist_product(const robot_motion *motion, twist a, twist b) {
    double radius = motion->model->body_radius;
    return a.speed * b.speed + radius * radius * a.yaw_rate * b.yaw_rate;
}

static twist mean_command(const robot_motion *motion, double lag) {
    twist travel = commanded_travel(motion, motion->span_start - lag, motion->time - lag);
    double seconds = motion->time - motion->span_start;
    return (twist){travel.speed / seconds, travel.yaw_rate / seconds};
}

/* The lag is the delay at which the commands best explain the measured motion. A gain is fitted with it, or else wheels
 * that slip would seem late. */
static void fit_lag(robot_motion *motion) {
    twist newest = mean_command(motion, 0);
    twist oldest = mean_command(motion, MAX_LAG);
    twist difference = {newest.speed - oldest.speed, newest.yaw_rate - oldest.yaw_rate};
    double top_speed = motion->model->config.control.speed.max;
    double change = twist_product(motion, difference, difference) / (top_speed * top_speed);
    if (change < MIN_CHANGE * MIN_CHANGE) return;

    lag_fit *fit = &motion->fit;
    fit->excitation += change;
    double most_explained = 0;
    for (int i = 0; i < LAG_CANDIDATES; i++) {
        twist commanded = mean_command(motion, i * LAG_STEP);
        fit->products[i] = FIT_MEMORY * fit->products[i] + twist_product(motion, commanded, motion->measured);
        fit->squares[i] = FIT_MEMORY * fit->squares[i] + twist_product(motion, commanded, commanded);
        if (fit->excitation < MIN_EXCITATION || fit->squares[i] == 0) continue;
        /* Wheels hardly outrun their command, and wheels that make under half of it are blocked. */
        double gain = clamp_double(fit->products[i] / fit->squares[i], 0.5, 1.2);
        double explained = gain * (2 * fit->products[i] - gain * fit->squares[i]);
        if (explained <= most_explained) continue;
        most_explained = explained;
        motion->lag = i * LAG_STEP;
    }
}

/* Skidding wheels turn a robot less than its base driver expects. This is a least-mean-squares step. */
static void fit_turn_gain(robot_motion *motion) {
    twist wanted = mean_command(motion, motion->lag);
    double slowest = MIN_DRIVING_SHARE * motion->model->config.control.speed.max;
    if (fabs(wanted.speed) < slowest || fabs(motion->measured.speed) < slowest) return;
    double seconds = motion->time - motion->span_start;
    double weight = seconds * wanted.yaw_rate / (TURN_GAIN_MEMORY + seconds * wanted.yaw_rate * wanted.yaw_rate);
    double gain = motion->turn_gain * (1 + weight * (motion->measured.yaw_rate - wanted.yaw_rate));
    motion->turn_gain = clamp_double(gain, MIN_TURN_GAIN, 1);
}

static void fit_response(robot_motion *motion) {
    if (motion->span_start < motion->fits_from) return;
    fit_lag(motion);
    if (motion->model->may_skid) fit_turn_gain(motion);
}

void relief_motion_add_pose(robot_motion *motion, double time, relief_placement at) {
    if (time <= motion->time) return;
    if (isnan(motion->time)) {
        motion->span_start = time;
        motion->span_travel = (twist){0};
    } else {
        double turn = remainder(at.yaw - motion->at.yaw, 2 * PI);
        double heading = motion->at.yaw + turn / 2;
        motion->span_travel.speed += (at.x - motion->at.x) * cos(heading) + (at.y - motion->at.y) * sin(heading);
        motion->span_travel.yaw_rate += turn;
    }
    motion->time = time;
    motion->at = at;
    double seconds = time - motion->span_start;
    if (seconds < MIN_SPAN) return;

    motion->measured = (twist){motion->span_travel.speed / seconds, motion->span_travel.yaw_rate / seconds};
    /* No drive gives twice the top speed, so the odometry has jumped. */
    if (fabs(motion->measured.speed) > 2 * motion->model->config.control.speed.max + SPEED_SLACK)
        motion->measured.speed = motion->expected.speed;
    else
        fit_response(motion);
    motion->span_start = time;
    motion->span_travel = (twist){0};
}

/* The expected speed, as far as the odometry makes it believable. */
static double believable_speed(const robot_motion *motion) {
    const relief_control_config *control = &motion->model->config.control;
    double seconds = motion->lag + MIN_SPAN;
    double gain = control->speed.acceleration * seconds + SPEED_SLACK;
    double loss = control->speed.deceleration * seconds + SPEED_SLACK;
    double measured = motion->measured.speed;
    double speed = motion->expected.speed;
    return measured < 0 ? clamp_double(speed, measured - gain, measured + loss)
                        : clamp_double(speed, measured - loss, measured + gain);
}

void relief_motion_add_command(robot_motion *motion, double time, twist command, double steering) {
    const relief_control_config *control = &motion->model->config.control;
    if (command.speed != 0 || command.yaw_rate != 0) motion->moved_at = time;
    if (command.speed != 0) motion->direction = command.speed > 0 ? 1 : -1;
    double speed = believable_speed(motion);
    double slowest = fabs(speed) - control->speed.deceleration * control->sampling.period;
    if (command.speed == 0 && slowest > 0) {
        if (slowest > ABRUPT_CHANGE) motion->fits_from = time + MAX_LAG;
        command.speed = copysign(slowest, speed);
        command.yaw_rate = command.speed * tan(steering) / control->robot.wheelbase;
    }
    motion->expected = command;
    motion->steering = steering;
    motion->commands[motion->command_count % COMMAND_HISTORY] = (timed_twist){time, command};
    motion->command_count++;
}

relief_vehicle_state relief_motion_predict(const robot_motion *motion, double time) {
    enum { STEPS = 4 };
    relief_placement at = motion->at;
    double from = motion->time - motion->lag;
    double step = (time - from) / STEPS;
    for (int i = 0; i < STEPS; i++)
        at = relief_placement_after(at, commanded_travel(motion, from + i * step, from + (i + 1) * step));
    return (relief_vehicle_state){time + motion->lag, at, believable_speed(motion), motion->steering};
}

bool relief_motion_is_at_rest(const robot_motion *motion, double time) {
    double idle_time = time - motion->moved_at - motion->lag;
    if (idle_time <= 0 || motion->expected.speed != 0) return false;
    if (idle_time > SETTLING_TIME) return fabs(motion->measured.speed) < SPEED_SLACK;
    return fabs(motion->measured.speed) < REST_SPEED && fabs(motion->measured.yaw_rate) < REST_YAW_RATE;
}
