/* Every instruction set, thread count and back end must give the controller's commands to the bit.
 * Usage: conformance_control [--cuda-only]. The last line is the hash. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "sim/control_scene.h"

enum { SKIPPED = 77, CYCLES = 60, CYCLES_A_TERRAIN = 7 };

typedef struct variant {
    relief_backend backend;
    relief_simd simd;
    int threads;
} variant;

static relief_error error;

static void require(bool condition, const char *failure) {
    if (!condition) fprintf(stderr, "%s\n", failure), exit(1);
}

static uint64_t mixed(uint64_t hash, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return random_key(hash, bits);
}

/* The robot goes where the controller predicts, which keeps libm out of the hash. */
static uint64_t hash_of_drive(relief_controller *controller, const sim_control_scene *arena) {
    const relief_path_pose *start = &arena->path[30];
    relief_vehicle_state state = {.at = {start->x, start->y, start->yaw}, .speed = 1.5};
    relief_mover walker = {.x = -3, .y = 5, .vy = -1, .radius = 0.3};
    require(relief_controller_set_path(controller, arena->path, SIM_SCENE_POSES, &error) == RELIEF_OK, error.message);
    require(relief_controller_set_movers(controller, &walker, 1, &error) == RELIEF_OK, error.message);
    uint64_t hash = 0;
    for (int cycle = 0; cycle < CYCLES; cycle++) {
        relief_command command;
        if (cycle % CYCLES_A_TERRAIN == 0)
            require(relief_controller_set_terrain(controller, &arena->terrain, state.at, &error) == RELIEF_OK,
                    error.message);
        require(relief_control(controller, &state, &command, &error) == RELIEF_OK, error.message);
        require(command.prediction_count > 0, "the controller stopped");
        hash = mixed(hash, command.safe_rollouts);
        for (const relief_placement *at = command.prediction; at < command.prediction + command.prediction_count; at++)
            hash = mixed(mixed(mixed(hash, at->x), at->y), at->yaw);
        state = (relief_vehicle_state){state.time + 0.05, command.prediction[0], command.speed, command.steering};
    }
    return hash;
}

int main(int count, char **words) {
    static const variant variants[] = {
        {RELIEF_BACKEND_CPU, RELIEF_SIMD_AUTO, 1},   {RELIEF_BACKEND_CPU, RELIEF_SIMD_AUTO, 3},
        {RELIEF_BACKEND_CPU, RELIEF_SIMD_SSE2, 1},   {RELIEF_BACKEND_CPU, RELIEF_SIMD_AVX2, 2},
        {RELIEF_BACKEND_CPU, RELIEF_SIMD_AVX512, 1}, {RELIEF_BACKEND_CUDA, RELIEF_SIMD_AUTO, 1}};
    bool cuda_only = count > 1 && strcmp(words[1], "--cuda-only") == 0;
    static sim_control_scene arena;
    require(sim_make_control_scene(1, 400, 0.1, &arena, &error) == RELIEF_OK, error.message);

    uint64_t reference = 0;
    for (const variant *v = variants; v < variants + LENGTH(variants); v++) {
        if (v > variants && cuda_only != (v->backend == RELIEF_BACKEND_CUDA)) continue;
        relief_control_config config = relief_control_default_config();
        config.sampling.rollouts = 512, config.sampling.steps = 90;
        config.compute.backend = v->backend, config.compute.simd = v->simd, config.compute.threads = v->threads;
        relief_controller *controller;
        relief_status status = relief_controller_create(&config, &controller, &error);
        if (status == RELIEF_UNAVAILABLE) {
            printf("skipped: %s\n", error.message);
            if (cuda_only) return SKIPPED;
            continue;
        }
        require(status == RELIEF_OK, error.message);
        uint64_t hash = hash_of_drive(controller, &arena);
        if (v == variants) reference = hash;
        printf("%s, %d thread(s)\n", relief_controller_hardware(controller), v->threads);
        require(hash == reference, "its commands are DIFFERENT");
        relief_controller_destroy(controller);
    }
    printf("%016" PRIx64 "\n", reference);
    return 0;
}
