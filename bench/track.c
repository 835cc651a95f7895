/* Times the tracker's C API: one track at a time, a whole log, and batches from small to large.
 * Each figure is the least of several rounds, in nanoseconds a reading, on one thread. */
#include <relief/track.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/portable.h"
#include "sim/target.h"

enum { READINGS = 10000, ROUNDS = 15, SWEEPS = 40, WARM_SWEEPS = 10 };

static relief_reading readings[READINGS];
static relief_estimate estimates[READINGS];
static double truth[READINGS][2];
static relief_error error;

static void check(relief_status status) {
    if (status != RELIEF_OK) fprintf(stderr, "%s\n", error.message), exit(1);
}

static relief_status track_live(const relief_track_config *config, const relief_reading *each, size_t count,
                                relief_estimate *latest, relief_error *failure) {
    relief_tracker *tracker;
    check(relief_tracker_create(config, &tracker, failure));
    for (size_t i = 0; i < count; i++)
        check(relief_tracker_add(tracker, &each[i], latest, failure));
    relief_tracker_destroy(tracker);
    return RELIEF_OK;
}

static double time_log(const relief_track_config *config, __typeof__(track_live) *track) {
    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = nanoseconds_now();
        check(track(config, readings, READINGS, estimates, &error));
        least = fmin(least, (double)(nanoseconds_now() - start) / READINGS);
    }
    return least;
}

/* Each track follows its own part of the one voyage. */
static double time_batch(const relief_track_config *config, size_t tracks, double interval) {
    relief_track_batch *batch;
    check(relief_track_batch_create(config, tracks, &batch, &error));
    double *ranges = malloc(2 * tracks * sizeof *ranges), least = INFINITY;
    if (!ranges) exit(1);
    relief_sweep sweep = {.ranges = ranges, .bearings = ranges + tracks};
    for (int k = 0; k < SWEEPS; k++, sweep.time += interval) {
        for (size_t i = 0; i < tracks; i++) {
            const relief_reading *r = &readings[i * 7 % (READINGS - SWEEPS) + k];
            ranges[i] = r->range, ranges[tracks + i] = r->bearing;
        }
        uint64_t start = nanoseconds_now();
        check(relief_track_batch_add(batch, &sweep, &error));
        if (k >= WARM_SWEEPS) least = fmin(least, (double)(nanoseconds_now() - start) / (double)tracks);
    }
    relief_track_batch_destroy(batch), free(ranges);
    return least;
}

int main(void) {
    sim_target voyage = sim_demo_target();
    voyage.interval_jitter = 0;
    sim_measure_target(&voyage, READINGS, readings, truth);
    relief_track_config config = relief_track_default_config();
    config.sigma_range = voyage.sigma_range, config.sigma_bearing = voyage.sigma_bearing;

    printf("nanoseconds a reading, with %g%% of them wild\n", 100 * voyage.outlier_share);
    for (int model = RELIEF_TRACK_IMM; model <= RELIEF_TRACK_EKF; model++) {
        config.model = model;
        printf("%-26s %7.1f\n", model == RELIEF_TRACK_IMM ? "imm, a step" : "ekf, a step",
               time_log(&config, track_live));
        printf("%-26s %7.1f\n", "  smoothed, both passes", time_log(&config, relief_track_smooth));
    }
    for (size_t tracks = 100; tracks <= 1000000; tracks *= 10)
        printf("ekf, a batch of %-10zu %7.1f\n", tracks, time_batch(&config, tracks, voyage.interval));
#ifdef __x86_64__
    config.compute.simd = RELIEF_SIMD_SSE2;
    printf("%-26s %7.1f\n", "  of 10000, with SSE2", time_batch(&config, 10000, voyage.interval));
#endif
    return 0;
}
