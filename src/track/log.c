/* A whole log of readings: filtered, or smoothed by joining a filter that runs forwards with one that runs backwards
 * (Fraser and Potter, 1969). Unlike a smoother that only revises the forward pass, this finds manoeuvres and wild
 * readings afresh from their far side. */
#include <stdlib.h>

#include "track/tracker.h"

/* The forward pass is kept only at the start of each stretch, and run again when the backward pass gets there. */
enum { STRETCH = 256 };

/* Passes that differ by more than twice the gate are not on the same track. */
enum { SQUARED_GATES_APART = 4 };

static relief_status filter_all(relief_tracker *tracker, const relief_reading *readings, size_t count,
                                relief_estimate *estimates, relief_tracker *stretch_starts, relief_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (stretch_starts && i % STRETCH == 0) stretch_starts[i / STRETCH] = *tracker;
        TRY_AT(relief_tracker_add(tracker, &readings[i], &estimates[i], error), error, "reading %zu", i);
    }
    return RELIEF_OK;
}

relief_status relief_track_filter(const relief_track_config *config, const relief_reading *readings, size_t count,
                                  relief_estimate *estimates, relief_error *error) {
    relief_tracker tracker;
    TRY(relief_tracker_prepare(&tracker, config, error));
    return filter_all(&tracker, readings, count, estimates, NULL, error);
}

/* `b` as a filter that runs the other way would hold it. */
static void reverse_time(const belief *b, belief *reversed) {
    reversed->time = -b->time, reversed->modes = b->modes;
    for (int m = 0; m < b->modes; m++) {
        gaussian *g = &reversed->given[m];
        *g = b->given[relief_mode_reversed(m)], reversed->weights[m] = b->weights[relief_mode_reversed(m)];
        EACH_PART(i, VX, TURNING_PARTS) {
            g->mean[i] = -g->mean[i];
            EACH_PART(j, X, VX) set_covariance(g, i, j, -g->cov[i][j]);
        }
    }
}

/* Multiplies `a` by `b`. Returns how many squared sigmas apart they were, and gives the density at none.
 * With L D L' the sum of their covariances, each of the product's terms has the form (L^-1 p)' D^-1 (L^-1 q). */
PORTABLE double multiply(gaussian *a, const gaussian *b, int parts, double *peak) {
    double sum[TURNING_PARTS][TURNING_PARTS], apart[TURNING_PARTS], squared_sigmas = 0, volume = 1;
    gaussian first = *a, second = *b;
    EACH_PART(i, 0, parts) {
        apart[i] = b->mean[i] - a->mean[i];
        EACH_PART(j, 0, parts) sum[i][j] = a->cov[i][j] + b->cov[i][j], a->cov[i][j] = 0;
    }
    EACH_PART(k, 0, parts) {
        double inverse = 1 / sum[k][k];
        squared_sigmas += apart[k] * apart[k] * inverse, volume *= sum[k][k];
        EACH_PART(i, 0, parts) {
            double gain = first.cov[k][i] * inverse;
            a->mean[i] += gain * apart[k];
            EACH_PART(j, i, parts) set_covariance(a, i, j, a->cov[i][j] + gain * second.cov[k][j]);
        }
        EACH_PART(i, k + 1, parts) {
            double share = sum[k][i] * inverse;
            apart[i] -= share * apart[k];
            EACH_PART(j, 0, parts) {
                sum[i][j] -= share * sum[k][j];
                first.cov[i][j] -= share * first.cov[k][j], second.cov[i][j] -= share * second.cov[k][j];
            }
        }
    }
    *peak = 1 / sqrt(volume);
    return squared_sigmas;
}

/* Joins what the past and the future say of one moment, mode by mode. Returns how many squared sigmas they differ by.
 */
static double join(belief *past, const belief *future) {
    double squared_sigmas[MODES], total = 0;
    for (int m = 0; m < future->modes; m++) {
        double peak;
        gaussian *g = &past->given[m];
        squared_sigmas[m] = relief_mode_parts(m) == TURNING_PARTS
                                ? multiply(g, &future->given[m], TURNING_PARTS, &peak)
                                : multiply(g, &future->given[m], STRAIGHT_PARTS, &peak);
        /* Both sides have counted how common the mode is. */
        total += past->weights[m] *= peak * future->weights[m] / relief_mode_prior(past, m);
    }
    for (int m = 0; m < future->modes; m++)
        past->weights[m] /= total;
    return relief_reweigh(past->weights, squared_sigmas, future->modes);
}

/* Steps the backward pass, and revises the estimate of the forward one, whose belief at this reading is `past`. */
static void smooth_one(relief_tracker *backward, belief *past, relief_reading reading, relief_estimate *estimate) {
    const tuning *t = &backward->tuning;
    belief future;
    reading.time = -reading.time;
    bool reaches = is_within_reach(&backward->track, reading.time);
    if (reaches) relief_belief_predict(&backward->track, t, reading.time), reverse_time(&backward->track, &future);
    bool refused = relief_tracker_step(backward, &reading) == RELIEF_READING_WILD;
    if (!reaches) return;
    if (join(past, &future) <= SQUARED_GATES_APART * t->squared_gate && all_intact(past)) {
        relief_belief_describe(past, estimate->use, estimate);
        return;
    }
    /* One of the two has lost the track, or began on a wild reading. */
    bool past_is_doubtful = past->age < t->lost_after || (estimate->use == RELIEF_READING_WILD && !refused);
    if (!past_is_doubtful || backward->track.age < t->lost_after) return;
    reverse_time(&backward->track, &future);
    relief_belief_describe(&future, refused ? RELIEF_READING_WILD : RELIEF_READING_USED, estimate);
}

relief_status relief_track_smooth(const relief_track_config *config, const relief_reading *readings, size_t count,
                                  relief_estimate *estimates, relief_error *error) {
    relief_tracker forward, backward;
    TRY(relief_tracker_prepare(&forward, config, error));
    backward = forward;
    relief_tracker *starts = calloc(count / STRETCH + 1, sizeof *starts);
    belief *pasts = malloc(STRETCH * sizeof *pasts);
    relief_status status =
        starts && pasts ? filter_all(&forward, readings, count, estimates, starts, error) : OUT_OF_MEMORY(error);
    for (size_t end = count, first; status == RELIEF_OK && end > 0; end = first) {
        first = (end - 1) / STRETCH * STRETCH;
        forward = starts[first / STRETCH];
        for (size_t i = first; i < end; i++)
            relief_tracker_step(&forward, &readings[i]), pasts[i - first] = forward.track;
        for (size_t i = end; i-- > first;)
            smooth_one(&backward, &pasts[i - first], readings[i], &estimates[i]);
    }
    free(starts), free(pasts);
    return status;
}
