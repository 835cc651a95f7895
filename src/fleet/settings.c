/* The fleet's settings: their defaults, limits and help. */
#include <math.h>
#include <relief/fleet.h>

#include "base/setting.h"

relief_fleet_config relief_fleet_default_config(void) {
    return (relief_fleet_config){
        .dt = 0.1,
        .tolerance = 0.2,
        .routes = {.k_robot = 0.5, .k_side = 0.5, .detect = 2, .patience = 2},
        .fields = {.k_goal = 2, .k_obstacle = 2, .k_robot = 2, .k_side = 2, .detect = 3, .yield = 1.5, .eps = 1e-5},
    };
}

relief_fleet_robot relief_fleet_default_robot(void) {
    return (relief_fleet_robot){.start = {NAN, NAN}, .goal = {NAN, NAN}, .radius = 0.5, .max_speed = 2};
}

#define CONFIG relief_fleet_config
static const relief_setting fleet_settings[] = {
    CHOICE(method, RELIEF_FLEET_FIELDS, "`routes` never makes contact; `fields` is the classic rule",
           NAMES("routes", "fields")),
    NUMBER(dt, DOUBLE, 0.001, 10, "s", "the length of a step"),
    NUMBER(tolerance, DOUBLE, 0.005, 100, "m", "a robot this near its goal has arrived"),
    NUMBER(routes.k_robot, DOUBLE, 0, 100, "m^2/s", "the push from another robot; all four scale from 0.5 m and 2 m/s"),
    NUMBER(routes.k_side, DOUBLE, 0, 100, "m^2/s", "the sidestep to the right"),
    NUMBER(routes.detect, DOUBLE, 0.1, 20, "m", "the gap at which both begin"),
    NUMBER(routes.patience, DOUBLE, 0.1, 1e6, "s", "after this long without progress, others must make way"),
    NUMBER(fields.k_goal, DOUBLE, 0, 1000, "m/s", "the pull to the goal"),
    NUMBER(fields.k_obstacle, DOUBLE, 0, 1000, "m^2/s", "the push from an obstacle"),
    NUMBER(fields.k_robot, DOUBLE, 0, 1000, "m^2/s", "the push from another robot"),
    NUMBER(fields.k_side, DOUBLE, 0, 1000, "m^2/s", "the sidestep to the right"),
    NUMBER(fields.detect, DOUBLE, 0.01, 1000, "m", "the gap at which pushes and the sidestep begin"),
    NUMBER(fields.yield, DOUBLE, 0, 1000, "m", "a robot waits while a more urgent one's centre is this near its own"),
    NUMBER(fields.eps, DOUBLE, 1e-12, 1, "m", "added to the distance to the goal; also the least gap"),
    {0},
};
#undef CONFIG

#define CONFIG relief_fleet_robot
static const relief_setting robot_settings[] = {
    NUMBERS(start, DOUBLE, 2, -1e8, 1e8, "m", "x and y"),
    NUMBERS(goal, DOUBLE, 2, -1e8, 1e8, "m", "x and y"),
    NUMBER(radius, DOUBLE, 0.01, 100, "m", "of the circle that holds the robot"),
    NUMBER(max_speed, DOUBLE, 0.001, 200, "m/s", "in any direction"),
    NUMBER(max_acceleration, DOUBLE, 0, 1000, "m/s^2", "for braking and turning too; 0 is no limit"),
    NUMBER(priority, INT, -1e9, 1e9, "", "the lower number goes first"),
    {0},
};
#undef CONFIG

#define CONFIG relief_fleet_disc
static const relief_setting disc_settings[] = {
    NUMBER(x, DOUBLE, -1e8, 1e8, "m", "of the centre"),
    NUMBER(y, DOUBLE, -1e8, 1e8, "m", "of the centre"),
    NUMBER(radius, DOUBLE, 0, 1e5, "m", "of the obstacle"),
    {0},
};

const relief_setting *relief_fleet_settings(void) { return fleet_settings; }
const relief_setting *relief_fleet_robot_settings(void) { return robot_settings; }
const relief_setting *relief_fleet_disc_settings(void) { return disc_settings; }
