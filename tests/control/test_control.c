/* The controller follows paths, for robots of all sizes, and refuses what it cannot use. */
#include "closed_loop.h"

TEST(it_holds_an_arc_and_stops_on_its_end) {
    closed_loop loop = default_loop();
    start_on_arc(&loop, 0, -5, 5 * PI, 0.2);
    drive_for(&loop, 5);
    assert_near(loop.rover.state.steering, atan(1.4 / 5), 0.02);
    drive_for(&loop, 10);
    assert_int_equal(loop.command.mode, RELIEF_CONTROL_ARRIVED);
    assert_near(hypot(loop.rover.state.at.x, loop.rover.state.at.y - 5), 0, 0.06);
    assert_between(loop.max_offset, 0, 0.05);
    assert_near(loop.max_speed, 2, 0.02);
    free_loop(&loop);
}

TEST(it_follows_a_planned_turn_through_its_cusps) {
    closed_loop loop = default_loop();
    start_on_arc(&loop, 0, 0, 1, 0);
    relief_plan_config config = relief_plan_default_config();
    config.robot.turning_radius *= 1.1;
    relief_planner *planner;
    relief_path path;
    relief_plan_request request = {.goal = {0, 1, PI}};
    assert_ok(relief_planner_create(&config, &planner, &error));
    assert_ok(relief_plan(planner, &loop.terrain, &request, &path, &error));
    assert_true(path.cusps > 0);
    assert_ok(relief_controller_set_path(loop.controller, path.poses, path.count, &error));
    relief_planner_destroy(planner);
    drive_for(&loop, 40);
    assert_int_equal(loop.command.mode, RELIEF_CONTROL_ARRIVED);
    assert_near(hypot(loop.rover.state.at.x, loop.rover.state.at.y - 1), 0, 0.06);
    assert_near(remainder(loop.rover.state.at.yaw - PI, 2 * PI), 0, 0.06);
    free_loop(&loop);
}

TEST(an_end_that_it_cannot_reach_is_missed_and_not_arrived_at) {
    closed_loop loop = default_loop();
    start_on_arc(&loop, 0, 0, 2, 0);
    loop.rover.state.at.y = 2;
    drive_for(&loop, 15);
    assert_int_equal(loop.command.mode, RELIEF_CONTROL_MISSED);
    assert_near(loop.command.offset, hypot(loop.rover.state.at.x - 2, loop.rover.state.at.y), 1e-6);
    free_loop(&loop);
}

TEST(it_goes_round_a_rock_on_the_path_at_any_resolution) {
    for (int cells = 150; cells <= 1350; cells *= 3) {
        closed_loop loop = default_loop();
        sim_add_box(&loop.world, 0, 0, 0.6, 0.6, -1, 0.5);
        build_terrain(&loop, cells, 30.0 / cells);
        start_on_arc(&loop, -10, 0, 22, 0);
        drive_for(&loop, 20);
        assert_int_equal(loop.command.mode, RELIEF_CONTROL_ARRIVED);
        assert_between(loop.min_gap, 0.45, 1);
        free_loop(&loop);
    }
}

TEST(it_slows_for_rough_ground) {
    closed_loop loop = default_loop();
    start_on_arc(&loop, -8, 0, 20, 0);
    fill_cost(&loop, (area){0, -15, 15, 15}, 189);
    while (loop.rover.state.at.x < 0 && loop.rover.state.time < 10)
        drive_for(&loop, 0.1);
    assert_near(loop.max_speed, 2, 0.05);
    assert_near(loop.rover.state.speed, 2 - 0.75 * 1.6, 0.05);
    free_loop(&loop);
}

static void scale_robot(relief_control_config *c, double scale, double speed) {
    c->robot.turning_radius *= scale;
    c->robot.wheelbase *= scale;
    c->robot.track_width *= scale;
    c->robot.footprint[0] *= scale;
    c->robot.footprint[1] *= scale;
    c->robot.mass_height *= scale;
    c->berth *= scale;
    c->window *= scale;
    c->speed.max = speed;
    c->speed.reverse = speed / 2;
}

TEST(small_and_large_robots_drive_with_the_same_weights) {
    const double scales[] = {0.25, 4};
    const double speeds[] = {0.8, 7};
    for (int i = 0; i < 2; i++) {
        closed_loop loop = default_loop();
        scale_robot(&loop.config, scales[i], speeds[i]);
        sim_add_box(&loop.world, 0, 0, 0.5 * scales[i], 0.5 * scales[i], -1, 0.5);
        build_terrain(&loop, 300, 0.1 * scales[i]);
        start_on_arc(&loop, -12 * scales[i], 0, 24 * scales[i], 0);
        drive_for(&loop, 40);
        assert_int_equal(loop.command.mode, RELIEF_CONTROL_ARRIVED);
        assert_between(loop.min_gap, 0.45 * scales[i], scales[i]);
        free_loop(&loop);
    }
}

static relief_placement predicted_end(double east, double north, double epoch, int seed) {
    closed_loop loop = default_loop();
    loop.config.sampling.seed = seed;
    sim_add_box(&loop.world, 5, 0.2, 0.5, 0.5, -1, 0.5);
    start_on_arc(&loop, east, north, 199 / 16.0, 0);
    loop.terrain.cost.origin[0] += east;
    loop.terrain.cost.origin[1] += north;
    loop.rover.state.time = epoch;
    loop.rover.state.speed = 1.5;
    drive_for(&loop, 0.1);
    relief_placement end = loop.command.prediction[loop.config.sampling.steps - 1];
    free_loop(&loop);
    return (relief_placement){end.x - east, end.y - north, end.yaw};
}

TEST(commands_depend_on_the_seed_and_not_on_the_origin) {
    relief_placement here = predicted_end(0, 0, 0, 1);
    relief_placement far = predicted_end(691000, 5334000, 1.7e9, 1);
    assert_true(here.x > 2);
    assert_near(far.x, here.x, 1e-3);
    assert_near(far.y, here.y, 1e-3);
    assert_true(predicted_end(0, 0, 0, 1).y == here.y);
    assert_true(predicted_end(0, 0, 0, 2).y != here.y);
}

TEST(settings_that_cannot_work_are_refused) {
    relief_controller *controller;
    relief_control_config config = relief_control_default_config();
    relief_control_config wrong = config;
    wrong.robot.mass_height = NAN;
    assert_refused(relief_controller_create(&wrong, &controller, &error), "robot.mass_height");
    wrong = config;
    wrong.robot.wheelbase = 4;
    assert_refused(relief_controller_create(&wrong, &controller, &error), "45 degrees");
    wrong = config;
    wrong.sampling.steps = 20;
    assert_refused(relief_controller_create(&wrong, &controller, &error), "takes 1.15 s");
    wrong = config;
    wrong.window = 4;
    assert_refused(relief_controller_create(&wrong, &controller, &error), "must be 5.0 m");
}

static void assert_idle(closed_loop *loop) {
    assert_ok(relief_control(loop->controller, &loop->rover.state, &loop->command, &error));
    assert_int_equal(loop->command.mode, RELIEF_CONTROL_IDLE);
    assert_true(loop->command.speed == 0);
}

TEST(refused_input_stops_the_robot) {
    closed_loop loop = default_loop();
    start_on_arc(&loop, 0, 0, 10, 0);
    assert_idle(&loop);
    drive_for(&loop, 1);
    relief_vehicle_state lost = loop.rover.state;
    lost.at.x = NAN;
    assert_refused(relief_control(loop.controller, &lost, &loop.command, &error), "not finite");
    assert_true(loop.command.speed == 0);

    assert_refused(relief_controller_set_terrain(loop.controller, &(relief_terrain){0}, loop.rover.state.at, &error),
                   "no cost");
    assert_idle(&loop);
    drive_for(&loop, 0.1);
    assert_true(loop.command.speed > 0);
    assert_refused(relief_controller_set_movers(loop.controller, &(relief_mover){.vx = NAN}, 1, &error), "mover 0");
    assert_idle(&loop);
    assert_ok(relief_controller_set_movers(loop.controller, NULL, 0, &error));
    drive_for(&loop, 0.1);
    assert_true(loop.command.speed > 0);
    assert_refused(relief_controller_set_path(loop.controller, &(relief_path_pose){0}, 1, &error), "direction 0");
    assert_idle(&loop);
    free_loop(&loop);
}

/* Each setting at one of its limits or at its default, on maps with cells from 1 mm to 100 m. Sanitizers find memory
 * errors. */
TEST(extreme_settings_give_finite_commands) {
    unsigned seed = 1;
    int accepted = 0;
    for (int trial = 0; trial < 300; trial++) {
        closed_loop loop = default_loop();
        for (const relief_setting *s = relief_control_settings(); strncmp(s->name, "compute", 7) != 0; s++)
            for (int i = 0; i < s->count; i++)
                if (rand_r(&seed) % 6 == 0)
                    assert_ok(relief_setting_set(s, &loop.config, i, rand_r(&seed) % 2 ? s->low : s->high, &error));
        loop.config.sampling.rollouts = 320;
        if (relief_controller_create(&loop.config, &loop.controller, &error) != RELIEF_OK) continue;
        relief_controller_destroy(loop.controller);
        accepted++;
        loop.world.grade[0] = random_between(&seed, -0.3, 0.3);
        sim_add_box(&loop.world, 3, 0, 1, 1, -1, 1);
        build_terrain(&loop, 1 + rand_r(&seed) % 120, pow(10, random_between(&seed, -3, 2)));
        start_on_arc(&loop, 0, 0, pow(10, random_between(&seed, -3, 4)), 0);
        assert_ok(relief_controller_set_terrain(loop.controller, &loop.terrain, loop.rover.state.at, &error));
        loop.rover.state.speed = random_between(&seed, -1, 3);
        loop.rover.state.at.y = trial % 7 ? 0 : 1e300;
        assert_ok(relief_control(loop.controller, &loop.rover.state, &loop.command, &error));
        assert_between(loop.command.speed, -30, 30);
        assert_between(loop.command.steering, -1, 1);
        free_loop(&loop);
    }
    assert_true(accepted > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_holds_an_arc_and_stops_on_its_end),
        cmocka_unit_test(it_follows_a_planned_turn_through_its_cusps),
        cmocka_unit_test(an_end_that_it_cannot_reach_is_missed_and_not_arrived_at),
        cmocka_unit_test(it_goes_round_a_rock_on_the_path_at_any_resolution),
        cmocka_unit_test(it_slows_for_rough_ground),
        cmocka_unit_test(small_and_large_robots_drive_with_the_same_weights),
        cmocka_unit_test(commands_depend_on_the_seed_and_not_on_the_origin),
        cmocka_unit_test(settings_that_cannot_work_are_refused),
        cmocka_unit_test(refused_input_stops_the_robot),
        cmocka_unit_test(extreme_settings_give_finite_commands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
