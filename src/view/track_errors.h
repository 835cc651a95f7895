/* How far off a track and its readings are. */
#ifndef RELIEF_VIEW_TRACK_ERRORS_H
#define RELIEF_VIEW_TRACK_ERRORS_H

#include <math.h>
#include <relief/grid.h>
#include <relief/track_log.h>

static inline relief_placement place_of(const relief_reading *r) {
    double direction = r->bearing + r->sensor_yaw;
    return (relief_placement){r->sensor_x + r->range * cos(direction), r->sensor_y + r->range * sin(direction), 0};
}

static inline double claimed_error(const relief_estimate *e) { return sqrt(e->covariance[0][0] + e->covariance[1][1]); }
static inline double miss(double x, double y, const double truth[2]) { return hypot(x - truth[0], y - truth[1]); }

#endif
