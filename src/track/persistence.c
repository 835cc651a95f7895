/* Measures the white noise in the readings, and widens an estimate's covariance by the rest of the stated error. */
#include "track/persistence.h"

#include "base/elementary.h"

#define MEMORY 1000     /* samples; enough to measure the white noise to 7%, yet it follows a sensor that changes */
#define MAX_DEVIATION 4 /* sigmas; more than this comes from a manoeuvre or an outlier, and not from noise */

/* In usual intervals. Three readings that span longer have a gap, across which the target does not move straight. */
#define MAX_SPAN 3.5

/* From n samples, the logarithm of the white variance has this standard error, divided by sqrt(n). The figure allows
 * for neighbouring samples sharing two of their readings. */
#define LOG_STANDARD_ERROR 2.0

/* The white variance is taken this many standard errors above what was measured. So a sensor that has only white noise
 * is almost never charged with a bias by chance. */
#define CONFIDENCE 2.5

static located_reading locate(const relief_reading *reading) {
    unit_vector ray = unit_vector_at(reading->bearing + reading->sensor_yaw);
    return (located_reading){reading->time, reading->sensor_x + reading->range * ray.x,
                             reading->sensor_y + reading->range * ray.y, reading->range, ray};
}

/* Compares the middle reading with the straight line, at constant speed, from the first to the last. */
static void add_sample(scatter_sums *sums, const filter_params *params, const located_reading *first,
                       const located_reading *middle, const located_reading *last) {
    double fraction = (middle->time - first->time) / (last->time - first->time);
    double x = (middle->x - first->x) - fraction * (last->x - first->x);
    double y = (middle->y - first->y) - fraction * (last->y - first->y);
    const double offset[READING_AXES] = {x * middle->ray.x + y * middle->ray.y, y * middle->ray.x - x * middle->ray.y};

    /* All three readings add their noise to the offset. */
    double noise_gain = 1 + fraction * fraction + (1 - fraction) * (1 - fraction);
    double range2 = middle->range * middle->range + params->range_variance;
    const double variance[READING_AXES] = {params->range_variance, range2 * params->bearing_variance};

    const double kept = 1 - 1.0 / MEMORY;
    sums->count = kept * sums->count + 1;
    for (int axis = 0; axis < READING_AXES; axis++) {
        double deviation = fabs(offset[axis]) / sqrt(noise_gain * variance[axis]);
        sums->deviation[axis] = kept * sums->deviation[axis] + min_double(deviation, MAX_DEVIATION);
    }
}

void relief_scatter_add(scatter_meter *meter, const filter_params *params, const relief_reading *reading,
                        double interval) {
    located_reading next = locate(reading);
    double span = next.time - meter->previous.time;
    if (meter->held == 2 && span > 0 && span <= MAX_SPAN * interval)
        add_sample(&meter->sums, params, &meter->previous, &meter->latest, &next);
    meter->previous = meter->latest;
    meter->latest = next;
    meter->held = min_int(meter->held + 1, 2);
}

/* The fraction of one axis's stated variance that persists. */
static double persistent_share(const scatter_sums *sums, const filter_params *params, int axis) {
    if (!isnan(params->persistent_share)) return params->persistent_share;
    if (sums->count == 0) return 0;
    /* The mean absolute deviation of a Gaussian is sqrt(2 / pi) sigmas. Manoeuvres sway it less than a mean square. */
    double mean = sums->deviation[axis] / sums->count;
    double white_share = PI / 2 * mean * mean;
    double caution = exponential((float)(CONFIDENCE * LOG_STANDARD_ERROR / sqrt(sums->count)));
    return max_double(1 - caution * white_share, 0);
}

void relief_add_persistent_error(const scatter_sums *sums, const filter_params *params, double sensor_x,
                                 double sensor_y, relief_estimate *estimate) {
    double range_variance = persistent_share(sums, params, RANGE_AXIS) * params->range_variance;
    double bearing_variance = persistent_share(sums, params, BEARING_AXIS) * params->bearing_variance;
    double x = estimate->x - sensor_x;
    double y = estimate->y - sensor_y;
    double range2 = x * x + y * y;
    /* Within a sigma of the sensor, the error in range can point in any direction. */
    symmetric2 bias = range2 > params->range_variance
                          ? oriented_covariance(x, y, range_variance / range2, bearing_variance)
                          : (symmetric2){range_variance, 0, range_variance};
    estimate->covariance[X][X] += bias.xx;
    estimate->covariance[X][Y] += bias.xy;
    estimate->covariance[Y][X] += bias.xy;
    estimate->covariance[Y][Y] += bias.yy;
}
