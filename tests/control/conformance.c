/* Every instruction set, thread count and back end must give the same commands, to the bit. A failure names the first
 * output that differs. The last line is a hash of the commands, for comparing between processors.
 * Usage: conformance_control [--cuda-only] */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "from_map.h"
#include "sim/control_scene.h"

enum { EXIT_SKIPPED = 77, COMMANDS = 60, COMMANDS_PER_TERRAIN = 7, ROLLOUTS = 512, STEPS = 90 };

typedef struct variant {
    relief_backend backend;
    relief_simd simd;
    int threads;
} variant;

/* The first is the reference. */
static const variant variants[] = {
    {RELIEF_BACKEND_CPU, RELIEF_SIMD_AUTO, 1},   {RELIEF_BACKEND_CPU, RELIEF_SIMD_AUTO, 3},
    {RELIEF_BACKEND_CPU, RELIEF_SIMD_SSE2, 1},   {RELIEF_BACKEND_CPU, RELIEF_SIMD_AVX2, 2},
    {RELIEF_BACKEND_CPU, RELIEF_SIMD_AVX512, 1}, {RELIEF_BACKEND_CUDA, RELIEF_SIMD_AUTO, 1}};

typedef struct recorded_command {
    relief_command command; /* Its own pointer to the prediction is no longer valid. */
    relief_placement prediction[STEPS];
} recorded_command;

static relief_error error;

static void check(relief_status status) {
    if (status == RELIEF_OK) return;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

static uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* `index` is the step of the prediction, and 0 for an output that has only one value. */
static void compare_output(int command, const char *output, int index, double value, double expected) {
    if (double_bits(value) == double_bits(expected)) return;
    fprintf(stderr, "DIFFERENT at command %d, output %s, index %d: %.17g (%a), but the reference has %.17g (%a)\n",
            command, output, index, value, value, expected, expected);
    exit(1);
}

/* The outputs are in the order in which they are computed, so the first difference is nearest to its cause. */
static void compare_command(int number, const relief_command *command, const recorded_command *reference) {
    const relief_command *expected = &reference->command;
    compare_output(number, "path_index", 0, (double)command->path_index, (double)expected->path_index);
    compare_output(number, "offset", 0, command->offset, expected->offset);
    compare_output(number, "safe_rollouts", 0, command->safe_rollouts, expected->safe_rollouts);
    compare_output(number, "mode", 0, command->mode, expected->mode);
    compare_output(number, "speed", 0, command->speed, expected->speed);
    compare_output(number, "steering", 0, command->steering, expected->steering);
    compare_output(number, "prediction_count", 0, (double)command->prediction_count, STEPS);
    for (int step = 0; step < STEPS; step++) {
        compare_output(number, "prediction.x", step, command->prediction[step].x, reference->prediction[step].x);
        compare_output(number, "prediction.y", step, command->prediction[step].y, reference->prediction[step].y);
        compare_output(number, "prediction.yaw", step, command->prediction[step].yaw, reference->prediction[step].yaw);
    }
}

/* Records the reference, or compares with it. The robot goes where the controller predicts, so libm plays no part. */
static void drive(relief_controller *controller, const sim_control_scene *scene, double period, bool is_reference,
                  recorded_command *reference) {
    const relief_path_pose *start = &scene->path[30];
    relief_vehicle_state state = {.at = {start->x, start->y, start->yaw}, .speed = 1.5};
    relief_mover walker = {.x = -3, .y = 5, .vy = -1, .radius = 0.3};
    check(relief_controller_set_path(controller, scene->path, SIM_SCENE_POSES, &error));
    check(relief_controller_set_movers(controller, &walker, 1, &error));
    for (int number = 0; number < COMMANDS; number++) {
        relief_command command;
        if (number % COMMANDS_PER_TERRAIN == 0)
            check(relief_controller_set_terrain(controller, &scene->terrain, state.at, &error));
        check(relief_control(controller, &state, &command, &error));
        if (is_reference) {
            reference[number].command = command;
            for (size_t step = 0; step < command.prediction_count; step++)
                reference[number].prediction[step] = command.prediction[step];
        }
        /* For the reference itself, this checks that the robot has not stopped. */
        compare_command(number, &command, &reference[number]);
        state = (relief_vehicle_state){state.time + period, command.prediction[0], command.speed, command.steering};
    }
}

static uint64_t hash_commands(const recorded_command *commands) {
    uint64_t hash = 0;
    for (const recorded_command *recorded = commands; recorded < commands + COMMANDS; recorded++) {
        hash = random_key(hash, double_bits(recorded->command.safe_rollouts));
        for (int step = 0; step < STEPS; step++) {
            hash = random_key(hash, double_bits(recorded->prediction[step].x));
            hash = random_key(hash, double_bits(recorded->prediction[step].y));
            hash = random_key(hash, double_bits(recorded->prediction[step].yaw));
        }
    }
    return hash;
}

int main(int argc, char **argv) {
    bool cuda_only = argc > 1 && strcmp(argv[1], "--cuda-only") == 0;
    static sim_control_scene scene;
    static recorded_command reference[COMMANDS];
    check(sim_make_control_scene(1, 400, 0.1, &scene, &error));

    for (const variant *v = variants; v < variants + LENGTH(variants); v++) {
        bool is_reference = v == variants;
        if (!is_reference && cuda_only != (v->backend == RELIEF_BACKEND_CUDA)) continue;
        relief_control_config config = relief_control_default_config();
        config.sampling.rollouts = ROLLOUTS;
        config.sampling.steps = STEPS;
        config.compute.backend = v->backend;
        config.compute.simd = v->simd;
        config.compute.threads = v->threads;
        relief_controller *controller;
        relief_status status = relief_controller_create(&config, &controller, &error);
        if (status == RELIEF_UNAVAILABLE) {
            printf("skipped: %s\n", error.message);
            if (cuda_only) return EXIT_SKIPPED;
            continue;
        }
        check(status);
        printf("%s, %d thread(s)\n", relief_controller_hardware(controller), v->threads);
        fflush(stdout);
        drive(controller, &scene, config.sampling.period, is_reference, reference);
        relief_controller_destroy(controller);
    }
    check(check_reading_a_map(cuda_only ? RELIEF_BACKEND_CUDA : RELIEF_BACKEND_CPU, &error));
    printf("%016" PRIx64 "\n", hash_commands(reference));
    return 0;
}
