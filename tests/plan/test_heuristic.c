/* The planners' obstacle heuristic against published optimal lengths, and the blocks that it runs on. */
#include "support.h"

#include <stdio.h>

#include "plan/collision.h"
#include "plan/connectivity.h"
#include "plan/heuristic.h"

#define FOLDER "../shared/data/maps/movingai/"
enum { LONGEST_SIDE = 512 };

static relief_plan_config config;
static terrain_source terrain;
static uint8_t costs[LONGEST_SIDE * LONGEST_SIDE];
static plan_budget budget;
static costmap map = {.config = &config};
static obstacle_heuristic heuristic;

static void build_costmap(int width, int height, double resolution) {
    terrain.whole.cost = (relief_grid){costs, width, height, resolution, {0, 0}};
    relief_budget_start(&budget, 1e4, 1e3, &error);
    assert_true(relief_costmap_build(&map, &terrain, &(relief_plan_request){0}, &budget));
    relief_costmap_connect(&map, 0, &budget);
}

static void build_for_a_point(int width, int height) {
    config = relief_plan_default_config();
    config.robot.footprint[0] = config.robot.footprint[1] = 0.01;
    config.cost.near_obstacle = 0;
    build_costmap(width, height, 1);
}

static double length_between(int from_x, int from_y, int to_x, int to_y) {
    assert_true(relief_heuristic_begin(&heuristic, &map,
                                       pose_at(to_x + 0.5 - map.origin[0], to_y + 0.5 - map.origin[1], 0), &budget));
    return relief_heuristic_at(&heuristic, from_x + 0.5 - map.origin[0], from_y + 0.5 - map.origin[1], INFINITY);
}

TEST(open_ground_gives_octile_lengths_and_corners_are_not_cut) {
    memset(costs, 0, sizeof costs);
    build_for_a_point(40, 30);
    assert_near(length_between(2, 3, 32, 13), 20 + 10 * M_SQRT2, 1e-4);
    for (int i = 0; i < 30; i++)
        costs[i * 40 + i] = i % 2 ? RELIEF_COST_LETHAL : RELIEF_COST_UNKNOWN;
    build_for_a_point(40, 30);
    assert_true(isinf(length_between(2, 3, 32, 13)));
}

static double next_number(FILE *file) {
    char word[64];
    return fscanf(file, "%63s", word) == 1 ? strtod(word, NULL) : NAN;
}

static void read_benchmark(FILE *file) {
    double header[7]; /* type octile height H width W map */
    for (int i = 0; i < LENGTH(header); i++)
        header[i] = next_number(file);
    int height = (int)header[3];
    int width = (int)header[5];
    assert_in_range(width * height, 1, sizeof costs);
    for (int i = 0; i < width * height; i++) {
        char letter;
        assert_int_equal(fscanf(file, " %c", &letter), 1);
        costs[i] = letter == '.' ? 0 : RELIEF_COST_LETHAL;
    }
    build_for_a_point(width, height);
}

/* It solves one problem in `every`, or all of them if RELIEF_ALL_PROBLEMS is set in the environment. */
static void solve_benchmark(const char *map_path, const char *problems_path, int every) {
    FILE *map_file = fopen(map_path, "r");
    FILE *problems = map_file ? fopen(problems_path, "r") : NULL;
    if (!problems) {
        print_message("%s is absent\n", problems_path);
        skip();
    }
    read_benchmark(map_file);
    next_number(problems);
    next_number(problems);
    int solved = 0;
    double worst = 0;
    for (int i = 0;; i++) {
        double row[9]; /* bucket, map, width, height, start, goal, length */
        for (int k = 0; k < LENGTH(row); k++)
            row[k] = next_number(problems);
        if (isnan(row[8])) break;
        if (i % every && !getenv("RELIEF_ALL_PROBLEMS")) continue;
        double length = length_between((int)row[4], (int)row[5], (int)row[6], (int)row[7]);
        assert_near(length, row[8], 3e-5 * row[8]);
        worst = max_double(worst, fabs(length / row[8] - 1));
        solved++;
    }
    print_message("%d problems, off by at most %.1e of their length\n", solved, worst);
    assert_in_range(solved, 50, 10000);
    fclose(map_file);
    fclose(problems);
}

TEST(arena) { solve_benchmark(FOLDER "arena.map", FOLDER "arena.map.scen", 1); }
TEST(random_blocks) { solve_benchmark(FOLDER "random-32-32-10.map", FOLDER "random-32-32-10-random-1.scen", 1); }
TEST(maze) { solve_benchmark(FOLDER "maze512-32-9.map", FOLDER "maze512-32-9.map.scen", 101); }

/* Otherwise the planner could report "no path" to a goal that can be reached. */
TEST(no_block_is_closed_where_the_robot_fits) {
    unsigned seed = 3;
    int fits = 0;
    int closed = 0;
    config = relief_plan_default_config();
    for (int trial = 0; trial < 40; trial++) {
        config.robot.footprint[0] = config.robot.footprint[1] = random_between(&seed, 0.05, 3);
        double chance = 0.005 / pow(config.robot.footprint[0], 2);
        for (int i = 0; i < 150 * 130; i++)
            costs[i] = random_between(&seed, 0, 1) < min_double(chance, 0.2) ? RELIEF_COST_LETHAL : 0;
        build_costmap(150, 130, 0.1);
        for (int i = 0; i < 5000; i++) {
            pose2d at = pose_at(random_between(&seed, 0, 15), random_between(&seed, 0, 13), i);
            bool is_closed = block_grade(&map, block_at(&map, at.x, at.y)) == BLOCK_CLOSED;
            bool is_clear = relief_pose_is_free(&map, at, 0);
            assert_false(is_closed && is_clear);
            fits += is_clear;
            closed += is_closed;
        }
    }
    assert_true(fits > 20000 && closed > 20000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_ground_gives_octile_lengths_and_corners_are_not_cut),
        cmocka_unit_test(arena),
        cmocka_unit_test(random_blocks),
        cmocka_unit_test(maze),
        cmocka_unit_test(no_block_is_closed_where_the_robot_fits),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    relief_budget_release(&budget);
    return failed;
}
