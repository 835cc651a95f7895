/* Chooses the pose in a goal region to aim at, and finds curves that end with any allowed yaw. */
#include "plan/goal.h"

#include "plan/collision.h"

enum {
    MAX_RINGS = 32,    /* Of positions around the goal. They are a cell apart, unless that would make more. */
    YAWS_PER_SIDE = 18 /* To each side of the goal's yaw. With any yaw allowed, they are 10 degrees apart. */
};

/* An aim is better the more of these it has. */
typedef enum aim_quality { AIM_BLOCKED, AIM_FREE, AIM_CONNECTED, AIM_WITH_MARGIN } aim_quality;

typedef struct aim_search {
    const costmap *map;
    obstacle_heuristic *from_start;
    pose2d best;
    aim_quality best_quality;
} aim_search;

static aim_quality rate_aim(const aim_search *search, pose2d pose) {
    const costmap *map = search->map;
    if (!relief_pose_is_free(map, pose, 0) || relief_roll_sine_at(map, pose) > map->max_roll_sine) return AIM_BLOCKED;
    pose2d centre = pose_ahead(pose, map->footprint_offset);
    if (relief_heuristic_at(search->from_start, centre.x, centre.y, INFINITY) == INFINITY) return AIM_FREE;
    return relief_end_has_margin(map, pose) ? AIM_WITH_MARGIN : AIM_CONNECTED;
}

/* The yaws nearest to the goal's own go first. */
static void try_position(aim_search *search, double x, double y) {
    const goal_region *goal = &search->map->goal;
    int yaws = goal->yaw_tolerance > 0 ? YAWS_PER_SIDE : 0;
    for (int i = 0; i <= 2 * yaws && search->best_quality < AIM_WITH_MARGIN; i++) {
        int steps = i % 2 ? (i + 1) / 2 : -i / 2;
        pose2d pose = pose_at(x, y, goal->pose.yaw + steps * goal->yaw_tolerance / YAWS_PER_SIDE);
        aim_quality quality = rate_aim(search, pose);
        if (quality <= search->best_quality) continue;
        search->best = pose;
        search->best_quality = quality;
    }
}

void relief_goal_choose_aim(costmap *map, obstacle_heuristic *heuristic, plan_budget *budget) {
    if (!relief_heuristic_begin(heuristic, map, pose_ahead(map->ends[START], map->footprint_offset), budget)) return;
    const goal_region *goal = &map->goal;
    aim_search search = {map, heuristic, goal->pose, AIM_BLOCKED};
    try_position(&search, goal->pose.x, goal->pose.y);
    /* The goal's own position is kept even if it lacks the margin, as it is without a tolerance. */
    int rings = (int)min_double(ceil(goal->position_tolerance * map->cells_per_metre), MAX_RINGS);
    if (search.best_quality >= AIM_CONNECTED) rings = 0;
    for (int ring = 1; ring <= rings && search.best_quality < AIM_WITH_MARGIN; ring++) {
        if (!relief_budget_has_time(budget)) return;
        double radius = goal->position_tolerance * ring / rings;
        int positions = 4 * (int)ceil(PI / 2 * ring);
        for (int i = 0; i < positions; i++) {
            double bearing = goal->pose.yaw + 2 * PI * i / positions;
            try_position(&search, goal->pose.x + radius * cos(bearing), goal->pose.y + radius * sin(bearing));
        }
    }
    map->ends[GOAL] = search.best;
}

bool relief_goal_contains(const goal_region *goal, pose2d pose) {
    return pose_distance(pose, goal->pose) <= goal->position_tolerance + EPSILON &&
           fabs(wrapped_angle(pose.yaw - goal->pose.yaw)) <= goal->yaw_tolerance + EPSILON;
}

/* The yaw with which the robot reaches a point by one turn and one straight. The point is in the robot's frame, and so
 * is the result. `radius` is negative for a turn to the right. It is NaN for a point inside the turning circle. */
static double arrival_yaw(pose2d point, double radius, int direction) {
    double dy = point.y - radius;
    double straight = sqrt(point.x * point.x + dy * dy - radius * radius);
    return atan2(dy, point.x) + atan2(radius, direction * straight);
}

double relief_cheapest_goal_curve(const goal_region *goal, const motion_model *model, pose2d from, pose2d to,
                                  end_directions ends, curve *cheapest) {
    double best_cost = relief_cheapest_curve(model, from, to, ends, cheapest);
    if (goal->yaw_tolerance == 0) return best_cost;
    pose2d point = pose_relative(from, to);
    const double radii[] = {model->turning_radius, -model->turning_radius, 0};
    for (int i = 0; i < (model->can_spin ? 3 : 2); i++)
        for (int direction = 1; direction >= (model->can_reverse ? -1 : 1); direction -= 2) {
            double turn = pose_distance(from, to) > EPSILON ? arrival_yaw(point, radii[i], direction) : 0;
            if (isnan(turn)) continue;
            double error = wrapped_angle(from.yaw + turn - goal->pose.yaw);
            double yaw = goal->pose.yaw + clamp_double(error, -goal->yaw_tolerance, goal->yaw_tolerance);
            curve trial;
            double cost = relief_cheapest_curve(model, from, pose_at(to.x, to.y, yaw), ends, &trial);
            if (cost >= best_cost) continue;
            best_cost = cost;
            *cheapest = trial;
        }
    return best_cost;
}
