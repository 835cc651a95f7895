/* The textbook filter's usual step, and a batch's loops over it. They are built once for each vector instruction set.
 */
#ifndef RELIEF_TRACK_CPU_STAGES_H
#define RELIEF_TRACK_CPU_STAGES_H

#include "base/simd.h"
#include "track/ekf.h"

enum { LANES = 32, TRIANGLE = STRAIGHT_PARTS * (STRAIGHT_PARTS + 1) / 2 };

/* Tracks side by side. Each stays at the time of its last reading. */
typedef struct track_block {
    _Alignas(64) double time[LANES]; /* NaN until the track starts */
    double mean[STRAIGHT_PARTS][LANES], cov[TRIANGLE][LANES];
    double wild[LANES], use[LANES]; /* whole numbers; SSE2 cannot choose among integers by comparing doubles */
} track_block;

PORTABLE gaussian read_lane(const track_block *block, int lane) {
    gaussian g;
    EACH_PART(i, 0, STRAIGHT_PARTS) {
        g.mean[i] = block->mean[i][lane];
        EACH_PART(j, 0, i + 1) set_covariance(&g, i, j, block->cov[i * (i + 1) / 2 + j][lane]);
    }
    return g;
}

PORTABLE void write_lane_if(bool wanted, track_block *block, int lane, const gaussian *g) {
    EACH_PART(i, 0, STRAIGHT_PARTS) {
        block->mean[i][lane] = wanted ? g->mean[i] : block->mean[i][lane];
        EACH_PART(j, 0, i + 1) {
            double *kept = &block->cov[i * (i + 1) / 2 + j][lane];
            *kept = wanted ? g->cov[i][j] : *kept;
        }
    }
}

PORTABLE relief_reading reading_of(const relief_sweep *s, double range, double bearing) {
    return (relief_reading){s->time, range, bearing, s->sensor_x, s->sensor_y, s->sensor_yaw};
}

typedef struct track_stages {
    /* False, with nothing changed, if the reading is not usual. */
    bool (*step_one)(gaussian *g, const tuning *t, const relief_reading *reading, double dt, relief_estimate *estimate);

    bool (*all_sound)(const relief_sweep *sweep, size_t tracks);

    /* Steps the tracks whose readings are usual. Those that need other care are left as they were, and
     * marked RELIEF_READING_WILD. True if there are any. */
    bool (*step_block)(track_block *block, const tuning *t, const relief_sweep *sweep);
} track_stages;

extern const track_stages SIMD_BUILDS(relief_track_stages);

#endif
