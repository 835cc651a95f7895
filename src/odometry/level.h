/* Which way is up: by gravity, or else by the ground. */
#ifndef RELIEF_ODOMETRY_LEVEL_H
#define RELIEF_ODOMETRY_LEVEL_H

#include "odometry/state.h"

/* The best estimate of the direction against gravity, in the map's frame. */
vector relief_estimated_up(const odometry_progress *progress);

/* The commonest normal among the planes that could be ground, from the points that were matched last along `path`.
 * False if too few points lie on such planes. */
bool relief_ground_normal(const relief_odometry *self, const sweep_path *path, vector *normal);

/* See relief_odometry_result. */
bool relief_level_is_doubtful(const relief_odometry *self);

/* Takes in a scan that has just been fitted, `travelled` metres on from the last. */
void relief_level_update(relief_odometry *self, double travelled);

#endif
