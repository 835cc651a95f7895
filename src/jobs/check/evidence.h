/* What a sensor's thumbnails say about each hypothesis: whether they agree with each other, and where the floor is. */
#ifndef RELIEF_JOBS_CHECK_EVIDENCE_H
#define RELIEF_JOBS_CHECK_EVIDENCE_H

#include "jobs/check/hypotheses.h"
#include "jobs/check/thumbnail.h"

/* The sums are of shares from 0 to 1, so each is divided by the number of thumbnails or of pairs. */
typedef struct hypothesis_evidence {
    /* Sums over thumbnails */
    double floor;   /* probes on surfaces that face roughly up */
    double level;   /* probes on surfaces that face straight up */
    double ground;  /* probes of the floor that lie where the robot's wheels or feet should be */
    double raised;  /* probes of the floor that lie above that, which would bury the robot */
    double upright; /* thumbnails whose sensor is the usual way up */
    double base_upright;

    /* Counts of pairs, and a sum over them. Each compares the hypothesis with the rig as given. */
    int wins;       /* upright things that the sensor has passed fit clearly better */
    int loose_wins; /* much of the view fits better. Poor odometry can cause that, so it is never enough alone. */
    int losses;     /* it fits worse */
    double gain;    /* probes that now fit, less those that no longer do */
} hypothesis_evidence;

typedef struct sensor_evidence {
    hypothesis_list hypotheses;
    hypothesis_evidence of[MAX_HYPOTHESES];
    int thumbnails, pairs;
    int contradicting_pairs; /* with the rig as given */
} sensor_evidence;

/* `ground_level` is the ground's z in the base frame, in metres. */
void relief_evidence_add_floor(sensor_evidence *evidence, const thumbnail *frame, double ground_level);

/* The two frames are of one sensor, which has moved a little between them. With `needs_overlap`, a pair that shares
 * little of its view is not added, and the result is false. */
bool relief_evidence_add_pair(sensor_evidence *evidence, const thumbnail *first, const thumbnail *second,
                              bool needs_overlap);

#endif
