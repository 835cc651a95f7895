/* A tracker's inside, for the smoother and the batch. */
#ifndef RELIEF_TRACK_TRACKER_H
#define RELIEF_TRACK_TRACKER_H

#include "base/error.h"
#include "track/belief.h"
#include "track/cpu/stages.h"

/* Wild readings feed a rival track. If they agree with each other, it is the track that was wrong. */
struct relief_tracker {
    const track_stages *stages;
    tuning tuning;
    size_t wild; /* readings in a row that the track has refused; the rival means nothing while this is 0 */
    belief track, rival;
};

/* Checks the settings, and readies a tracker that has not started. */
relief_status relief_tracker_prepare(relief_tracker *tracker, const relief_track_config *config, relief_error *error);

/* These two trust their arguments. */
relief_reading_use relief_tracker_step(relief_tracker *tracker, const relief_reading *reading);
void relief_belief_predict(belief *b, const tuning *t, double time);

void relief_belief_describe(const belief *b, relief_reading_use use, relief_estimate *estimate);

#endif
