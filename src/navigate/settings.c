/* The navigator's settings: their defaults, limits and help, and the model that they make. */
#include "navigate/settings.h"

#include <pthread.h>

#include "base/setting.h"

/* The controller drives a robot that can spin as a nimble car, and spins are done apart. The planner's arcs have the
 * radius of the robot's size, so this share of it leaves room to correct. */
#define NIMBLE_RADIUS_SHARE 0.7
#define NIMBLE_STEERING_RATE 2.0 /* Radians a second. From straight on to the tightest turn takes 0.4 s. */

#define BLIND_REACH 1.3 /* Metres beyond the footprint's corners. A lidar 0.7 m high that looks 22 degrees down. */

enum { MAX_SETTINGS = 64 };

relief_navigator_config relief_navigator_default_config(void) {
    relief_navigator_config config = {.control = relief_control_default_config(),
                                      .rotation_speed = 1,
                                      .lateral_acceleration = 1.2,
                                      .navigation = {.yaw_tolerance_deg = 12,
                                                     .range = 50,
                                                     .frame_timeout = 1,
                                                     .odometry_timeout = 0.5,
                                                     .recoveries = 6,
                                                     .patience = 90}};
    config.control.robot.turning_radius = NAN;
    config.control.robot.margin = 0.1; /* A map places the rim of a pit only to about a cell. */
    return config;
}

#define CONFIG relief_navigator_config
static const relief_setting own_settings[] = {
    {"robot.drive", offsetof(CONFIG, drive), RELIEF_SETTING_CHOICE, 1, 0, RELIEF_DRIVE_DIFFERENTIAL, "",
     "differential includes skid steering", NAMES("ackermann", "differential")},
    {"robot.turning_radius", offsetof(CONFIG, control.robot.turning_radius), RELIEF_SETTING_DOUBLE, 1, 0, 100, "m",
     "at full lock; 0 turns on the spot. If not given, it is 0 for a differential robot, and else 3.9", NULL},
    {"speed.rotation", offsetof(CONFIG, rotation_speed), RELIEF_SETTING_DOUBLE, 1, 0.01, 100, "rad/s",
     "in turning on the spot", NULL},
    {"speed.lateral_acceleration", offsetof(CONFIG, lateral_acceleration), RELIEF_SETTING_DOUBLE, 1, 0.01, 100, "m/s^2",
     "in planned turns", NULL},
    NUMBER(clear_start, DOUBLE, 0, 20, "m", "around its start, in which you vouch for ground that it has not seen"),
    NUMBER(navigation.yaw_tolerance_deg, DOUBLE, 2, 180, "degrees", "to each side of a goal's yaw; 180 is any"),
    NUMBER(navigation.range, DOUBLE, 5, 500, "m", "around the robot in which plans use the map; goals may lie further"),
    NUMBER(navigation.frame_timeout, DOUBLE, 0.05, 10, "s", "it stops when a sensor's newest frame is this old"),
    NUMBER(navigation.odometry_timeout, DOUBLE, 0.05, 2, "s", "likewise for the newest pose, and for a stopped clock"),
    NUMBER(navigation.recoveries, INT, 0, 100, "", "that it tries at one place before it gives up"),
    NUMBER(navigation.patience, DOUBLE, 1, 86400, "s", "without getting nearer the goal, beyond what a detour needs"),
};

static relief_setting settings[MAX_SETTINGS + 1];

/* The controller's rows follow the navigator's own. */
static void join_settings(void) {
    memcpy(settings, own_settings, sizeof own_settings);
    int count = LENGTH(own_settings);
    for (const relief_setting *row = relief_control_settings(); row->name && count < MAX_SETTINGS; row++) {
        if (row->offset == offsetof(relief_control_config, robot.turning_radius)) continue;
        settings[count] = *row;
        settings[count].offset += offsetof(CONFIG, control);
        count++;
    }
}

const relief_setting *relief_navigator_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, join_settings);
    return settings;
}

navigator_model relief_navigator_model(const relief_navigator_config *config) {
    navigator_model model = {.config = *config};
    relief_control_config *control = &model.config.control;
    const double *footprint = control->robot.footprint;
    double radius = control->robot.turning_radius;
    model.can_spin = isnan(radius) ? config->drive == RELIEF_DRIVE_DIFFERENTIAL : radius == 0;
    if (model.can_spin)
        control->robot.turning_radius = fmax(NIMBLE_RADIUS_SHARE * fmax(footprint[0], footprint[1]), 0.05);
    else if (isnan(radius))
        control->robot.turning_radius = relief_control_default_config().robot.turning_radius;
    model.may_skid = model.can_spin || config->drive == RELIEF_DRIVE_DIFFERENTIAL;
    if (model.may_skid) {
        control->robot.wheelbase = fmin(control->robot.turning_radius, fmax(footprint[0], footprint[1]));
        control->robot.steering_rate = NIMBLE_STEERING_RATE;
    }
    control->speed.reverse = fmin(control->speed.reverse, control->speed.max);
    model.body_radius = hypot(footprint[0], footprint[1]) / 2;
    model.blind_radius = model.body_radius + BLIND_REACH;
    return model;
}

relief_status relief_navigator_check_config(const relief_navigator_config *config, relief_error *error) {
    relief_navigator_config defaults = relief_navigator_default_config();
    TRY(relief_check_limits(relief_navigator_settings(), config, &defaults, error));
    if ((unsigned)config->planning > RELIEF_PLANNING_IN_LINE) return REFUSE(error, "planning has no such value");
    navigator_model model = relief_navigator_model(config);
    return relief_control_check_config(&model.config.control, error);
}
