/* relief bench */
#include <stdlib.h>

#include "base/buffer.h"
#include "cli.h"
#include "sim/frame_timer.h"

#define MOST_HELD_BYTES ((size_t)1 << 30) /* a longer recording is decoded and timed in batches */

typedef struct bench {
    relief_recording *recording;
    relief_map *map;
    buffer batch; /* of relief_frame, with their own copies of the pixels or points */
    buffer times; /* of frame_time */
} bench;

static relief_status decode_batch(bench *b, relief_error *error) {
    for (size_t held = 0; held < MOST_HELD_BYTES;) {
        const relief_frame *lent;
        TRY(relief_recording_next(b->recording, &lent, error));
        if (!lent) break;
        size_t size = relief_frame_bytes(lent);
        void *copy = malloc(size + 1);
        if (!copy) return OUT_OF_MEMORY(error);
        relief_frame frame = relief_frame_copy(lent, copy);
        held += size + sizeof frame;
        if (relief_buffer_append(&b->batch, &frame, sizeof frame, error) != RELIEF_OK)
            return free(copy), RELIEF_NO_MEMORY;
    }
    return RELIEF_OK;
}

static relief_status time_frames(bench *b, relief_error *error) {
    do {
        b->batch.size = 0;
        relief_status status = decode_batch(b, error);
        relief_frame *frames = b->batch.data;
        size_t count = b->batch.size / sizeof *frames;
        for (size_t i = 0; status == RELIEF_OK && i < count; i++) {
            frame_time time;
            status = sim_time_frame(b->map, &frames[i], &time, error);
            if (status == RELIEF_OK) status = relief_buffer_append(&b->times, &time, sizeof time, error);
        }
        for (size_t i = 0; i < count; i++)
            free((void *)(frames[i].image.pixels ? frames[i].image.pixels : frames[i].cloud.points));
        TRY(status);
    } while (b->batch.size);
    return RELIEF_OK;
}

static void print_table(const relief_rig *rig, const sensor_times *times, const relief_frame_report *names,
                        relief_map_info info) {
    printf("%s, %d thread(s), %d x %d cells, %.1f MB on the host and %.1f MB on a GPU. Times are in ms; the stages' "
           "are medians.\n\n",
           info.hardware, rig->config.compute.threads, info.cells, info.cells, 1e-6 * (double)info.memory_bytes,
           1e-6 * (double)info.device_bytes);
    printf("%-12s%8s%8s%8s", "sensor", "frames", "median", "p99");
    for (int k = 0; k < RELIEF_STAGE_COUNT; k++)
        printf("%8s", names->stages[k].name);
    for (int i = 0; i < rig->sensor_count; i++) {
        printf("\n%-12s%8zu%8.3f%8.3f", rig->sensors[i].name, times[i].frames, times[i].median, times[i].p99);
        for (int k = 0; k < RELIEF_STAGE_COUNT; k++)
            printf("%8.3f", times[i].stages[k]);
    }
    puts("");
}

static relief_status print_times(const relief_rig *rig, const sensor_times *times, const relief_frame_report *names,
                                 relief_map_info info, relief_error *error) {
    json_t *sensors = json_object();
    for (int i = 0; i < rig->sensor_count; i++) {
        if (!times[i].frames) continue;
        json_t *stages = json_object();
        for (int k = 0; k < RELIEF_STAGE_COUNT; k++)
            json_object_set_new(stages, names->stages[k].name, json_real(times[i].stages[k]));
        json_object_set_new(sensors, rig->sensors[i].name,
                            json_pack("{sI sf sf so}", "frames", (json_int_t)times[i].frames, "median_ms",
                                      times[i].median, "p99_ms", times[i].p99, "stages_ms", stages));
    }
    json_t *all =
        json_pack("{so sI sI ss si}", "sensors", sensors, "memory_bytes", (json_int_t)info.memory_bytes, "device_bytes",
                  (json_int_t)info.device_bytes, "hardware", info.hardware, "threads", rig->config.compute.threads);
    return print_json(all, error);
}

static relief_status measure(bench *b, bool json, relief_error *error) {
    relief_recording_info info = relief_recording_describe(b->recording);
    TRY(relief_map_create_for_rig(info.rig, &b->map, error));
    TRY(time_frames(b, error));

    sensor_times times[RELIEF_MAX_SENSORS];
    for (int i = 0; i < info.rig->sensor_count; i++)
        TRY(sim_summarise_times(b->times.data, b->times.size / sizeof(frame_time), i, &times[i], error));
    relief_frame_report last;
    TRY(relief_map_report(b->map, &last, error));
    if (json) return print_times(info.rig, times, &last, relief_map_describe(b->map), error);
    print_table(info.rig, times, &last, relief_map_describe(b->map));
    return RELIEF_OK;
}

static relief_status run(const arguments *given, relief_error *error) {
    bench b = {0};
    TRY(open_recording(given, &b.recording, error));
    relief_status status = measure(&b, given->json, error);
    relief_map_destroy(b.map);
    relief_recording_close(b.recording);
    relief_buffer_free(&b.batch), relief_buffer_free(&b.times);
    return status;
}

const command bench_command = {
    .name = "bench",
    .summary = "Time the mapper on a recording, from the raw frame to the finished cost",
    .usage = "INPUT [flags]",
    .example = "relief bench my_drive --threads 2 --json",
    .flags = (const flag[]){RECORDING_FLAGS, JSON_FLAG, {0}},
    .input = NEEDS_INPUT,
    .run = run,
};
