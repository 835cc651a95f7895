/* Reads a scan, and keeps points that are spread evenly in space. */
#ifndef RELIEF_ODOMETRY_THINNING_H
#define RELIEF_ODOMETRY_THINNING_H

#include "odometry/points.h"

enum { THINNING_ROOM = 1 << 15 };

typedef struct thinned_scan {
    timed_point points[THINNING_ROOM]; /* in the base frame */
    int count;
    sweep_span span; /* it includes the stamp */
} thinned_scan;

typedef struct thinner {
    float spacing; /* metres; it follows the scene, and is 0 before the first scan */
    uint32_t taken[THINNING_ROOM];
} thinner;

relief_status relief_thin_scan(thinner *self, const relief_odometry_config *config, const relief_cloud *cloud,
                               thinned_scan *scan, relief_error *error);

#endif
