/* The fleet through its API: robots reach their goals, or the error says why they cannot. */
#include "fleet_scenes.h"
#include "support.h"

static run_result run_scene(const scene *setup, double seconds) {
    relief_fleet *fleet;
    assert_ok(create_fleet(setup, &fleet, &error));
    run_result result = run_fleet(setup, fleet, seconds);
    relief_fleet_destroy(fleet);
    return result;
}

static run_result assert_arrives(const scene *setup, double seconds) {
    run_result result = run_scene(setup, seconds);
    assert_int_equal(result.under_way, 0);
    assert_between(result.min_gap, -1e-9, INFINITY);
    return result;
}

static void assert_fails(const scene *setup, relief_status status, const char *words) {
    relief_fleet *fleet;
    assert_int_equal(create_fleet(setup, &fleet, &error), status);
    assert_null(fleet);
    if (!strstr(error.message, words)) assert_string_equal(error.message, words);
}

static scene trap(void) {
    scene setup = empty_scene(0);
    add_wall(&setup, 5, -5, 5, 5);
    add_wall(&setup, -3, 5, 5, 5);
    add_wall(&setup, -3, -5, 5, -5);
    for (int y = -4; y <= 4; y += 2)
        add_robot(&setup, -12, y, 14, y);
    return setup;
}

TEST(a_lone_robot_takes_the_time_that_its_limits_allow) {
    scene setup = empty_scene(0);
    relief_fleet_robot *robot = add_robot(&setup, 0, 0, 12, 16);
    assert_near(assert_arrives(&setup, 60).seconds, 20 / 2.0, 0.11);
    robot->max_acceleration = 1;
    assert_near(assert_arrives(&setup, 60).seconds, 20 / 2.0 + 2 / 1.0, 0.21);
}

TEST(the_way_round_a_disc_is_two_tangents_and_an_arc) {
    scene setup = empty_scene(0);
    add_disc(&setup, 0, 0, 9.5);
    add_robot(&setup, -20, 0, 20, 0);
    double length = 2 * sqrt(20 * 20 - 10 * 10) + 10 * PI / 3;
    assert_between(assert_arrives(&setup, 60).seconds, (length - 0.2) / 2, 1.03 * length / 2);
}

TEST(routes_lead_out_of_a_trap_that_holds_the_fields) {
    scene setup = trap();
    assert_arrives(&setup, 18);
    setup.config.method = RELIEF_FLEET_FIELDS;
    assert_in_range(run_scene(&setup, 30).under_way, 3, 5);
}

TEST(a_perfectly_even_circle_crosses) {
    for (int count = 2; count <= 32; count *= 4) {
        scene setup = empty_scene(0);
        add_circle(&setup, count);
        assert_arrives(&setup, 1.35 * setup.robots[0].start[0]);
    }
}

/* The robots close up into a ring in which each touches the next, so none can move inwards or along the ring. */
TEST(a_ring_of_robots_that_touch_opens_up) {
    const struct {
        int count;
        double radius, max_acceleration, seconds;
    } rings[] = {{40, 20, 1, 90}, {64, 10.3, 3, 60}, {100, 16.5, 0, 50}, {24, 3.84, 0.3, 120}};
    for (int k = 0; k < LENGTH(rings); k++) {
        scene setup = empty_scene(0);
        for (int i = 0; i < rings[k].count; i++) {
            double x = rings[k].radius * cos(2 * PI * i / rings[k].count);
            double y = rings[k].radius * sin(2 * PI * i / rings[k].count);
            add_robot(&setup, x, y, -x, -y)->max_acceleration = rings[k].max_acceleration;
        }
        assert_between(assert_arrives(&setup, rings[k].seconds).over_acceleration, 0, 1e-6);
    }
}

TEST(crowds_change_rooms_through_a_door) {
    scene wide = empty_scene(0);
    scene narrow = empty_scene(0);
    add_rooms(&wide, 2.5, 4, 5);
    assert_arrives(&wide, 45);
    add_rooms(&narrow, 1.2, 1, 5);
    assert_arrives(&narrow, 90);
}

TEST(size_speed_and_place_change_nothing) {
    scene setup = trap();
    double seconds = assert_arrives(&setup, 18).seconds;
    double scale = 0.25;
    double east = 500000;
    double north = 5400000;
    for (relief_fleet_disc *disc = setup.discs; disc < setup.discs + setup.disc_count; disc++)
        *disc = (relief_fleet_disc){east + scale * disc->x, north + scale * disc->y, scale * disc->radius};
    for (relief_fleet_robot *robot = setup.robots; robot < setup.robots + setup.robot_count; robot++) {
        robot->start[0] = east + scale * robot->start[0];
        robot->start[1] = north + scale * robot->start[1];
        robot->goal[0] = east + scale * robot->goal[0];
        robot->goal[1] = north + scale * robot->goal[1];
        robot->radius *= scale;
        robot->max_speed *= scale;
    }
    setup.config.tolerance *= scale;
    assert_near(assert_arrives(&setup, 18).seconds, seconds, 0.5);
}

/* A passage from x = -6 to 6 for one robot at a time, between two rooms. */
static scene passage(void) {
    scene setup = empty_scene(0);
    add_room(&setup, -14, -5, 14, 5);
    for (int y = -1; y <= 1; y += 2) {
        add_wall(&setup, -6, 1.15 * y, 6, 1.15 * y);
        add_wall(&setup, -6, 1.15 * y, -6, 5 * y);
        add_wall(&setup, 6, 1.15 * y, 6, 5 * y);
    }
    return setup;
}

TEST(the_less_urgent_robot_backs_out_of_a_passage) {
    for (int urgent = 0; urgent < 2; urgent++) {
        scene setup = passage();
        add_robot(&setup, -9, 0, 11, 2);
        add_robot(&setup, 9, 0, -11, 2);
        setup.robots[urgent].priority = 0;
        run_result result = assert_arrives(&setup, 40);
        assert_between(result.waited[!urgent], result.waited[urgent] + 2, INFINITY);
    }
}

TEST(a_robot_that_has_arrived_makes_way_and_returns) {
    scene setup = passage();
    add_robot(&setup, 0, 0, 0, 0);
    add_robot(&setup, -9, 0, 11, 2);
    assert_between(assert_arrives(&setup, 60).waited[0], 1, INFINITY);
}

TEST(robots_reverse_their_order_in_a_dead_end) {
    scene setup = empty_scene(0);
    add_wall(&setup, 0, 1.15, 9, 1.15);
    add_wall(&setup, 0, -1.15, 9, -1.15);
    add_wall(&setup, 9, -1.15, 9, 1.15);
    for (int i = 0; i < 3; i++)
        add_robot(&setup, 7.5 - 1.5 * i, 0, 4.5 + 1.5 * i, 0);
    assert_arrives(&setup, 150);
}

TEST(two_trains_pass_each_other_in_a_passage) {
    scene setup = passage();
    for (int i = 0; i < 8; i++)
        add_robot(&setup, i % 2 ? -9 : 9, i - i % 2 - 3, i % 2 ? 12 : -12, i - i % 2 - 3);
    assert_arrives(&setup, 120);
}

TEST(robots_may_start_and_end_touching) {
    scene setup = empty_scene(0);
    add_disc(&setup, 0, 1.5, 1);
    add_disc(&setup, 10, 0, 2);
    add_robot(&setup, 0, 0, 12.5, 0);
    add_robot(&setup, 1, 0, 13.5, 0);
    assert_arrives(&setup, 30);
}

TEST(a_door_is_taken_only_if_it_is_wider_than_the_robot) {
    scene tight = empty_scene(0);
    scene exact = empty_scene(0);
    add_rooms(&tight, 1.08, 1, 1);
    add_rooms(&exact, 1, 1, 1);
    tight.robot_count = exact.robot_count = 1;
    tight.robots[0].start[1] = exact.robots[0].start[1] = 7;
    tight.robots[0].goal[1] = exact.robots[0].goal[1] = 3.1;
    assert_arrives(&tight, 20);
    exact.robots[0].goal[0] = -2;
    exact.robots[0].radius = 0.501;
    assert_fails(&exact, RELIEF_NO_RESULT, "robot 0: its goal (-2, 3.1) is unreachable");
}

TEST(faults_are_named_by_robot) {
    scene setup = empty_scene(0);
    add_disc(&setup, 50, 50, 1);
    add_disc(&setup, 20, 0, 2);
    add_robot(&setup, 0, 0, 9, 0);
    add_robot(&setup, 0, 5, 22.4, 0);
    add_robot(&setup, 0.9, 0, 9, 0.5);
    assert_fails(&setup, RELIEF_BAD_INPUT, "robot 2: at its start (0.9, 0) it overlaps robot 0");
    assert_fails(&setup, RELIEF_BAD_INPUT, "robot 1: at its goal (22.4, 0) it is inside obstacle 1");
    assert_fails(&setup, RELIEF_BAD_INPUT, "robot 2: at its goal (9, 0.5) it overlaps robot 0");
    setup.robots[1].goal[1] = NAN;
    assert_fails(&setup, RELIEF_BAD_INPUT, "robot 1: goal is nan");
    setup.config.dt = 0;
    assert_fails(&setup, RELIEF_BAD_INPUT, "dt is 0");

    scene enclosure = empty_scene(0);
    add_room(&enclosure, -2, -2, 2, 2);
    add_robot(&enclosure, 9, 9, 9, -9);
    add_robot(&enclosure, 0, 0, 20, 0);
    add_robot(&enclosure, -9, 0, 0, 0);
    assert_fails(&enclosure, RELIEF_NO_RESULT, "robot 1: its goal (20, 0) is unreachable");
    assert_fails(&enclosure, RELIEF_NO_RESULT, "robot 2: its goal (0, 0) is unreachable");
}

TEST(only_a_robot_that_cannot_see_its_goal_holds_a_route_field) {
    scene setup = trap();
    add_robot(&setup, -12, 20, 14, 20);
    relief_fleet *fleet;
    assert_ok(create_fleet(&setup, &fleet, &error));
    assert_int_equal(relief_fleet_sum_up(fleet).route_fields, 5);
    assert_int_equal(run_fleet(&setup, fleet, 30).under_way, 0);
    assert_int_equal(relief_fleet_sum_up(fleet).route_bytes, 0);
    relief_fleet_destroy(fleet);
}

TEST(a_robot_can_be_sent_on_and_corrected) {
    scene setup = trap();
    setup.robot_count = 1;
    relief_fleet *fleet;
    assert_ok(create_fleet(&setup, &fleet, &error));
    run_fleet(&setup, fleet, 30);
    assert_refused(relief_fleet_send(fleet, 0, (double[]){5, 0}, &error), "robot 0: at its goal (5, 0) it is inside");
    assert_refused(relief_fleet_send(fleet, 1, (double[]){0, 0}, &error), "there is no robot 1");
    assert_refused(relief_fleet_locate(fleet, 0, (double[]){NAN, 0}, 0, &error), "the position");
    assert_refused(relief_fleet_locate(fleet, 0, (double[]){0, 0}, -1, &error), "the margin");
    assert_int_equal(relief_fleet_under_way(fleet), 0);

    assert_ok(relief_fleet_send(fleet, 0, (double[]){2, 0}, &error));
    assert_ok(relief_fleet_locate(fleet, 0, (double[]){12, 3}, 1.25, &error));
    assert_int_equal(relief_fleet_under_way(fleet), 1);
    run_result result = run_fleet(&setup, fleet, 30);
    assert_int_equal(result.under_way, 0);
    assert_between(result.min_gap, 1.25, 1.6);
    assert_near(relief_fleet_look(fleet, 0).position[0], 2, 0.2);
    relief_fleet_destroy(fleet);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_robot_takes_the_time_that_its_limits_allow),
        cmocka_unit_test(the_way_round_a_disc_is_two_tangents_and_an_arc),
        cmocka_unit_test(routes_lead_out_of_a_trap_that_holds_the_fields),
        cmocka_unit_test(a_perfectly_even_circle_crosses),
        cmocka_unit_test(a_ring_of_robots_that_touch_opens_up),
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
