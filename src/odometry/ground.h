/* Finds which way the ground faces, for levelling without an IMU. */
#ifndef RELIEF_ODOMETRY_GROUND_H
#define RELIEF_ODOMETRY_GROUND_H

#include "odometry/plane_map.h"

/* The commonest normal among the planes that lie below the lidar and within GROUND_TILT of `up`. The lidar's place is
 * from the matched points' origin. False if too few points lie on such planes. */
bool relief_ground_normal(const matched_points *points, int end, vector lidar, vector up, vector *normal);

#endif
