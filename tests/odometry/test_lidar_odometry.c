/* The odometry on simulated runs, against their exact poses. */
#include "support.h"

#include "base/random.h"
#include "follow.h"

#define GRAVITY 9.80665

static follower run;

static int finish(void **state __attribute__((unused))) {
    relief_odometry_destroy(run.odometry);
    run.odometry = NULL;
    return 0;
}

static void start(sim_lidar_run scene) {
    finish(NULL);
    run = follower_of(scene);
}

static void go(int scans) { assert_ok(follow(&run, scans, &error)); }

static void assert_followed(double metres, double degrees) {
    assert_int_equal(run.result.left_out, 0);
    assert_between(run.worst_error, 0, metres);
    assert_between(run.worst_angle / DEGREE, 0, degrees);
}

/* Degrees between a direction of the odometry frame and the scene's vertical. */
static double tilt_of(vector up) { return length_of(minus(rotated(run.to_scene.turn, up), unit_axis(2))) / DEGREE; }

static sim_lidar_run with_sixteen_beams(sim_lidar_run scene) {
    scene.beams = 16;
    scene.rays = 14400;
    scene.low = -15 * DEGREE;
    scene.high = 15 * DEGREE;
    return scene;
}

/* Posts 3 m apart, on both sides of the way. */
static sim_lidar_run rows_of_trees(void) {
    sim_lidar_run scene = sim_open_field(1);
    scene.range = 20;
    for (int i = -8; i < 12; i++)
        for (int side = -2; side <= 2; side += 4)
            sim_run_add_box(&scene, 3 * i, 3 * i + 0.4, side, side + 0.4, 0, 3);
    return scene;
}

/* ---- The lidar alone ---- */

TEST(it_follows_a_rover_with_any_pattern_and_number_of_points) {
    const int rays[] = {2000, 5000, 130000};
    for (int i = 0; i <= LENGTH(rays); i++) {
        start(i < LENGTH(rays) ? sim_lidar_yard(i) : with_sixteen_beams(sim_lidar_yard(i)));
        if (i < LENGTH(rays)) run.run.rays = rays[i];
        go(run.run.rays > 20000 ? 6 : 30);
        assert_followed(0.03, 0.3);
        assert_between(run.result.fit, 0.8, 1);
        assert_between(run.result.rms, 0.005, 0.05);
        assert_int_equal(run.result.weak_count, 0);
    }
    assert_near(run.result.velocity[0], 1.5, 0.15);
    assert_near(run.result.angular_velocity[2], 1.5 / 8, 0.03);
}

TEST(a_trotting_sweep_is_straightened_whichever_end_is_stamped) {
    for (int end = 0; end < 2; end++) {
        start(sim_lidar_yard(1));
        run.run.trot = 1;
        run.run.first_time = -SIM_SWEEP_SECONDS * end;
        go(30);
        assert_followed(0.03, 0.5);
        const relief_trajectory *sweep = &run.result.trajectory;
        assert_between(run.result.pose.time, sweep->poses[0].time, sweep->poses[sweep->count - 1].time);
        assert_near(sweep->poses[sweep->count - 1].time - sweep->poses[0].time, SIM_SWEEP_SECONDS, 0.002);
        for (int i = 0; i < sweep->count; i++) {
            double angle;
            assert_between(pose_error(&run, &sweep->poses[i], &angle), 0, 0.03);
            assert_between(angle / DEGREE, 0, 0.5); /* the sweep itself spans up to 4 degrees */
        }
    }
}

TEST(the_thinned_points_lie_on_the_scene) {
    start(sim_lidar_yard(2));
    run.run.trot = 1;
    go(15);
    static float points[500][3];
    assert_int_equal(relief_odometry_points(run.odometry, points, LENGTH(points)), LENGTH(points));
    for (int i = 0; i < LENGTH(points); i++) {
        vector seen = vector_of(points[i][0], points[i][1], points[i][2]);
        double at[3];
        store_vector(rigid_apply(true_pose(&run, run.result.pose.time), seen), at);
        double nearest = INFINITY;
        for (const relief_box *box = run.run.boxes; box < run.run.boxes + run.run.box_count; box++) {
            double outside = -INFINITY;
            for (int k = 0; k < 3; k++)
                outside = fmax(outside, fmax(box->min[k] - at[k], at[k] - box->max[k]));
            nearest = fmin(nearest, fabs(outside));
        }
        assert_between(nearest, 0, 0.06 + 0.005 * length_of(seen));
    }
}

TEST(a_recording_may_begin_at_speed) {
    start(sim_lidar_yard(1));
    run.run.start_seconds = 0;
    run.run.speed = 8;
    go(20);
    assert_followed(0.1, 0.5);
}

TEST(key_frames_may_turn_sharply_and_come_at_any_time) {
    start(sim_lidar_yard(3));
    run.run.is_swept = false;
    run.interval = 0.6;
    go(5);
    assert_int_equal(run.result.trajectory.count, 0);
    run.epoch += 7; /* the robot waited */
    go(2);
    run.run.spin = 50 * DEGREE / (run.run.speed * (run.time - 0.5));
    go(4);
    assert_followed(0.03, 0.3);
}

/* Voxels' keys repeat after 512 m, so by then the first ones must have been forgotten. */
TEST(a_long_road_does_not_meet_its_own_start) {
    start(sim_open_field(1));
    for (uint32_t i = 0; i < 100; i++) {
        double x = 7.0 * i - 50 + random_within(5, i, 0, 4);
        double y = (i % 2 ? 1.0 : -1.0) * random_within(6, i, 8, 14);
        sim_run_add_box(&run.run, x, x + 5, y - 3, y + 3, 0, 8);
    }
    run.run.rays = 3000;
    run.run.is_swept = false;
    run.run.speed = 25;
    run.run.start_seconds = 0;
    go(230);
    assert_followed(1.5, 0.5);
    assert_between(run.result.fit, 0.7, 1);
}

TEST(the_robots_own_body_and_returns_out_of_range_are_not_used) {
    for (int i = 0; i < 2; i++) {
        start(sim_lidar_yard(1));
        relief_odometry_config config = sim_odometry_config(&run.run);
        config.body_count = i;
        config.body[0] = (relief_box){{-4, -4, -1}, {4, 4, 9}};
        config.lidar.min_range = i ? 0.3f : 4.5f;
        config.lidar.max_range = 15;
        assert_ok(relief_odometry_create(&config, &run.odometry, &error));
        go(1);
        static float points[RELIEF_ODOMETRY_MAX_POINTS][3];
        size_t count = relief_odometry_points(run.odometry, points, LENGTH(points));
        assert_true(count > 100);
        for (size_t k = 0; k < count; k++)
            assert_between(length_of(vector_of(points[k][0], points[k][1], points[k][2])), 3.9, 16);
    }
}

TEST(without_an_imu_the_ground_levels_the_frame) {
    start(sim_lidar_yard(1));
    run.run.lean = 15 * DEGREE;
    go(1);
    assert_int_equal(run.result.level_source, RELIEF_LEVEL_GROUND);
    assert_between(tilt_of(unit_axis(2)), 0, 0.3);
    assert_near(rotated(rotation_from(run.result.pose.orientation), unit_axis(0)).y, 0, 1e-9);
    go(15);
    assert_between(tilt_of(vector_from(run.result.up)), 0, 0.1);

    start(sim_lidar_yard(1));
    run.run.low = 2 * DEGREE;
    go(3);
    assert_int_equal(run.result.level_source, RELIEF_LEVEL_BASE);
}

/* ---- An IMU ---- */

static void start_with_imu(double unit) {
    start(sim_lidar_yard(1));
    run.run.trot = 1;
    run.run.spin = 0.3;
    run.imu_unit = unit;
    store_vector(vector_of(0.01, -0.02, 0.005), run.run.gyroscope_bias);
    store_vector(vector_of(0.15, -0.1, 0.12), run.run.accelerometer_bias);
}

TEST(an_imus_biases_gravity_and_unit_are_found) {
    for (int is_in_g = 0; is_in_g < 2; is_in_g++) {
        start_with_imu(is_in_g ? GRAVITY : 1);
        run.epoch = 1.7e9;
        go(60);
        assert_followed(0.015, 0.1);
        assert_true(run.result.imu.is_used);
        assert_int_equal(run.result.imu.is_in_g, is_in_g);
        assert_int_equal(run.result.level_source, RELIEF_LEVEL_IMU);
        assert_between(tilt_of(vector_from(run.result.up)), 0, 0.15);
        for (int k = 0; k < 3; k++) {
            assert_near(run.result.imu.gyroscope_bias[k], run.run.gyroscope_bias[k], 0.001);
            assert_near(run.result.imu.accelerometer_bias[k], run.run.accelerometer_bias[k], 0.04);
        }
    }
}

TEST(a_live_frame_is_tipped_until_it_is_level) {
    start_with_imu(1);
    relief_odometry_config config = sim_odometry_config(&run.run);
    config.keep_level = true;
    assert_ok(relief_odometry_create(&config, &run.odometry, &error));
    go(1);
    assert_between(tilt_of(unit_axis(2)), 0.5, 5);
    go(60);
    run.to_scene = rigid_compose(true_pose(&run, run.result.pose.time), rigid_inverse(rigid_of_pose(&run.result.pose)));
    assert_between(tilt_of(unit_axis(2)), 0, 0.2);
}

TEST(an_imu_may_start_late_and_drop_out) {
    start_with_imu(0);
    for (int i = 0; i < 4; i++) {
        run.imu_unit = i % 2;
        go(10);
        assert_int_equal(run.result.imu.is_used, i % 2);
    }
    assert_followed(0.03, 0.5);
    assert_false(run.result.imu.is_rejected);
}

TEST(an_imu_with_a_wrong_mount_is_rejected) {
    start_with_imu(1);
    relief_odometry_config config = sim_odometry_config(&run.run);
    store_rotation(rigid_identity().turn, config.imu.mount + 3);
    assert_ok(relief_odometry_create(&config, &run.odometry, &error));
    go(40);
    assert_true(run.result.imu.is_rejected);
    assert_int_equal(run.result.level_source, RELIEF_LEVEL_GROUND);
    assert_between(tilt_of(vector_from(run.result.up)), 0, 0.5);
    assert_between(run.error, 0, 0.05);
}

TEST(an_imus_clock_is_corrected) {
    const double latenesses[] = {0, 0.02, 0.08, -0.08, 0.2};
    for (int i = 0; i < LENGTH(latenesses); i++) {
        start_with_imu(1);
        run.imu_lateness = latenesses[i];
        go(70);
        assert_near(run.result.imu.time_offset, -latenesses[i], i ? 0.004 : 0);
        assert_false(run.result.imu.is_rejected);
        assert_int_equal(run.result.level_source, RELIEF_LEVEL_IMU);
        run.to_scene =
            rigid_compose(true_pose(&run, run.result.pose.time), rigid_inverse(rigid_of_pose(&run.result.pose)));
        assert_between(tilt_of(vector_from(run.result.up)), 0, 0.3);
    }
}

/* ---- Given poses ---- */

TEST(given_poses_set_the_frame_and_lose_their_drift_and_their_jumps) {
    start(sim_lidar_yard(1));
    run.has_wheels = true;
    run.wheel_frame = rigid_moved(rigid_identity(), vector_of(500000, 4000000, 30), vector_of(0, 0, 2));
    go(1);
    assert_near(run.result.pose.position[1], 4000000, 1e-6);
    assert_int_equal(run.result.level_source, RELIEF_LEVEL_GIVEN_POSES);
    go(20);
    run.wheel_frame = rigid_moved(run.wheel_frame, vector_of(0, 5, 0), vector_of(0, 0, 0.5));
    go(20);
    assert_followed(0.015, 0.2); /* the wheels alone are 16 cm off by now */
    assert_int_equal(run.outcomes[RELIEF_SCAN_FITTED], 40);
}

TEST(given_poses_hold_what_a_corridor_or_a_field_leaves_free) {
    const sim_lidar_run scenes[] = {sim_corridor(1), with_sixteen_beams(sim_corridor(1)), sim_open_field(1)};
    for (int i = 0; i < LENGTH(scenes); i++) {
        start(scenes[i]);
        run.has_wheels = true;
        go(35);
        bool is_field = i == 2;
        assert_followed(0.2, is_field ? 1 : 0.3); /* 3% of 4.4 m is 13 cm */
        assert_int_equal(run.result.weak_count, is_field ? 3 : 1);
        assert_true(run.result.covariance[0][0] > 100 * run.result.covariance[2][2]);
        if (is_field) continue;
        assert_near(fabs(run.result.weak_directions[0][0]), 1, 0.001);
        assert_near(run.result.pose.position[1], 0, 0.01); /* the wheels have strayed by 3 cm */
    }
}

TEST(given_poses_carry_blind_scans_and_a_changed_scene) {
    start(sim_lidar_yard(1));
    run.has_wheels = true;
    go(12);
    run.is_blind = true;
    go(10);
    assert_int_equal(run.outcomes[RELIEF_SCAN_CARRIED], 10);
    run.is_blind = false;
    go(2);
    assert_between(run.error, 0, 0.02);

    /* A small room closes round the robot. */
    vector at = true_pose(&run, run.time).place;
    for (int side = -3; side <= 3; side += 6) {
        sim_run_add_box(&run.run, at.x + side, at.x + side + 0.1, at.y - 4, at.y + 4, 0, 5);
        sim_run_add_box(&run.run, at.x - 4, at.x + 4, at.y + side, at.y + side + 0.1, 0, 5);
    }
    sim_run_add_box(&run.run, at.x - 4, at.x + 4, at.y - 4, at.y + 4, 0, 0.5);
    go(8);
    assert_int_equal(run.result.outcome, RELIEF_SCAN_FITTED);
    assert_followed(0.15, 1);
}

/* ---- Getting lost ---- */

TEST(nothing_is_guessed_in_a_bare_corridor_or_field) {
    const sim_lidar_run scenes[] = {sim_corridor(1), with_sixteen_beams(sim_corridor(1)),
                                    with_sixteen_beams(sim_open_field(1))};
    for (int i = 0; i < LENGTH(scenes); i++) {
        start(scenes[i]);
        run.interval = 0.3;
        go(12);
        assert_true(run.result.is_lost);
        assert_int_equal(run.result.left_out, 11);
        assert_true(run.outcomes[RELIEF_SCAN_UNCONSTRAINED] > 5);
        assert_near(run.result.pose.time, 0, 0);
    }
}

TEST(driving_out_of_sight_of_everything_ends_the_track) {
    start(sim_lidar_yard(1));
    go(15);
    run.run.box_count = 1;
    go(1);
    assert_true(run.result.is_placed);
    assert_true(run.result.weak_count > 0);
    go(12);
    assert_int_equal(run.result.outcome, RELIEF_SCAN_UNCONSTRAINED);
    assert_between(run.worst_error, 0, 0.25);
}

TEST(a_lost_robot_finds_itself_again) {
    start(sim_lidar_yard(1));
    go(15);
    relief_pose last = run.result.pose;
    run.is_blind = true;
    go(20);
    assert_int_equal(run.result.outcome, RELIEF_SCAN_TOO_FEW_POINTS);
    assert_false(run.result.is_lost);
    go(15);
    assert_true(run.result.is_lost);
    assert_memory_equal(&run.result.pose, &last, sizeof last);
    float point[1][3];
    assert_int_equal(relief_odometry_points(run.odometry, point, 1), 0);
    run.is_blind = false;
    go(10);
    assert_true(run.result.is_placed && !run.result.is_lost);
    assert_between(run.worst_error, 0, 0.05);
}

TEST(a_scan_of_another_place_is_left_out) {
    for (uint64_t seed = 2; seed < 6; seed++) {
        start(sim_lidar_yard(1));
        go(8);
        run.run = sim_lidar_yard(seed);
        go(3);
        assert_int_equal(run.result.left_out, 3);
        run.run = sim_lidar_yard(1);
        go(2);
        assert_int_equal(run.result.left_out, 3);
        assert_between(run.worst_error, 0, 0.03);
    }
}

TEST(rows_of_trees_are_followed_but_not_guessed_at_after_a_break) {
    start(rows_of_trees());
    go(30);
    assert_followed(0.1, 0.5);
    run.is_blind = true;
    go(35);
    run.is_blind = false;
    go(8);
    assert_int_equal(run.result.left_out, 43);
    assert_true(run.outcomes[RELIEF_SCAN_AMBIGUOUS] > 0);
}

/* ---- Input ---- */

TEST(every_layout_of_a_cloud_gives_the_same_pose) {
    enum { POINT_BYTES = 23, RAYS = 5000 };
    static float points[RAYS][4];
    static char packed[RAYS][POINT_BYTES];
    double reference = 0;
    for (relief_time_format format = RELIEF_TIME_F32; format <= RELIEF_TIME_F64; format++) {
        start(sim_lidar_yard(1));
        go(12);
        relief_cloud cloud = sim_run_scan(&run.run, run.time, points);
        for (size_t i = 0; i < cloud.count; i++) {
            uint32_t nanoseconds = (uint32_t)(points[i][3] * 1e9);
            double absolute = 1e6 + points[i][3];
            if (format == RELIEF_TIME_F32) memcpy(packed[i] + 1, &points[i][3], sizeof(float));
            if (format == RELIEF_TIME_U32) memcpy(packed[i] + 1, &nanoseconds, sizeof nanoseconds);
            if (format == RELIEF_TIME_F64) memcpy(packed[i] + 1, &absolute, sizeof absolute);
            if (i % 50 == 0) points[i][i % 3] = i % 100 ? NAN : INFINITY;
            for (int k = 0; k < 3; k++)
                memcpy(packed[i] + 19 - 4 * k, &points[i][k], sizeof(float));
        }
        cloud = (relief_cloud){packed, cloud.count, POINT_BYTES, {19, 15, 11}, .time = {format, 1, .scale = 1}};
        if (format == RELIEF_TIME_U32) cloud.time.scale = 1e-9;
        if (format == RELIEF_TIME_F64) cloud.time.shift = -1e6;
        assert_ok(relief_odometry_add_scan(run.odometry, &cloud, run.time, &run.result, &error));
        if (format == RELIEF_TIME_F32) reference = run.result.pose.position[0];
        assert_near(run.result.pose.position[0], reference, 1e-4);
        assert_near(reference, true_pose(&run, run.time).place.x, 0.01);
    }
}

TEST(bad_input_is_refused_and_changes_nothing) {
    relief_odometry_config config = relief_odometry_default_config();
    config.imu.mount[6] = 0;
    assert_refused(relief_odometry_create(&config, &run.odometry, &error), "IMU's mount");
    config = relief_odometry_default_config();
    config.lidar.max_range = NAN;
    assert_refused(relief_odometry_create(&config, &run.odometry, &error), "max_range");

    start_with_imu(1);
    go(5);
    relief_odometry_result result;
    relief_cloud cloud = run.cloud;
    assert_refused(relief_odometry_add_scan(run.odometry, &cloud, 0.1, &result, &error), "not later");
    assert_refused(relief_odometry_add_scan(run.odometry, &cloud, NAN, &result, &error), "stamp");
    cloud.time.scale = 1000;
    assert_refused(relief_odometry_add_scan(run.odometry, &cloud, 9, &result, &error), "unit");
    cloud.time.offset = 13;
    assert_refused(relief_odometry_add_scan(run.odometry, &cloud, 9, &result, &error), "outside a point");
    cloud.point_bytes = 8;
    assert_refused(relief_odometry_add_scan(run.odometry, &cloud, 9, &result, &error), "x, y and z");
    assert_refused(relief_odometry_add_imu(run.odometry, &(relief_imu_sample){.time = 0}, &error), "before the last");
    relief_imu_sample sample = {9, .acceleration = {NAN}};
    assert_refused(relief_odometry_add_imu(run.odometry, &sample, &error), "acceleration");
    assert_refused(relief_odometry_add_pose(run.odometry, &(relief_pose){.time = 9}, &error), "quaternion");
    go(5);
    assert_followed(0.015, 0.2);
    assert_int_equal(run.result.scans, 10);
}

/* A number of any size up to `most`, and either sign. */
static double wild(unsigned *seed, double most) {
    return random_between(seed, -1, 1) * pow(most, random_between(seed, -1, 1));
}

TEST(wild_but_valid_input_gives_finite_poses) {
    static float points[1000][4];
    for (unsigned round = 0; round < 24; round++) {
        unsigned seed = round;
        start(sim_lidar_yard(round));
        run.run.rays = LENGTH(points);
        go(0);
        double stamp = 0;
        for (int scan = 0; scan < 6; scan++) {
            double next = stamp + 1e-6 + fabs(wild(&seed, round % 4 ? 10 : 1e9));
            for (int i = 0; i < 8; i++) {
                double time = stamp + (next - stamp) * i / 8;
                relief_imu_sample sample = {time, {wild(&seed, 50), wild(&seed, 50)}, {wild(&seed, 2000), 0, 9}};
                relief_pose pose = {time, {wild(&seed, 5e8), wild(&seed, 10)}, {0, 0, 0, 1}};
                if (round % 2) assert_ok(relief_odometry_add_imu(run.odometry, &sample, &error));
                if (round % 3 == 0) assert_ok(relief_odometry_add_pose(run.odometry, &pose, &error));
            }
            relief_cloud cloud = sim_run_scan(&run.run, 0.1 * scan, points);
            for (size_t i = 0; i < cloud.count && (round + scan) % 5 == 0; i++)
                store_floats(vector_of(wild(&seed, 200), wild(&seed, 200), 0), points[i]);
            assert_ok(relief_odometry_add_scan(run.odometry, &cloud, stamp, &run.result, &error));
            assert_between(length_of(vector_from(run.result.pose.position)), 0, 1e10);
            assert_true(is_unit_quaternion(run.result.pose.orientation));
            assert_near(length_of(vector_from(run.result.up)), 1, 1e-6);
            stamp = next;
        }
    }
}

#define CASE(name) cmocka_unit_test_teardown(name, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(it_follows_a_rover_with_any_pattern_and_number_of_points),
        CASE(a_trotting_sweep_is_straightened_whichever_end_is_stamped),
        CASE(the_thinned_points_lie_on_the_scene),
        CASE(a_recording_may_begin_at_speed),
        CASE(key_frames_may_turn_sharply_and_come_at_any_time),
        CASE(a_long_road_does_not_meet_its_own_start),
        CASE(the_robots_own_body_and_returns_out_of_range_are_not_used),
        CASE(without_an_imu_the_ground_levels_the_frame),
        CASE(an_imus_biases_gravity_and_unit_are_found),
        CASE(a_live_frame_is_tipped_until_it_is_level),
        CASE(an_imu_may_start_late_and_drop_out),
        CASE(an_imu_with_a_wrong_mount_is_rejected),
        CASE(an_imus_clock_is_corrected),
        CASE(given_poses_set_the_frame_and_lose_their_drift_and_their_jumps),
        CASE(given_poses_hold_what_a_corridor_or_a_field_leaves_free),
        CASE(given_poses_carry_blind_scans_and_a_changed_scene),
        CASE(nothing_is_guessed_in_a_bare_corridor_or_field),
        CASE(driving_out_of_sight_of_everything_ends_the_track),
        CASE(a_lost_robot_finds_itself_again),
        CASE(a_scan_of_another_place_is_left_out),
        CASE(rows_of_trees_are_followed_but_not_guessed_at_after_a_break),
        CASE(every_layout_of_a_cloud_gives_the_same_pose),
        CASE(bad_input_is_refused_and_changes_nothing),
        CASE(wild_but_valid_input_gives_finite_poses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
