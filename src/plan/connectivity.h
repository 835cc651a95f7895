/* Which blocks of the costmap can hold the robot's centre, and between which of them it can pass.
 * Nothing that the robot could use is closed. So if the blocks do not lead to the goal, there is no path. */
#ifndef RELIEF_PLAN_CONNECTIVITY_H
#define RELIEF_PLAN_CONNECTIVITY_H

#include "plan/costmap.h"

/* Closes blocks and fills in the neighbours. `margin` is what every pose keeps clear. A failure stays in the budget. */
void relief_costmap_connect(costmap *map, double margin, plan_budget *budget);

#endif
