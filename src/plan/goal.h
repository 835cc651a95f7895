/* A goal with a tolerance is a region of poses. The planner aims at one pose in it, and may end at any. */
#ifndef RELIEF_PLAN_GOAL_H
#define RELIEF_PLAN_GOAL_H

#include "plan/heuristic.h"

/* Moves the costmap's goal to the nearest pose in the region that is free and that the blocks connect to the start.
 * It leaves the goal alone if no pose is free. `heuristic` is working memory. A failure stays in the budget. */
void relief_goal_choose_aim(costmap *map, obstacle_heuristic *heuristic, plan_budget *budget);

bool relief_goal_contains(const goal_region *goal, pose2d pose);

/* Like relief_cheapest_curve, but the curve may reach the position of `to` with any yaw that the goal allows. */
double relief_cheapest_goal_curve(const goal_region *goal, const motion_model *model, pose2d from, pose2d to,
                                  end_directions ends, curve *cheapest);

#endif
