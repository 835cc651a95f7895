/* The EKF's fast path, for one track and for a block of tracks. It is built once for each vector instruction set. */
#ifndef RELIEF_TRACK_CPU_STAGES_H
#define RELIEF_TRACK_CPU_STAGES_H

#include "base/simd.h"
#include "track/ekf.h"

enum {
    LANES = 32,                                /* tracks in a block: four of the widest vectors */
    COV_ELEMENTS = CV_DIMS * (CV_DIMS + 1) / 2 /* only the lower triangle of a covariance is stored */
};

/* Tracks as a struct of arrays, with one lane for each. A track stays at the time of its last reading.
 * The last two arrays hold integers as doubles, because SSE2 cannot select integers by comparing doubles. */
typedef struct track_block {
    _Alignas(64) double time[LANES]; /* NaN until the track starts */
    double mean[CV_DIMS][LANES];
    double cov[COV_ELEMENTS][LANES];
    double outliers[LANES]; /* rejected readings in a row */
    double use[LANES];      /* a relief_reading_use */
} track_block;

PORTABLE int triangle_index(int row, int column) { return row * (row + 1) / 2 + column; }

PORTABLE gaussian read_lane(const track_block *block, int lane) {
    gaussian state;
    FOR_DIMS (i, 0, CV_DIMS) {
        state.mean[i] = block->mean[i][lane];
        FOR_DIMS (j, 0, i + 1) {
            set_covariance(&state, i, j, block->cov[triangle_index(i, j)][lane]);
        }
    }
    return state;
}

/* This selects instead of branching, so that a loop over lanes vectorises. */
PORTABLE void write_lane_if(bool condition, track_block *block, int lane, const gaussian *state) {
    FOR_DIMS (i, 0, CV_DIMS) {
        block->mean[i][lane] = condition ? state->mean[i] : block->mean[i][lane];
        FOR_DIMS (j, 0, i + 1) {
            double *stored = &block->cov[triangle_index(i, j)][lane];
            *stored = condition ? state->cov[i][j] : *stored;
        }
    }
}

PORTABLE relief_reading reading_of(const relief_sweep *sweep, double range, double bearing) {
    return (relief_reading){sweep->time, range, bearing, sweep->sensor_x, sweep->sensor_y, sweep->sensor_yaw};
}

typedef struct track_stages {
    /* Returns false, and changes nothing, if the reading needs the general path. `estimate` may be NULL. */
    bool (*step_one)(gaussian *state, const filter_params *params, const relief_reading *reading, double dt,
                     relief_estimate *estimate);

    /* True if every range is NaN, or is valid together with its bearing. */
    bool (*all_valid)(const relief_sweep *sweep, size_t tracks);

    /* Steps the tracks whose readings are ordinary. A track that needs the general path is left unchanged, and is
     * marked RELIEF_READING_WILD. Returns true if there is any such track. */
    bool (*step_block)(track_block *block, const filter_params *params, const relief_sweep *sweep);
} track_stages;

extern const track_stages SIMD_BUILDS(relief_track_stages);

#endif
