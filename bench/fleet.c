/* The cost of a fleet's step on one thread, for each robot: bench_fleet [ROBOTS]
 * There is one robot to 25 square metres, and each heads for a place 25 m or more away, so that all are under way
 * throughout. */
#include <relief/fleet.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"

enum { WARM_STEPS = 20, TIMED_STEPS = 100, RUNS = 3 };

#define PITCH 5.0 /* metres */
#define TRIP 5    /* pitches; a trip that would leave the square ends at its other side */

typedef struct variant {
    const char *name;
    relief_fleet_method method;
    double max_acceleration;
    int robots_a_tree; /* 0 for open space */
} variant;

/* Starts and goals lie scattered about the points of a grid, and trees in the middle of its squares. Robots that
 * stand together are far apart in the list, as they are after some time in any real fleet. */
static relief_fleet_scene lay_out(const variant *v, int count, relief_fleet_robot *robots, relief_fleet_disc *trees) {
    static const int ways[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    uint64_t key = random_key(1, 0);
    uint32_t drawn = 0;
    int side = (int)ceil(sqrt(count));
    size_t tree_count = 0;
    for (int i = 0; i < count; i++) {
        int place[2] = {i % side, i / side};
        uint32_t way = random_below(key, drawn++, 4), slot = random_below(key, drawn++, (uint32_t)i + 1);
        relief_fleet_robot r = relief_fleet_default_robot();
        for (int k = 0; k < 2; k++) {
            r.start[k] = PITCH * place[k] + random_within(key, drawn++, -1.4f, 1.4f);
            r.goal[k] = PITCH * ((place[k] + TRIP * ways[way][k] + side) % side) + ways[way][k];
        }
        r.max_acceleration = v->max_acceleration;
        r.priority = i;
        robots[i] = robots[slot], robots[slot] = r;
        if (v->robots_a_tree && random_below(key, drawn++, (uint32_t)v->robots_a_tree) == 0)
            trees[tree_count++] = (relief_fleet_disc){PITCH * (place[0] + 0.5), PITCH * (place[1] + 0.5), 1};
    }
    return (relief_fleet_scene){robots, (size_t)count, trees, tree_count, NULL};
}

static bool measure(const variant *v, const relief_fleet_scene *scene, relief_error *error) {
    relief_fleet_config config = relief_fleet_default_config();
    config.method = v->method;
    double creating = INFINITY, stepping = INFINITY, count = (double)scene->robot_count;
    relief_fleet_report report = {0};
    for (int run = 0; run < RUNS; run++) {
        relief_fleet *fleet;
        double start = cpu_seconds();
        if (relief_fleet_create(&config, scene, &fleet, error) != RELIEF_OK) return false;
        creating = fmin(creating, 1e9 * (cpu_seconds() - start));
        bool is_sound = true;
        for (int step = -WARM_STEPS; step < TIMED_STEPS && is_sound; step++) {
            if (step == 0) start = cpu_seconds();
            is_sound = relief_fleet_step(fleet, error) == RELIEF_OK;
        }
        stepping = fmin(stepping, 1e9 * (cpu_seconds() - start));
        report = relief_fleet_sum_up(fleet);
        relief_fleet_destroy(fleet);
        if (!is_sound) return false;
    }
    printf("| %s | %.0f | %.0f | %.2f | %zu | %.1f |\n", v->name, count, stepping / TIMED_STEPS / count,
           creating / count / 1e3, report.route_fields, (double)report.route_bytes / 1e6);
    return true;
}

int main(int count, char **words) {
    static const variant variants[] = {{"open space", RELIEF_FLEET_ROUTES, 0, 0},
                                       {"braking at 2 m/s^2", RELIEF_FLEET_ROUTES, 2, 0},
                                       {"a tree to 4 robots", RELIEF_FLEET_ROUTES, 0, 4},
                                       {"--method fields", RELIEF_FLEET_FIELDS, 0, 0}};
    long most = count > 1 ? strtol(words[1], NULL, 10) : 100000;
    if (most < 100 || most > RELIEF_FLEET_MAX_ROBOTS)
        return fputs("usage: bench_fleet [ROBOTS], 100 or more\n", stderr), 2;
    relief_fleet_robot *robots = calloc((size_t)most, sizeof *robots);
    relief_fleet_disc *trees = calloc((size_t)most, sizeof *trees);
    relief_error error = {"out of memory"};
    bool is_sound = robots && trees;
    puts("| Scene | Robots | Step, ns a robot | Creation, us a robot | Route fields | Their MB "
         "|\n|---|---|---|---|---|---|");
    for (const variant *v = variants; v < variants + LENGTH(variants); v++)
        for (int size = 100; size <= (v->robots_a_tree ? most / 10 : most) && is_sound; size *= 10) {
            relief_fleet_scene scene = lay_out(v, size, robots, trees);
            is_sound = measure(v, &scene, &error);
        }
    if (!is_sound) fprintf(stderr, "%s\n", error.message);
    free(robots);
    free(trees);
    return !is_sound;
}
