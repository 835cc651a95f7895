/* Finds where the newest scan fits the map: from the prediction if that is sure, and by a search if not. */
#ifndef RELIEF_ODOMETRY_FINDING_H
#define RELIEF_ODOMETRY_FINDING_H

#include "odometry/state.h"

/* Gives the best of the handle's placements, which may be unsound. Its points are the ones that were matched last. */
placement *relief_find_scan(relief_odometry *self);

/* Predicts the newest sweep from a state, and starts a fit there. False if the prediction is unusable. */
bool relief_predict_scan(const relief_odometry *self, const motion_state *from, placement *way);

#endif
