/* The fleet through its API: getting there, and saying why not. */
#include "fleet_scenes.h"
#include "support.h"

static verdict run_scene(const scene *s, double seconds) {
    relief_fleet *fleet;
    assert_ok(create_fleet(s, &fleet, &error));
    verdict v = run_fleet(s, fleet, seconds);
    relief_fleet_destroy(fleet);
    return v;
}

static verdict assert_arrives(const scene *s, double seconds) {
    verdict v = run_scene(s, seconds);
    assert_int_equal(v.under_way, 0);
    assert_between(v.least_gap, -1e-9, INFINITY);
    return v;
}

static void assert_fails(const scene *s, relief_status status, const char *words) {
    relief_fleet *fleet;
    assert_int_equal(create_fleet(s, &fleet, &error), status);
    assert_null(fleet);
    if (!strstr(error.message, words)) assert_string_equal(error.message, words);
}

static scene trap(void) {
    scene s = empty_scene(0);
    add_wall(&s, 5, -5, 5, 5), add_wall(&s, -3, 5, 5, 5), add_wall(&s, -3, -5, 5, -5);
    for (int y = -4; y <= 4; y += 2)
        add_robot(&s, -12, y, 14, y);
    return s;
}

TEST(a_lone_robot_takes_the_time_that_its_limits_allow) {
    scene s = empty_scene(0);
    relief_fleet_robot *r = add_robot(&s, 0, 0, 12, 16);
    assert_near(assert_arrives(&s, 60).seconds, 20 / 2.0, 0.11);
    r->max_acceleration = 1;
    assert_near(assert_arrives(&s, 60).seconds, 20 / 2.0 + 2 / 1.0, 0.21);
}

TEST(the_way_round_a_disc_is_two_tangents_and_an_arc) {
    scene s = empty_scene(0);
    add_disc(&s, 0, 0, 9.5);
    add_robot(&s, -20, 0, 20, 0);
    double length = 2 * sqrt(20 * 20 - 10 * 10) + 10 * PI / 3;
    assert_between(assert_arrives(&s, 60).seconds, (length - 0.2) / 2, 1.03 * length / 2);
}

TEST(routes_lead_out_of_a_trap_that_holds_the_fields) {
    scene s = trap();
    assert_arrives(&s, 18);
    s.config.method = RELIEF_FLEET_FIELDS;
    assert_in_range(run_scene(&s, 30).under_way, 3, 5);
}

TEST(a_perfectly_even_circle_crosses) {
    for (int count = 2; count <= 32; count *= 4) {
        scene s = empty_scene(0);
        add_circle(&s, count);
        assert_arrives(&s, 1.35 * s.robots[0].start[0]);
    }
}

TEST(crowds_change_rooms_through_a_door) {
    scene wide = empty_scene(0), narrow = empty_scene(0);
    add_rooms(&wide, 2.5, 4, 5);
    assert_arrives(&wide, 45);
    add_rooms(&narrow, 1.2, 1, 5);
    assert_arrives(&narrow, 90);
}

TEST(size_speed_and_place_change_nothing) {
    scene s = trap();
    double seconds = assert_arrives(&s, 18).seconds, scale = 0.25, east = 500000, north = 5400000;
    for (relief_fleet_disc *d = s.discs; d < s.discs + s.disc_count; d++)
        *d = (relief_fleet_disc){east + scale * d->x, north + scale * d->y, scale * d->radius};
    for (relief_fleet_robot *r = s.robots; r < s.robots + s.robot_count; r++) {
        r->start[0] = east + scale * r->start[0], r->start[1] = north + scale * r->start[1];
        r->goal[0] = east + scale * r->goal[0], r->goal[1] = north + scale * r->goal[1];
        r->radius *= scale, r->max_speed *= scale;
    }
    s.config.tolerance *= scale;
    assert_near(assert_arrives(&s, 18).seconds, seconds, 0.5);
}

/* A passage from x = -6 to 6 for one robot at a time, between two rooms. */
static scene passage(void) {
    scene s = empty_scene(0);
    add_room(&s, -14, -5, 14, 5);
    for (int y = -1; y <= 1; y += 2) {
        add_wall(&s, -6, 1.15 * y, 6, 1.15 * y);
        add_wall(&s, -6, 1.15 * y, -6, 5 * y), add_wall(&s, 6, 1.15 * y, 6, 5 * y);
    }
    return s;
}

TEST(the_less_urgent_robot_backs_out_of_a_passage) {
    for (int urgent = 0; urgent < 2; urgent++) {
        scene s = passage();
        add_robot(&s, -9, 0, 11, 2), add_robot(&s, 9, 0, -11, 2);
        s.robots[urgent].priority = 0;
        verdict v = assert_arrives(&s, 40);
        assert_between(v.waited[!urgent], v.waited[urgent] + 2, INFINITY);
    }
}

TEST(a_robot_that_has_arrived_makes_way_and_returns) {
    scene s = passage();
    add_robot(&s, 0, 0, 0, 0), add_robot(&s, -9, 0, 11, 2);
    assert_between(assert_arrives(&s, 60).waited[0], 1, INFINITY);
}

TEST(robots_reverse_their_order_in_a_dead_end) {
    scene s = empty_scene(0);
    add_wall(&s, 0, 1.15, 9, 1.15), add_wall(&s, 0, -1.15, 9, -1.15), add_wall(&s, 9, -1.15, 9, 1.15);
    for (int i = 0; i < 3; i++)
        add_robot(&s, 7.5 - 1.5 * i, 0, 4.5 + 1.5 * i, 0);
    assert_arrives(&s, 150);
}

TEST(two_trains_pass_each_other_in_a_passage) {
    scene s = passage();
    for (int i = 0; i < 8; i++)
        add_robot(&s, i % 2 ? -9 : 9, i - i % 2 - 3, i % 2 ? 12 : -12, i - i % 2 - 3);
    assert_arrives(&s, 120);
}

TEST(robots_may_start_and_end_touching) {
    scene s = empty_scene(0);
    add_disc(&s, 0, 1.5, 1), add_disc(&s, 10, 0, 2);
    add_robot(&s, 0, 0, 12.5, 0), add_robot(&s, 1, 0, 13.5, 0);
    assert_arrives(&s, 30);
}

TEST(a_door_is_taken_only_if_it_is_wider_than_the_robot) {
    scene tight = empty_scene(0), exact = empty_scene(0);
    add_rooms(&tight, 1.08, 1, 1), add_rooms(&exact, 1, 1, 1);
    tight.robot_count = exact.robot_count = 1;
    tight.robots[0].start[1] = exact.robots[0].start[1] = 7;
    tight.robots[0].goal[1] = exact.robots[0].goal[1] = 3.1;
    assert_arrives(&tight, 20);
    exact.robots[0].goal[0] = -2, exact.robots[0].radius = 0.501;
    assert_fails(&exact, RELIEF_NO_RESULT, "robot 0: its goal (-2, 3.1) is unreachable");
}

TEST(faults_are_named_by_robot) {
    scene s = empty_scene(0);
    add_disc(&s, 50, 50, 1), add_disc(&s, 20, 0, 2);
    add_robot(&s, 0, 0, 9, 0), add_robot(&s, 0, 5, 22.4, 0), add_robot(&s, 0.9, 0, 9, 0.5);
    assert_fails(&s, RELIEF_BAD_INPUT, "robot 2: at its start (0.9, 0) it overlaps robot 0");
    assert_fails(&s, RELIEF_BAD_INPUT, "robot 1: at its goal (22.4, 0) it is inside obstacle 1");
    assert_fails(&s, RELIEF_BAD_INPUT, "robot 2: at its goal (9, 0.5) it overlaps robot 0");
    s.robots[1].goal[1] = NAN;
    assert_fails(&s, RELIEF_BAD_INPUT, "robot 1: goal is nan");
    s.config.dt = 0;
    assert_fails(&s, RELIEF_BAD_INPUT, "dt is 0");

    scene pen = empty_scene(0);
    add_room(&pen, -2, -2, 2, 2);
    add_robot(&pen, 9, 9, 9, -9), add_robot(&pen, 0, 0, 20, 0), add_robot(&pen, -9, 0, 0, 0);
    assert_fails(&pen, RELIEF_NO_RESULT, "robot 1: its goal (20, 0) is unreachable");
    assert_fails(&pen, RELIEF_NO_RESULT, "robot 2: its goal (0, 0) is unreachable");
}

TEST(only_a_robot_that_cannot_see_its_goal_holds_a_route_field) {
    scene s = trap();
    add_robot(&s, -12, 20, 14, 20);
    relief_fleet *fleet;
    assert_ok(create_fleet(&s, &fleet, &error));
    assert_int_equal(relief_fleet_sum_up(fleet).route_fields, 5);
    assert_int_equal(run_fleet(&s, fleet, 30).under_way, 0);
    assert_int_equal(relief_fleet_sum_up(fleet).route_bytes, 0);
    relief_fleet_destroy(fleet);
}

TEST(a_robot_can_be_sent_on_and_corrected) {
    scene s = trap();
    s.robot_count = 1;
    relief_fleet *fleet;
    assert_ok(create_fleet(&s, &fleet, &error));
    run_fleet(&s, fleet, 30);
    assert_refused(relief_fleet_send(fleet, 0, (double[]){5, 0}, &error), "robot 0: at its goal (5, 0) it is inside");
    assert_refused(relief_fleet_send(fleet, 1, (double[]){0, 0}, &error), "there is no robot 1");
    assert_refused(relief_fleet_locate(fleet, 0, (double[]){NAN, 0}, 0, &error), "the position");
    assert_refused(relief_fleet_locate(fleet, 0, (double[]){0, 0}, -1, &error), "the margin");
    assert_int_equal(relief_fleet_under_way(fleet), 0);

    assert_ok(relief_fleet_send(fleet, 0, (double[]){2, 0}, &error));
    assert_ok(relief_fleet_locate(fleet, 0, (double[]){12, 3}, 1.25, &error));
    assert_int_equal(relief_fleet_under_way(fleet), 1);
    verdict v = run_fleet(&s, fleet, 30);
    assert_int_equal(v.under_way, 0);
    assert_between(v.least_gap, 1.25, 1.6);
    assert_near(relief_fleet_look(fleet, 0).position[0], 2, 0.2);
    relief_fleet_destroy(fleet);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_robot_takes_the_time_that_its_limits_allow),
        cmocka_unit_test(the_way_round_a_disc_is_two_tangents_and_an_arc),
        cmocka_unit_test(routes_lead_out_of_a_trap_that_holds_the_fields),
        cmocka_unit_test(a_perfectly_even_circle_crosses),
        cmocka_unit_test(crowds_change_rooms_through_a_door),
        cmocka_unit_test(size_speed_and_place_change_nothing),
        cmocka_unit_test(the_less_urgent_robot_backs_out_of_a_passage),
        cmocka_unit_test(a_robot_that_has_arrived_makes_way_and_returns),
        cmocka_unit_test(robots_reverse_their_order_in_a_dead_end),
        cmocka_unit_test(two_trains_pass_each_other_in_a_passage),
        cmocka_unit_test(robots_may_start_and_end_touching),
        cmocka_unit_test(a_door_is_taken_only_if_it_is_wider_than_the_robot),
        cmocka_unit_test(faults_are_named_by_robot),
        cmocka_unit_test(only_a_robot_that_cannot_see_its_goal_holds_a_route_field),
        cmocka_unit_test(a_robot_can_be_sent_on_and_corrected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
