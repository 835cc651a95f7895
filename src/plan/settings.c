/* The planners' settings: their defaults, limits and help. */
#include <relief/plan.h>

#include "base/setting.h"

relief_plan_config relief_plan_default_config(void) {
    return (relief_plan_config){
        .reversing = RELIEF_ALLOWED,
        .robot = {.turning_radius = 3.9, .footprint = {2, 1.2}, .margin = 0.03, .max_side_slope_deg = 15},
        .speed = {.max = 2,
                  .reverse = 1,
                  .rough = 0.4,
                  .acceleration = 1,
                  .deceleration = 1.5,
                  .lateral_acceleration = 0.8,
                  .rotation = 1},
        .cost = {.terrain = 4, .unknown = 60, .near_obstacle = 20, .reverse = 2, .cusp = 4},
        .lattice = {.headings = 16},
        .search = {.greed = 1.3, .shortcuts = RELIEF_ALLOWED, .max_seconds = 5, .max_memory_mb = 1000},
    };
}

#define PERMISSION(field, help) CHOICE(field, RELIEF_ALLOWED, help, NAMES("forbidden", "allowed"))

#define CONFIG relief_plan_config
static const relief_setting settings[] = {
    CHOICE(planner, RELIEF_PLANNER_LATTICE, "hybrid A*, or a state lattice", NAMES("hybrid", "lattice")),
    PERMISSION(reversing, "driving backwards"),
    PERMISSION(unknown, "crossing unknown cells, and leaving the map"),
    NUMBER(robot.turning_radius, DOUBLE, 0, 1000, "m", "of the base; 0 turns on the spot"),
    NUMBERS(robot.footprint, DOUBLE, 2, 0.01, 100, "m", "length and width"),
    NUMBER(robot.footprint_offset, DOUBLE, -50, 50, "m", "from the base forward to the footprint's centre"),
    NUMBER(robot.margin, DOUBLE, 0, 10, "m", "kept clear all round, except near an end that has less"),
    NUMBER(robot.max_side_slope_deg, DOUBLE, 1, 90, "degrees", "the most that the robot may roll"),
    NUMBER(speed.max, DOUBLE, 0.01, 100, "m/s", "forwards on open ground"),
    NUMBER(speed.reverse, DOUBLE, 0.01, 100, "m/s", "backwards on open ground"),
    NUMBER(speed.rough, DOUBLE, 0.01, 100, "m/s", "on the highest grade, and on unknown ground"),
    NUMBER(speed.acceleration, DOUBLE, 0.01, 100, "m/s^2", "in gaining speed"),
    NUMBER(speed.deceleration, DOUBLE, 0.01, 100, "m/s^2", "in braking"),
    NUMBER(speed.lateral_acceleration, DOUBLE, 0.01, 100, "m/s^2", "in turns"),
    NUMBER(speed.rotation, DOUBLE, 0.01, 100, "rad/s", "in turning on the spot"),
    NUMBER(goal.tolerance, DOUBLE, 0, 1000, "m", "how far from the goal the path may end"),
    NUMBER(goal.yaw_tolerance_deg, DOUBLE, 0, 180, "degrees", "likewise for its yaw; 180 is any"),
    NUMBER(cost.terrain, DOUBLE, 0, 40, "", "the metres that the highest grade adds to a metre of path"),
    NUMBER(cost.unknown, INT, 0, RELIEF_COST_MAX_GRADED, "", "the grade of unknown ground, where it is allowed"),
    NUMBER(cost.near_obstacle, INT, 0, RELIEF_COST_MAX_GRADED, "", "the grade of ground close to a blocked cell"),
    NUMBER(cost.reverse, DOUBLE, 1, 1000, "", "the factor on a metre driven backwards"),
    NUMBER(cost.cusp, DOUBLE, 0, 1000, "m", "what a change of direction counts as"),
    NUMBER(lattice.headings, INT, 16, 24, "", "16 or 24"),
    NUMBER(lattice.spacing, DOUBLE, 0, 1000, "m", "between the lattice's points; 0 is a 32nd of the turning radius"),
    NUMBER(search.greed, DOUBLE, 1, 10, "", "the heuristic's weight: more is faster, and may go further round"),
    PERMISSION(search.shortcuts, "straightening the path once it is found"),
    NUMBER(search.max_seconds, DOUBLE, 0.0001, 86400, "s", "the search stops after this"),
    NUMBER(search.max_memory_mb, DOUBLE, 0.1, 16000, "MB", "or when it would need more than this"),
    NUMBER(search.max_expansions, INT, 0, 2e9, "", "or after this many states; 0 is no limit"),
    {0},
};

const relief_setting *relief_plan_settings(void) { return settings; }
