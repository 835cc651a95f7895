#include "track/cpu/stages.h"

static bool all_sound(const relief_sweep *sweep, size_t tracks) {
    double unsound = 0;
    uint64_t any = 0, bits;
    for (size_t i = 0; i < tracks; i++) {
        relief_reading reading = {.range = sweep->ranges[i], .bearing = sweep->bearings[i]};
        unsound = is_sound(&reading) | isnan(reading.range) ? 0 : 1;
        memcpy(&bits, &unsound, sizeof bits);
        any |= bits;
    }
    return !any;
}

static int64_t step_block(track_block *restrict block, const tuning *restrict t, const relief_sweep *restrict sweep) {
    const double *restrict ranges = sweep->ranges, *restrict bearings = sweep->bearings;
    int64_t left = 0;
    for (int lane = 0; lane < LANES; lane++) {
        relief_reading reading = reading_of(sweep, ranges[lane], bearings[lane]);
        gaussian g = read_lane(block, lane);
        bool usual = ekf_usual_step(&g, t, &reading, reading.time - block->time[lane]), seen = reading.range >= 0;
        write_lane_if(usual, block, lane, &g);
        block->time[lane] = usual ? reading.time : block->time[lane];
        block->wild[lane] = usual ? 0 : block->wild[lane];
        block->use[lane] = usual ? RELIEF_READING_USED : seen ? RELIEF_READING_WILD : RELIEF_READING_ABSENT;
        left += seen & !usual;
    }
    return left;
}

const track_stages SIMD_NAME(relief_track_stages) = {all_sound, step_block};
