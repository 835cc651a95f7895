/* Converts a range and bearing into a measured position.
 *
 * The positions that a reading allows form an arc, which a Gaussian can only approximate by a straight line. It can be
 * linearised at the prediction, as an EKF does, or at the reading, as a converted-measurement filter does. */
#ifndef RELIEF_TRACK_POLAR_H
#define RELIEF_TRACK_POLAR_H

#include <relief/track.h>

#include "track/angles.h"
#include "track/kalman.h"

#define MAX_READING 1e9 /* metres or radians; this keeps every product in the filter finite */
#define MAX_TIME 1e19   /* seconds; any 64-bit stamp is smaller */

/* Sigmas. A prediction that is nearer to the sensor could lie on any side of it, so its bearing means nothing. */
#define MIN_SENSOR_DISTANCE 2

PORTABLE bool is_valid_reading(const relief_reading *reading) {
    double largest =
        max_double(max_double(fabs(reading->sensor_x), fabs(reading->sensor_y)), fabs(reading->sensor_yaw));
    return (fabs(reading->time) <= MAX_TIME) & (reading->range >= 0) & (reading->range <= MAX_READING) &
           (fabs(reading->bearing) <= MAX_READING) & (largest <= MAX_READING) &
           !isnan(reading->sensor_x + reading->sensor_y + reading->sensor_yaw);
}

/* True if the prediction is far enough from the sensor to linearise at. */
PORTABLE bool has_bearing(const gaussian *state, const relief_reading *reading) {
    double x = state->mean[X] - reading->sensor_x;
    double y = state->mean[Y] - reading->sensor_y;
    return x * x + y * y > MIN_SENSOR_DISTANCE * MIN_SENSOR_DISTANCE * (state->cov[X][X] + state->cov[Y][Y]);
}

/* Let J be the Jacobian of range and bearing at the prediction. The result is the prediction plus J^-1 times the
 * residual, with the noise J^-1 R J^-T. A Kalman update with it equals the EKF's update with the reading. */
PORTABLE measurement linearise_at_prediction(const gaussian *state, const relief_reading *reading,
                                             double range_variance, double bearing_variance) {
    double x = state->mean[X] - reading->sensor_x;
    double y = state->mean[Y] - reading->sensor_y;
    double range2 = x * x + y * y;
    double inverse_range2 = 1 / range2;
    double range_ratio = reading->range * inverse_range2 * sqrt(range2);
    double bearing_residual = angle_residual(x, y, reading->bearing + reading->sensor_yaw);
    return (measurement){(reading->sensor_x + range_ratio * x) - bearing_residual * y,
                         (reading->sensor_y + range_ratio * y) + bearing_residual * x,
                         oriented_covariance(x, y, range_variance * inverse_range2, bearing_variance)};
}

/* The mean square of the error in range that linearising causes. At an angle a from the point of contact, the arc lies
 * r a^2 / 2 from its tangent. For a Gaussian angle, the mean of a^4 is three times the squared variance. */
PORTABLE double linearisation_variance(double range2, double bearing_variance) {
    return 0.75 * range2 * bearing_variance * bearing_variance;
}

PORTABLE measurement linearise_at_reading(const relief_reading *reading, double range_variance,
                                          double bearing_variance) {
    unit_vector ray = unit_vector_at(reading->bearing + reading->sensor_yaw);
    double range2 = reading->range * reading->range;
    double along = range_variance + linearisation_variance(range2, bearing_variance);
    /* The second term makes the noise round as the range falls below one sigma, where the bearing says little. */
    double across = (range2 + range_variance) * bearing_variance + max_double(range_variance - range2, 0);
    return (measurement){reading->sensor_x + reading->range * ray.x, reading->sensor_y + reading->range * ray.y,
                         oriented_covariance(ray.x, ray.y, along, across)};
}

#endif
