/* Both planners on small yards whose answers can be reasoned out. */
#include "path_checks.h"

#include "base/error.h"

enum { WIDTH = 400, HEIGHT = 240 };
#define CELL 0.1

static uint8_t costs[HEIGHT][WIDTH];
static float normal_x[HEIGHT][WIDTH];
static float normal_y[HEIGHT][WIDTH];
static relief_terrain terrain;
static relief_plan_config config;
static relief_plan_request request;
static relief_planner *planner;
static relief_planner_kind kind;
static relief_path path;

/* An empty yard of 40 x 24 m, to be crossed along its middle. */
static int clear_yard(void **state __attribute__((unused))) {
    terrain = (relief_terrain){{memset(costs, 0, sizeof costs), WIDTH, HEIGHT, CELL, {0, 0}}, NULL, NULL};
    config = relief_plan_default_config();
    config.planner = kind;
    config.search.max_seconds = 1000;
    config.search.max_expansions = 200000;
    request = (relief_plan_request){{5, 12, 0}, {35, 12, 0}, 0};
    return 0;
}

static void fill(area a, uint8_t cost) {
    for (long row = lround(a.y0 / CELL); row < lround(a.y1 / CELL); row++)
        memset(&costs[row][lround(a.x0 / CELL)], cost, (size_t)lround((a.x1 - a.x0) / CELL));
}

static relief_status try_to_plan(void) {
    relief_planner_destroy(planner);
    TRY(relief_planner_create(&config, &planner, &error));
    return relief_plan(planner, &terrain, &request, &path, &error);
}

static double planned_length(void) {
    assert_ok(try_to_plan());
    check_path(&config, &terrain, &request, &path);
    return path.poses[path.count - 1].distance;
}

static void assert_fails(relief_plan_outcome outcome, const char *words) {
    assert_int_equal(try_to_plan(), RELIEF_NO_RESULT);
    assert_int_equal(path.outcome, outcome);
    assert_int_equal(path.count, 0);
    assert_string_equal(strstr(error.message, words) ? words : error.message, words);
}

static const relief_path_pose *worst_pose(void) {
    const relief_path_pose *worst = path.poses;
    for (size_t i = 0; i < path.count; i++)
        worst = path.poses[i].cost > worst->cost ? &path.poses[i] : worst;
    return worst;
}

TEST(open_ground_is_crossed_straight_and_as_fast_as_allowed) {
    assert_near(planned_length(), 30, 1e-6);
    assert_near(path.poses[path.count - 1].time, 30 / 2.0 + 2 / (2 * 1.0) + 2 / (2 * 1.5), 0.01);
    request.start_speed = 1.5;
    planned_length();
    assert_near(path.poses[0].speed, 1.5, 0);
    request.goal = request.start;
    assert_near(planned_length(), 0, 0);
    assert_int_equal(path.count, 1);
}

TEST(a_goal_behind_is_reversed_to_or_looped_to) {
    request = (relief_plan_request){{20, 12, 0}, {17, 12, 0}, 0};
    assert_near(planned_length(), 3, 1e-6);
    assert_int_equal(path.poses[0].direction, -1);
    config.reversing = RELIEF_FORBIDDEN;
    assert_near(planned_length(), 3 + 2 * PI * 3.9, 0.2);
}

TEST(a_dead_end_is_backed_out_of) {
    fill((area){0, 0, 12, 11}, RELIEF_COST_LETHAL);
    fill((area){0, 13, 12, 24}, RELIEF_COST_LETHAL);
    request.start.yaw = PI;
    planned_length();
    assert_int_equal(path.cusps, 1);
    config.reversing = RELIEF_FORBIDDEN;
    assert_fails(RELIEF_PLAN_NO_PATH, "cannot get from the start");
}

TEST(a_gate_is_passed_only_if_it_is_wider_than_the_robot) {
    fill((area){20, 0, 20.1, 24}, RELIEF_COST_LETHAL);
    fill((area){20, 17.3, 20.1, 18.7}, 0);
    assert_between(planned_length(), 32, 34);
    fill((area){20, 17.3, 20.1, 17.5}, RELIEF_COST_UNKNOWN);
    assert_fails(RELIEF_PLAN_NO_PATH, "no way as wide as the robot");
    assert_int_equal(path.expansions, 0);
}

TEST(a_goal_that_faces_out_of_a_bay_is_soon_known_to_need_reversing) {
    fill((area){30, 0, 40, 11}, RELIEF_COST_LETHAL);
    fill((area){30, 13, 40, 24}, RELIEF_COST_LETHAL);
    request.goal.yaw = PI;
    planned_length();
    config.reversing = RELIEF_FORBIDDEN;
    assert_fails(RELIEF_PLAN_NO_PATH, "cannot come to the goal");
    assert_in_range(path.expansions, 1, 30000);
}

TEST(a_rock_is_avoided_and_a_long_kerb_is_crossed_slowly) {
    for (int diagonal = 0; diagonal < 2; diagonal++) {
        request.start = (relief_placement){5, 12 - 6 * diagonal, atan2(12 * diagonal, 30)};
        request.goal = (relief_placement){35, 12 + 6 * diagonal, request.start.yaw};
        fill((area){19.8, 11.8, 20.2, 12.2}, 60);
        assert_between(planned_length() / hypot(30, 12 * diagonal), 1, 1.02);
        assert_int_equal(worst_pose()->cost, 0);
    }
    fill((area){19.8, 0, 20.2, 22}, 126);
    assert_between(planned_length() / hypot(30, 12), 0.9999, 1.02);
    assert_int_equal(worst_pose()->cost, 126);
    assert_near(worst_pose()->speed, (2 + 0.4) / 2, 1e-9);
    config.cost.terrain = 40;
    planned_length();
    assert_int_equal(worst_pose()->cost, 0);
}

/* From x = 15 to 25 and up to y = 17, the ground rises towards y at 20 degrees. */
TEST(a_side_slope_is_not_driven_along) {
    terrain.normal_x = &normal_x[0][0];
    terrain.normal_y = &normal_y[0][0];
    for (int i = 0; i < 170 * 100; i++)
        normal_y[i / 100][150 + i % 100] = -(float)sin(20 * DEGREE);
    assert_between(planned_length(), 31, 36);
    for (const relief_path_pose *p = path.poses; p < path.poses + path.count; p++)
        if (p->x > 15.01 && p->x < 24.99 && p->y < 16.99)
            assert_between(fabs(cos(p->yaw)) * sin(20 * DEGREE), 0, sin(15 * DEGREE));
    request = (relief_plan_request){{20, 3, PI / 2}, {20, 21, PI / 2}, 0};
    assert_near(planned_length(), 18, 1e-6);
    request.start.yaw = 0;
    assert_fails(RELIEF_PLAN_START_BLOCKED, "would roll by 20.0 degrees");
    config.robot.max_side_slope_deg = 21;
    planned_length();
}

TEST(unknown_ground_is_crossed_only_if_allowed) {
    for (int cost = RELIEF_COST_INSCRIBED; cost <= RELIEF_COST_UNKNOWN; cost++) {
        fill((area){18, 0, 22, 24}, (uint8_t)cost);
        assert_fails(RELIEF_PLAN_NO_PATH, "no path");
    }
    config.unknown = RELIEF_ALLOWED;
    assert_near(planned_length(), 30, 1e-6);
    assert_int_equal(worst_pose()->cost, RELIEF_COST_UNKNOWN);
    assert_near(worst_pose()->speed, 0.4, 1e-9);
    fill((area){18, 0, 22, 24}, RELIEF_COST_LETHAL);
    request.goal = (relief_placement){70, -20, 0};
    assert_between(planned_length(), hypot(65, 32), 90);
}

TEST(the_margin_is_kept_but_does_not_trap_a_robot_that_is_inside_it) {
    config.robot.margin = 0.5;
    fill((area){19, 0, 21, 13}, RELIEF_COST_LETHAL);
    fill((area){0, 11, 6, 11.3}, RELIEF_COST_LETHAL);
    planned_length();
    for (const relief_path_pose *p = path.poses; p < path.poses + path.count; p++)
        assert_true(p->x < 10 || !collides(&terrain.cost, &config, (relief_placement){p->x, p->y, p->yaw}, 0.5));
}

TEST(blocked_ends_are_told_apart) {
    costs[125][359] = RELIEF_COST_UNKNOWN;
    assert_fails(RELIEF_PLAN_GOAL_BLOCKED, "the goal (35, 12) is blocked: the footprint touches unknown");
    request.goal.x = 1e300;
    assert_fails(RELIEF_PLAN_GOAL_BLOCKED, "outside the map, which spans x 0 to 40 and y 0 to 24");
    costs[114][40] = RELIEF_COST_LETHAL;
    assert_fails(RELIEF_PLAN_START_BLOCKED, "the start (5, 12) is blocked: the footprint touches a lethal cell");
}

/* The corridor is wide enough, but its bend is too sharp. */
TEST(a_search_stops_at_each_of_its_limits) {
    fill((area){18, 0, 23, 24}, RELIEF_COST_LETHAL);
    fill((area){18, 5, 21.2, 6.4}, 0);
    fill((area){19.8, 5, 21.2, 15}, 0);
    fill((area){19.8, 15, 23, 16.4}, 0);
    config.search.max_expansions = 3000;
    assert_fails(RELIEF_PLAN_LIMIT_REACHED, "3000 states");
    assert_int_equal(path.expansions, 3000);
    config.search.max_expansions = 0;
    config.search.max_memory_mb = 2;
    assert_fails(RELIEF_PLAN_LIMIT_REACHED, "2 MB");
    assert_in_range(path.memory_bytes, 1000000, 2100000);
    config.search.max_memory_mb = 1000;
    config.search.max_seconds = 0.01;
    assert_fails(RELIEF_PLAN_LIMIT_REACHED, "0.01 s");
}

TEST(running_out_of_memory_at_any_stage_is_a_limit_reached) {
    fill((area){20, 0, 21, 18}, RELIEF_COST_LETHAL);
    fill((area){30, 13, 40, 24}, RELIEF_COST_LETHAL);
    request.goal.yaw = PI;
    int failures = 0;
    config.search.max_memory_mb = 0.1;
    while (try_to_plan() != RELIEF_OK) {
        assert_int_equal(path.outcome, RELIEF_PLAN_LIMIT_REACHED);
        config.search.max_memory_mb *= 1.05;
        failures++;
    }
    check_path(&config, &terrain, &request, &path);
    assert_in_range(failures, 10, 200);
}

TEST(bad_input_is_refused) {
    request.goal.yaw = NAN;
    assert_refused(try_to_plan(), "finite");
    assert_int_equal(path.outcome, RELIEF_PLAN_FAILED);
    request.goal = (relief_placement){1e9, 0, 0};
    config.unknown = RELIEF_ALLOWED;
    assert_refused(try_to_plan(), "too many to plan on");
    terrain.cost.values = NULL;
    assert_refused(try_to_plan(), "no cost grid");
    config.robot.footprint_offset = 1.1;
    assert_refused(try_to_plan(), "base outside");
    config.robot.turning_radius = 0.001;
    assert_refused(try_to_plan(), "robot.turning_radius");
}

static const relief_path_pose *last_pose(void) { return &path.poses[path.count - 1]; }

TEST(a_robot_that_can_spin_turns_on_the_spot_but_not_on_open_curves) {
    config.robot.turning_radius = 0;
    request.goal = (relief_placement){35, 18, 1};
    planned_length();
    for (size_t i = 0; i < path.count; i++)
        assert_false(isinf(path.poses[i].curvature));
    request.goal = (relief_placement){5, 12, -3};
    assert_near(planned_length(), 0, 0);
    assert_near(last_pose()->time, 3, 1e-9);
    assert_int_equal(path.cusps, 0);
}

/* The corridor is 1.4 m wide. At its corner is a square room that the robot's diagonal of 2.33 m may or may not fit. */
TEST(a_spin_needs_room_for_the_corners) {
    config.robot.turning_radius = 0;
    config.reversing = RELIEF_FORBIDDEN;
    request.goal = (relief_placement){20, 20, PI / 2};
    fill((area){0, 0, 40, 24}, RELIEF_COST_LETHAL);
    fill((area){2, 11.3, 20, 12.7}, 0);
    fill((area){19.3, 12, 20.7, 23}, 0);
    fill((area){19.2, 11.2, 20.8, 12.8}, 0);
    assert_int_equal(try_to_plan(), RELIEF_NO_RESULT);
    fill((area){18.7, 10.7, 21.3, 13.3}, 0);
    assert_near(planned_length(), 23, 1);
}

TEST(the_footprint_lies_ahead_of_the_base_by_its_offset) {
    fill((area){36.5, 0, 37, 24}, RELIEF_COST_LETHAL);
    fill((area){4, 0, 4.5, 24}, RELIEF_COST_LETHAL);
    assert_fails(RELIEF_PLAN_START_BLOCKED, "lethal");
    config.robot.footprint_offset = 0.6;
    assert_fails(RELIEF_PLAN_GOAL_BLOCKED, "lethal");
    request.goal.x = 34.8;
    assert_near(planned_length(), 29.8, 1e-6);
}

TEST(a_goal_without_a_heading_is_reached_from_the_cheapest_side) {
    request.goal.yaw = PI;
    config.goal.yaw_tolerance_deg = 180;
    assert_near(planned_length(), 30, 1e-6);
    /* Only a robot that faces along y fits into this bay. */
    fill((area){28, 0, 40, 9}, RELIEF_COST_LETHAL);
    fill((area){33.2, 2, 34.8, 9}, 0);
    request.goal = (relief_placement){34, 5, 0};
    planned_length();
    assert_int_equal(path.cusps, 0);
    assert_near(last_pose()->yaw, -PI / 2, 0.2);
    config.goal.yaw_tolerance_deg = 20;
    assert_fails(RELIEF_PLAN_GOAL_BLOCKED, "no other pose within");
}

TEST(a_tolerance_is_used_only_if_the_goal_is_blocked_or_awkward) {
    config.goal.tolerance = 2;
    assert_near(planned_length(), 30, 1e-6);
    /* The nearest free pose is behind the wall, where the robot cannot go. */
    fill((area){34.5, 0, 35.2, 24}, RELIEF_COST_LETHAL);
    assert_between(planned_length(), 28.2, 28.5);
    config.goal.tolerance = 1;
    assert_fails(RELIEF_PLAN_GOAL_BLOCKED, "no other pose within");
    request.goal = (relief_placement){5, 12.5, 0};
    assert_near(planned_length(), 0, 0);
}

#define IN_A_YARD(test) cmocka_unit_test_setup(test, clear_yard)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_YARD(open_ground_is_crossed_straight_and_as_fast_as_allowed),
        IN_A_YARD(a_goal_behind_is_reversed_to_or_looped_to),
        IN_A_YARD(a_dead_end_is_backed_out_of),
        IN_A_YARD(a_gate_is_passed_only_if_it_is_wider_than_the_robot),
        IN_A_YARD(a_goal_that_faces_out_of_a_bay_is_soon_known_to_need_reversing),
        IN_A_YARD(a_rock_is_avoided_and_a_long_kerb_is_crossed_slowly),
        IN_A_YARD(a_side_slope_is_not_driven_along),
        IN_A_YARD(unknown_ground_is_crossed_only_if_allowed),
        IN_A_YARD(the_margin_is_kept_but_does_not_trap_a_robot_that_is_inside_it),
        IN_A_YARD(blocked_ends_are_told_apart),
        IN_A_YARD(a_search_stops_at_each_of_its_limits),
        IN_A_YARD(running_out_of_memory_at_any_stage_is_a_limit_reached),
        IN_A_YARD(bad_input_is_refused),
        IN_A_YARD(a_robot_that_can_spin_turns_on_the_spot_but_not_on_open_curves),
        IN_A_YARD(a_spin_needs_room_for_the_corners),
        IN_A_YARD(the_footprint_lies_ahead_of_the_base_by_its_offset),
        IN_A_YARD(a_goal_without_a_heading_is_reached_from_the_cheapest_side),
        IN_A_YARD(a_tolerance_is_used_only_if_the_goal_is_blocked_or_awkward),
    };
    int failed = cmocka_run_group_tests_name("hybrid", tests, NULL, NULL);
    kind = RELIEF_PLANNER_LATTICE;
    failed += cmocka_run_group_tests_name("lattice", tests, NULL, NULL);
    relief_planner_destroy(planner);
    return failed;
}
