/* Checks coming back to a place, and a survey that is larger than its cache. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#include "support.h"

/* A trip in a small window, whose poses the test gives. The lidar reaches 5 m. */
static trip *start_in(sim_world world) {
    sim_drive drive = sim_default_drive();
    sim_add_lidar(&drive, 12000);
    drive.world = world;
    drive.seconds = 1e3;
    drive.speed = 4;
    drive.weave = 0;
    drive.rig.config.map.size = 9.6;
    drive.rig.sensors[0].config.mount_sigma_deg = 0;
    return start_trip(drive);
}

/* The simulator drives along x for ever. This takes its scan at `x` instead, with odometry that is `gain` metres
 * too high. A blind scan has no points, so it only moves the window. */
static void scan_at(trip *run, double x, double gain, bool is_blind) {
    double time = run->frame.pose.time + 0.1;
    run->drive.frames_made[0] = (uint64_t)lround(10 * x / run->drive.speed);
    run->drive.seed++;
    assert_true(render_frame(run));
    run->frame.pose.time = time;
    run->frame.pose.position[2] += gain;
    if (is_blind) run->frame.cloud.count = 0;
    map_frame(run);
}

static void scan_along(trip *run, double from, double to, double gain, bool is_blind) {
    long steps = lround(fabs(to - from) / 0.4);
    for (long i = 0; i <= steps; i++)
        scan_at(run, from + (double)i * copysign(0.4, to - from), gain, is_blind);
}

static sim_world yard(void) {
    sim_world world = {.swell = 0.05};
    sim_add_box(&world, 4, 2.2, 0.6, 0.6, -1, 0.8);
    sim_add_box(&world, 4, -2.4, 1.5, 1, 1.25, 1.4);
    return world;
}

static const area OPEN_GROUND = {3, -1.2, 7, 1.2};

static double variance_here(const trip *run) {
    return over_area(run, RELIEF_LAYER_VARIANCE, (area){3, 0, 5, 1.2}).mean;
}

TEST(a_place_is_known_again_before_it_is_seen_again) {
    trip *run = start_in(yard());
    scan_along(run, 0, 20, 0, false);
    scan_along(run, 20, 4, 0, true);
    statistics ground = over_area(run, RELIEF_LAYER_ELEVATION, OPEN_GROUND);
    assert_between(ground.unknown, 0, 0.02);
    assert_between(ground.rms, 0, 0.01);
    assert_int_equal(value_at(run, RELIEF_LAYER_COST, 4, 1.95), RELIEF_COST_LETHAL);
    assert_int_equal(value_at(run, RELIEF_LAYER_INFLATED_COST, 4, 1.55), RELIEF_COST_INSCRIBED);
    assert_int_equal(value_at(run, RELIEF_LAYER_REASON, 4, -1.95), RELIEF_REASON_OVERHANG);
}

TEST(a_second_visit_adds_to_the_first) {
    trip *run = start_in(yard());
    scan_along(run, 0, 7.2, 0, false);
    double once = variance_here(run);
    scan_along(run, 7.2, 20, 0, false);
    scan_along(run, 20, 7.2, 0, true);
    scan_along(run, 7.2, 6, 0, false);
    assert_between(variance_here(run), 0, 1.5 * once);
    assert_between(over_area(run, RELIEF_LAYER_ELEVATION, OPEN_GROUND).rms, 0, 0.005);
    assert_int_equal(value_at(run, RELIEF_LAYER_COST, 3.75, 2.15), RELIEF_COST_LETHAL); /* The block's far side. */
    assert_int_equal(value_at(run, RELIEF_LAYER_REASON, 4, -1.95), RELIEF_REASON_OVERHANG);
}

TEST(height_gained_between_visits_makes_no_cliff_and_is_found) {
    const double gains[] = {0.06, 0.3, -0.8};
    for (int k = 0; k < LENGTH(gains); k++) {
        trip *run = start_in(yard());
        scan_along(run, 0, 16, 0, false);
        scan_along(run, 16, 40, 0, true);
        scan_along(run, 40, 34, gains[k], true);
        for (int step = 85; step >= 10; step--) {
            double x = 0.4 * step;
            scan_at(run, x, gains[k], false);
            assert_near(over_area(run, RELIEF_LAYER_COST, (area){x - 3.6, -1.2, x + 3.6, 1.2}).lethal, 0, 0);
        }
        assert_near(run->report.height_error, gains[k], 0.015);
        statistics ground = over_area(run, RELIEF_LAYER_ELEVATION, OPEN_GROUND);
        assert_near(ground.low, gains[k], 0.02);
        assert_near(ground.high, gains[k], 0.02);
    }
}

TEST(what_has_gone_since_the_last_visit_is_cleared) {
    trip *run = start_in(yard());
    scan_along(run, 0, 20, 0, false);
    run->drive.world.box_count = 0;
    scan_along(run, 20, 2, 0, false);
    assert_near(over_area(run, RELIEF_LAYER_COST, (area){3, 0, 5, 2.5}).lethal, 0, 0);
    /* The survey knows only the underside of what hung, as the block's fringe did. Few rays pass so thin a thing. */
    scan_along(run, 2, 8, 0, false);
    scan_along(run, 8, 2, 0, false);
    scan_along(run, 2, 6, 0, false);
    assert_near(over_area(run, RELIEF_LAYER_COST, (area){3, -3, 5, 3}).lethal, 0, 0);
    scan_along(run, 6, 20, 0, true);
    scan_along(run, 20, 4, 0, true);
    assert_near(over_area(run, RELIEF_LAYER_COST, (area){3, -3, 5, 3}).lethal, 0, 0);
}

TEST(another_floor_is_not_taken_for_this_one) {
    trip *run = start_in(yard());
    scan_along(run, 0, 12, 0, false);
    scan_along(run, 12, 24, 0, true);
    for (int step = 0; step < 30; step++)
        scan_at(run, 24 + 0.4 * step, 0.1 * step, true);
    run->drive.world.box_count = 0;
    scan_along(run, 36, 18, 3, true);
    scan_along(run, 18, 10, 3, false);
    scan_along(run, 10, 4, 3, true);
    assert_near(run->report.height_error, 0, 0.1);
    assert_near(over_area(run, RELIEF_LAYER_COST, (area){1, -3, 4, 3}).unknown, 1, 0);
}

TEST(after_a_long_pause_a_place_stays_unknown_until_its_ground_agrees) {
    trip *run = start_in(yard());
    scan_along(run, 0, 20, 0, false);
    run->frame.pose.time += 3600;
    scan_at(run, 4, 0, true);
    assert_false(run->report.window_dropped);
    assert_near(over_area(run, RELIEF_LAYER_COST, OPEN_GROUND).unknown, 1, 0);
    scan_along(run, 4, 4.8, 0, false);
    assert_between(over_area(run, RELIEF_LAYER_COST, OPEN_GROUND).unknown, 0, 0.02);
}

TEST(a_ditch_is_still_a_ditch) {
    sim_world world = {0};
    sim_add_box(&world, 4, 2, 3, 0.8, -0.7, 0)->is_pit = true;
    const area ditch = {3, 1.6, 5, 2.4};
    trip *run = start_in(world);
    scan_along(run, 0, 7.2, 0, false);
    double lethal = over_area(run, RELIEF_LAYER_COST, ditch).lethal;
    assert_between(lethal, 0.5, 1);
    scan_along(run, 7.2, 20, 0, true);
    scan_along(run, 20, 7.2, 0.3, true);
    for (int frame = 0; frame < 5; frame++) {
        assert_between(over_area(run, RELIEF_LAYER_COST, ditch).lethal, 0.9 * lethal, 1);
        scan_at(run, 7.2, 0.3, false);
    }
}

static int entries_in(const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, NULL);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return count - 2; /* It leaves out "." and "..". */
}

static double height_of_stop(int stop) { return 0.001 * (stop % 97); }

/* The stops lie 3.2 m apart along each axis, so each one's return takes a block of the survey to itself. */
static relief_status hop_along(trip *run, int stops) {
    for (int stop = 0; stop < stops; stop++) {
        float point[3] = {0, 0, (float)(height_of_stop(stop) - 1.2)};
        run->frame = (relief_frame){.pose = {stop, {3.2 * stop + 0.05, -3.2 * stop + 0.05, 0}, {0, 0, 0, 1}},
                                    .cloud = {.points = point, .count = 1, .point_bytes = sizeof point}};
        assert_ok(relief_map_add_frame(run->map, &run->frame, &error));
        relief_status status = relief_survey_drain(run->survey, &error);
        if (status != RELIEF_OK) return status;
    }
    return RELIEF_OK;
}

TEST(a_survey_larger_than_its_cache_reads_back_and_leaves_no_file) {
    char folder[] = "/var/tmp/relief-XXXXXX";
    assert_non_null(mkdtemp(folder));
    setenv("TMPDIR", folder, true);
    trip *run = start_in((sim_world){0});
    assert_ok(hop_along(run, 1500));
    assert_int_equal(entries_in(folder), 0);
    assert_ok(relief_survey_capture(run->survey, &error));
    for (int stop = 0; stop < 1500; stop++) {
        float height;
        relief_region cell = {32 * stop, -32 * stop, 1, 1};
        assert_ok(relief_survey_read(run->survey, RELIEF_LAYER_ELEVATION, cell, &height, &error));
        assert_near(height, height_of_stop(stop), 2e-4);
    }
    assert_int_equal(remove(folder), 0);
}

TEST(a_full_scratch_disk_is_reported) {
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    trip *run = start_in((sim_world){0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, before.rlim_max});
    relief_status status = hop_along(run, 1500);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(status, RELIEF_WRITE_FAILED);
    assert_non_null(strstr(error.message, "scratch file"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_place_is_known_again_before_it_is_seen_again),
        cmocka_unit_test(a_second_visit_adds_to_the_first),
        cmocka_unit_test(height_gained_between_visits_makes_no_cliff_and_is_found),
        cmocka_unit_test(what_has_gone_since_the_last_visit_is_cleared),
        cmocka_unit_test(another_floor_is_not_taken_for_this_one),
        cmocka_unit_test(after_a_long_pause_a_place_stays_unknown_until_its_ground_agrees),
        cmocka_unit_test(a_ditch_is_still_a_ditch),
        cmocka_unit_test(a_survey_larger_than_its_cache_reads_back_and_leaves_no_file),
        cmocka_unit_test(a_full_scratch_disk_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
