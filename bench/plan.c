/* Times the planners through the C API on cluttered squares of several sizes and cells, and gives medians.
 * These are CPU times. The whole includes making the planner and reading the terrain.
 * Each problem's time is the least of a few runs, each on a new planner. Usage: bench_plan [PROBLEMS] */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/portable.h"
#include "sim/clutter.h"

enum { MOST_PROBLEMS = 1000, ROUNDS = 5, WALL_CELLS = 3 };

typedef struct job {
    const char *name;
    double size, resolution;
    relief_permission reversing;
    bool is_walled_off;
} job;

static const job jobs[] = {
    {"100 m, 20 cm cells", 100, 0.2, RELIEF_ALLOWED, false},
    {"100 m, 10 cm cells", 100, 0.1, RELIEF_ALLOWED, false},
    {"100 m, 5 cm cells", 100, 0.05, RELIEF_ALLOWED, false},
    {"100 m, 2.5 cm cells", 100, 0.025, RELIEF_ALLOWED, false},
    {"100 m, 10 cm, forwards only", 100, 0.1, RELIEF_FORBIDDEN, false},
    {"100 m, 10 cm, goal walled off", 100, 0.1, RELIEF_ALLOWED, true},
    {"40 m, 10 cm", 40, 0.1, RELIEF_ALLOWED, false},
    {"320 m, 10 cm", 320, 0.1, RELIEF_ALLOWED, false},
};

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

typedef struct totals {
    double milliseconds[MOST_PROBLEMS], search_ms[MOST_PROBLEMS], length, megabytes;
    size_t expansions;
    int found;
} totals;

static relief_status time_problem(const relief_plan_config *config, const sim_clutter *problem, int index, totals *sum,
                                  relief_error *error) {
    sum->milliseconds[index] = sum->search_ms[index] = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double began = cpu_seconds();
        relief_planner *planner;
        relief_path path;
        TRY(relief_planner_create(config, &planner, error));
        relief_plan(planner, &problem->terrain, &problem->request, &path, error);
        sum->milliseconds[index] = min_double(sum->milliseconds[index], 1e3 * (cpu_seconds() - began));
        sum->search_ms[index] = min_double(sum->search_ms[index], path.search_ms);
        if (round == 0 && path.count)
            sum->found++, sum->length += path.poses[path.count - 1].distance / problem->route_length;
        if (round == 0) sum->expansions += path.expansions;
        sum->megabytes = max_double(sum->megabytes, 1e-6 * (double)path.memory_bytes);
        relief_planner_destroy(planner);
    }
    return RELIEF_OK;
}

static relief_status run_job(const job *j, relief_planner_kind kind, int problems, uint8_t *costs,
                             relief_error *error) {
    relief_plan_config config = relief_plan_default_config();
    config.planner = kind, config.reversing = j->reversing;
    totals sum = {0};
    for (int i = 0; i < problems; i++) {
        sim_clutter problem = sim_make_clutter((uint64_t)i, j->size, j->resolution, costs);
        size_t width = (size_t)problem.terrain.cost.width;
        if (j->is_walled_off) memset(costs + width / 5 * width, RELIEF_COST_LETHAL, WALL_CELLS * width);
        TRY(time_problem(&config, &problem, i, &sum, error));
    }
    qsort(sum.milliseconds, (size_t)problems, sizeof(double), by_value);
    qsort(sum.search_ms, (size_t)problems, sizeof(double), by_value);
    printf("%-30s %-8s %5d %9.2f %9.2f %9.2f %9.2f %7zu %7.3f %6.1f\n", j->name,
           kind == RELIEF_PLANNER_HYBRID ? "hybrid" : "lattice", sum.found, sum.search_ms[problems / 2],
           sum.milliseconds[problems / 2], sum.milliseconds[problems * 9 / 10], sum.milliseconds[problems - 1],
           sum.expansions / (size_t)problems, sum.length / max_int(sum.found, 1), sum.megabytes);
    return RELIEF_OK;
}

int main(int count, char **words) {
    int problems = count > 1 ? clamp_int((int)strtol(words[1], NULL, 10), 1, MOST_PROBLEMS) : 30;
    printf("%-30s %-8s %5s %9s %9s %9s %9s %7s %7s %6s\n", "map", "planner", "found", "search ms", "whole ms", "90% ms",
           "worst ms", "states", "length", "MB");
    relief_error error;
    for (int i = 0; i < 2 * LENGTH(jobs); i++) {
        const job *j = &jobs[i / 2];
        size_t cells = (size_t)lround(j->size / j->resolution);
        uint8_t *costs = malloc(cells * cells);
        relief_status status = costs ? run_job(j, i % 2, problems, costs, &error) : OUT_OF_MEMORY(&error);
        free(costs);
        if (status != RELIEF_OK) return fprintf(stderr, "%s\n", error.message), 1;
    }
    return 0;
}
