/* The planners' grid heuristic against published optimal lengths, and the patches that it runs on. */
#include "support.h"

#include <stdio.h>

#include "plan/heuristic.h"
#include "plan/sweep.h"

#define FOLDER "../shared/data/maps/movingai/"
enum { LONGEST_SIDE = 512 };

static relief_plan_config config;
static relief_terrain terrain;
static uint8_t costs[LONGEST_SIDE * LONGEST_SIDE];
static budget allowance;
static ground land = {.config = &config};
static heuristic guide;

static void lay(int width, int height, double resolution) {
    terrain.cost = (relief_grid){costs, width, height, resolution, {0, 0}};
    relief_budget_start(&allowance, 1e4, 1e3, &error);
    assert_true(relief_ground_lay(&land, &terrain, &(relief_plan_request){0}, &allowance));
    relief_ground_find_passages(&land, 0, &allowance);
}

static void lay_for_a_point(int width, int height) {
    config = relief_plan_default_config();
    config.robot.footprint[0] = config.robot.footprint[1] = 0.01, config.cost.near_obstacle = 0;
    lay(width, height, 1);
}

static double length_between(int from_x, int from_y, int to_x, int to_y) {
    assert_true(relief_heuristic_begin(
        &guide, &land, stance_at(to_x + 0.5 - land.origin[0], to_y + 0.5 - land.origin[1], 0), &allowance));
    return relief_heuristic_at(&guide, from_x + 0.5 - land.origin[0], from_y + 0.5 - land.origin[1], INFINITY);
}

TEST(open_ground_gives_octile_lengths_and_corners_are_not_cut) {
    memset(costs, 0, sizeof costs);
    lay_for_a_point(40, 30);
    assert_near(length_between(2, 3, 32, 13), 20 + 10 * M_SQRT2, 1e-4);
    for (int i = 0; i < 30; i++)
        costs[i * 40 + i] = i % 2 ? RELIEF_COST_LETHAL : RELIEF_COST_UNKNOWN;
    lay_for_a_point(40, 30);
    assert_true(isinf(length_between(2, 3, 32, 13)));
}

static double next_number(FILE *file) {
    char word[64];
    return fscanf(file, "%63s", word) == 1 ? strtod(word, NULL) : NAN;
}

static void lay_benchmark(FILE *file) {
    double header[7]; /* type octile height H width W map */
    for (int i = 0; i < LENGTH(header); i++)
        header[i] = next_number(file);
    int height = (int)header[3], width = (int)header[5];
    assert_in_range(width * height, 1, sizeof costs);
    for (int i = 0; i < width * height; i++) {
        char letter;
        assert_int_equal(fscanf(file, " %c", &letter), 1);
        costs[i] = letter == '.' ? 0 : RELIEF_COST_LETHAL;
    }
    lay_for_a_point(width, height);
}

/* RELIEF_ALL_PROBLEMS in the environment leaves none out. */
static void solve_benchmark(const char *map_path, const char *problems_path, int every) {
    FILE *map = fopen(map_path, "r"), *problems = map ? fopen(problems_path, "r") : NULL;
    if (!problems) print_message("%s is absent\n", problems_path), skip();
    lay_benchmark(map);
    next_number(problems), next_number(problems);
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
        worst = max_double(worst, fabs(length / row[8] - 1)), solved++;
    }
    print_message("%d problems, off by at most %.1e of their length\n", solved, worst);
    assert_in_range(solved, 50, 10000);
    fclose(map), fclose(problems);
}

TEST(arena) { solve_benchmark(FOLDER "arena.map", FOLDER "arena.map.scen", 1); }
TEST(random_blocks) { solve_benchmark(FOLDER "random-32-32-10.map", FOLDER "random-32-32-10-random-1.scen", 1); }
TEST(maze) { solve_benchmark(FOLDER "maze512-32-9.map", FOLDER "maze512-32-9.map.scen", 101); }

/* Or else "no path" could be said of a goal that can be reached. */
TEST(no_patch_is_closed_where_the_robot_fits) {
    unsigned seed = 3;
    int fits = 0, closed = 0;
    config = relief_plan_default_config();
    for (int trial = 0; trial < 40; trial++) {
        config.robot.footprint[0] = config.robot.footprint[1] = random_between(&seed, 0.05, 3);
        double chance = 0.005 / pow(config.robot.footprint[0], 2);
        for (int i = 0; i < 150 * 130; i++)
            costs[i] = random_between(&seed, 0, 1) < min_double(chance, 0.2) ? RELIEF_COST_LETHAL : 0;
        lay(150, 130, 0.1);
        for (int i = 0; i < 5000; i++) {
            stance at = stance_at(random_between(&seed, 0, 15), random_between(&seed, 0, 13), i);
            bool is_closed = ((const uint8_t *)land.grades.data)[patch_at(&land, at.x, at.y)] == CLOSED;
            bool is_clear = relief_stance_is_clear(&land, at, 0);
            assert_false(is_closed && is_clear);
            fits += is_clear, closed += is_closed;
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
        cmocka_unit_test(no_patch_is_closed_where_the_robot_fits),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    relief_budget_release(&allowance);
    return failed;
}
