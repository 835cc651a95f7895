/* A range and bearing, restated as a position. The arc of places that they allow must be straightened somewhere:
 * at the prediction, as the textbook does, or at the reading itself. */
#ifndef RELIEF_TRACK_POLAR_H
#define RELIEF_TRACK_POLAR_H

#include <relief/track.h>

#include "track/angles.h"
#include "track/kalman.h"

#define FURTHEST_READING 1e9 /* metres or radians: keeps every product finite */
#define LATEST_TIME 1e19     /* seconds */

PORTABLE bool is_sound(const relief_reading *r) {
    double largest = max_double(max_double(fabs(r->sensor_x), fabs(r->sensor_y)), fabs(r->sensor_yaw));
    return (fabs(r->time) <= LATEST_TIME) & (r->range >= 0) & (r->range <= FURTHEST_READING) &
           (fabs(r->bearing) <= FURTHEST_READING) & (largest <= FURTHEST_READING) &
           !isnan(r->sensor_x + r->sensor_y + r->sensor_yaw);
}

/* Whether the prediction lies clear of the sensor by two sigmas. If not, it has no bearing to speak of. */
PORTABLE bool has_bearing(const gaussian *g, const relief_reading *r) {
    double x = g->mean[X] - r->sensor_x, y = g->mean[Y] - r->sensor_y;
    return x * x + y * y > 4 * (g->cov[X][X] + g->cov[Y][Y]);
}

/* With J the Jacobian of range and bearing at the prediction, this is the prediction plus J^-1 times the residual,
 * with noise J^-1 R J^-T. To correct by it is the extended Kalman filter's update. */
PORTABLE fix fix_at_prediction(const gaussian *g, const relief_reading *r, double range_variance,
                               double bearing_variance) {
    double x = g->mean[X] - r->sensor_x, y = g->mean[Y] - r->sensor_y, square = x * x + y * y, inverse = 1 / square;
    double stretch = r->range * inverse * sqrt(square);
    double turn = angle_from(x, y, r->bearing + r->sensor_yaw);
    return (fix){(r->sensor_x + stretch * x) - turn * y, (r->sensor_y + stretch * y) + turn * x,
                 spread_along(x, y, range_variance * inverse, bearing_variance)};
}

/* The arc leaves a tangent by half the square of the distance along it over the range: this is that error's mean
 * square. */
PORTABLE double variance_of_curve(double squared_range, double bearing_variance) {
    return 0.75 * squared_range * bearing_variance * bearing_variance;
}

PORTABLE fix fix_at_reading(const relief_reading *r, double range_variance, double bearing_variance) {
    unit_vector u = towards(r->bearing + r->sensor_yaw);
    double square = r->range * r->range;
    /* Within a sigma of the sensor the bearing fades, and at no range it says nothing. */
    double across = (square + range_variance) * bearing_variance + max_double(range_variance - square, 0);
    return (fix){r->sensor_x + r->range * u.x, r->sensor_y + r->range * u.y,
                 spread_along(u.x, u.y, range_variance + variance_of_curve(square, bearing_variance), across)};
}

#endif
