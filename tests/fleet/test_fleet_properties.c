/* What holds for every fleet, tried on seeded random scenes: test_fleet_properties [SCENES] */
#include "fleet_scenes.h"
#include "support.h"

static int scene_count = 60;

/* The linker sends the library's allocations here. */
static int allocations_left = -1;
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_calloc(size_t count, size_t size), *__real_realloc(void *old, size_t size);
static bool is_granted(void) { return allocations_left < 0 || allocations_left--; }
void *__wrap_calloc(size_t count, size_t size) { return is_granted() ? __real_calloc(count, size) : NULL; }
void *__wrap_realloc(void *old, size_t size) { return is_granted() ? __real_realloc(old, size) : NULL; }
// NOLINTEND(bugprone-reserved-identifier)

/* False for the rare scene whose discs wall a robot in. */
static bool create_if_solvable(const scene *s, relief_fleet **fleet) {
    relief_status status = create_fleet(s, fleet, &error);
    if (status != RELIEF_NO_RESULT) assert_ok(status);
    return status == RELIEF_OK;
}

static void assert_safe(const verdict *v) {
    assert_between(v->least_gap, 0, INFINITY);
    assert_between(v->over_speed, 0, 1e-9);
    assert_between(v->over_acceleration, 0, 1e-6);
}

TEST(robots_of_all_kinds_arrive_without_contact_and_within_their_limits) {
    int solvable = 0, solved = 0;
    for (int seed = 0; seed < scene_count; seed++) {
        scene s = random_scene(seed);
        relief_fleet *fleet;
        if (!create_if_solvable(&s, &fleet)) continue;
        verdict v = run_fleet(&s, fleet, 600);
        assert_safe(&v);
        solvable++, solved += !v.under_way;
        relief_fleet_destroy(fleet);
    }
    print_message("all arrived in %d of %d scenes\n", solved, solvable);
    assert_between(solvable, 0.95 * scene_count, scene_count);
    assert_between(solved, 0.995 * solvable, solvable);
}

TEST(the_cells_alone_prevent_contact_whatever_the_settings) {
    for (int seed = 0; seed < scene_count / 2; seed++) {
        scene s = random_scene(100000 + seed);
        s.config.dt = draw(&s, 0.02, 2);
        s.config.routes.k_robot = seed % 2 ? 0 : draw(&s, 0, 10);
        s.config.routes.k_side = seed % 4 ? 0 : draw(&s, 0, 10);
        s.config.routes.detect = draw(&s, 0.1, 3);
        s.config.routes.patience = draw(&s, 0.1, 5);
        for (size_t i = 0; i < s.robot_count; i++)
            s.robots[i].max_speed *= draw(&s, 0.1, 8);
        relief_fleet *fleet;
        if (!create_if_solvable(&s, &fleet)) continue;
        verdict v = run_fleet(&s, fleet, 150 * s.config.dt);
        assert_safe(&v);
        relief_fleet_destroy(fleet);
    }
}

TEST(a_robot_hemmed_in_by_more_than_its_cell_has_sides_for_is_safe) {
    scene s = empty_scene(0);
    relief_fleet_robot *big = add_robot(&s, 0, 0, 9, 0);
    big->radius = 5, big->max_speed = 10;
    for (int i = 0; i < 200; i++) {
        double x = 5.1 * cos(2 * PI * i / 200), y = 5.1 * sin(2 * PI * i / 200);
        add_robot(&s, x, y, 4 * x, 4 * y)->radius = 0.05;
    }
    relief_fleet *fleet;
    assert_ok(create_fleet(&s, &fleet, &error));
    verdict v = run_fleet(&s, fleet, 3);
    assert_safe(&v);
    relief_fleet_destroy(fleet);
}

/* Each robot is a fleet of its own, and hears all the others. */
static void step_on_board(relief_fleet **pilots, size_t count, relief_fleet_body *was, relief_fleet_body *is) {
    for (size_t i = 0; i < count; i++)
        was[i] = relief_fleet_look(pilots[i], 0);
    for (size_t i = 0; i < count; i++) {
        relief_fleet_body others[SCENE_ROBOTS];
        memcpy(others, was, count * sizeof *was);
        others[i] = was[count - 1];
        assert_ok(relief_fleet_step_one(pilots[i], 0, others, count - 1, &is[i], &error));
    }
}

TEST(robots_that_steer_on_board_move_as_the_fleet_does_and_make_no_contact) {
    for (int seed = 0; seed < scene_count / 5; seed++) {
        scene s = random_scene(200000 + seed);
        s.config.method = seed % 4 ? RELIEF_FLEET_ROUTES : RELIEF_FLEET_FIELDS;
        relief_fleet *fleet, *pilots[SCENE_ROBOTS];
        if (!create_if_solvable(&s, &fleet)) continue;
        for (size_t i = 0; i < s.robot_count; i++) {
            relief_fleet_scene alone = {&s.robots[i], 1, s.discs, s.disc_count, NULL};
            assert_ok(relief_fleet_create(&s.config, &alone, &pilots[i], &error));
        }
        verdict v = {.least_gap = INFINITY};
        for (int step = 0; step < 150; step++) {
            relief_fleet_body was[SCENE_ROBOTS], is[SCENE_ROBOTS];
            step_on_board(pilots, s.robot_count, was, is);
            judge_step(&s, was, is, &v);
            if (step >= 3) continue; /* neighbours are summed in another order, and a crowd magnifies the rounding */
            assert_ok(relief_fleet_step(fleet, &error));
            for (size_t i = 0; i < 2 * s.robot_count; i++)
                assert_near(is[i / 2].position[i % 2], relief_fleet_look(fleet, i / 2).position[i % 2], 1e-6);
        }
        if (s.config.method == RELIEF_FLEET_ROUTES) assert_safe(&v);
        for (size_t i = 0; i < s.robot_count; i++)
            relief_fleet_destroy(pilots[i]);
        relief_fleet_destroy(fleet);
    }
}

enum { CELLS = 40 };

/* To the nearest blocked cell or the map's edge. */
static double distance_in(const relief_grid *map, const double at[2]) {
    double x = (at[0] - map->origin[0]) / map->resolution, y = (at[1] - map->origin[1]) / map->resolution;
    double least = fmin(fmin(x, CELLS - x), fmin(y, CELLS - y));
    for (int row = 0; row < CELLS; row++)
        for (int column = 0; column < CELLS; column++)
            if (((const uint8_t *)map->values)[row * CELLS + column] >= RELIEF_COST_INSCRIBED)
                least = fmin(least, hypot(fmax(fabs(x - column - 0.5) - 0.5, 0), fmax(fabs(y - row - 0.5) - 0.5, 0)));
    return least * map->resolution;
}

static void scatter_blocks(scene *s, uint8_t costs[CELLS][CELLS]) {
    for (int i = 0; i < CELLS * CELLS; i++)
        costs[i / CELLS][i % CELLS] = (uint8_t)draw(s, 0, RELIEF_COST_INSCRIBED);
    for (int block = 0; block < 16; block++) {
        int column = (int)draw(s, 0, CELLS), row = (int)draw(s, 0, CELLS), width = (int)draw(s, 1, 6);
        for (int y = row; y < min_int(row + 6 - width, CELLS); y++)
            memset(&costs[y][column], RELIEF_COST_INSCRIBED + block % 3, (size_t)min_int(width, CELLS - column));
    }
}

TEST(no_robot_touches_a_lethal_or_unknown_cell_or_leaves_the_map) {
    int solved = 0, solvable = 0;
    for (int seed = 0; seed < scene_count / 5; seed++) {
        scene s = empty_scene(300000 + seed);
        uint8_t costs[CELLS][CELLS];
        scatter_blocks(&s, costs);
        relief_grid map = {costs, CELLS, CELLS, 0.5, {-10, -10}};
        s.map = &map;
        while (s.robot_count < 8) {
            relief_fleet_robot *r = add_anywhere(&s, 10, draw(&s, 0.2, 0.6), 0);
            r->max_acceleration = seed % 2 * 3;
            s.robot_count -= fmin(distance_in(&map, r->start), distance_in(&map, r->goal)) < r->radius;
        }
        relief_fleet *fleet;
        if (!create_if_solvable(&s, &fleet)) continue;
        for (int step = 0; step < 3000 && relief_fleet_under_way(fleet); step++) {
            assert_ok(relief_fleet_step(fleet, &error));
            for (size_t i = 0; i < s.robot_count; i++) {
                relief_fleet_body b = relief_fleet_look(fleet, i);
                double halfway[2] = {b.position[0] - b.velocity[0] * s.config.dt / 2,
                                     b.position[1] - b.velocity[1] * s.config.dt / 2};
                assert_between(fmin(distance_in(&map, b.position), distance_in(&map, halfway)), b.radius, INFINITY);
            }
        }
        solvable++, solved += !relief_fleet_under_way(fleet);
        relief_fleet_destroy(fleet);
    }
    print_message("all arrived on %d of %d maps\n", solved, solvable);
    assert_between(solved, scene_count / 8.0, solvable);
    assert_between(solved, 0.97 * solvable, solvable);
}

/* A winding wall cuts a large map in two, but for a gap that is just wider or just narrower than the robot. */
TEST(a_goal_beyond_a_long_wall_is_unreachable_only_if_no_gap_is_wide_enough) {
    enum { SIDE = 200 };
    static uint8_t costs[SIDE][SIDE];
    for (int seed = 0; seed < scene_count / 10; seed++) {
        scene s = empty_scene(400000 + seed);
        memset(costs, 0, sizeof costs);
        int gap_at = (int)draw(&s, 5, SIDE - 10), gap = 4 + seed % 2;
        for (int row = 0, column = SIDE / 2; row < SIDE; row++) {
            bool is_near_gap = abs(row - gap_at - 2) < 12;
            if (!is_near_gap) column = clamp_int(column + (int)draw(&s, 0, 5) - 2, 30, SIDE - 30);
            if (row < gap_at || row >= gap_at + gap) memset(&costs[row][column], RELIEF_COST_UNKNOWN, 3);
        }
        relief_grid map = {costs, SIDE, SIDE, 0.25, {0, 0}};
        s.map = &map;
        add_robot(&s, 2, 2 + seed % 45, 48, 2 + seed % 40)->radius = 0.56;
        relief_fleet *fleet;
        assert_int_equal(create_if_solvable(&s, &fleet), gap * 0.25 > 2 * 0.56);
        if (fleet) assert_int_equal(run_fleet(&s, fleet, 120).under_way, 0);
        relief_fleet_destroy(fleet);
    }
}

TEST(any_allocation_may_fail_and_a_step_can_then_be_tried_again) {
    scene s = empty_scene(0);
    add_wall(&s, 0, 1.15, 4, 1.15), add_wall(&s, 0, -1.15, 4, -1.15), add_wall(&s, 4, -1.15, 4, 1.15);
    add_robot(&s, 2.8, 0, 1.4, 0), add_robot(&s, 3, 4, 2.8, 0);
    for (int granted = 0; granted == 0 || allocations_left < 0; granted++) {
        allocations_left = granted;
        relief_fleet *fleet;
        relief_status status = create_fleet(&s, &fleet, &error);
        assert_int_equal(status, allocations_left < 0 ? RELIEF_NO_MEMORY : RELIEF_OK);
        if (status != RELIEF_OK) continue;
        run_fleet(&s, fleet, 60);
        assert_int_equal(run_fleet(&s, fleet, 60).under_way, 0);
        relief_fleet_destroy(fleet);
    }
    allocations_left = -1;
}

int main(int count, char **words) {
    if (count > 1) scene_count = (int)strtol(words[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(robots_of_all_kinds_arrive_without_contact_and_within_their_limits),
        cmocka_unit_test(the_cells_alone_prevent_contact_whatever_the_settings),
        cmocka_unit_test(a_robot_hemmed_in_by_more_than_its_cell_has_sides_for_is_safe),
        cmocka_unit_test(robots_that_steer_on_board_move_as_the_fleet_does_and_make_no_contact),
        cmocka_unit_test(no_robot_touches_a_lethal_or_unknown_cell_or_leaves_the_map),
        cmocka_unit_test(a_goal_beyond_a_long_wall_is_unreachable_only_if_no_gap_is_wide_enough),
        cmocka_unit_test(any_allocation_may_fail_and_a_step_can_then_be_tried_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
