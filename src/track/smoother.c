/* Filters or smooths a whole log of readings.
 *
 * The smoother is the two-filter smoother of Fraser and Potter (1969): it fuses a filter that runs forwards with one
 * that runs backwards. A Rauch-Tung-Striebel smoother would only revise the forward pass. The backward filter also
 * detects each manoeuvre and each outlier again, from the other side. */
#include <stdlib.h>

#include "track/imm.h"
#include "track/tracker.h"

/* To save memory, the forward filter is stored only once in this many readings. The backward pass recomputes the
 * beliefs in between when it needs them. */
enum { CHECKPOINT_INTERVAL = 256 };

/* Two filters that differ by more than this many gates are not following the same target. */
enum { MAX_GATES_APART = 2 };

/* `checkpoints` may be NULL. */
static relief_status filter_forwards(relief_tracker *tracker, const relief_reading *readings, size_t count,
                                     relief_estimate *estimates, relief_tracker *checkpoints, relief_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (checkpoints && i % CHECKPOINT_INTERVAL == 0) checkpoints[i / CHECKPOINT_INTERVAL] = *tracker;
        TRY_AT(relief_tracker_add(tracker, &readings[i], &estimates[i], error), error, "reading %zu", i);
    }
    return RELIEF_OK;
}

relief_status relief_track_filter(const relief_track_config *config, const relief_reading *readings, size_t count,
                                  relief_estimate *estimates, relief_error *error) {
    relief_tracker tracker;
    TRY(relief_tracker_init(&tracker, config, error));
    return filter_forwards(&tracker, readings, count, estimates, NULL, error);
}

/* Converts a belief to the other direction of time. The velocity and the turn rate change their signs. */
static void reverse_time(const belief *track, belief *reversed) {
    reversed->time = -track->time;
    reversed->modes = track->modes;
    for (int m = 0; m < track->modes; m++) {
        gaussian *state = &reversed->states[m];
        *state = track->states[relief_imm_reversed_mode(m)];
        reversed->weights[m] = track->weights[relief_imm_reversed_mode(m)];
        FOR_DIMS (i, VX, CT_DIMS) {
            state->mean[i] = -state->mean[i];
            FOR_DIMS (j, 0, POSITION_DIMS) {
                set_covariance(state, i, j, -state->cov[i][j]);
            }
        }
    }
}

/* Replaces `product` by its product with `factor`. Returns the squared Mahalanobis distance between the two, and sets
 * `peak` to the likelihood that they would have at a distance of 0.
 *
 * Gaussian elimination factors the sum of the two covariances as L D L'. Each term of the result has the form
 * (L^-1 p)' D^-1 (L^-1 q), so the same row operations are applied to both covariances and to the difference. */
PORTABLE double multiply_gaussians(gaussian *product, const gaussian *factor, int dims, double *peak) {
    gaussian first = *product;
    gaussian second = *factor;
    double sum[CT_DIMS][CT_DIMS];
    double difference[CT_DIMS];
    FOR_DIMS (i, 0, dims) {
        difference[i] = factor->mean[i] - product->mean[i];
        FOR_DIMS (j, 0, dims) {
            sum[i][j] = product->cov[i][j] + factor->cov[i][j];
            product->cov[i][j] = 0;
        }
    }
    double mahalanobis2 = 0;
    double sum_determinant = 1;
    FOR_DIMS (k, 0, dims) {
        double inverse_pivot = 1 / sum[k][k];
        mahalanobis2 += difference[k] * difference[k] * inverse_pivot;
        sum_determinant *= sum[k][k];
        FOR_DIMS (i, 0, dims) {
            double gain = first.cov[k][i] * inverse_pivot;
            product->mean[i] += gain * difference[k];
            FOR_DIMS (j, i, dims) {
                set_covariance(product, i, j, product->cov[i][j] + gain * second.cov[k][j]);
            }
        }
        FOR_DIMS (i, k + 1, dims) {
            double multiplier = sum[k][i] * inverse_pivot;
            difference[i] -= multiplier * difference[k];
            FOR_DIMS (j, 0, dims) {
                sum[i][j] -= multiplier * sum[k][j];
                first.cov[i][j] -= multiplier * first.cov[k][j];
                second.cov[i][j] -= multiplier * second.cov[k][j];
            }
        }
    }
    *peak = 1 / sqrt(sum_determinant);
    return mahalanobis2;
}

/* Fuses the backward filter's belief into the forward one's, mode by mode. Returns the squared Mahalanobis distance
 * between the two. */
static double fuse(belief *past, const belief *future) {
    double mahalanobis2[MODES];
    double total = 0;
    for (int m = 0; m < future->modes; m++) {
        double peak;
        gaussian *state = &past->states[m];
        mahalanobis2[m] = relief_imm_mode_dims(m) == CT_DIMS
                              ? multiply_gaussians(state, &future->states[m], CT_DIMS, &peak)
                              : multiply_gaussians(state, &future->states[m], CV_DIMS, &peak);
        /* Both filters have included the mode's prior, so it is divided out once. */
        past->weights[m] *= peak * future->weights[m] / relief_imm_mode_prior(past, m);
        total += past->weights[m];
    }
    for (int m = 0; m < future->modes; m++)
        past->weights[m] /= total;
    return apply_likelihoods(past->weights, mahalanobis2, future->modes);
}

/* What the forward filter knew just after one reading. */
typedef struct forward_state {
    belief track;
    scatter_sums scatter;
} forward_state;

/* Steps the backward filter, and replaces the forward filter's estimate. `past` is the forward belief at the reading.
 * Returns false if the forward estimate is better left as it is. */
static bool revise_estimate(relief_tracker *backward, belief *past, relief_reading reading, relief_estimate *estimate) {
    const filter_params *params = &backward->params;
    reading.time = -reading.time;
    if (!can_predict_to(&backward->track, reading.time)) {
        relief_tracker_step(backward, &reading);
        return false;
    }

    /* `past` already holds this reading, so the backward belief is taken before its update. */
    belief future;
    relief_belief_predict(&backward->track, params, reading.time);
    reverse_time(&backward->track, &future);
    bool is_rejected = relief_tracker_step(backward, &reading) == RELIEF_READING_WILD;
    if (fuse(past, &future) <= MAX_GATES_APART * MAX_GATES_APART * params->gate2 && is_valid_belief(past)) {
        relief_belief_to_estimate(past, estimate->use, estimate);
        return true;
    }

    /* One of the two filters has lost the track, or has started on an outlier. Use the one that is more credible. */
    bool past_is_doubtful = past->age < params->lost_after || (estimate->use == RELIEF_READING_WILD && !is_rejected);
    if (!past_is_doubtful || backward->track.age < params->lost_after) return false;
    reverse_time(&backward->track, &future);
    relief_belief_to_estimate(&future, is_rejected ? RELIEF_READING_WILD : RELIEF_READING_USED, estimate);
    return true;
}

static void smooth_reading(relief_tracker *backward, forward_state *past, const relief_reading *reading,
                           relief_estimate *estimate) {
    scatter_sums scatter = pooled_scatter(past->scatter, backward->scatter.sums);
    /* Both filters see the same persistent error, so it is added once, after they are fused. */
    if (revise_estimate(backward, &past->track, *reading, estimate) && backward->params.model == RELIEF_TRACK_IMM)
        relief_add_persistent_error(&scatter, &backward->params, reading->sensor_x, reading->sensor_y, estimate);
}

/* `pasts` has room for the forward beliefs between two checkpoints. */
static void smooth_backwards(relief_tracker *backward, const relief_tracker *checkpoints, forward_state *pasts,
                             const relief_reading *readings, size_t count, relief_estimate *estimates) {
    size_t end = count;
    while (end > 0) {
        size_t checkpoint = (end - 1) / CHECKPOINT_INTERVAL;
        size_t first = checkpoint * CHECKPOINT_INTERVAL;
        relief_tracker forward = checkpoints[checkpoint];
        for (size_t i = first; i < end; i++) {
            relief_tracker_step(&forward, &readings[i]);
            pasts[i - first] = (forward_state){forward.track, forward.scatter.sums};
        }
        for (size_t i = end; i-- > first;)
            smooth_reading(backward, &pasts[i - first], &readings[i], &estimates[i]);
        end = first;
    }
}

relief_status relief_track_smooth(const relief_track_config *config, const relief_reading *readings, size_t count,
                                  relief_estimate *estimates, relief_error *error) {
    relief_tracker forward;
    TRY(relief_tracker_init(&forward, config, error));
    relief_tracker backward = forward;
    relief_tracker *checkpoints = calloc(count / CHECKPOINT_INTERVAL + 1, sizeof *checkpoints);
    forward_state *pasts = malloc(CHECKPOINT_INTERVAL * sizeof *pasts);
    relief_status status = checkpoints && pasts ? RELIEF_OK : OUT_OF_MEMORY(error);
    if (status == RELIEF_OK) status = filter_forwards(&forward, readings, count, estimates, checkpoints, error);
    if (status == RELIEF_OK) smooth_backwards(&backward, checkpoints, pasts, readings, count, estimates);
    free(checkpoints);
    free(pasts);
    return status;
}
