/* The controller keeps the rover off obstacles and unknown ground, and upright, whatever the path asks for. */
#include "closed_loop.h"

#define G 9.81

TEST(it_waits_before_a_wall) {
    closed_loop loop = default_loop();
    sim_add_box(&loop.world, 3, 0, 0.1, 30, -1, 1);
    start_on_arc(&loop, -6, 0, 16, 0);
    drive_for(&loop, 25);
    assert_between(loop.min_gap, 0.45, 1.5);
    assert_near(loop.rover.state.speed, 0, 0.05);
    free_loop(&loop);
}

TEST(it_keeps_a_footprint_that_is_not_centred_off_a_wall_and_a_rock) {
    for (int is_wall = 0; is_wall < 2; is_wall++) {
        closed_loop loop = default_loop();
        loop.config.robot.footprint[0] = 3.6;
        loop.config.robot.footprint_offset = 1.7;
        sim_add_box(&loop.world, 0, 0, 0.6, is_wall ? 30 : 0.6, -1, 1);
        start_on_arc(&loop, -12, 0, 22, 0);
        drive_for(&loop, 30);
        assert_between(loop.min_gap, 0.45, 1.5);
        assert_int_equal(loop.command.mode == RELIEF_CONTROL_ARRIVED, !is_wall);
        free_loop(&loop);
    }
}

TEST(it_drives_only_on_what_has_been_seen) {
    closed_loop loop = default_loop();
    start_on_arc(&loop, -6, 0, 14, 0);
    fill_cost(&loop, (area){3, -15, 15, 15}, RELIEF_COST_UNKNOWN);
    sim_add_box(&loop.world, 9, 0, 12, 30, -1, 0)->is_pit = true;
    drive_for(&loop, 20);
    assert_between(loop.min_gap, 0.1, 0.5);
    loop.world.box_count = 0;
    build_terrain(&loop, 300, 0.1);
    drive_for(&loop, 10);
    assert_int_equal(loop.command.mode, RELIEF_CONTROL_ARRIVED);
    free_loop(&loop);
}

TEST(noisy_odometry_does_not_let_it_creep_over_unseen_ground) {
    closed_loop loop = default_loop();
    start_on_arc(&loop, 0.02, 0, 10, 0);
    fill_cost(&loop, (area){-15, -15, 15, 15}, RELIEF_COST_UNKNOWN);
    unsigned seed = 1;
    for (int cycle = 0; cycle < 400; cycle++) {
        double noise = random_between(&seed, -0.02, 0.02);
        loop.rover.state.at.x += noise;
        drive_for(&loop, 0.05);
        loop.rover.state.at.x -= noise;
    }
    assert_between(loop.rover.travelled, 0, 0.02);
    free_loop(&loop);
}

TEST(the_inscribed_cost_is_not_driven_on) {
    closed_loop loop = default_loop();
    start_on_arc(&loop, -4, 0, 10, 0);
    fill_cost(&loop, (area){0, -15, 0.1, 15}, RELIEF_COST_INSCRIBED);
    drive_for(&loop, 12);
    assert_between(loop.rover.state.at.x + 1, -2, 0);
    free_loop(&loop);
}

TEST(it_stays_within_the_grid) {
    closed_loop loop = default_loop();
    start_on_arc(&loop, 8, 0, 14, 0);
    drive_for(&loop, 12);
    assert_between(loop.rover.state.at.x + 1, 14, 15);
    free_loop(&loop);
}

TEST(it_stops_when_no_rollout_is_safe) {
    closed_loop loop = default_loop();
    start_on_arc(&loop, -10, 0, 20, 0);
    drive_for(&loop, 3);
    double steering = loop.command.steering;
    sim_add_box(&loop.world, loop.rover.state.at.x + 1.7, 0, 0.2, 30, -1, 1); /* A stop takes a metre. */
    build_terrain(&loop, 300, 0.1);
    drive_for(&loop, 0.05);
    assert_int_equal(loop.command.mode, RELIEF_CONTROL_UNSAFE);
    assert_int_equal(loop.command.safe_rollouts, 0);
    assert_true(loop.command.speed == 0 && loop.command.steering == steering);
    free_loop(&loop);
}

TEST(it_sets_off_having_seen_only_the_lane_ahead) {
    closed_loop loop = default_loop();
    start_on_arc(&loop, 0, 0.03, 10, 0.1);
    fill_cost(&loop, (area){-15, -15, 1, 15}, RELIEF_COST_UNKNOWN);
    drive_for(&loop, 20);
    assert_int_equal(loop.command.mode, RELIEF_CONTROL_ARRIVED);
    free_loop(&loop);
}

TEST(it_passes_a_gate_that_fits_and_no_other) {
    const double gates[] = {1.6, 1.15};
    for (int i = 0; i < 2; i++) {
        closed_loop loop = default_loop();
        for (int side = -1; side <= 1; side += 2)
            sim_add_box(&loop.world, 0, side * (gates[i] / 2 + 7.01), 1, 14, -1, 1);
        start_on_arc(&loop, -6, 0, 12, 0);
        drive_for(&loop, 20);
        assert_int_equal(loop.command.mode == RELIEF_CONTROL_ARRIVED, i == 0);
        assert_between(loop.min_gap, 0.04, 2);
        free_loop(&loop);
    }
}

TEST(gravity_takes_from_its_acceleration_on_a_climb) {
    closed_loop loop = default_loop();
    loop.config.robot.traction = 4;
    loop.world.grade[0] = tan(20 * DEGREE);
    start_on_arc(&loop, -10, 0, 20, 0);
    drive_for(&loop, 1);
    assert_near((loop.command.prediction[20].x - 2 * loop.command.prediction[10].x + loop.command.prediction[0].x) /
                    0.25,
                (4 - G * sin(20 * DEGREE)) * cos(20 * DEGREE), 0.03);
    free_loop(&loop);
}

/* Its brakes have 0.64 m/s^2 to spare here, so a stop takes three times as far as on the level. */
TEST(it_brakes_early_on_a_descent) {
    for (int reads_normals = 0; reads_normals < 2; reads_normals++) {
        closed_loop loop = default_loop();
        loop.config.robot.traction = 4;
        loop.world.grade[0] = -tan(20 * DEGREE);
        start_on_arc(&loop, -10, 0, 20, 0);
        fill_cost(&loop, (area){0, -15, 15, 15}, RELIEF_COST_UNKNOWN);
        if (!reads_normals) loop.terrain.normal_y = NULL;
        for (int cycle = 0; cycle < 30; cycle++)
            drive_for(&loop, 0.4);
        assert_int_equal(loop.rover.state.at.x + 1 < 0, reads_normals);
        free_loop(&loop);
    }
}

TEST(it_keeps_off_a_side_slope_that_only_the_normals_show) {
    for (int reads_normals = 0; reads_normals < 2; reads_normals++) {
        closed_loop loop = default_loop();
        loop.world.mound.centre[1] = 2.6;
        loop.world.mound.radii[0] = 6;
        loop.world.mound.radii[1] = 4.5;
        loop.world.mound.height = 1.5;
        start_on_arc(&loop, -11, 0, 23, 0);
        if (!reads_normals) loop.terrain.normal_y = NULL;
        drive_for(&loop, 25);
        assert_int_equal(loop.command.mode, RELIEF_CONTROL_ARRIVED);
        if (reads_normals)
            assert_between(loop.max_roll, 0, 18);
        else
            assert_between(loop.max_roll, 25, 28);
        free_loop(&loop);
    }
}

/* On the level the load transfer is v^2 / r times twice the height, over g times the track. */
TEST(a_top_heavy_robot_slows_for_a_turn_and_more_where_it_falls_away) {
    for (int degrees = 0; degrees <= 6; degrees += 6) {
        closed_loop loop = default_loop();
        loop.config.robot.mass_height = 2;
        loop.config.speed.max = 5;
        loop.config.window = 40;
        loop.world.grade[0] = -tan(degrees * DEGREE);
        start_on_arc(&loop, 0, -5, 9 * PI, 0.2);
        while (loop.rover.state.at.yaw < PI / 2 && loop.rover.state.time < 10)
            drive_for(&loop, 0.1);
        double rollover_speed = sqrt(5 * G * (0.7 / 4 * cos(degrees * DEGREE) - sin(degrees * DEGREE)));
        assert_between(loop.rover.state.speed, 0.6 * rollover_speed, 1.1 * rollover_speed);
        drive_for(&loop, 25);
        assert_between(loop.max_load_transfer, 0.4, 0.7);
        assert_int_equal(loop.command.mode, RELIEF_CONTROL_ARRIVED);
        free_loop(&loop);
    }
}

TEST(it_gives_way_to_a_walker_that_the_map_does_not_show) {
    for (int is_tracked = 0; is_tracked < 2; is_tracked++) {
        closed_loop loop = default_loop();
        start_on_arc(&loop, -10, 0, 20, 0);
        sim_add_box(&loop.world, 0, -7.2, 0.4, 0.4, -1, 1.8)->velocity[1] = 1.2;
        relief_mover walker = {.y = -7.2, .vy = 1.2, .radius = 0.3};
        assert_ok(relief_controller_set_movers(loop.controller, &walker, (size_t)is_tracked, &error));
        drive_for(&loop, 20);
        assert_int_equal(loop.command.mode, RELIEF_CONTROL_ARRIVED);
        assert_between(loop.min_gap, is_tracked ? 0.5 : 0, is_tracked ? 3 : 0);
        free_loop(&loop);
    }
}

/* If the walker's cells counted as a fixed obstacle, the robot would drive along beside the walker for ever. */
TEST(it_waits_for_a_walker_at_its_side_to_pass) {
    for (int lead = 0; lead <= 3; lead++) {
        closed_loop loop = default_loop();
        start_on_arc(&loop, -10, -8, 6, 0);
        loop.rover.state.speed = 1.4;
        relief_path_pose across[2] = {{-10, -8, PI / 2, .speed = 2, .direction = 1},
                                      {-10, 12, PI / 2, .speed = 2, .direction = 1}};
        assert_ok(relief_controller_set_path(loop.controller, across, 2, &error));
        for (int cycle = 0; cycle < 100; cycle++) {
            relief_mover walker = {loop.rover.state.time, -10 + lead + 1.4 * loop.rover.state.time, -6, 1.4, 0, 0.4};
            fill_cost(&loop, (area){-15, -7, 15, -5}, 0);
            fill_cost(&loop, (area){walker.x - 0.4, -6.25, walker.x + 0.25, -5.75}, RELIEF_COST_LETHAL);
            assert_ok(relief_controller_set_movers(loop.controller, &walker, 1, &error));
            drive_for(&loop, 0.1);
        }
        assert_between(loop.rover.state.at.y, 0, 12);
        free_loop(&loop);
    }
}

/* Half the boxes are unknown instead of lethal. The path runs straight through them. */
TEST(it_touches_nothing_in_random_clutter) {
    double travelled = 0;
    for (unsigned trial = 1; trial <= 12; trial++) {
        unsigned seed = trial;
        closed_loop loop = default_loop();
        loop.world.swell = 0.3;
        loop.config.sampling.rollouts = 320;
        for (int i = 0; i < 24; i++) {
            double x = random_between(&seed, -6, 12);
            double y = random_between(&seed, -8, 8);
            sim_add_box(&loop.world, x, y, random_between(&seed, 0.02, 1), 0.02 + 0.04 * i, -1, 1);
        }
        start_on_arc(&loop, -10, 0, 22, random_between(&seed, -0.03, 0.03));
        for (const sim_box *box = loop.world.boxes; box < loop.world.boxes + 12; box++)
            fill_cost(&loop, (area){box->min[0] - 0.05, box->min[1] - 0.05, box->max[0] + 0.05, box->max[1] + 0.05},
                      RELIEF_COST_UNKNOWN);
        drive_for(&loop, 15);
        assert_true(loop.min_gap > 0);
        travelled += loop.rover.travelled;
        free_loop(&loop);
    }
    assert_between(travelled / 12, 11, 25);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_waits_before_a_wall),
        cmocka_unit_test(it_keeps_a_footprint_that_is_not_centred_off_a_wall_and_a_rock),
        cmocka_unit_test(it_drives_only_on_what_has_been_seen),
        cmocka_unit_test(noisy_odometry_does_not_let_it_creep_over_unseen_ground),
        cmocka_unit_test(the_inscribed_cost_is_not_driven_on),
        cmocka_unit_test(it_stays_within_the_grid),
        cmocka_unit_test(it_stops_when_no_rollout_is_safe),
        cmocka_unit_test(it_sets_off_having_seen_only_the_lane_ahead),
        cmocka_unit_test(it_passes_a_gate_that_fits_and_no_other),
        cmocka_unit_test(gravity_takes_from_its_acceleration_on_a_climb),
        cmocka_unit_test(it_brakes_early_on_a_descent),
        cmocka_unit_test(it_keeps_off_a_side_slope_that_only_the_normals_show),
        cmocka_unit_test(a_top_heavy_robot_slows_for_a_turn_and_more_where_it_falls_away),
        cmocka_unit_test(it_gives_way_to_a_walker_that_the_map_does_not_show),
        cmocka_unit_test(it_waits_for_a_walker_at_its_side_to_pass),
        cmocka_unit_test(it_touches_nothing_in_random_clutter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
