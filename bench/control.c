/* Times the controller while it drives a simulated rover round rocks, by sizes of job and instruction sets.
 * Usage: bench_control [cuda | THREADS] */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "sim/control_scene.h"
#include "sim/frame_timer.h"

enum { CYCLES = 200, ROUNDS = 3 };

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

static relief_error error;

static void check(relief_status status) {
    if (status != RELIEF_OK) fprintf(stderr, "%s\n", error.message), exit(1);
}

static void keep_least(frame_time *least, uint64_t began) {
    float taken = 1e-6f * (float)(nanoseconds_now() - began);
    if (least->total == 0 || taken < least->total) least->total = taken;
}

/* Every round is the same drive, so each cycle's least time is free of other programs' interruptions. */
static const char *drive(const job *j, const relief_control_config *config, const sim_control_scene *arena, int cycles,
                         frame_time *commands, frame_time *terrains) {
    static char hardware[256];
    relief_controller *controller;
    relief_status status = relief_controller_create(config, &controller, &error);
    if (status == RELIEF_UNAVAILABLE) return NULL;
    check(status);
    relief_mover movers[RELIEF_MAX_MOVERS];
    for (int i = 0; i < j->movers; i++)
        movers[i] = (relief_mover){.x = i - 12, .y = 4, .vx = 0.5, .radius = 0.3};
    check(relief_controller_set_movers(controller, movers, (size_t)j->movers, &error));
    check(relief_controller_set_path(controller, arena->path, SIM_SCENE_POSES, &error));

    const relief_path_pose *start = arena->path;
    sim_rover rover = sim_place_rover(&arena->world, config, (relief_placement){start->x, start->y, start->yaw});
    for (int cycle = 0; cycle < cycles; cycle++) {
        relief_command command;
        uint64_t began = nanoseconds_now();
        check(relief_controller_set_terrain(controller, &arena->terrain, rover.state.at, &error));
        keep_least(&terrains[cycle], began);
        began = nanoseconds_now();
        check(relief_control(controller, &rover.state, &command, &error));
        keep_least(&commands[cycle], began);
        sim_move_rover(&rover, &arena->world, config, &command, config->sampling.period);
    }
    snprintf(hardware, sizeof hardware, "%s", relief_controller_hardware(controller));
    relief_controller_destroy(controller);
    return hardware;
}

static void run(const job *j, const char *choice) {
    relief_control_config config = relief_control_default_config();
    config.sampling.rollouts = j->rollouts, config.sampling.steps = j->steps, config.compute.simd = j->simd;
    if (strcmp(choice, "cuda") != 0)
        config.compute.threads = (int)strtol(choice, NULL, 10);
    else if (j->simd == RELIEF_SIMD_AUTO)
        config.compute.backend = RELIEF_BACKEND_CUDA;
    else
        return;

    sim_control_scene arena;
    check(sim_make_control_scene(1, j->cells, j->resolution, &arena, &error));
    frame_time commands[CYCLES] = {0}, terrains[CYCLES] = {0};
    int cycles = j->rollouts > 4096 ? CYCLES / 8 : CYCLES;
    const char *hardware = NULL;
    for (int round = 0; round < ROUNDS; round++)
        hardware = drive(j, &config, &arena, cycles, commands, terrains);
    sim_free_terrain(&arena.terrain);

    sensor_times command, terrain;
    check(sim_summarise_times(commands, (size_t)cycles, 0, &command, &error));
    check(sim_summarise_times(terrains, (size_t)cycles, 0, &terrain, &error));
    if (!hardware)
        printf("| %s | not run: %s | | | |\n", j->name, error.message);
    else
        printf("| %s | %s | %.3f | %.3f | %.3f |\n", j->name, hardware, command.median, command.p99, terrain.median);
}

int main(int count, char **words) {
    puts("| Rollouts x steps | On | Command, ms | p99 | New terrain, ms |\n|---|---|---|---|---|");
    for (const job *j = jobs; j < jobs + LENGTH(jobs); j++)
        run(j, count > 1 ? words[1] : "1");
    return 0;
}
