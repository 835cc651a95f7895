/* The controller follows paths, for robots of all sizes, and refuses what it cannot use. */
#include "outing.h"

TEST(it_holds_an_arc_and_stops_on_its_end) {
    outing o = plain_outing();
    set_off(&o, 0, -5, 5 * PI, 0.2);
    go(&o, 5);
    assert_near(o.rover.state.steering, atan(1.4 / 5), 0.02);
    go(&o, 10);
    assert_int_equal(o.command.mode, RELIEF_CONTROL_ARRIVED);
    assert_near(hypot(o.rover.state.at.x, o.rover.state.at.y - 5), 0, 0.06);
    assert_between(o.most_offset, 0, 0.08), assert_near(o.most_speed, 2, 0.02);
    end_outing(&o);
}

TEST(it_follows_a_planned_turn_through_its_cusps) {
    outing o = plain_outing();
    set_off(&o, 0, 0, 1, 0);
    relief_plan_config config = relief_plan_default_config();
    config.robot.turning_radius *= 1.1;
    relief_planner *planner;
    relief_path path;
    relief_plan_request request = {.goal = {0, 1, PI}};
    assert_ok(relief_planner_create(&config, &planner, &error));
    assert_ok(relief_plan(planner, &o.terrain, &request, &path, &error));
    assert_true(path.cusps > 0);
    assert_ok(relief_controller_set_path(o.controller, path.poses, path.count, &error));
    relief_planner_destroy(planner);
    go(&o, 40);
    assert_int_equal(o.command.mode, RELIEF_CONTROL_ARRIVED);
    assert_near(hypot(o.rover.state.at.x, o.rover.state.at.y - 1), 0, 0.15);
    assert_near(remainder(o.rover.state.at.yaw - PI, 2 * PI), 0, 0.06);
    end_outing(&o);
}

TEST(an_end_that_it_cannot_reach_is_missed_and_not_arrived_at) {
    outing o = plain_outing();
    set_off(&o, 0, 0, 2, 0);
    o.rover.state.at.y = 2;
    go(&o, 15);
    assert_int_equal(o.command.mode, RELIEF_CONTROL_MISSED);
    assert_near(o.command.offset, hypot(o.rover.state.at.x - 2, o.rover.state.at.y), 1e-6);
    end_outing(&o);
}

TEST(it_goes_round_a_rock_on_the_path_at_any_resolution) {
    for (int cells = 150; cells <= 1350; cells *= 3) {
        outing o = plain_outing();
        sim_add_box(&o.world, 0, 0, 0.6, 0.6, -1, 0.5);
        survey_world(&o, cells, 30.0 / cells);
        set_off(&o, -10, 0, 22, 0);
        go(&o, 20);
        assert_int_equal(o.command.mode, RELIEF_CONTROL_ARRIVED);
        assert_between(o.least_gap, 0.1, 1.2);
        end_outing(&o);
    }
}

TEST(it_slows_for_rough_ground) {
    outing o = plain_outing();
    set_off(&o, -8, 0, 20, 0);
    paint(&o, (area){0, -15, 15, 15}, 189);
    while (o.rover.state.at.x < 0 && o.rover.state.time < 10)
        go(&o, 0.1);
    assert_near(o.most_speed, 2, 0.05), assert_near(o.rover.state.speed, 2 - 0.75 * 1.6, 0.15);
    end_outing(&o);
}

static void scale_robot(relief_control_config *c, double scale, double speed) {
    c->robot.turning_radius *= scale, c->robot.wheelbase *= scale, c->robot.track_width *= scale;
    c->robot.footprint[0] *= scale, c->robot.footprint[1] *= scale, c->robot.mass_height *= scale;
    c->berth *= scale, c->window *= scale, c->speed.max = speed, c->speed.reverse = speed / 2;
}

TEST(a_toy_and_a_lorry_drive_by_the_same_costs) {
    const double scales[] = {0.25, 4}, speeds[] = {0.8, 7};
    for (int i = 0; i < 2; i++) {
        outing o = plain_outing();
        scale_robot(&o.config, scales[i], speeds[i]);
        sim_add_box(&o.world, 0, 0, 0.5 * scales[i], 0.5 * scales[i], -1, 0.5);
        survey_world(&o, 300, 0.1 * scales[i]);
        set_off(&o, -12 * scales[i], 0, 24 * scales[i], 0);
        go(&o, 40);
        assert_int_equal(o.command.mode, RELIEF_CONTROL_ARRIVED);
        assert_between(o.least_gap, 0.05, 2 * scales[i]);
        end_outing(&o);
    }
}

static relief_placement foreseen_end(double east, double north, double epoch, int seed) {
    outing o = plain_outing();
    o.config.sampling.seed = seed;
    sim_add_box(&o.world, 5, 0.2, 0.5, 0.5, -1, 0.5);
    set_off(&o, east, north, 199 / 16.0, 0);
    o.terrain.cost.origin[0] += east, o.terrain.cost.origin[1] += north;
    o.rover.state.time = epoch, o.rover.state.speed = 1.5;
    go(&o, 0.1);
    relief_placement end = o.command.prediction[o.config.sampling.steps - 1];
    end_outing(&o);
    return (relief_placement){end.x - east, end.y - north, end.yaw};
}

TEST(commands_depend_on_the_seed_and_not_on_the_origin) {
    relief_placement here = foreseen_end(0, 0, 0, 1), far = foreseen_end(691000, 5334000, 1.7e9, 1);
    assert_true(here.x > 2);
    assert_near(far.x, here.x, 1e-3), assert_near(far.y, here.y, 1e-3);
    assert_true(foreseen_end(0, 0, 0, 1).y == here.y);
    assert_true(foreseen_end(0, 0, 0, 2).y != here.y);
}

TEST(settings_that_cannot_work_are_refused) {
    relief_controller *controller;
    relief_control_config config = relief_control_default_config(), wrong = config;
    wrong.robot.mass_height = NAN;
    assert_refused(relief_controller_create(&wrong, &controller, &error), "robot.mass_height");
    wrong = config, wrong.robot.wheelbase = 4;
    assert_refused(relief_controller_create(&wrong, &controller, &error), "45 degrees");
    wrong = config, wrong.sampling.steps = 20;
    assert_refused(relief_controller_create(&wrong, &controller, &error), "takes 1.15 s");
    wrong = config, wrong.window = 4;
    assert_refused(relief_controller_create(&wrong, &controller, &error), "must be 5.0 m");
}

static void assert_idle(outing *o) {
    assert_ok(relief_control(o->controller, &o->rover.state, &o->command, &error));
    assert_int_equal(o->command.mode, RELIEF_CONTROL_IDLE), assert_true(o->command.speed == 0);
}

TEST(whatever_is_refused_stops_the_robot) {
    outing o = plain_outing();
    set_off(&o, 0, 0, 10, 0);
    assert_idle(&o);
    go(&o, 1);
    relief_vehicle_state lost = o.rover.state;
    lost.at.x = NAN;
    assert_refused(relief_control(o.controller, &lost, &o.command, &error), "not finite");
    assert_true(o.command.speed == 0);

    assert_refused(relief_controller_set_terrain(o.controller, &(relief_terrain){0}, o.rover.state.at, &error),
                   "no cost");
    assert_idle(&o), go(&o, 0.1), assert_true(o.command.speed > 0);
    assert_refused(relief_controller_set_movers(o.controller, &(relief_mover){.vx = NAN}, 1, &error), "mover 0");
    assert_idle(&o);
    assert_ok(relief_controller_set_movers(o.controller, NULL, 0, &error));
    go(&o, 0.1), assert_true(o.command.speed > 0);
    assert_refused(relief_controller_set_path(o.controller, &(relief_path_pose){0}, 1, &error), "direction 0");
    assert_idle(&o);
    end_outing(&o);
}

/* Each setting at one of its limits or at its default, on maps from a speck to a county. Sanitizers do the rest. */
TEST(extreme_settings_give_finite_commands) {
    unsigned seed = 1;
    int accepted = 0;
    for (int trial = 0; trial < 300; trial++) {
        outing o = plain_outing();
        for (const relief_setting *s = relief_control_settings(); strncmp(s->name, "compute", 7) != 0; s++)
            for (int i = 0; i < s->count; i++)
                if (rand_r(&seed) % 6 == 0)
                    assert_ok(relief_setting_set(s, &o.config, i, rand_r(&seed) % 2 ? s->low : s->high, &error));
        o.config.sampling.rollouts = 320;
        if (relief_controller_create(&o.config, &o.controller, &error) != RELIEF_OK) continue;
        relief_controller_destroy(o.controller), accepted++;
        o.world.grade[0] = random_between(&seed, -0.3, 0.3);
        sim_add_box(&o.world, 3, 0, 1, 1, -1, 1);
        survey_world(&o, 1 + rand_r(&seed) % 120, pow(10, random_between(&seed, -3, 2)));
        set_off(&o, 0, 0, pow(10, random_between(&seed, -3, 4)), 0);
        assert_ok(relief_controller_set_terrain(o.controller, &o.terrain, o.rover.state.at, &error));
        o.rover.state.speed = random_between(&seed, -1, 3), o.rover.state.at.y = trial % 7 ? 0 : 1e300;
        assert_ok(relief_control(o.controller, &o.rover.state, &o.command, &error));
        assert_between(o.command.speed, -30, 30), assert_between(o.command.steering, -1, 1);
        end_outing(&o);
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
        cmocka_unit_test(a_toy_and_a_lorry_drive_by_the_same_costs),
        cmocka_unit_test(commands_depend_on_the_seed_and_not_on_the_origin),
        cmocka_unit_test(settings_that_cannot_work_are_refused),
        cmocka_unit_test(whatever_is_refused_stops_the_robot),
        cmocka_unit_test(extreme_settings_give_finite_commands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
