/* The errors of a track and of its readings, in metres. */
#ifndef RELIEF_VIEW_TRACK_ERRORS_H
#define RELIEF_VIEW_TRACK_ERRORS_H

#include <math.h>
#include <relief/grid.h>
#include <relief/track_log.h>

/* Where a reading puts the target, in the world's frame. */
static inline relief_placement measured_position(const relief_reading *reading) {
    double direction = reading->bearing + reading->sensor_yaw;
    return (relief_placement){reading->sensor_x + reading->range * cos(direction),
                              reading->sensor_y + reading->range * sin(direction), 0};
}

/* The RMS error of position that the filter's covariance predicts. */
static inline double expected_error(const relief_estimate *estimate) {
    return sqrt(estimate->covariance[0][0] + estimate->covariance[1][1]);
}

/* The index of the track with the most readings. The sensor's path is drawn from it, because its times are in order. */
static inline size_t longest_track(const relief_track_log *log) {
    size_t longest = 0;
    for (size_t i = 1; i < log->target_count; i++)
        if (log->targets[i].count > log->targets[longest].count) longest = i;
    return longest;
}

static inline double distance_to(double x, double y, const double point[2]) {
    return hypot(x - point[0], y - point[1]);
}

#endif
