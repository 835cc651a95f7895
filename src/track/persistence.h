/* Errors that persist from one reading to the next.
 *
 * A real sensor's error is partly white noise, and partly a bias that changes slowly, from calibration or from the
 * angle of view. A filter averages the white noise away, but it cannot tell the bias from the target's own motion. So
 * the bias stays in the estimate, and must stay in its covariance.
 *
 * The two sigmas state the whole error. The white part shows in how far each reading lies from the line between its two
 * neighbours. Whatever that scatter does not account for is taken to persist. */
#ifndef RELIEF_TRACK_PERSISTENCE_H
#define RELIEF_TRACK_PERSISTENCE_H

#include "track/ekf.h"

enum { RANGE_AXIS, BEARING_AXIS, READING_AXES };

/* Running sums, in which old samples fade. A sample is a reading's distance from that line, in sigmas. */
typedef struct scatter_sums {
    double count;
    double deviation[READING_AXES];
} scatter_sums;

/* A reading as a position in the world. */
typedef struct located_reading {
    double time;
    double x, y;
    double range;
    unit_vector ray;
} located_reading;

/* A struct of all zeros has seen no reading. It describes the sensor, so it outlasts a restart of the track. */
typedef struct scatter_meter {
    scatter_sums sums;
    int held; /* how many of the two readings below are valid */
    located_reading latest, previous;
} scatter_meter;

/* Takes a reading that was not an outlier. `interval` is the usual number of seconds between readings. */
void relief_scatter_add(scatter_meter *meter, const filter_params *params, const relief_reading *reading,
                        double interval);

/* Pools the evidence of two separate sets of readings. */
static inline scatter_sums pooled_scatter(scatter_sums first, scatter_sums second) {
    first.count += second.count;
    for (int axis = 0; axis < READING_AXES; axis++)
        first.deviation[axis] += second.deviation[axis];
    return first;
}

/* Adds the persistent error of a sensor at (sensor_x, sensor_y) to the covariance of the estimate's position. */
void relief_add_persistent_error(const scatter_sums *sums, const filter_params *params, double sensor_x,
                                 double sensor_y, relief_estimate *estimate);

#endif
