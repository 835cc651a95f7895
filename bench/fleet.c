/* Times a fleet's step on one thread, and gives the median for one robot. Usage: bench_fleet [ROBOTS]
 * There is one robot to 25 square metres. Each goal is at least 25 m away, so every robot moves all the time. */
#include "bench.h"

#include <relief/fleet.h>

#include "base/clock.h"
#include "base/random.h"

enum { WARM_UP_STEPS = 20, TIMED_STEPS = 100, RUNS = 5 };

#define GRID_SPACING 5.0 /* Metres. */
#define TRIP_SPACINGS 5  /* A trip that would leave the square ends on its opposite side. */

typedef struct variant {
    const char *name;
    relief_fleet_method method;
    double max_acceleration;
    int robots_per_tree; /* 0 for open space */
} variant;

/* Starts and goals are scattered around the points of a grid, and trees stand in the middle of its squares. The list
 * is shuffled, because neighbours in a real fleet are not neighbours in memory. */
static relief_fleet_scene make_scene(const variant *v, int count, relief_fleet_robot *robots,
                                     relief_fleet_disc *trees) {
    static const int directions[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    uint64_t key = random_key(1, 0);
    uint32_t counter = 0;
    int side = (int)ceil(sqrt(count));
    size_t tree_count = 0;
    for (int i = 0; i < count; i++) {
        int place[2] = {i % side, i / side};
        uint32_t direction = random_below(key, counter++, 4);
        uint32_t slot = random_below(key, counter++, (uint32_t)i + 1);
        relief_fleet_robot robot = relief_fleet_default_robot();
        for (int k = 0; k < 2; k++) {
            robot.start[k] = GRID_SPACING * place[k] + random_within(key, counter++, -1.4f, 1.4f);
            robot.goal[k] = GRID_SPACING * ((place[k] + TRIP_SPACINGS * directions[direction][k] + side) % side) +
                            directions[direction][k];
        }
        robot.max_acceleration = v->max_acceleration;
        robot.priority = i;
        robots[i] = robots[slot];
        robots[slot] = robot;
        if (v->robots_per_tree && random_below(key, counter++, (uint32_t)v->robots_per_tree) == 0)
            trees[tree_count++] =
                (relief_fleet_disc){GRID_SPACING * (place[0] + 0.5), GRID_SPACING * (place[1] + 0.5), 1};
    }
    return (relief_fleet_scene){robots, (size_t)count, trees, tree_count, NULL};
}

static void measure(const variant *v, const relief_fleet_scene *scene) {
    relief_fleet_config config = relief_fleet_default_config();
    config.method = v->method;
    double create_seconds[RUNS];
    double step_seconds[RUNS];
    relief_fleet_report report = {0};
    for (int run = 0; run < RUNS; run++) {
        relief_fleet *fleet;
        double start = cpu_seconds();
        check(relief_fleet_create(&config, scene, &fleet, &error));
        create_seconds[run] = cpu_seconds() - start;
        for (int step = 0; step < WARM_UP_STEPS; step++)
            check(relief_fleet_step(fleet, &error));
        start = cpu_seconds();
        for (int step = 0; step < TIMED_STEPS; step++)
            check(relief_fleet_step(fleet, &error));
        step_seconds[run] = (cpu_seconds() - start) / TIMED_STEPS;
        report = relief_fleet_sum_up(fleet);
        relief_fleet_destroy(fleet);
    }
    double robots = (double)scene->robot_count;
    printf("| %s | %.0f | %.0f | %.2f | %zu | %.1f |\n", v->name, robots, 1e9 * median(step_seconds, RUNS) / robots,
           1e6 * median(create_seconds, RUNS) / robots, report.route_fields, (double)report.route_bytes / 1e6);
}

int main(int argc, char **argv) {
    static const variant variants[] = {{"open space", RELIEF_FLEET_ROUTES, 0, 0},
                                       {"braking at 2 m/s^2", RELIEF_FLEET_ROUTES, 2, 0},
                                       {"a tree to 4 robots", RELIEF_FLEET_ROUTES, 0, 4},
                                       {"braking among those trees", RELIEF_FLEET_ROUTES, 2, 4},
                                       {"--method fields", RELIEF_FLEET_FIELDS, 0, 0}};
    long max_robots = argc > 1 ? strtol(argv[1], NULL, 10) : 100000;
    if (max_robots < 100 || max_robots > RELIEF_FLEET_MAX_ROBOTS) {
        fputs("usage: bench_fleet [ROBOTS], 100 or more\n", stderr);
        return 2;
    }
    relief_fleet_robot *robots = allocate((size_t)max_robots, sizeof *robots);
    relief_fleet_disc *trees = allocate((size_t)max_robots, sizeof *trees);
    puts("| Scene | Robots | Step, ns a robot | Creation, us a robot | Route fields | Their MB |");
    puts("|---|---|---|---|---|---|");
    for (const variant *v = variants; v < variants + LENGTH(variants); v++) {
        long largest = v->robots_per_tree ? max_robots / 10 : max_robots;
        for (int count = 100; count <= largest; count *= 10) {
            relief_fleet_scene scene = make_scene(v, count, robots, trees);
            measure(v, &scene);
        }
    }
    free(robots);
    free(trees);
    return 0;
}
