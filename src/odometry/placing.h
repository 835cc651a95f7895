/* Decides where a scan belongs, or that it cannot be placed. */
#ifndef RELIEF_ODOMETRY_PLACING_H
#define RELIEF_ODOMETRY_PLACING_H

#include "odometry/state.h"

/* Places the handle's thinned scan: it updates the progress and the map, and writes the covariance of the pose.
 * `chosen` is the prediction and the fit that the outcome rests on. */
relief_scan_outcome relief_place_newest_scan(relief_odometry *self, const placement **chosen,
                                             double covariance[TWIST][TWIST]);

#endif
