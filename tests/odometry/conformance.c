/* Checks that the odometry gives the same bytes on every vector unit. The last line is a hash, for comparing machines.
 */
#include <inttypes.h>

#include "base/random.h"
#include "follow.h"

enum { SCANS = 12 };

static uint64_t hash_numbers(uint64_t hash, const void *numbers, size_t bytes) {
    for (size_t at = 0; at < bytes; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)numbers + at, sizeof word);
        hash = random_key(hash, word);
    }
    return hash;
}

static relief_status hash_run(follower *run, relief_simd simd, uint64_t *hash, relief_error *error) {
    relief_odometry_config config = sim_odometry_config(&run->run);
    config.simd = simd;
    config.keep_level = true;
    TRY(relief_odometry_create(&config, &run->odometry, error));
    const relief_odometry_result *result = &run->result;
    for (int i = 0; i < SCANS; i++) {
        TRY(follow(run, 1, error));
        if (!result->is_placed) return FAIL(error, RELIEF_NO_RESULT, "scan %d was not placed", i);
        static float points[RELIEF_ODOMETRY_MAX_POINTS][3];
        size_t count = relief_odometry_points(run->odometry, points, RELIEF_ODOMETRY_MAX_POINTS);
        *hash = hash_numbers(*hash, points, count * sizeof *points);
        *hash = hash_numbers(*hash, &result->pose, sizeof result->pose);
        *hash = hash_numbers(*hash, result->trajectory.poses, sizeof result->trajectory.poses);
        *hash = hash_numbers(*hash, result->covariance, sizeof result->covariance);
        *hash = hash_numbers(*hash, result->weak_directions, sizeof result->weak_directions);
        *hash = hash_numbers(*hash, result->up, sizeof result->up);
        *hash = hash_numbers(*hash, &result->rms, sizeof result->rms);
    }
    return RELIEF_OK;
}

/* A walker without an IMU and with one, wheels in a corridor, and key frames that need a search. */
static relief_status hash_runs(relief_simd simd, uint64_t *hash, relief_error *error) {
    follower runs[] = {follower_of(sim_lidar_yard(1)), follower_of(sim_lidar_yard(2)), follower_of(sim_corridor(3)),
                       follower_of(sim_lidar_yard(4))};
    runs[0].run.trot = runs[1].run.trot = 1;
    runs[1].imu_unit = 1;
    runs[2].has_wheels = true;
    runs[3].run.is_swept = false;
    runs[3].interval = 1;
    for (int i = 0; i < LENGTH(runs); i++) {
        relief_status status = hash_run(&runs[i], simd, hash, error);
        relief_odometry_destroy(runs[i].odometry);
        TRY(status);
    }
    return RELIEF_OK;
}

int main(void) {
    static const char *const names[] = {"the widest", "SSE2", "AVX2", "AVX-512", "NEON"};
    uint64_t hashes[LENGTH(names)] = {0};
    for (int simd = RELIEF_SIMD_AUTO; simd < LENGTH(names); simd++) {
        relief_error error;
        relief_status status = hash_runs((relief_simd)simd, &hashes[simd], &error);
        bool is_same = status == RELIEF_OK && hashes[simd] == hashes[0];
        if (status == RELIEF_OK)
            printf("%s: %s\n", names[simd], is_same ? "same" : "DIFFERENT");
        else
            printf("%s %s: %s\n", names[simd], status == RELIEF_UNAVAILABLE ? "skipped" : "failed", error.message);
        if (!is_same && status != RELIEF_UNAVAILABLE) return 1;
    }
    printf("%016" PRIx64 "\n", hashes[0]);
    return 0;
}
