/* Poses, and the faults of odometry, mounts and clocks. */
#include "support.h"

static sim_drive rolling_drive(int sensors, double seconds) {
    sim_drive drive = drive_with(sensors);
    drive.world.swell = 0.15;
    drive.world.grade[1] = 0.04;
    drive.weave = 0.5;
    drive.seconds = seconds;
    return drive;
}

static area around_robot(const trip *t) {
    double x = t->drive.speed * t->drive.seconds;
    return (area){x - 2, -1.5, x + 3.5, 1.5};
}

static void assert_ground_is_off_by(const trip *t, double offset, double tolerance) {
    statistics height = over_area(t, RELIEF_LAYER_ELEVATION, around_robot(t));
    assert_near(height.mean, offset, tolerance);
    assert_near(height.high - height.low, 0, 8 * tolerance);
    assert_near(height.lethal, 0, 0);
    assert_near(height.unknown, 0, 0.005);
}

TEST(poses_turn_the_short_way_at_a_constant_rate) {
    relief_pose poses[] = {
        {10, {0, 0, 0}, {0, 0, 0, 1}}, {14, {4, 8, 0}, {0, 0, -sin(1), -cos(1)}}, {15, {0}, {0, 0, 0, 1}}};
    relief_pose pose;
    assert_true(relief_pose_at(poses, 3, 11, &pose));
    assert_near(pose.position[1], 2, 1e-12);
    assert_near(2 * atan(pose.orientation[2] / pose.orientation[3]), 0.5, 1e-12);
    assert_true(relief_pose_at(poses, 3, 15, &pose));
    assert_false(relief_pose_at(poses, 3, 15.001, &pose) || relief_pose_at(poses, 3, 9.999, &pose) ||
                 relief_pose_at(poses, 3, NAN, &pose));
}

TEST(a_jump_leaves_no_seam_from_its_first_frame_on) {
    for (int sensors = CAMERA; sensors <= BOTH; sensors++) {
        sim_drive drive = rolling_drive(sensors, 0);
        drive.odometry.jumps[0].time = 2.95;
        drive.odometry.jumps[0].by[2] = sensors == LIDAR ? -0.25 : 0.25;
        trip *t = drive_until(start_trip(drive), 3.02);
        assert_ground_is_off_by(t, drive.odometry.jumps[0].by[2], 0.003);
        assert_ground_is_off_by(drive_until(t, 4), drive.odometry.jumps[0].by[2], 0.003);
        assert_near(t->report.height_error, drive.odometry.jumps[0].by[2], 0.01);
    }
}

TEST(drift_is_followed) {
    sim_drive drive = rolling_drive(BOTH, 5);
    drive.odometry.drift = 0.02;
    trip *t = whole_trip(drive);
    assert_ground_is_off_by(t, 0.099, 0.002);
    assert_near(t->report.height_error, 0.099, 0.01);
}

TEST(a_wandering_attitude_error_is_taken_out) {
    trip *t = start_trip(rolling_drive(BOTH, 6));
    while (render_frame(t)) {
        double time = t->frame.pose.time;
        double *orientation = t->frame.pose.orientation;
        vector wander = scaled(vector_of(sin(2 * PI * time), sin(1.5 * PI * time), 0), 0.3 * DEGREE);
        store_rotation(composed(rotation_exp(wander), rotation_from(orientation)), orientation);
        map_frame(t);
    }
    assert_ground_is_off_by(t, 0, 0.004);
    assert_near(over_area(t, RELIEF_LAYER_STEP, around_robot(t)).high, 0, 0.006);
}

static void assert_mount_is_found(const trip *t, double pitch_deg, double tolerance_deg) {
    relief_mount_estimate found;
    assert_ok(relief_map_mount(t->map, 0, &found, &error));
    assert_near(found.rotation_deg[1], pitch_deg, tolerance_deg);
    rotation truth = composed(rotation_exp(vector_of(0, pitch_deg * DEGREE, 0)),
                              rotation_from(t->drive.rig.sensors[0].config.mount + 3));
    assert_near(length_of(rotation_log(composed(inverse_of(truth), rotation_from(found.mount + 3)))) / DEGREE, 0,
                tolerance_deg);
}

TEST(a_sagging_camera_is_corrected_against_the_lidar_while_the_odometry_jumps) {
    sim_drive drive = rolling_drive(BOTH, 4);
    drive.sensors[0].pitch_error = 3 * DEGREE;
    drive.odometry.jumps[0].time = 0.5;
    drive.odometry.jumps[0].by[2] = 0.1;
    trip *t = whole_trip(drive);
    assert_mount_is_found(t, 3, 0.05);
    assert_ground_is_off_by(t, 0.1, 0.002);
}

TEST(a_lone_camera_finds_its_own_pitch) {
    sim_drive drive = rolling_drive(CAMERA, 8);
    drive.sensors[0].pitch_error = -2 * DEGREE;
    trip *t = whole_trip(drive);
    assert_mount_is_found(t, -2, 0.2);
    assert_ground_is_off_by(t, 0, 0.005);
}

TEST(a_sound_mount_is_left_alone_while_the_odometry_drifts) {
    sim_drive drive = rolling_drive(CAMERA, 8);
    drive.odometry.drift = 0.015;
    assert_mount_is_found(whole_trip(drive), 0, 0.01);
}

TEST(ten_minutes_of_standing_still_move_no_cell) {
    sim_drive drive = sim_default_drive();
    drive.world.swell = 0.15;
    drive.stop_time = 4;
    sim_add_camera(&drive, 160, 90, 0);
    sim_add_lidar(&drive, 20000);
    trip *t = drive_until(start_trip(drive), 10);
    static float before[200 * 200];
    memcpy(before, relief_map_layer(t->map, RELIEF_LAYER_ELEVATION).values, sizeof before);
    /* Fewer frames keep the test short. */
    t->drive.sensors[0].rate = 1.5;
    t->drive.sensors[1].rate = 1;
    t->drive.frames_made[0] = 15;
    t->drive.frames_made[1] = 10;
    t->drive.seed++;
    drive_until(t, 610);
    const float *after = relief_map_layer(t->map, RELIEF_LAYER_ELEVATION).values;
    for (int y = 60; y < 140; y++)
        for (int x = 60; x < 140; x++)
            if (!isnan(before[y * 200 + x])) assert_near(after[y * 200 + x], before[y * 200 + x], 0.002);
}

TEST(a_moving_floor_that_fills_the_view_is_not_drift) {
    for (int moving = 0; moving < 2; moving++) {
        sim_drive drive = drive_with(CAMERA);
        drive.speed = 0.3 * moving;
        sim_add_box(&drive.world, 5, 0, 8, 14, -1, 0.12)->appears = 2;
        trip *t = whole_trip(drive);
        assert_near(t->report.height_error, 0, 0.005);
        assert_near(over_area(t, RELIEF_LAYER_ELEVATION, (area){2.5, -1, 4, 1}).mean, 0.12, 0.005);
    }
}

static double on_the_ramp(const sim_drive *drive, double x, double y) {
    (void)drive;
    (void)y;
    return 0.2 * fmax(x - 3, 0);
}

TEST(a_real_ramp_is_not_drift) {
    sim_drive drive = drive_with(BOTH);
    drive.seconds = 6;
    drive.floor = on_the_ramp;
    sim_add_box(&drive.world, 13, 0, 20, 8, -1, 0)->top_gradient = 0.2;
    trip *t = whole_trip(drive);
    assert_near(t->report.height_error, 0, 0.005);
    assert_near(value_at(t, RELIEF_LAYER_ELEVATION, 12.05, 0.05), on_the_ramp(NULL, 12.05, 0), 0.003);
    assert_near(value_at(t, RELIEF_LAYER_ELEVATION, 2.05, 0.05), 0, 0.005);
    assert_near(over_area(t, RELIEF_LAYER_COST, (area){2, -2, 13, 2}).lethal, 0, 0);
}

TEST(odometry_that_keeps_its_height_at_zero_does_not_flatten_a_hill) {
    sim_drive drive = drive_with(BOTH);
    drive.world.grade[0] = 0.17;
    drive.seconds = 4;
    trip *t = start_trip(drive);
    while (render_frame(t)) {
        t->frame.pose.position[2] = 0;
        map_frame(t);
    }
    assert_ground_is_off_by(t, -0.17 * drive.speed * (drive.seconds - 1.0 / 15), 0.005);
}

TEST(a_ceiling_is_not_a_jump) {
    sim_drive drive = drive_with(LIDAR);
    sim_add_box(&drive.world, 0, 0, 40, 40, 2.3, 2.5);
    sim_add_box(&drive.world, 0, 2, 40, 0.2, -1, 3);
    sim_add_box(&drive.world, 0, -2, 40, 0.2, -1, 3);
    drive.odometry.jumps[0].time = 2;
    drive.odometry.jumps[0].by[2] = 0.1;
    trip *t = whole_trip(drive);
    assert_ground_is_off_by(t, 0.1, 0.002);
    assert_near(t->report.height_error, 0.1, 0.005);
}

TEST(a_jump_too_large_drops_the_window_and_says_so) {
    const double jumps[][3] = {{0, 0, 5}, {4, 0, 0}, {500000, 4000000, 300}};
    for (int i = 0; i < LENGTH(jumps); i++) {
        sim_drive drive = drive_with(LIDAR);
        sim_add_box(&drive.world, 3, 3, 0.5, 0.5, -1, 1)->vanishes = 1.95;
        drive.odometry.jumps[0].time = 1.95;
        memcpy(drive.odometry.jumps[0].by, jumps[i], sizeof *jumps);
        trip *t = drive_until(start_trip(drive), 2.05);
        assert_true(t->report.window_dropped);
        statistics height = over_area(t, RELIEF_LAYER_ELEVATION,
                                      (area){jumps[i][0] - 2, jumps[i][1] - 5, jumps[i][0] + 5, jumps[i][1] + 5});
        assert_near(height.mean, jumps[i][2], 0.003);
        assert_near(height.lethal, 0, 0);
        assert_int_equal(drive_until(t, 3)->windows_dropped, 1);
    }
}

TEST(a_long_climb_keeps_its_millimetres) {
    sim_drive drive = drive_with(LIDAR);
    drive.world.grade[0] = 0.3;
    drive.speed = 6;
    drive.seconds = 15;
    assert_ground_is_off_by(whole_trip(drive), 0, 0.002);
}

/* The world stays flat, but the base bounces by a centimetre and pitches by a degree or two, at 2 Hz. */
static double on_ripples(const sim_drive *drive, double x, double y) {
    (void)y;
    return 0.01 * sin(4 * PI * x / drive->speed);
}

static sim_drive rocking_drive(int sensors) {
    sim_drive drive = drive_with(sensors);
    drive.floor = on_ripples;
    drive.speed = 2.6;
    drive.seconds = 4;
    return drive;
}

/* Moves the frame's stamp, and gives it the poses that belong to the new one. */
static void restamp(trip *t, double seconds) {
    t->frame.pose = sim_odometry(&t->drive, t->frame.pose.time + seconds);
    sim_add_trajectory(&t->drive, &t->frame);
}

/* `late` has the seconds by which each sensor's stamps are late. */
static trip *trip_with_stamps(sim_drive drive, const double *late) {
    trip *t = start_trip(drive);
    while (render_frame(t)) {
        restamp(t, late[t->frame.sensor]);
        map_frame(t);
    }
    return t;
}

static relief_mount_estimate estimate_of(const trip *t, int sensor) {
    relief_mount_estimate found;
    assert_ok(relief_map_mount(t->map, sensor, &found, &error));
    return found;
}

static void assert_mount_is_untouched(const trip *t, int sensor) {
    assert_near(length_of(vector_from(estimate_of(t, sensor).rotation_deg)), 0, 0);
}

TEST(a_rocking_sweep_is_deskewed_whichever_end_is_stamped) {
    for (int at_end = 0; at_end < 2; at_end++) {
        sim_drive drive = rocking_drive(LIDAR);
        drive.sensors[0].sweep = 0.1;
        trip *t = start_trip(drive);
        while (render_frame(t)) {
            restamp(t, 0.1 * at_end);
            t->frame.cloud.time.shift = -0.1 * at_end;
            map_frame(t);
        }
        assert_ground_is_off_by(t, 0, 0.001);
        assert_mount_is_untouched(t, 0);
        assert_near(estimate_of(t, 0).time_offset, 0, 0.0003);
    }
}

TEST(a_height_jump_within_a_sweep_does_not_break_the_scan) {
    sim_drive drive = drive_with(LIDAR);
    drive.sensors[0].sweep = 0.1;
    drive.seconds = 2.2;
    drive.odometry.jumps[0].time = 0.05;
    drive.odometry.jumps[0].by[2] = 0.2;
    const double on_time[] = {0};
    assert_ground_is_off_by(trip_with_stamps(drive, on_time), 0.2, 0.001);
}

TEST(each_sensor_has_its_own_time_offset) {
    const double late[][2] = {{0.02, -0.01}, {0.003, 0.03}};
    for (int i = 0; i < LENGTH(late); i++) {
        sim_drive drive = rocking_drive(BOTH);
        drive.sensors[1].sweep = 0.1 * i;
        trip *t = trip_with_stamps(drive, late[i]);
        assert_near(estimate_of(t, 0).time_offset, -late[i][0], 0.001);
        assert_near(estimate_of(t, 1).time_offset, -late[i][1], 0.001);
        assert_ground_is_off_by(t, 0, 0.002);
    }
}

TEST(a_smooth_drive_shows_no_time_offset) {
    const double late[] = {0.02};
    sim_drive drive = drive_with(CAMERA);
    drive.weave = 0.5;
    assert_near(estimate_of(trip_with_stamps(drive, late), 0).time_offset, 0, 0);
}

TEST(no_correction_leaves_its_prior) {
    const double very_late[] = {0.08};
    assert_near(estimate_of(trip_with_stamps(rocking_drive(LIDAR), very_late), 0).time_offset, -0.06, 1e-6);

    sim_drive drive = rolling_drive(BOTH, 3);
    drive.rig.sensors[0].config.mount_sigma_deg = 0.5f;
    drive.sensors[0].pitch_error = 2 * DEGREE;
    assert_near(estimate_of(whole_trip(drive), 0).rotation_deg[1], 1.5, 1e-6);
}

TEST(a_rocking_sweep_without_point_times_is_no_fault_of_the_mount) {
    double rms[2];
    for (int corrections = RELIEF_CORRECTIONS_ALL; corrections <= RELIEF_CORRECTIONS_NONE; corrections++) {
        sim_drive drive = rocking_drive(LIDAR);
        drive.sensors[0].sweep = 0.1;
        drive.rig.config.map.corrections = (relief_corrections)corrections;
        trip *t = start_trip(drive);
        while (render_frame(t)) {
            restamp(t, 0);
            t->frame.cloud.time.format = RELIEF_TIME_NONE;
            map_frame(t);
        }
        assert_mount_is_untouched(t, 0);
        rms[corrections] = over_area(t, RELIEF_LAYER_ELEVATION, around_robot(t)).rms;
    }
    assert_between(rms[RELIEF_CORRECTIONS_ALL], 0, rms[RELIEF_CORRECTIONS_NONE]);
}

TEST(one_setting_turns_every_correction_off) {
    const double late[] = {0.02, 0.02};
    sim_drive drive = rocking_drive(BOTH);
    drive.rig.config.map.corrections = RELIEF_CORRECTIONS_NONE;
    drive.sensors[0].pitch_error = 2 * DEGREE;
    drive.odometry.drift = 0.02;
    drive.odometry.jumps[0].time = 1;
    drive.odometry.jumps[0].by[2] = 3;
    trip *t = trip_with_stamps(drive, late);
    assert_near(t->report.height_error, 0, 0);
    assert_near(hypot(t->report.tilt_error[0], t->report.tilt_error[1]), 0, 0);
    assert_mount_is_untouched(t, 0);
    assert_near(estimate_of(t, 0).time_offset, 0, 0);
}

TEST(an_attitude_that_jumps_at_rest_leaves_nothing_lethal) {
    sim_drive drive = drive_with(LIDAR);
    drive.stop_time = 1;
    trip *t = start_trip(drive);
    while (render_frame(t)) {
        double pitch = t->frame.pose.time > 2 ? 2 * DEGREE : 0;
        store_rotation(rotation_exp(vector_of(0, pitch, 0)), t->frame.pose.orientation);
        map_frame(t);
    }
    assert_near(over_area(t, RELIEF_LAYER_COST, (area){-6, -8, 10, 8}).lethal, 0, 0);
    assert_near(over_area(t, RELIEF_LAYER_STEP, (area){-3, -5, 7, 5}).rms, 0, 0.004);
}

TEST(a_bad_trajectory_is_refused) {
    trip *t = start_trip(drive_with(LIDAR));
    render_frame(t);
    sim_add_trajectory(&t->drive, &t->frame);
    relief_frame frame = t->frame;
    frame.trajectory.count = RELIEF_MAX_TRAJECTORY_POSES + 1;
    assert_refused(relief_map_add_frame(t->map, &frame, &error), "has 33 poses");
    frame.trajectory.count = 3;
    assert_refused(relief_map_add_frame(t->map, &frame, &error), "does not include the frame's time");
    frame.trajectory.poses[2].time = frame.trajectory.poses[1].time;
    assert_refused(relief_map_add_frame(t->map, &frame, &error), "pose 2 of the trajectory is not later");
    frame.trajectory.poses[1].position[0] = NAN;
    assert_refused(relief_map_add_frame(t->map, &frame, &error), "pose 1 of the trajectory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(poses_turn_the_short_way_at_a_constant_rate),
        cmocka_unit_test(a_jump_leaves_no_seam_from_its_first_frame_on),
        cmocka_unit_test(drift_is_followed),
        cmocka_unit_test(a_wandering_attitude_error_is_taken_out),
        cmocka_unit_test(a_sagging_camera_is_corrected_against_the_lidar_while_the_odometry_jumps),
        cmocka_unit_test(a_lone_camera_finds_its_own_pitch),
        cmocka_unit_test(a_sound_mount_is_left_alone_while_the_odometry_drifts),
        cmocka_unit_test(ten_minutes_of_standing_still_move_no_cell),
        cmocka_unit_test(a_moving_floor_that_fills_the_view_is_not_drift),
        cmocka_unit_test(a_real_ramp_is_not_drift),
        cmocka_unit_test(odometry_that_keeps_its_height_at_zero_does_not_flatten_a_hill),
        cmocka_unit_test(a_ceiling_is_not_a_jump),
        cmocka_unit_test(a_jump_too_large_drops_the_window_and_says_so),
        cmocka_unit_test(a_long_climb_keeps_its_millimetres),
        cmocka_unit_test(a_rocking_sweep_is_deskewed_whichever_end_is_stamped),
        cmocka_unit_test(a_height_jump_within_a_sweep_does_not_break_the_scan),
        cmocka_unit_test(each_sensor_has_its_own_time_offset),
        cmocka_unit_test(a_smooth_drive_shows_no_time_offset),
        cmocka_unit_test(no_correction_leaves_its_prior),
        cmocka_unit_test(a_rocking_sweep_without_point_times_is_no_fault_of_the_mount),
        cmocka_unit_test(one_setting_turns_every_correction_off),
        cmocka_unit_test(an_attitude_that_jumps_at_rest_leaves_nothing_lethal),
        cmocka_unit_test(a_bad_trajectory_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
