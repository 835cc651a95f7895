/* The controller keeps the true rover off obstacles, unseen ground and its side, whatever the path asks. */
#include "outing.h"

#define G 9.81

TEST(it_waits_before_a_wall) {
    outing o = plain_outing();
    sim_add_box(&o.world, 3, 0, 0.1, 30, -1, 1);
    set_off(&o, -6, 0, 16, 0);
    go(&o, 25);
    assert_between(o.least_gap, 0.05, 1.5), assert_near(o.rover.state.speed, 0, 0.05);
    end_outing(&o);
}

TEST(it_drives_only_on_what_has_been_seen) {
    outing o = plain_outing();
    set_off(&o, -6, 0, 14, 0);
    paint(&o, (area){3, -15, 15, 15}, RELIEF_COST_UNKNOWN);
    sim_add_box(&o.world, 9, 0, 12, 30, -1, 0)->is_pit = true;
    go(&o, 20);
    assert_between(o.least_gap, 0.01, 1);
    o.world.box_count = 0, survey_world(&o, 300, 0.1);
    go(&o, 10);
    assert_int_equal(o.command.mode, RELIEF_CONTROL_ARRIVED);
    end_outing(&o);
}

TEST(noisy_odometry_does_not_let_it_creep_over_unseen_ground) {
    outing o = plain_outing();
    set_off(&o, 0.02, 0, 10, 0);
    paint(&o, (area){-15, -15, 15, 15}, RELIEF_COST_UNKNOWN);
    unsigned seed = 1;
    for (int cycle = 0; cycle < 400; cycle++) {
        double noise = random_between(&seed, -0.02, 0.02);
        o.rover.state.at.x += noise, go(&o, 0.05), o.rover.state.at.x -= noise;
    }
    assert_between(o.rover.travelled, 0, 0.1);
    end_outing(&o);
}

TEST(the_inscribed_cost_is_not_driven_on) {
    outing o = plain_outing();
    set_off(&o, -4, 0, 10, 0);
    paint(&o, (area){0, -15, 0.1, 15}, RELIEF_COST_INSCRIBED);
    go(&o, 12);
    assert_between(o.rover.state.at.x + 1, -2, 0);
    end_outing(&o);
}

TEST(it_stays_within_the_grid) {
    outing o = plain_outing();
    set_off(&o, 8, 0, 14, 0);
    go(&o, 12);
    assert_between(o.rover.state.at.x + 1, 14, 15);
    end_outing(&o);
}

TEST(it_stops_when_no_rollout_is_safe) {
    outing o = plain_outing();
    set_off(&o, -10, 0, 20, 0);
    go(&o, 3);
    double steering = o.command.steering;
    sim_add_box(&o.world, o.rover.state.at.x + 1.7, 0, 0.2, 30, -1, 1); /* a stop takes a metre */
    survey_world(&o, 300, 0.1);
    go(&o, 0.05);
    assert_int_equal(o.command.mode, RELIEF_CONTROL_UNSAFE), assert_int_equal(o.command.safe_rollouts, 0);
    assert_true(o.command.speed == 0 && o.command.steering == steering);
    end_outing(&o);
}

TEST(it_sets_off_having_seen_only_the_lane_ahead) {
    outing o = plain_outing();
    set_off(&o, 0, 0.03, 10, 0.1);
    paint(&o, (area){-15, -15, 1, 15}, RELIEF_COST_UNKNOWN);
    go(&o, 20);
    assert_int_equal(o.command.mode, RELIEF_CONTROL_ARRIVED);
    end_outing(&o);
}

TEST(it_passes_a_gate_that_fits_and_no_other) {
    const double gates[] = {1.6, 1.15};
    for (int i = 0; i < 2; i++) {
        outing o = plain_outing();
        for (int side = -1; side <= 1; side += 2)
            sim_add_box(&o.world, 0, side * (gates[i] / 2 + 7.01), 1, 14, -1, 1);
        set_off(&o, -6, 0, 12, 0);
        go(&o, 20);
        assert_int_equal(o.command.mode == RELIEF_CONTROL_ARRIVED, i == 0), assert_between(o.least_gap, 0.04, 2);
        end_outing(&o);
    }
}

TEST(gravity_takes_from_its_acceleration_on_a_climb) {
    outing o = plain_outing();
    o.config.robot.traction = 4, o.world.grade[0] = tan(20 * DEGREE);
    set_off(&o, -10, 0, 20, 0);
    go(&o, 1);
    assert_near((o.command.prediction[20].x - 2 * o.command.prediction[10].x + o.command.prediction[0].x) / 0.25,
                (4 - G * sin(20 * DEGREE)) * cos(20 * DEGREE), 0.03);
    end_outing(&o);
}

/* Its brakes have 0.64 m/s^2 to spare here, so a stop takes three times as far as on the level. */
TEST(it_brakes_early_on_a_descent) {
    for (int reads_normals = 0; reads_normals < 2; reads_normals++) {
        outing o = plain_outing();
        o.config.robot.traction = 4, o.world.grade[0] = -tan(20 * DEGREE);
        set_off(&o, -10, 0, 20, 0);
        paint(&o, (area){0, -15, 15, 15}, RELIEF_COST_UNKNOWN);
        if (!reads_normals) o.terrain.normal_y = NULL;
        for (int cycle = 0; cycle < 30; cycle++)
            go(&o, 0.4);
        assert_int_equal(o.rover.state.at.x + 1 < 0, reads_normals);
        end_outing(&o);
    }
}

TEST(it_keeps_off_a_side_slope_that_only_the_normals_show) {
    for (int reads_normals = 0; reads_normals < 2; reads_normals++) {
        outing o = plain_outing();
        o.world.mound.centre[1] = 2.6, o.world.mound.radii[0] = 6, o.world.mound.radii[1] = 4.5;
        o.world.mound.height = 1.5;
        set_off(&o, -11, 0, 23, 0);
        if (!reads_normals) o.terrain.normal_y = NULL;
        go(&o, 25);
        assert_int_equal(o.command.mode, RELIEF_CONTROL_ARRIVED);
        if (reads_normals)
            assert_between(o.most_roll, 0, 18.5);
        else
            assert_between(o.most_roll, 25, 28);
        end_outing(&o);
    }
}

/* On the level the load transfer is v^2 / r times twice the height, over g times the track. */
TEST(a_top_heavy_robot_slows_for_a_turn_and_more_where_it_falls_away) {
    for (int degrees = 0; degrees <= 6; degrees += 6) {
        outing o = plain_outing();
        o.config.robot.mass_height = 2, o.config.speed.max = 5, o.config.window = 40;
        o.world.grade[0] = -tan(degrees * DEGREE);
        set_off(&o, 0, -5, 9 * PI, 0.2);
        while (o.rover.state.at.yaw < PI / 2 && o.rover.state.time < 10)
            go(&o, 0.1);
        double most = sqrt(5 * G * (0.7 / 4 * cos(degrees * DEGREE) - sin(degrees * DEGREE)));
        assert_between(o.rover.state.speed, 0.6 * most, 1.1 * most);
        go(&o, 25);
        assert_between(o.most_transfer, 0.4, 0.72);
        assert_int_equal(o.command.mode, RELIEF_CONTROL_ARRIVED);
        end_outing(&o);
    }
}

TEST(it_gives_way_to_a_walker_that_the_map_does_not_show) {
    for (int is_told = 0; is_told < 2; is_told++) {
        outing o = plain_outing();
        set_off(&o, -10, 0, 20, 0);
        sim_add_box(&o.world, 0, -7.2, 0.4, 0.4, -1, 1.8)->velocity[1] = 1.2;
        relief_mover walker = {.y = -7.2, .vy = 1.2, .radius = 0.3};
        assert_ok(relief_controller_set_movers(o.controller, &walker, (size_t)is_told, &error));
        go(&o, 20);
        assert_int_equal(o.command.mode, RELIEF_CONTROL_ARRIVED);
        assert_between(o.least_gap, is_told ? 0.5 : 0, is_told ? 3 : 0);
        end_outing(&o);
    }
}

/* If their cells in the map were taken to stay, going on would always seem the only way round them. */
TEST(it_lets_a_walker_at_its_side_go_by_and_does_not_escort_them) {
    for (int lead = 0; lead <= 3; lead++) {
        outing o = plain_outing();
        set_off(&o, -10, -8, 6, 0);
        o.rover.state.speed = 1.4;
        relief_path_pose across[2] = {{-10, -8, PI / 2, .speed = 2, .direction = 1},
                                      {-10, 12, PI / 2, .speed = 2, .direction = 1}};
        assert_ok(relief_controller_set_path(o.controller, across, 2, &error));
        for (int cycle = 0; cycle < 100; cycle++) {
            relief_mover walker = {o.rover.state.time, -10 + lead + 1.4 * o.rover.state.time, -6, 1.4, 0, 0.4};
            paint(&o, (area){-15, -7, 15, -5}, 0);
            paint(&o, (area){walker.x - 0.4, -6.25, walker.x + 0.25, -5.75}, RELIEF_COST_LETHAL);
            assert_ok(relief_controller_set_movers(o.controller, &walker, 1, &error));
            go(&o, 0.1);
        }
        assert_between(o.rover.state.at.y, -4, 12);
        end_outing(&o);
    }
}

/* Half the boxes are unseen instead of lethal, and the path runs through them regardless. */
TEST(it_touches_nothing_in_random_clutter) {
    double travelled = 0;
    for (unsigned trial = 1; trial <= 12; trial++) {
        unsigned seed = trial;
        outing o = plain_outing();
        o.world.swell = 0.3, o.config.sampling.rollouts = 320;
        for (int i = 0; i < 24; i++) {
            double x = random_between(&seed, -6, 12), y = random_between(&seed, -8, 8);
            sim_add_box(&o.world, x, y, random_between(&seed, 0.02, 1), 0.02 + 0.04 * i, -1, 1);
        }
        set_off(&o, -10, 0, 22, random_between(&seed, -0.03, 0.03));
        for (const sim_box *box = o.world.boxes; box < o.world.boxes + 12; box++)
            paint(&o, (area){box->min[0] - 0.05, box->min[1] - 0.05, box->max[0] + 0.05, box->max[1] + 0.05},
                  RELIEF_COST_UNKNOWN);
        go(&o, 15);
        assert_true(o.least_gap > 0);
        travelled += o.rover.travelled;
        end_outing(&o);
    }
    assert_between(travelled / 12, 8, 25);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_waits_before_a_wall),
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
        cmocka_unit_test(it_lets_a_walker_at_its_side_go_by_and_does_not_escort_them),
        cmocka_unit_test(it_touches_nothing_in_random_clutter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
