/* Times the controller while it drives a simulated rover round rocks, for several sizes and instruction sets.
 * The figures are over every command of a few drives. Usage: bench_control [cuda | THREADS] */
#include "bench.h"

#include "base/clock.h"
#include "sim/control_scene.h"

enum {
    DRIVES = 3,
    CYCLES = 200,     /* In a drive. */
    LARGE_JOB = 4096, /* Rollouts. A larger job has a shorter drive, so that it takes about as long. */
    LARGE_JOB_CYCLES = 25
};

typedef struct job {
    const char *name;
    int rollouts, steps, movers, cells;
    double resolution;
    relief_simd simd;
} job;

static const job jobs[] = {
    {"2,048 x 100", 2048, 100, 0, 400, 0.1, RELIEF_SIMD_AUTO},
    {"2,048 x 100", 2048, 100, 0, 400, 0.1, RELIEF_SIMD_AVX2},
    {"2,048 x 100", 2048, 100, 0, 400, 0.1, RELIEF_SIMD_SSE2},
    {"2,048 x 100, 16 movers", 2048, 100, 16, 400, 0.1, RELIEF_SIMD_AUTO},
    {"2,048 x 100, 2 cm cells", 2048, 100, 0, 2000, 0.02, RELIEF_SIMD_AUTO},
    {"2,048 x 100, a 200 m map", 2048, 100, 0, 2000, 0.1, RELIEF_SIMD_AUTO},
    {"320 x 40", 320, 40, 0, 400, 0.1, RELIEF_SIMD_AUTO},
    {"16,384 x 200", 16384, 200, 0, 400, 0.1, RELIEF_SIMD_AUTO},
};

typedef struct timings {
    double command_ms[DRIVES * CYCLES], terrain_ms[DRIVES * CYCLES];
    size_t count;
    char hardware[256];
} timings;

/* Returns false if this machine lacks the back end or the instruction set. */
static bool time_drive(const job *j, const relief_control_config *config, const sim_control_scene *scene,
                       timings *times) {
    relief_controller *controller;
    relief_status status = relief_controller_create(config, &controller, &error);
    if (status == RELIEF_UNAVAILABLE) return false;
    check(status);
    relief_mover movers[RELIEF_MAX_MOVERS];
    for (int i = 0; i < j->movers; i++)
        movers[i] = (relief_mover){.x = i - 12, .y = 4, .vx = 0.5, .radius = 0.3};
    check(relief_controller_set_movers(controller, movers, (size_t)j->movers, &error));
    check(relief_controller_set_path(controller, scene->path, SIM_SCENE_POSES, &error));

    const relief_path_pose *start = scene->path;
    sim_rover rover = sim_place_rover(&scene->world, config, (relief_placement){start->x, start->y, start->yaw});
    int cycles = j->rollouts > LARGE_JOB ? LARGE_JOB_CYCLES : CYCLES;
    for (int cycle = 0; cycle < cycles; cycle++) {
        relief_command command;
        uint64_t start_time = nanoseconds_now();
        check(relief_controller_set_terrain(controller, &scene->terrain, rover.state.at, &error));
        uint64_t terrain_time = nanoseconds_now();
        check(relief_control(controller, &rover.state, &command, &error));
        times->command_ms[times->count] = 1e-6 * (double)(nanoseconds_now() - terrain_time);
        times->terrain_ms[times->count] = 1e-6 * (double)(terrain_time - start_time);
        times->count++;
        sim_move_rover(&rover, &scene->world, config, &command, config->sampling.period);
    }
    snprintf(times->hardware, sizeof times->hardware, "%s", relief_controller_hardware(controller));
    relief_controller_destroy(controller);
    return true;
}

static void run_job(const job *j, const char *compute) {
    relief_control_config config = relief_control_default_config();
    config.sampling.rollouts = j->rollouts;
    config.sampling.steps = j->steps;
    config.compute.simd = j->simd;
    if (strcmp(compute, "cuda") != 0)
        config.compute.threads = (int)strtol(compute, NULL, 10);
    else if (j->simd == RELIEF_SIMD_AUTO)
        config.compute.backend = RELIEF_BACKEND_CUDA;
    else
        return;

    sim_control_scene scene;
    check(sim_make_control_scene(1, j->cells, j->resolution, &scene, &error));
    timings times = {0};
    bool is_available = true;
    for (int drive = 0; drive < DRIVES && is_available; drive++)
        is_available = time_drive(j, &config, &scene, &times);
    sim_free_terrain(&scene.terrain);

    if (is_available)
        printf("| %s | %s | %.3f | %.3f | %.3f |\n", j->name, times.hardware, median(times.command_ms, times.count),
               quantile(times.command_ms, times.count, 0.99), median(times.terrain_ms, times.count));
    else
        printf("| %s | not run: %s | | | |\n", j->name, error.message);
}

int main(int argc, char **argv) {
    puts("| Rollouts x steps | On | Command, median ms | p99 | New terrain, median ms |\n|---|---|---|---|---|");
    for (const job *j = jobs; j < jobs + LENGTH(jobs); j++)
        run_job(j, argc > 1 ? argv[1] : "1");
    return 0;
}
