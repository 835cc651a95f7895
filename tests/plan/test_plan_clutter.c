/* Both planners on random maps, with random robots. */
#include "path_checks.h"

#include "sim/clutter.h"

static uint8_t costs[1200 * 1200];

static relief_planner *planner_for(relief_plan_config *config) {
    relief_planner *planner;
    config->search.max_seconds = 1000;
    assert_ok(relief_planner_create(config, &planner, &error));
    return planner;
}

TEST(clutter_is_crossed_no_worse_than_by_the_known_route) {
    for (int seed = 0; seed < 16; seed++) {
        relief_plan_config config = relief_plan_default_config();
        config.planner = seed % 2;
        config.reversing = seed / 2 % 2;
        config.lattice.headings = seed / 4 % 2 ? 24 : 16;
        sim_clutter problem = sim_make_clutter((uint64_t)seed, 70, 0.1, costs);
        relief_planner *planner = planner_for(&config);
        relief_path path;
        assert_ok(relief_plan(planner, &problem.terrain, &problem.request, &path, &error));
        check_path(&config, &problem.terrain, &problem.request, &path);
        assert_between(path.poses[path.count - 1].distance / problem.route_length, 0.5, 1.03);
        relief_planner_destroy(planner);
    }
}

TEST(a_finer_map_takes_about_as_many_states) {
    relief_plan_config config = relief_plan_default_config();
    for (config.planner = 0; config.planner <= RELIEF_PLANNER_LATTICE; config.planner++) {
        relief_planner *planner = planner_for(&config);
        double states[2] = {0};
        for (int i = 0; i < 20; i++) {
            sim_clutter problem = sim_make_clutter((uint64_t)i / 2, 60, i % 2 ? 0.05 : 0.1, costs);
            relief_path path;
            assert_ok(relief_plan(planner, &problem.terrain, &problem.request, &path, &error));
            states[i % 2] += (double)path.expansions;
        }
        assert_between(states[1] / states[0], 0.5, 2);
        relief_planner_destroy(planner);
    }
}

TEST(a_used_planner_gives_what_a_new_one_would) {
    relief_plan_config config = relief_plan_default_config();
    relief_planner *used = planner_for(&config);
    for (int seed = 0; seed < 6; seed++) {
        sim_clutter problem = sim_make_clutter((uint64_t)seed, seed % 2 ? 40 : 60, 0.1, costs);
        problem.request.goal.yaw += seed;
        relief_planner *fresh = planner_for(&config);
        relief_path a;
        relief_path b;
        assert_ok(relief_plan(used, &problem.terrain, &problem.request, &a, &error));
        assert_ok(relief_plan(fresh, &problem.terrain, &problem.request, &b, &error));
        assert_true(a.count == b.count && a.expansions == b.expansions);
        for (size_t i = 0; i < a.count; i++)
            assert_memory_equal(&a.poses[i], &b.poses[i], offsetof(relief_path_pose, cost));
        relief_planner_destroy(fresh);
    }
    relief_planner_destroy(used);
}

static double random_scale(unsigned *seed, double low, double high) {
    return low * pow(high / low, random_between(seed, 0, 1));
}

static relief_placement random_placement(unsigned *seed, const relief_grid *grid) {
    return (relief_placement){grid->origin[0] + grid->width * grid->resolution * random_between(seed, 0.1, 0.9),
                              grid->origin[1] + grid->height * grid->resolution * random_between(seed, 0.1, 0.9),
                              random_between(seed, -10, 10)};
}

/* Single blocked cells are the easiest to slip past a collision check. The origin is in UTM's range. */
TEST(any_robot_keeps_off_scattered_cells) {
    unsigned seed = 7;
    int found = 0;
    int trials = 600;
    for (int trial = 0; trial < trials; trial++) {
        relief_plan_config config = relief_plan_default_config();
        config.planner = trial % 2;
        config.reversing = trial % 3 != 0;
        config.unknown = trial % 5 == 0;
        config.search.shortcuts = trial % 7 != 0;
        config.search.max_expansions = 3000;
        config.robot.margin = 0;
        double length = random_scale(&seed, 0.2, 4);
        config.robot.footprint[0] = length;
        config.robot.footprint[1] = length * random_scale(&seed, 0.2, 1.3);
        config.robot.turning_radius = length * random_scale(&seed, 0.1, 4);
        if (trial >= 200) {
            config.robot.footprint_offset = length * random_between(&seed, -0.5, 0.5);
            if (rand_r(&seed) % 2) config.robot.turning_radius = 0;
            if (rand_r(&seed) % 3 == 0) config.goal.tolerance = length * random_between(&seed, 0, 2);
            if (rand_r(&seed) % 3 == 0) config.goal.yaw_tolerance_deg = fmin(random_between(&seed, 0, 360), 180);
        }
        double cell = length * random_scale(&seed, 1.0 / 70, 1);
        int side = (int)(12 * length / cell);
        for (int i = 0; i < side * side; i++)
            costs[i] = trial % 4 ? 0 : (uint8_t)random_between(&seed, 0, 100);
        for (int i = 0; i < 20; i++)
            costs[(int)random_between(&seed, 0, side * side - 1)] = RELIEF_COST_LETHAL + i % 2;
        relief_terrain terrain = {{costs, side, side, cell, {512345.6, 5123456.7}}, NULL, NULL};
        relief_plan_request request = {random_placement(&seed, &terrain.cost), random_placement(&seed, &terrain.cost),
                                       trial % 3 - 1};

        relief_planner *planner = planner_for(&config);
        relief_path path;
        if (relief_plan(planner, &terrain, &request, &path, &error) == RELIEF_OK) {
            check_path(&config, &terrain, &request, &path);
            found++;
        }
        assert_int_not_equal(path.outcome, RELIEF_PLAN_FAILED);
        if (path.outcome == RELIEF_PLAN_START_BLOCKED)
            assert_true(collides(&terrain.cost, &config, request.start, 1e-4));
        if (path.outcome == RELIEF_PLAN_GOAL_BLOCKED) assert_true(collides(&terrain.cost, &config, request.goal, 1e-4));
        relief_planner_destroy(planner);
    }
    assert_in_range(found, trials / 2, trials);
}

/* Gives the tiles of a terrain that hold a known cell. The caller frees the two arrays. */
static relief_tiled_terrain cut_into_tiles(const relief_terrain *terrain, relief_terrain_tile **memory) {
    const relief_grid *grid = &terrain->cost;
    int columns = divide_up(grid->width, RELIEF_TILE_CELLS);
    size_t count = (size_t)columns * divide_up(grid->height, RELIEF_TILE_CELLS);
    const relief_terrain_tile **tiles = test_calloc(count, sizeof(void *));
    *memory = test_calloc(count, sizeof **memory);
    for (int row = 0; row < grid->height; row++)
        for (int column = 0; column < grid->width; column++) {
            int index = row / RELIEF_TILE_CELLS * columns + column / RELIEF_TILE_CELLS;
            int cell = row % RELIEF_TILE_CELLS * RELIEF_TILE_CELLS + column % RELIEF_TILE_CELLS;
            relief_terrain_tile *tile = *memory + index;
            tile->cost[cell] = ((const uint8_t *)grid->values)[row * grid->width + column];
            if (tile->cost[cell] != RELIEF_COST_UNKNOWN) tiles[index] = tile;
        }
    return (relief_tiled_terrain){*grid, tiles};
}

/* The maps span several pages. Every other one has an unknown band across it, which is wider than a tile. */
TEST(tiles_give_the_same_outcomes_and_about_the_same_paths_as_a_grid) {
    for (int seed = 0; seed < 16; seed++) {
        relief_plan_config config = relief_plan_default_config();
        config.planner = seed / 4 % 2;
        config.unknown = seed / 2 % 2;
        sim_clutter problem = sim_make_clutter((uint64_t)seed, 100, 0.1, costs);
        const relief_grid *grid = &problem.terrain.cost;
        if (seed % 2) memset(costs + 200 * grid->width, RELIEF_COST_UNKNOWN, (size_t)140 * grid->width);
        relief_terrain_tile *memory;
        relief_tiled_terrain tiled = cut_into_tiles(&problem.terrain, &memory);
        relief_planner *planner = planner_for(&config);
        relief_path path;
        relief_plan(planner, &problem.terrain, &problem.request, &path, &error);
        relief_plan_outcome outcome = path.outcome;
        double length = path.count ? path.poses[path.count - 1].distance : 0;
        assert_int_equal(outcome == RELIEF_PLAN_FOUND, seed % 4 != 1);
        relief_plan_tiled(planner, &tiled, &problem.request, &path, &error);
        assert_int_equal(path.outcome, outcome);
        if (path.count) {
            check_path(&config, &problem.terrain, &problem.request, &path);
            assert_near(path.poses[path.count - 1].distance / length, 1, 0.02);
        }
        for (const relief_path_pose *p = path.poses; p < path.poses + path.count; p++)
            assert_int_equal(p->cost, relief_footprint_cost(grid, 2, 1.2, (relief_placement){p->x, p->y, p->yaw}));
        relief_planner_destroy(planner);
        test_free(memory);
        test_free((void *)tiled.tiles);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clutter_is_crossed_no_worse_than_by_the_known_route),
        cmocka_unit_test(a_finer_map_takes_about_as_many_states),
        cmocka_unit_test(a_used_planner_gives_what_a_new_one_would),
        cmocka_unit_test(tiles_give_the_same_outcomes_and_about_the_same_paths_as_a_grid),
        cmocka_unit_test(any_robot_keeps_off_scattered_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
