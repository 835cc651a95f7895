/* The inside of a tracker, which the smoother and the batch also use. */
#ifndef RELIEF_TRACK_TRACKER_H
#define RELIEF_TRACK_TRACKER_H

#include "base/error.h"
#include "track/belief.h"
#include "track/cpu/stages.h"
#include "track/persistence.h"

/* Outliers, which the public API calls wild readings, feed a tentative track. If they agree with each other, then the
 * main track was wrong, and the tentative one replaces it. */
struct relief_tracker {
    const track_stages *stages;
    filter_params params;
    size_t outliers; /* readings in a row that `track` has rejected */
    belief track;
    belief tentative; /* has no meaning while `outliers` is 0 */

    /* Only the IMM filter uses these. The EKF stays the textbook filter, whose errors are all white. */
    scatter_meter scatter;
    double sensor_x, sensor_y; /* at the latest reading */
};

/* Checks the settings, and initialises a tracker that has not started. */
relief_status relief_tracker_init(relief_tracker *tracker, const relief_track_config *config, relief_error *error);

/* These two do not check their arguments. */
relief_reading_use relief_tracker_step(relief_tracker *tracker, const relief_reading *reading);
void relief_belief_predict(belief *track, const filter_params *params, double time);

void relief_belief_to_estimate(const belief *track, relief_reading_use use, relief_estimate *estimate);

#endif
