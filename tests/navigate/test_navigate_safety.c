/* The navigator stops when it cannot trust its input, keeps off unknown ground, and refuses what it cannot use. */
#include <relief/io.h>
#include <unistd.h>

#include "outing.h"

static outing *under_way(void) {
    outing *o = new_outing(RELIEF_DRIVE_ACKERMANN);
    send_to(o, 20, 0, 0);
    run_for(o, 2);
    assert_true(o->rover.state.speed > 0.8);
    return o;
}

static void check_halt(outing *o, bool *fault, double timeout, const char *words) {
    *fault = true;
    run_for(o, timeout + 0.1);
    assert_state(o, HALTED, words);
    run_for(o, 1);
    assert_near(o->rover.state.speed, 0, 0.01);
    *fault = false;
    run_for(o, 2);
    assert_state(o, DRIVING, "follows");
    assert_true(o->rover.state.speed > 0.8);
}

TEST(stale_input_stops_it_until_it_comes_back) {
    outing *o = under_way();
    check_halt(o, &o->has_no_frames, 1, "frames of sensor 0");
    check_halt(o, &o->has_empty_frames, 1, "shown nothing");
    check_halt(o, &o->has_no_odometry, 0.5, "odometry is over 0.5 s old");
    finish(o);
}

TEST(one_dead_sensor_of_two_stops_it) {
    outing *o = new_outing(RELIEF_DRIVE_ACKERMANN);
    sim_add_camera(&o->drive, 48, 36, 0);
    send_to(o, 20, 0, 0);
    run_for(o, 1);
    check_halt(o, &o->has_no_frames, 1, "frames of sensor 0");
    finish(o);
}

TEST(a_long_halt_drops_the_goal) {
    outing *o = new_outing(RELIEF_DRIVE_ACKERMANN);
    o->config.navigation.patience = 5;
    o->has_no_frames = true;
    send_to(o, 20, 0, 0);
    run_for(o, 6);
    o->has_no_frames = false;
    run_for(o, 1);
    assert_state(o, FAILED, "no frame");
    assert_true(o->rover.travelled == 0);
    finish(o);
}

TEST(a_clock_that_stands_still_or_goes_back_stops_it) {
    outing *o = under_way();
    double time = o->pose.time;
    usleep(600000);
    assert_ok(relief_navigate(o->navigator, time, &o->now, &error));
    assert_state(o, HALTED, "clock has stood still");
    assert_true(is_stop(&o->now));
    run_for(o, 2);
    assert_state(o, DRIVING, "follows");
    assert_ok(relief_navigate(o->navigator, 0, &o->now, &error));
    assert_state(o, FAILED, "clock went back");
    assert_true(is_stop(&o->now));
    finish(o);
}

TEST(a_stamp_from_the_future_halts_it_only_for_a_moment) {
    outing *o = under_way();
    relief_pose pose = o->pose;
    pose.time += 1e9;
    assert_ok(relief_navigator_add_odometry(o->navigator, &pose, &error));
    o->has_no_odometry = true;
    cycle(o);
    assert_state(o, HALTED, "ahead of the clock");
    o->has_no_odometry = false;
    run_for(o, 2);
    assert_state(o, DRIVING, "follows");
    finish(o);
}

TEST(a_jump_of_the_odometry_drops_the_goal) {
    outing *o = under_way();
    o->drive.odometry.jumps[0].time = o->rover.state.time;
    o->drive.odometry.jumps[0].by[1] = 5;
    run_for(o, 0.1);
    assert_state(o, FAILED, "odometry jumped");
    finish(o);
}

TEST(cancelling_stops_it_at_once) {
    outing *o = under_way();
    relief_navigator_cancel(o->navigator);
    assert_ok(relief_navigate(o->navigator, o->pose.time, &o->now, &error));
    assert_true(is_stop(&o->now));
    run_for(o, 1);
    assert_state(o, IDLE, "cancelled");
    assert_int_equal(relief_navigator_path(o->navigator, NULL, 0), 0);
    finish(o);
}

/* This lidar sees no ground within 1.4 m. */
static outing *with_high_lidar(double clear_start) {
    outing *o = new_outing(RELIEF_DRIVE_DIFFERENTIAL);
    o->drive.rig.sensors[0].config.mount[2] = 1.2;
    o->drive.sensors[0].points = 8000;
    o->config.clear_start = clear_start;
    return o;
}

TEST(a_blind_start_needs_the_operators_word) {
    outing *o = with_high_lidar(0);
    send_to(o, 4, 0, 0);
    run_for(o, 3);
    assert_state(o, WAITING, "clear_start");
    assert_true(o->rover.travelled == 0 && o->rover.state.at.yaw == 0);
    finish(o);

    o = with_high_lidar(1.7);
    send_to(o, 4, 0, 0);
    run_to_the_end(o, 15);
    assert_arrived(o, 4, 0);
    finish(o);
}

TEST(what_is_seen_wins_over_the_operators_word) {
    outing *o = with_high_lidar(5);
    sim_add_box(&o->drive.world, 2.5, 0, 0.8, 1.5, -0.6, 0)->is_pit = true;
    send_to(o, 4.5, 0, NAN);
    run_to_the_end(o, 30);
    assert_arrived(o, 4.5, 0);
    finish(o);
}

/* No ray comes back from the bottomless pit, and none passes over the ground beyond the lidar's range. */
TEST(it_keeps_off_ground_that_it_cannot_see) {
    EACH_DRIVE(drive) {
        outing *o = new_outing(drive);
        sim_add_box(&o->drive.world, 42, 0, 80, 80, -100, 0)->is_pit = true;
        send_to(o, 6, 0, NAN);
        run_for(o, 15);
        assert_true(o->rover.travelled > 1 && o->now.state != RELIEF_NAVIGATOR_ARRIVED);
        finish(o);
    }
}

TEST(bad_input_is_refused_and_stops_it) {
    outing *o = under_way();
    assert_refused(relief_navigator_add_odometry(o->navigator, &(relief_pose){.time = 9}, &error), "quaternion");
    relief_frame frame = {.pose = {NAN, {0}, {0, 0, 0, 1}}};
    assert_refused(relief_navigator_add_odometry(o->navigator, &frame.pose, &error), "finite time");
    assert_refused(relief_navigator_add_frame(o->navigator, &frame, &error), "finite time");
    frame.sensor = RELIEF_MAX_SENSORS;
    assert_refused(relief_navigator_add_frame(o->navigator, &frame, &error), "no sensor");
    assert_refused(relief_navigator_set_goals(o->navigator, &(relief_placement){NAN, 0, 0}, 1, &error), "goal 0");
    cycle(o);
    assert_state(o, FAILED, "goal 0");
    assert_refused(relief_navigator_set_goals(o->navigator, NULL, 0, &error), "0 goals");
    send_to(o, 20, 0, 0);
    run_for(o, 0.5);
    assert_refused(relief_navigate(o->navigator, NAN, &o->now, &error), "not finite");
    assert_true(is_stop(&o->now));

    relief_navigator *other;
    o->config.clear_start = -1;
    assert_refused(relief_navigator_create(&o->config, o->map, NULL, &other, &error), "clear_start");
    finish(o);
}

TEST(settings_are_read_beside_those_of_the_rig) {
    const char *settings[] = {"robot.drive=differential", "clear_start=2.5",   "speed={max: 1.5}", "map.size=30",
                              "navigation.patience=20",   "robot.max_step=0.1"};
    relief_recording_options options = {.settings = settings, .setting_count = LENGTH(settings)};
    relief_navigator_config config = relief_navigator_default_config();
    assert_ok(relief_read_navigator_config(&options, &config, &error));
    assert_true(config.drive == RELIEF_DRIVE_DIFFERENTIAL && config.clear_start == 2.5);
    assert_true(config.control.speed.max == 1.5 && config.navigation.patience == 20);
    relief_map_config map = relief_map_default_config();
    assert_ok(relief_read_map_config(&options, &map, &error));
    assert_true(map.map.size == 30);
    settings[1] = "clear_start=-1";
    assert_refused(relief_read_navigator_config(&options, &config, &error), "clear_start is -1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stale_input_stops_it_until_it_comes_back),
        cmocka_unit_test(one_dead_sensor_of_two_stops_it),
        cmocka_unit_test(a_long_halt_drops_the_goal),
        cmocka_unit_test(a_clock_that_stands_still_or_goes_back_stops_it),
        cmocka_unit_test(a_stamp_from_the_future_halts_it_only_for_a_moment),
        cmocka_unit_test(a_jump_of_the_odometry_drops_the_goal),
        cmocka_unit_test(cancelling_stops_it_at_once),
        cmocka_unit_test(a_blind_start_needs_the_operators_word),
        cmocka_unit_test(what_is_seen_wins_over_the_operators_word),
        cmocka_unit_test(it_keeps_off_ground_that_it_cannot_see),
        cmocka_unit_test(bad_input_is_refused_and_stops_it),
        cmocka_unit_test(settings_are_read_beside_those_of_the_rig),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
