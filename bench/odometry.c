/* Times the odometry on a simulated yard, from thin scans to dense ones, on each vector unit.
 * The figures are milliseconds of processor time a scan, on one thread, without making the scans. */
#include "bench.h"

#include "base/clock.h"
#include "base/pose.h"
#include "sim/lidar_run.h"

enum { SCANS = 60, IMU_SAMPLES_A_SCAN = 20 };

typedef struct bench_case {
    const char *name;
    int rays, beams;
    double trot;
    bool has_imu;
} bench_case;

static void time_case(const bench_case *which, relief_simd simd, const char *unit) {
    sim_lidar_run run = sim_lidar_yard(1);
    run.rays = which->rays;
    run.beams = which->beams;
    run.trot = which->trot;
    relief_odometry_config config = sim_odometry_config(&run);
    config.simd = simd;
    relief_odometry *odometry;
    relief_status status = relief_odometry_create(&config, &odometry, &error);
    if (status == RELIEF_UNAVAILABLE) return;
    check(status);

    float(*points)[4] = allocate(run.rays, sizeof *points);
    double times[SCANS];
    relief_odometry_result result;
    for (int scan = 0; scan < SCANS; scan++) {
        double stamp = scan * SIM_SWEEP_SECONDS;
        for (int i = 0; i < IMU_SAMPLES_A_SCAN && which->has_imu; i++) {
            relief_imu_sample sample = sim_run_imu(&run, stamp + SIM_SWEEP_SECONDS * i / IMU_SAMPLES_A_SCAN);
            check(relief_odometry_add_imu(odometry, &sample, &error));
        }
        relief_cloud cloud = sim_run_scan(&run, stamp, points);
        double start = cpu_seconds();
        check(relief_odometry_add_scan(odometry, &cloud, stamp, &result, &error));
        times[scan] = 1000 * (cpu_seconds() - start);
    }
    relief_pose first = sim_run_pose(&run, 0);
    relief_pose last = sim_run_pose(&run, result.pose.time);
    double miss = metres_between(&first, &result.pose) - metres_between(&first, &last);
    printf("%-22s %7d %-8s %7.2f %7.2f %9.1f %9d\n", which->name, which->rays, unit, median(times, SCANS),
           quantile(times, SCANS, 1), 1000 * fabs(miss), (int)result.left_out);
    free(points);
    relief_odometry_destroy(odometry);
}

int main(void) {
    static const bench_case cases[] = {{"thin", 2000, 0, 0, false},       {"rolling", 20000, 0, 0, false},
                                       {"trotting", 20000, 0, 1, false},  {"trotting, with an IMU", 20000, 0, 1, true},
                                       {"16 beams", 28800, 16, 0, false}, {"128 beams", 131072, 128, 0, false}};
    static const char *const units[] = {"", "SSE2", "AVX2", "AVX-512", "NEON"};
    printf("%-22s %7s %-8s %7s %7s %9s %9s\n", "case", "rays", "unit", "median", "slowest", "off by mm", "left out");
    for (int i = 0; i < LENGTH(cases); i++)
        for (int simd = RELIEF_SIMD_SSE2; simd < LENGTH(units); simd++)
            time_case(&cases[i], (relief_simd)simd, units[simd]);
    return 0;
}
