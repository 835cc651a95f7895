/* The loops of the EKF's fast path. */
#include "track/cpu/stages.h"

static bool step_one(gaussian *state, const filter_params *params, const relief_reading *reading, double dt,
                     relief_estimate *estimate) {
    gaussian next;
    copy_cv_state(&next, state);
    if (!ekf_fast_step(&next, params, reading, dt)) return false;
    copy_cv_state(state, &next);
    if (estimate) write_estimate(&next, reading->time, RELIEF_READING_USED, estimate);
    return true;
}

/* Returns a word that is not 0 if the condition holds. Every vector unit can OR such words over a loop, but not bools.
 */
PORTABLE uint64_t flag_of(bool condition) {
    double value = condition ? 1 : 0;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static bool all_valid(const relief_sweep *sweep, size_t tracks) {
    uint64_t any_invalid = 0;
    for (size_t i = 0; i < tracks; i++) {
        relief_reading reading = {.range = sweep->ranges[i], .bearing = sweep->bearings[i]};
        bool was_seen = reading.range == reading.range; /* false for NaN */
        any_invalid |= flag_of(!is_valid_reading(&reading) & was_seen);
    }
    return !any_invalid;
}

static bool step_block(track_block *restrict block, const filter_params *restrict params,
                       const relief_sweep *restrict sweep) {
    const double *restrict ranges = sweep->ranges;
    const double *restrict bearings = sweep->bearings;
    for (int lane = 0; lane < LANES; lane++) {
        relief_reading reading = reading_of(sweep, ranges[lane], bearings[lane]);
        gaussian state = read_lane(block, lane);
        bool is_stepped = ekf_fast_step(&state, params, &reading, reading.time - block->time[lane]);
        double use_otherwise = reading.range >= 0 ? RELIEF_READING_WILD : RELIEF_READING_ABSENT;
        write_lane_if(is_stepped, block, lane, &state);
        block->time[lane] = is_stepped ? reading.time : block->time[lane];
        block->outliers[lane] = is_stepped ? 0 : block->outliers[lane];
        block->use[lane] = is_stepped ? RELIEF_READING_USED : use_otherwise;
    }
    uint64_t any_left = 0;
    for (int lane = 0; lane < LANES; lane++)
        any_left |= flag_of(block->use[lane] == RELIEF_READING_WILD);
    return any_left;
}

const track_stages SIMD_NAME(relief_track_stages) = {step_one, all_valid, step_block};
