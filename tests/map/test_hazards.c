/* Things, people, drops and floors. */
#include "support.h"

static double lethal_share(const trip *t, area a) { return over_area(t, RELIEF_LAYER_COST, a).lethal; }

TEST(a_thin_pole_and_a_low_beam_are_lethal) {
    for (int sensors = CAMERA; sensors <= BOTH; sensors++) {
        sim_drive drive = drive_with(sensors);
        sim_add_box(&drive.world, 7.05, 1.05, 0.04, 0.04, -1, 1.5);
        sim_add_box(&drive.world, 7.55, -1.5, 0.08, 2, 0.8, 0.9);
        trip *t = whole_trip(drive);
        assert_int_equal(value_at(t, RELIEF_LAYER_COST, 7.05, 1.05), RELIEF_COST_LETHAL);
        assert_near(lethal_share(t, (area){7.5, -2.3, 7.6, -0.7}), 1, 0);
        assert_int_equal(value_at(t, RELIEF_LAYER_REASON, 7.55, -1.5), RELIEF_REASON_OVERHANG);
        assert_near(value_at(t, RELIEF_LAYER_ELEVATION, 7.55, -1.5), 0, 0.005);
        assert_near(lethal_share(t, (area){4, -3, 6.7, 3}), 0, 0);
    }
}

TEST(a_rock_has_the_height_of_its_top) {
    sim_drive drive = drive_with(BOTH);
    sim_add_box(&drive.world, 6.5, 0, 0.8, 0.8, -1, 0.437);
    trip *t = whole_trip(drive);
    assert_near(value_at(t, RELIEF_LAYER_ELEVATION, 6.45, 0.05), 0.437, 0.004);
    assert_int_equal(value_at(t, RELIEF_LAYER_COST, 6.15, 0.05), RELIEF_COST_LETHAL);
}

TEST(a_roof_is_lethal_only_for_a_robot_that_is_taller) {
    for (int tall = 0; tall < 2; tall++) {
        sim_drive drive = drive_with(LIDAR);
        drive.rig.config.robot.height = tall ? 2.2f : 1.5f;
        sim_add_box(&drive.world, 8, 0, 3, 4, 1.9, 2.3);
        trip *t = whole_trip(drive);
        area under = {7, -1, 9, 1};
        assert_near(lethal_share(t, under), tall, 0.15 * tall);
        assert_near(over_area(t, RELIEF_LAYER_CLEARANCE, under).low, 1.9, 0.03);
        assert_near(over_area(t, RELIEF_LAYER_ELEVATION, under).rms, 0, 0.002);
        assert_true(isinf(value_at(t, RELIEF_LAYER_CLEARANCE, 3, 0)));
    }
}

TEST(a_roof_at_the_foot_of_a_hill_is_not_ground) {
    sim_drive drive = drive_with(BOTH);
    drive.world.grade[0] = -0.09;
    drive.speed = 2;
    drive.seconds = 5;
    sim_add_box(&drive.world, 14, 0, 2.4, 5, 1.9, 2.4);
    statistics height = over_area(whole_trip(drive), RELIEF_LAYER_ELEVATION, (area){12, -2, 15, 2});
    assert_near(height.lethal, 0, 0);
    assert_near(height.rms, 0, 0.003);
}

TEST(a_person_is_lethal_at_once_and_leaves_no_trail) {
    for (int sensors = CAMERA; sensors <= BOTH; sensors++) {
        sim_drive drive = drive_with(sensors);
        drive.speed = 0.5;
        sim_box *person = sim_add_box(&drive.world, 4, -3.9, 0.4, 0.4, -1, 1.75);
        person->appears = 1.99;
        person->velocity[1] = 1.3;
        trip *t = drive_until(start_trip(drive), 2.02);
        assert_true(lethal_share(t, (area){3.7, -1.6, 4.3, -1}) > 0);
        assert_near(lethal_share(drive_until(t, 4), (area){3, -2, 5, -0.3}), 0, 0);
        assert_true(lethal_share(t, (area){3.7, 1, 4.3, 1.6}) > 0);
        /* A camera cannot clear the place where it last saw them. */
        assert_near(lethal_share(drive_until(t, 6), (area){3, -2, 5, sensors == CAMERA ? 0.9 : 2.3}), 0, 0);
    }
}

TEST(what_is_merely_out_of_view_stays) {
    sim_drive drive = drive_with(CAMERA);
    drive.seconds = 7;
    sim_add_box(&drive.world, 4, 1.5, 0.4, 0.4, -1, 0.5);
    sim_add_box(&drive.world, 5, -1.5, 0.4, 0.4, -1, 1.75)->appears = 1.7; /* seen for a moment, on known ground */
    trip *t = whole_trip(drive);
    assert_int_equal(value_at(t, RELIEF_LAYER_COST, 3.85, 1.45), RELIEF_COST_LETHAL);
    assert_int_equal(value_at(t, RELIEF_LAYER_COST, 4.85, -1.45), RELIEF_COST_LETHAL);
}

TEST(a_blinded_sensor_clears_nothing) {
    sim_drive drive = drive_with(BOTH);
    drive.speed = 0;
    sim_add_box(&drive.world, 3.05, 0, 0.08, 2, 1, 1.2);
    trip *t = drive_until(start_trip(drive), 1);
    t->drive.seconds = 5;
    while (render_frame(t))
        memset(t->memory, 0, sim_frame_bytes(&drive));
    map_frame(t);
    assert_near(lethal_share(t, (area){3, -0.8, 3.1, 0.8}), 1, 0);
}

static void assert_every_line_holds_a_lethal_cell(const trip *t, double x0, double x1) {
    for (int row = -10; row < 10; row++)
        assert_true(lethal_share(t, (area){x0, row * 0.1, x1, row * 0.1 + 0.1}) > 0);
}

TEST(a_ditch_is_never_paved_over_and_turns_lethal) {
    for (int sensors = CAMERA; sensors <= BOTH; sensors++) {
        sim_drive drive = drive_with(sensors);
        sim_add_box(&drive.world, 6.5, 0, 0.6, 6, -0.8, 0)->is_pit = true;
        trip *t = start_trip(drive);
        t->drive.seconds = 3;
        while (render_frame(t)) {
            map_frame(t);
            statistics middle = over_area(t, RELIEF_LAYER_COST, (area){6.4, -1, 6.6, 1});
            assert_near(middle.unknown + middle.lethal, 1, 1e-9);
        }
        assert_every_line_holds_a_lethal_cell(t, 6, 7);
    }
}

TEST(a_narrow_trench_that_noise_hid_from_afar_shows_close_by) {
    sim_drive drive = drive_with(CAMERA);
    sim_add_box(&drive.world, 6.53, 0, 0.25, 6, -1, 0)->is_pit = true;
    trip *t = whole_trip(drive);
    for (int row = -10; row < 10; row++) {
        statistics line = over_area(t, RELIEF_LAYER_COST, (area){6.2, row * 0.1, 6.9, row * 0.1 + 0.1});
        assert_true(line.lethal + line.unknown > 0);
    }
}

TEST(a_hill_that_rises_above_the_sensor_is_ground) {
    sim_drive drive = drive_with(LIDAR);
    sim_add_box(&drive.world, 16, 0, 20, 20, -1, 0)->top_gradient = 0.36;
    statistics hill = over_area(whole_trip(drive), RELIEF_LAYER_SLOPE, (area){6.5, -2, 12, 2});
    assert_near(hill.lethal, 0, 0);
    assert_near(hill.unknown, 0, 0);
    assert_near(hill.mean, atan(0.36) / DEGREE, 0.1);
}

TEST(a_small_robot_tells_a_small_rock_from_noise) {
    for (int sensor = CAMERA; sensor <= LIDAR; sensor++) {
        sim_drive drive = drive_with(sensor);
        drive.speed = 1;
        drive.world.swell = 0.15;
        drive.rig.sensors[0].config.mount[2] = 0.3;
        drive.rig.config.robot.height = 0.4f;
        drive.rig.config.robot.max_step = 0.05f;
        sim_add_box(&drive.world, 4.5, 1, 0.3, 0.3, -1, 0.08);
        trip *t = whole_trip(drive);
        assert_near(lethal_share(t, (area){4.3, 0.9, 4.4, 1.1}), 1, 0);
        assert_near(lethal_share(t, (area){1, -1, 5, 0.5}), 0, 0);
    }
}

TEST(a_cliff_is_lethal_once_rays_go_over_its_edge) {
    sim_drive drive = drive_with(LIDAR);
    sim_add_box(&drive.world, 56, 0, 100, 100, -2, 0)->is_pit = true;
    trip *t = whole_trip(drive);
    assert_every_line_holds_a_lethal_cell(t, 5.8, 7.2);
    statistics beyond = over_area(t, RELIEF_LAYER_COST, (area){6.1, -1, 7.5, 1});
    assert_near(beyond.unknown + beyond.lethal, 1, 1e-9);
    assert_near(over_area(t, RELIEF_LAYER_REASON, (area){6.1, -1, 7.5, 1}).mean, RELIEF_REASON_DROP, 0);
    assert_between(value_at(t, RELIEF_LAYER_UPPER_BOUND, 7.05, 0), -2, -0.5);
}

TEST(the_ground_under_the_robot_is_known_only_when_the_rig_says_where_it_is) {
    for (int given = 0; given < 3; given++) {
        sim_drive drive = drive_with(BOTH);
        drive.speed = 0;
        drive.seconds = 0.3;
        drive.world.grade[0] = 0.1;
        relief_robot *robot = &drive.rig.config.robot;
        if (given > 0) {
            robot->footprint[0] = 1.2f;
            robot->footprint[1] = 0.8f;
        }
        if (given > 1) robot->base_height = 0;
        trip *t = whole_trip(drive);
        statistics under = over_area(t, RELIEF_LAYER_ELEVATION, (area){-0.5, -0.3, 0.5, 0.3});
        assert_near(under.unknown, given < 2, 0);
        if (given > 1) assert_near(under.rms, 0, 0.005);
        if (given > 1) assert_int_equal(value_at(t, RELIEF_LAYER_FILLED, 0.05, 0.05), RELIEF_HEIGHT_ASSUMED);
        assert_int_equal(value_at(t, RELIEF_LAYER_COST, 0, 0.8), RELIEF_COST_UNKNOWN);
    }
}

/* A ramp from x = 2 up to a deck 2.4 m high that starts at x = 14, with open ground under it. */
static double on_the_bridge(const sim_drive *drive, double x, double y) {
    return (void)drive, (void)y, 0.2 * fmin(fmax(x - 2, 0), 12);
}

TEST(on_a_bridge_the_surface_is_its_deck) {
    sim_drive drive = drive_with(BOTH);
    drive.speed = 2;
    drive.seconds = 9;
    drive.floor = on_the_bridge;
    sim_add_box(&drive.world, 8, 0, 12, 4, -1, 0)->top_gradient = 0.2;
    sim_add_box(&drive.world, 24, 0, 20, 4, 2.2, 2.4);
    trip *t = whole_trip(drive);
    statistics deck = over_area(t, RELIEF_LAYER_ELEVATION, (area){15, -1.4, 22, 1.4});
    assert_near(deck.low, 2.4, 0.01);
    assert_near(deck.high, 2.4, 0.01);
    assert_near(deck.lethal + deck.unknown, 0, 0);
    statistics beside = over_area(t, RELIEF_LAYER_COST, (area){15, 2.1, 22, 2.6});
    assert_near(beside.lethal + beside.unknown, 1, 1e-9);
}

TEST(under_a_bridge_the_surface_is_the_road) {
    sim_drive drive = drive_with(BOTH);
    drive.speed = 2;
    drive.seconds = 5;
    sim_add_box(&drive.world, 10, 0, 8, 30, 2.2, 2.6);
    statistics road = over_area(whole_trip(drive), RELIEF_LAYER_ELEVATION, (area){6, -3, 14, 3});
    assert_near(road.rms, 0, 0.002);
    assert_near(road.lethal + road.unknown, 0, 0);
}

/* The robot maps the ground floor, rides a lift, and then stands on the floor above it. */
TEST(an_upper_floor_replaces_the_one_below) {
    sim_drive drive = drive_with(LIDAR);
    drive.speed = 0;
    drive.lift[0] = 1;
    drive.lift[1] = 2.9;
    drive.lift[2] = 3;
    sim_add_box(&drive.world, 0, 0, 16, 16, 2.7, 3)->appears = 2.95;
    trip *t = start_trip(drive);
    statistics floor = over_area(drive_until(t, 5), RELIEF_LAYER_ELEVATION, (area){2, -3, 5, 3});
    assert_near(floor.mean, 3, 0.005);
    assert_near(floor.lethal, 0, 0);
}

TEST(dust_that_the_robot_drives_through_is_cleared_and_no_other) {
    sim_drive drive = drive_with(LIDAR);
    drive.rig.config.robot.footprint[0] = 1.2f;
    drive.rig.config.robot.footprint[1] = 0.8f;
    trip *t = drive_until(start_trip(drive), 1);
    float specks[][3] = {{2, 0.05f, -0.4f}, {2, 0.05f, -0.41f}, {2, 0.65f, -0.4f}, {2, 0.65f, -0.41f}};
    relief_pose pose = t->frame.pose;
    pose.position[0] = 1.55;
    t->frame = (relief_frame){.pose = pose, .cloud = {.points = specks, .count = 4, .point_bytes = sizeof *specks}};
    map_frame(t);
    assert_int_equal(value_at(t, RELIEF_LAYER_REASON, 3.55, 0.05), RELIEF_REASON_OVERHANG);
    for (t->frame.cloud.count = 0; t->frame.pose.position[0] < 3.5; t->frame.pose.position[0] += 0.1)
        t->frame.pose.time += 0.1;
    map_frame(t);
    assert_in_range(value_at(t, RELIEF_LAYER_COST, 3.55, 0.05), 0, 20);
    assert_int_equal(value_at(t, RELIEF_LAYER_COST, 3.55, 0.65), RELIEF_COST_LETHAL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thin_pole_and_a_low_beam_are_lethal),
        cmocka_unit_test(a_rock_has_the_height_of_its_top),
        cmocka_unit_test(a_roof_is_lethal_only_for_a_robot_that_is_taller),
        cmocka_unit_test(a_roof_at_the_foot_of_a_hill_is_not_ground),
        cmocka_unit_test(a_person_is_lethal_at_once_and_leaves_no_trail),
        cmocka_unit_test(what_is_merely_out_of_view_stays),
        cmocka_unit_test(a_blinded_sensor_clears_nothing),
        cmocka_unit_test(a_ditch_is_never_paved_over_and_turns_lethal),
        cmocka_unit_test(a_narrow_trench_that_noise_hid_from_afar_shows_close_by),
        cmocka_unit_test(a_hill_that_rises_above_the_sensor_is_ground),
        cmocka_unit_test(a_small_robot_tells_a_small_rock_from_noise),
        cmocka_unit_test(a_cliff_is_lethal_once_rays_go_over_its_edge),
        cmocka_unit_test(the_ground_under_the_robot_is_known_only_when_the_rig_says_where_it_is),
        cmocka_unit_test(on_a_bridge_the_surface_is_its_deck),
        cmocka_unit_test(under_a_bridge_the_surface_is_the_road),
        cmocka_unit_test(an_upper_floor_replaces_the_one_below),
        cmocka_unit_test(dust_that_the_robot_drives_through_is_cleared_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
