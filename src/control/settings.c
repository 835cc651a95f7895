/* The controller's settings: their defaults, limits and help, and the model that they make. */
#include "control/settings.h"

#include "base/pool.h"
#include "base/setting.h"

#define CAUTION_STOPS 3 /* Stopping distances from top speed. Unknown ground beyond that will be seen in time. */
#define MOVER_BERTHS 2  /* Berths to keep from a mover, whose path is only a prediction. */

enum { MIN_ROLLOUTS = NOMINAL_COUNT * GROUP_SIZE }; /* Each nominal sequence needs a group. */

relief_control_config relief_control_default_config(void) {
    return (relief_control_config){
        .robot = {.turning_radius = 3.9,
                  .wheelbase = 1.4,
                  .steering_rate = 0.6,
                  .traction = 5,
                  .footprint = {2, 1.2},
                  .margin = 0.05,
                  .track_width = 1,
                  .mass_height = 0.7,
                  .max_side_slope_deg = 18,
                  .max_load_transfer = 0.7,
                  .reaction = 0.15},
        .speed = {.max = 2, .reverse = 1, .rough = 0.4, .acceleration = 1, .deceleration = 2},
        .sampling = {.rollouts = 2048,
                     .steps = 100,
                     .period = 0.05,
                     .speed_noise = 0.4,
                     .steering_noise = 0.8,
                     .temperature = 0.2,
                     .seed = 1},
        .cost = {.pace = 10, .offset = 2, .terrain = 4, .tilt = 3, .near = 8, .effort = 0.5},
        .berth = 0.5,
        .goal_tolerance = 0.3,
        .window = 20,
        .compute = {.threads = 1},
    };
}

#define CONFIG relief_control_config
static const relief_setting settings[] = {
    NUMBER(robot.turning_radius, DOUBLE, 0.05, 100, "m", "at full lock"),
    NUMBER(robot.wheelbase, DOUBLE, 0.05, 20, "m", "curvature is tan(steering) / wheelbase"),
    NUMBER(robot.steering_rate, DOUBLE, 0.01, 50, "rad/s", "how fast the wheels steer"),
    NUMBER(robot.traction, DOUBLE, 0.1, 20, "m/s^2", "what the drive or the brakes can give, before gravity"),
    NUMBERS(robot.footprint, DOUBLE, 2, 0.05, 20, "m", "length and width"),
    NUMBER(robot.footprint_offset, DOUBLE, -10, 10, "m", "from the base forward to the footprint's centre"),
    NUMBER(robot.margin, DOUBLE, 0, 5, "m", "kept clear of lethal cells"),
    NUMBER(robot.track_width, DOUBLE, 0.05, 10, "m", "between the left and right wheels"),
    NUMBER(robot.mass_height, DOUBLE, 0.01, 10, "m", "from the ground up to the centre of mass"),
    NUMBER(robot.max_side_slope_deg, DOUBLE, 1, 45, "degrees", "of roll"),
    NUMBER(robot.max_load_transfer, DOUBLE, 0.05, 1, "", "from one side's wheels to the other's; at 1 they lift"),
    NUMBER(robot.reaction, DOUBLE, 0, 2, "s", "for which a command may hold before the next acts"),
    NUMBER(speed.max, DOUBLE, 0.05, 30, "m/s", "forwards"),
    NUMBER(speed.reverse, DOUBLE, 0.05, 30, "m/s", "backwards"),
    NUMBER(speed.rough, DOUBLE, 0.05, 30, "m/s", "on the highest grade"),
    NUMBER(speed.acceleration, DOUBLE, 0.05, 20, "m/s^2", "the most that it asks for"),
    NUMBER(speed.deceleration, DOUBLE, 0.05, 20, "m/s^2", "likewise; a stop counts on it"),
    NUMBER(sampling.rollouts, INT, MIN_ROLLOUTS, RELIEF_MAX_ROLLOUTS, "", "rounded up to a multiple of 64"),
    NUMBER(sampling.steps, INT, 8, RELIEF_MAX_STEPS, "", "in each rollout"),
    NUMBER(sampling.period, DOUBLE, 0.005, 0.2, "s", "of a step, and from one command to the next"),
    NUMBER(sampling.speed_noise, DOUBLE, 0, 2, "", "the widest standard deviation, as a share of speed.max"),
    NUMBER(sampling.steering_noise, DOUBLE, 0, 2, "", "likewise, of full lock"),
    NUMBER(sampling.temperature, DOUBLE, 0.001, 1000, "", "a rollout that costs this much more weighs 1/e as much"),
    NUMBER(sampling.seed, INT, 0, 1e9, "", "of the noise"),
    NUMBER(cost.pace, DOUBLE, 0.01, 1000, "per s", "standing still where the path would have it move"),
    NUMBER(cost.offset, DOUBLE, 0, 1000, "per s", "lying its own width off the path"),
    NUMBER(cost.terrain, DOUBLE, 0, 1000, "per s", "top speed on the highest grade"),
    NUMBER(cost.tilt, DOUBLE, 0, 1000, "per s", "being at the limit of side slope, or of load transfer"),
    NUMBER(cost.near, DOUBLE, 0, 1000, "per s", "top speed within the berth of a lethal cell"),
    NUMBER(cost.effort, DOUBLE, 0, 1000, "per s", "steering or accelerating as hard as it can"),
    NUMBER(berth, DOUBLE, 0.01, 5, "m", "that it likes to keep from lethal cells, and twice that from movers"),
    NUMBER(goal_tolerance, DOUBLE, 0.05, 10, "m", "from the path's end that count as arriving"),
    NUMBER(window, DOUBLE, 1, 500, "m", "the side of the square of terrain that it keeps"),
    BACKEND_SETTING("where the rollouts run"),
    SIMD_SETTING,
    NUMBER(compute.threads, INT, 1, POOL_MAX_THREADS, "", "CPU threads"),
    {0},
};

const relief_setting *relief_control_settings(void) { return settings; }

relief_status relief_control_check_config(const relief_control_config *config, relief_error *error) {
    relief_control_config defaults = relief_control_default_config();
    TRY(relief_check_limits(settings, config, &defaults, error));
    if (config->robot.wheelbase > config->robot.turning_radius)
        return REFUSE(error,
                      "robot.wheelbase is %g m, which is more than robot.turning_radius: the wheels may steer by 45 "
                      "degrees at most",
                      config->robot.wheelbase);

    if (2 * fabs(config->robot.footprint_offset) > config->robot.footprint[0])
        return REFUSE(error,
                      "robot.footprint_offset is %g m, which puts the base outside a footprint that is %g m long",
                      config->robot.footprint_offset, config->robot.footprint[0]);

    double top_speed = fmax(config->speed.max, config->speed.reverse);
    double stopping_time =
        config->robot.reaction + top_speed / fmin(config->speed.deceleration, config->robot.traction);
    double horizon = config->sampling.steps * config->sampling.period;
    if (horizon < stopping_time)
        return REFUSE(error, "sampling.steps times sampling.period is %g s, but a stop from %g m/s takes %g s", horizon,
                      top_speed, stopping_time);
    double min_window = top_speed * (config->robot.reaction + stopping_time) +
                        hypot(config->robot.footprint[0], config->robot.footprint[1]);
    if (config->window < min_window)
        return REFUSE(error, "window is %g m, but must be %.1f m to hold the robot and a stop from %g m/s",
                      config->window, ceil(10 * min_window) / 10, top_speed);
    return RELIEF_OK;
}

void relief_control_init_problem(const relief_control_config *config, mppi_problem *p) {
    double period = config->sampling.period;
    p->model = (vehicle_model){
        .period = (float)period,
        .inverse_wheelbase = (float)(1 / config->robot.wheelbase),
        .max_steering = (float)atan2(config->robot.wheelbase, config->robot.turning_radius),
        .max_steering_change = (float)(config->robot.steering_rate * period),
        .max_speed_gain = (float)(config->speed.acceleration * period),
        .max_speed_loss = (float)(config->speed.deceleration * period),
        .max_traction_change = (float)(config->robot.traction * period),
        .half_length = (float)(config->robot.footprint[0] / 2),
        .half_width = (float)(config->robot.footprint[1] / 2),
        .load_transfer_gain =
            (float)(2 * config->robot.mass_height / config->robot.track_width / config->robot.max_load_transfer) /
            GRAVITY,
        .max_speed = (float)config->speed.max,
        .rough_speed = (float)fmin(config->speed.rough, config->speed.max),
    };
    p->terrain.footprint_offset = (float)config->robot.footprint_offset;
    p->weights = (cost_weights){(float)config->cost.pace, (float)config->cost.offset, (float)config->cost.terrain,
                                (float)config->cost.tilt, (float)config->cost.near,   (float)config->cost.effort};
    p->noise_sigma = (control_input){(float)(config->sampling.speed_noise * config->speed.max),
                                     (float)config->sampling.steering_noise * p->model.max_steering};
    p->rollouts = divide_up(config->sampling.rollouts, GROUP_SIZE) * GROUP_SIZE;
    p->steps = config->sampling.steps;
    p->steps_per_knot = divide_up(p->steps, NOISE_KNOTS - 1);
    p->caution_distance = (float)(CAUTION_STOPS * config->speed.max *
                                  (config->robot.reaction + config->speed.max / config->speed.deceleration / 2));
    p->mover_berth = (float)(MOVER_BERTHS * config->berth);
}
