/* Times the tracker's C API: one track at a time, a whole log, and batches from small to large.
 * Each figure is the median of several rounds, in nanoseconds a reading, on one thread. */
#include "bench.h"

#include <relief/track.h>

#include "base/clock.h"
#include "base/portable.h"
#include "sim/target.h"

enum { READINGS = 10000, ROUNDS = 15, SWEEPS = 40, WARM_UP_SWEEPS = 10 };

static relief_reading readings[READINGS];
static relief_estimate estimates[READINGS];
static double truth[READINGS][2];

static relief_status track_live(const relief_track_config *config, const relief_reading *log, size_t count,
                                relief_estimate *latest, relief_error *failure) {
    relief_tracker *tracker;
    check(relief_tracker_create(config, &tracker, failure));
    for (size_t i = 0; i < count; i++)
        check(relief_tracker_add(tracker, &log[i], latest, failure));
    relief_tracker_destroy(tracker);
    return RELIEF_OK;
}

static double time_log(const relief_track_config *config, __typeof__(track_live) *track) {
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = nanoseconds_now();
        check(track(config, readings, READINGS, estimates, &error));
        times[round] = (double)(nanoseconds_now() - start) / READINGS;
    }
    return median(times, ROUNDS);
}

/* Each track follows its own part of the same target's readings. */
static double time_batch(const relief_track_config *config, size_t tracks, double interval) {
    relief_track_batch *batch;
    check(relief_track_batch_create(config, tracks, &batch, &error));
    double *ranges = allocate(2 * tracks, sizeof *ranges);
    double times[SWEEPS];
    relief_sweep sweep = {.ranges = ranges, .bearings = ranges + tracks};
    for (int k = 0; k < SWEEPS; k++) {
        for (size_t i = 0; i < tracks; i++) {
            const relief_reading *r = &readings[i * 7 % (READINGS - SWEEPS) + k];
            ranges[i] = r->range;
            ranges[tracks + i] = r->bearing;
        }
        uint64_t start = nanoseconds_now();
        check(relief_track_batch_add(batch, &sweep, &error));
        times[k] = (double)(nanoseconds_now() - start) / (double)tracks;
        sweep.time += interval;
    }
    relief_track_batch_destroy(batch);
    free(ranges);
    return median(times + WARM_UP_SWEEPS, SWEEPS - WARM_UP_SWEEPS);
}

int main(void) {
    sim_target target = sim_demo_target();
    target.interval_jitter = 0;
    sim_measure_target(&target, READINGS, readings, truth);
    relief_track_config config = relief_track_default_config();
    config.sigma_range = target.sigma_range;
    config.sigma_bearing = target.sigma_bearing;

    printf("median nanoseconds a reading, with %g%% of them outliers\n", 100 * target.outlier_share);
    for (int model = RELIEF_TRACK_IMM; model <= RELIEF_TRACK_EKF; model++) {
        config.model = model;
        printf("%-26s %7.1f\n", model == RELIEF_TRACK_IMM ? "imm, a step" : "ekf, a step",
               time_log(&config, track_live));
        printf("%-26s %7.1f\n", "  smoothed, both passes", time_log(&config, relief_track_smooth));
    }
    for (size_t tracks = 100; tracks <= 1000000; tracks *= 10)
        printf("ekf, a batch of %-10zu %7.1f\n", tracks, time_batch(&config, tracks, target.interval));
#ifdef __x86_64__
    config.compute.simd = RELIEF_SIMD_SSE2;
    printf("%-26s %7.1f\n", "  of 10000, with SSE2", time_batch(&config, 10000, target.interval));
#endif
    return 0;
}
