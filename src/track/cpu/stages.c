#include "track/cpu/stages.h"

static bool step_one(gaussian *g, const tuning *t, const relief_reading *reading, double dt,
                     relief_estimate *estimate) {
    gaussian next;
    copy_straight(&next, g);
    if (!ekf_usual_step(&next, t, reading, dt)) return false;
    copy_straight(g, &next);
    if (estimate) describe(&next, reading->time, RELIEF_READING_USED, estimate);
    return true;
}

/* Not 0 if it holds. Unlike a bool, these can be joined over a loop in any vector unit. */
PORTABLE uint64_t flag_of(bool condition) {
    double value = condition ? 1 : 0;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static bool all_sound(const relief_sweep *sweep, size_t tracks) {
    uint64_t unsound = 0;
    for (size_t i = 0; i < tracks; i++) {
        relief_reading reading = {.range = sweep->ranges[i], .bearing = sweep->bearings[i]};
        unsound |= flag_of(!is_sound(&reading) & (reading.range == reading.range));
    }
    return !unsound;
}

static bool step_block(track_block *restrict block, const tuning *restrict t, const relief_sweep *restrict sweep) {
    const double *restrict ranges = sweep->ranges, *restrict bearings = sweep->bearings;
    uint64_t any_left = 0;
    for (int lane = 0; lane < LANES; lane++) {
        relief_reading reading = reading_of(sweep, ranges[lane], bearings[lane]);
        gaussian g = read_lane(block, lane);
        bool usual = ekf_usual_step(&g, t, &reading, reading.time - block->time[lane]);
        double otherwise = reading.range >= 0 ? RELIEF_READING_WILD : RELIEF_READING_ABSENT;
        write_lane_if(usual, block, lane, &g);
        block->time[lane] = usual ? reading.time : block->time[lane];
        block->wild[lane] = usual ? 0 : block->wild[lane];
        block->use[lane] = usual ? RELIEF_READING_USED : otherwise;
    }
    for (int lane = 0; lane < LANES; lane++)
        any_left |= flag_of(block->use[lane] == RELIEF_READING_WILD);
    return any_left;
}

const track_stages SIMD_NAME(relief_track_stages) = {step_one, all_sound, step_block};
