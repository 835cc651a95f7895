/* Properties that hold for every fleet, tested on seeded random scenes: test_fleet_properties [SCENES] */
#include "fleet_scenes.h"
#include "support.h"

static int scene_count = 60;

/* The linker sends the library's allocations here. When the count reaches 0, one allocation fails. */
static int allocations_left = -1;
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
static bool may_allocate(void) { return allocations_left < 0 || allocations_left--; }
void *__wrap_calloc(size_t count, size_t size) { return may_allocate() ? __real_calloc(count, size) : NULL; }
void *__wrap_realloc(void *old, size_t size) { return may_allocate() ? __real_realloc(old, size) : NULL; }
// NOLINTEND(bugprone-reserved-identifier)

/* False for the rare scene whose discs wall a robot in. */
static bool create_if_solvable(const scene *setup, relief_fleet **fleet) {
    relief_status status = create_fleet(setup, fleet, &error);
    if (status != RELIEF_NO_RESULT) assert_ok(status);
    return status == RELIEF_OK;
}

static void assert_safe(const run_result *result) {
    assert_between(result->min_gap, 0, INFINITY);
    assert_between(result->over_speed, 0, 1e-9);
    assert_between(result->over_acceleration, 0, 1e-6);
}

TEST(robots_of_all_kinds_arrive_without_contact_and_within_their_limits) {
    int solvable = 0;
    int solved = 0;
    for (int seed = 0; seed < scene_count; seed++) {
        scene setup = random_scene(seed);
        relief_fleet *fleet;
        if (!create_if_solvable(&setup, &fleet)) continue;
        run_result result = run_fleet(&setup, fleet, 600);
        assert_safe(&result);
        solvable++;
        solved += !result.under_way;
        relief_fleet_destroy(fleet);
    }
    print_message("all arrived in %d of %d scenes\n", solved, solvable);
    assert_between(solvable, 0.95 * scene_count, scene_count);
    assert_between(solved, 0.995 * solvable, solvable);
}

TEST(the_cells_alone_prevent_contact_whatever_the_settings) {
    for (int seed = 0; seed < scene_count / 2; seed++) {
        scene setup = random_scene(100000 + seed);
        setup.config.dt = draw_uniform(&setup, 0.02, 2);
        setup.config.routes.k_robot = seed % 2 ? 0 : draw_uniform(&setup, 0, 10);
        setup.config.routes.k_side = seed % 4 ? 0 : draw_uniform(&setup, 0, 10);
        setup.config.routes.detect = draw_uniform(&setup, 0.1, 3);
        setup.config.routes.patience = draw_uniform(&setup, 0.1, 5);
        for (size_t i = 0; i < setup.robot_count; i++)
            setup.robots[i].max_speed *= draw_uniform(&setup, 0.1, 8);
        relief_fleet *fleet;
        if (!create_if_solvable(&setup, &fleet)) continue;
        run_result result = run_fleet(&setup, fleet, 150 * setup.config.dt);
        assert_safe(&result);
        relief_fleet_destroy(fleet);
    }
}

TEST(a_robot_with_more_neighbours_than_half_planes_is_safe) {
    scene setup = empty_scene(0);
    relief_fleet_robot *big = add_robot(&setup, 0, 0, 9, 0);
    big->radius = 5;
    big->max_speed = 10;
    for (int i = 0; i < 200; i++) {
        double x = 5.1 * cos(2 * PI * i / 200);
        double y = 5.1 * sin(2 * PI * i / 200);
        add_robot(&setup, x, y, 4 * x, 4 * y)->radius = 0.05;
    }
    relief_fleet *fleet;
    assert_ok(create_fleet(&setup, &fleet, &error));
    run_result result = run_fleet(&setup, fleet, 3);
    assert_safe(&result);
    relief_fleet_destroy(fleet);
}

/* Each robot has a fleet that holds only itself, and receives the state of all the others. */
static void step_on_board(relief_fleet **on_board, size_t count, relief_fleet_body *before, relief_fleet_body *after) {
    for (size_t i = 0; i < count; i++)
        before[i] = relief_fleet_look(on_board[i], 0);
    for (size_t i = 0; i < count; i++) {
        relief_fleet_body others[SCENE_ROBOTS];
        memcpy(others, before, count * sizeof *before);
        others[i] = before[count - 1];
        assert_ok(relief_fleet_step_one(on_board[i], 0, others, count - 1, &after[i], &error));
    }
}

TEST(robots_that_steer_on_board_move_as_the_fleet_does_and_make_no_contact) {
    for (int seed = 0; seed < scene_count / 5; seed++) {
        scene setup = random_scene(200000 + seed);
        setup.config.method = seed % 4 ? RELIEF_FLEET_ROUTES : RELIEF_FLEET_FIELDS;
        relief_fleet *fleet;
        relief_fleet *on_board[SCENE_ROBOTS];
        if (!create_if_solvable(&setup, &fleet)) continue;
        for (size_t i = 0; i < setup.robot_count; i++) {
            relief_fleet_scene alone = {&setup.robots[i], 1, setup.discs, setup.disc_count, NULL};
            assert_ok(relief_fleet_create(&setup.config, &alone, &on_board[i], &error));
        }
        run_result result = {.min_gap = INFINITY};
        for (int step = 0; step < 150; step++) {
            relief_fleet_body before[SCENE_ROBOTS];
            relief_fleet_body after[SCENE_ROBOTS];
            step_on_board(on_board, setup.robot_count, before, after);
            measure_step(&setup, before, after, &result);
            if (step >= 3) continue; /* neighbours are summed in another order, and a crowd magnifies the rounding */
            assert_ok(relief_fleet_step(fleet, &error));
            for (size_t i = 0; i < 2 * setup.robot_count; i++)
                assert_near(after[i / 2].position[i % 2], relief_fleet_look(fleet, i / 2).position[i % 2], 1e-6);
        }
        if (setup.config.method == RELIEF_FLEET_ROUTES) assert_safe(&result);
        for (size_t i = 0; i < setup.robot_count; i++)
            relief_fleet_destroy(on_board[i]);
        relief_fleet_destroy(fleet);
    }
}

enum { CELLS = 40 };

/* The distance in metres to the nearest blocked cell or the map's edge. */
static double distance_in(const relief_grid *map, const double at[2]) {
    double x = (at[0] - map->origin[0]) / map->resolution;
    double y = (at[1] - map->origin[1]) / map->resolution;
    double smallest = fmin(fmin(x, CELLS - x), fmin(y, CELLS - y));
    for (int row = 0; row < CELLS; row++)
        for (int column = 0; column < CELLS; column++)
            if (((const uint8_t *)map->values)[row * CELLS + column] >= RELIEF_COST_INSCRIBED)
                smallest =
                    fmin(smallest, hypot(fmax(fabs(x - column - 0.5) - 0.5, 0), fmax(fabs(y - row - 0.5) - 0.5, 0)));
    return smallest * map->resolution;
}

static void scatter_blocks(scene *setup, uint8_t costs[CELLS][CELLS]) {
    for (int i = 0; i < CELLS * CELLS; i++)
        costs[i / CELLS][i % CELLS] = (uint8_t)draw_uniform(setup, 0, RELIEF_COST_INSCRIBED);
    for (int block = 0; block < 16; block++) {
        int column = (int)draw_uniform(setup, 0, CELLS);
        int row = (int)draw_uniform(setup, 0, CELLS);
        int width = (int)draw_uniform(setup, 1, 6);
        for (int y = row; y < min_int(row + 6 - width, CELLS); y++)
            memset(&costs[y][column], RELIEF_COST_INSCRIBED + block % 3, (size_t)min_int(width, CELLS - column));
    }
}

TEST(no_robot_touches_a_lethal_or_unknown_cell_or_leaves_the_map) {
    int solved = 0;
    int solvable = 0;
    for (int seed = 0; seed < scene_count / 5; seed++) {
        scene setup = empty_scene(300000 + seed);
        uint8_t costs[CELLS][CELLS];
        scatter_blocks(&setup, costs);
        relief_grid map = {costs, CELLS, CELLS, 0.5, {-10, -10}};
        setup.map = &map;
        while (setup.robot_count < 8) {
            relief_fleet_robot *robot = add_random_robot(&setup, 10, draw_uniform(&setup, 0.2, 0.6), 0);
            robot->max_acceleration = seed % 2 * 3;
            setup.robot_count -= fmin(distance_in(&map, robot->start), distance_in(&map, robot->goal)) < robot->radius;
        }
        relief_fleet *fleet;
        if (!create_if_solvable(&setup, &fleet)) continue;
        for (int step = 0; step < 3000 && relief_fleet_under_way(fleet); step++) {
            assert_ok(relief_fleet_step(fleet, &error));
            for (size_t i = 0; i < setup.robot_count; i++) {
                relief_fleet_body body = relief_fleet_look(fleet, i);
                double halfway[2] = {body.position[0] - body.velocity[0] * setup.config.dt / 2,
                                     body.position[1] - body.velocity[1] * setup.config.dt / 2};
                assert_between(fmin(distance_in(&map, body.position), distance_in(&map, halfway)), body.radius,
                               INFINITY);
            }
        }
        solvable++;
        solved += !relief_fleet_under_way(fleet);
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
        scene setup = empty_scene(400000 + seed);
        memset(costs, 0, sizeof costs);
        int gap_at = (int)draw_uniform(&setup, 5, SIDE - 10);
        int gap = 4 + seed % 2;
        for (int row = 0, column = SIDE / 2; row < SIDE; row++) {
            bool is_near_gap = abs(row - gap_at - 2) < 12;
            if (!is_near_gap) column = clamp_int(column + (int)draw_uniform(&setup, 0, 5) - 2, 30, SIDE - 30);
            if (row < gap_at || row >= gap_at + gap) memset(&costs[row][column], RELIEF_COST_UNKNOWN, 3);
        }
        relief_grid map = {costs, SIDE, SIDE, 0.25, {0, 0}};
        setup.map = &map;
        add_robot(&setup, 2, 2 + seed % 45, 48, 2 + seed % 40)->radius = 0.56;
        relief_fleet *fleet;
        assert_int_equal(create_if_solvable(&setup, &fleet), gap * 0.25 > 2 * 0.56);
        if (fleet) assert_int_equal(run_fleet(&setup, fleet, 120).under_way, 0);
        relief_fleet_destroy(fleet);
    }
}

TEST(any_allocation_may_fail_and_a_step_can_then_be_tried_again) {
    scene setup = empty_scene(0);
    add_wall(&setup, 0, 1.15, 4, 1.15);
    add_wall(&setup, 0, -1.15, 4, -1.15);
    add_wall(&setup, 4, -1.15, 4, 1.15);
    add_robot(&setup, 2.8, 0, 1.4, 0);
    add_robot(&setup, 3, 4, 2.8, 0);
    for (int allowed = 0; allowed == 0 || allocations_left < 0; allowed++) {
        allocations_left = allowed;
        relief_fleet *fleet;
        relief_status status = create_fleet(&setup, &fleet, &error);
        assert_int_equal(status, allocations_left < 0 ? RELIEF_NO_MEMORY : RELIEF_OK);
        if (status != RELIEF_OK) continue;
        run_fleet(&setup, fleet, 60);
        assert_int_equal(run_fleet(&setup, fleet, 60).under_way, 0);
        relief_fleet_destroy(fleet);
    }
    allocations_left = -1;
}

int main(int count, char **words) {
    if (count > 1) scene_count = (int)strtol(words[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(robots_of_all_kinds_arrive_without_contact_and_within_their_limits),
        cmocka_unit_test(the_cells_alone_prevent_contact_whatever_the_settings),
        cmocka_unit_test(a_robot_with_more_neighbours_than_half_planes_is_safe),
        cmocka_unit_test(robots_that_steer_on_board_move_as_the_fleet_does_and_make_no_contact),
        cmocka_unit_test(no_robot_touches_a_lethal_or_unknown_cell_or_leaves_the_map),
        cmocka_unit_test(a_goal_beyond_a_long_wall_is_unreachable_only_if_no_gap_is_wide_enough),
        cmocka_unit_test(any_allocation_may_fail_and_a_step_can_then_be_tried_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
