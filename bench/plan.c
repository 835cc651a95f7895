/* Times the planners through the C API, on cluttered square maps of several sizes and resolutions. The figures are CPU
 * times over a few runs of every problem. Each run has a new planner, and "whole" includes creating it and reading the
 * terrain. Usage: bench_plan [PROBLEMS] */
#include "bench.h"

#include "base/clock.h"
#include "base/portable.h"
#include "sim/clutter.h"

enum { MAX_PROBLEMS = 1000, DEFAULT_PROBLEMS = 30, RUNS = 5, WALL_CELLS = 3 };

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

typedef struct results {
    double whole_ms[RUNS * MAX_PROBLEMS], search_ms[RUNS * MAX_PROBLEMS];
    size_t runs;
    size_t found, expansions; /* Sums over the runs. */
    double length_ratio;      /* A sum over the paths found, of their length over that of the known route. */
    double max_megabytes;
} results;

static void time_plan(const relief_plan_config *config, const sim_clutter *problem, results *all) {
    double start = cpu_seconds();
    relief_planner *planner;
    relief_path path;
    check(relief_planner_create(config, &planner, &error));
    relief_plan(planner, &problem->terrain, &problem->request, &path, &error);
    all->whole_ms[all->runs] = 1e3 * (cpu_seconds() - start);
    all->search_ms[all->runs] = path.search_ms;
    all->runs++;
    if (path.count) {
        all->found++;
        all->length_ratio += path.poses[path.count - 1].distance / problem->route_length;
    }
    all->expansions += path.expansions;
    all->max_megabytes = max_double(all->max_megabytes, 1e-6 * (double)path.memory_bytes);
    relief_planner_destroy(planner);
}

static void run_job(const job *j, relief_planner_kind kind, int problems) {
    relief_plan_config config = relief_plan_default_config();
    config.planner = kind;
    config.reversing = j->reversing;
    size_t side = (size_t)lround(j->size / j->resolution);
    uint8_t *costs = allocate(side, side);
    results all = {0};
    for (int seed = 0; seed < problems; seed++) {
        sim_clutter problem = sim_make_clutter((uint64_t)seed, j->size, j->resolution, costs);
        if (j->is_walled_off) memset(costs + side / 5 * side, RELIEF_COST_LETHAL, WALL_CELLS * side);
        for (int run = 0; run < RUNS; run++)
            time_plan(&config, &problem, &all);
    }
    free(costs);
    printf("%-30s %-8s %5zu %9.2f %9.2f %9.2f %9.2f %7zu %7.3f %6.1f\n", j->name,
           kind == RELIEF_PLANNER_HYBRID ? "hybrid" : "lattice", all.found / RUNS, median(all.search_ms, all.runs),
           median(all.whole_ms, all.runs), quantile(all.whole_ms, all.runs, 0.9), quantile(all.whole_ms, all.runs, 1),
           all.runs ? all.expansions / all.runs : 0, all.found ? all.length_ratio / (double)all.found : 0,
           all.max_megabytes);
}

int main(int argc, char **argv) {
    int problems = argc > 1 ? clamp_int((int)strtol(argv[1], NULL, 10), 1, MAX_PROBLEMS) : DEFAULT_PROBLEMS;
    printf("%-30s %-8s %5s %9s %9s %9s %9s %7s %7s %6s\n", "map", "planner", "found", "search ms", "whole ms", "90% ms",
           "worst ms", "states", "length", "MB");
    for (const job *j = jobs; j < jobs + LENGTH(jobs); j++) {
        run_job(j, RELIEF_PLANNER_HYBRID, problems);
        run_job(j, RELIEF_PLANNER_LATTICE, problems);
    }
    return 0;
}
