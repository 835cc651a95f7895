/* relief bench: times the mapper on a recording. Frames are decoded beforehand, so that decoding is not timed. */
#include <stdlib.h>

#include "base/buffer.h"
#include "commands.h"
#include "mapping.h"
#include "sim/frame_timer.h"

#define MAX_BATCH_BYTES ((size_t)1 << 30) /* a longer recording is decoded and timed in batches */

/* The frames go through two mappers. The second has a survey, as in `relief map` and the node. */
enum { WINDOW_ALONE, WITH_SURVEY, RUNS };

typedef struct bench_run {
    relief_map *map;
    relief_survey *survey; /* or NULL */
    buffer times;          /* of frame_time */
    sensor_times sensors[RELIEF_MAX_SENSORS];
} bench_run;

typedef struct bench_job {
    relief_recording *recording;
    buffer batch; /* of relief_frame, with their own copies of the pixels or points */
    bench_run runs[RUNS];
} bench_job;

static relief_status decode_batch(bench_job *job, relief_error *error) {
    for (size_t batch_bytes = 0; batch_bytes < MAX_BATCH_BYTES;) {
        const relief_frame *lent;
        TRY(relief_recording_next(job->recording, &lent, error));
        if (!lent) break;
        size_t size = relief_frame_bytes(lent);
        void *copy = malloc(size + 1); /* an empty frame needs a pointer too */
        if (!copy) return OUT_OF_MEMORY(error);
        relief_frame frame = relief_frame_copy(lent, copy);
        batch_bytes += size + sizeof frame;
        if (relief_buffer_append(&job->batch, &frame, sizeof frame, error) != RELIEF_OK) {
            free(copy);
            return RELIEF_NO_MEMORY;
        }
    }
    return RELIEF_OK;
}

static relief_status time_batch(bench_run *run, const relief_frame *frames, size_t count, relief_error *error) {
    for (size_t i = 0; i < count; i++) {
        frame_time time;
        TRY(sim_time_frame(run->map, run->survey, &frames[i], &time, error));
        TRY(relief_buffer_append(&run->times, &time, sizeof time, error));
    }
    return RELIEF_OK;
}

static relief_status time_frames(bench_job *job, relief_error *error) {
    do {
        job->batch.size = 0;
        relief_status status = decode_batch(job, error);
        relief_frame *frames = job->batch.data;
        size_t count = job->batch.size / sizeof *frames;
        for (int k = 0; status == RELIEF_OK && k < RUNS; k++)
            status = time_batch(&job->runs[k], frames, count, error);
        for (size_t i = 0; i < count; i++) {
            free((void *)(frames[i].image.pixels ? frames[i].image.pixels : frames[i].cloud.points));
            free((void *)frames[i].picture.pixels);
        }
        TRY(status);
    } while (job->batch.size);
    return RELIEF_OK;
}

static void print_table(const relief_rig *rig, const bench_run *runs, const relief_frame_report *report,
                        relief_map_info info) {
    const sensor_times *times = runs[WINDOW_ALONE].sensors;
    const sensor_times *surveyed = runs[WITH_SURVEY].sensors;
    printf("%s, %d thread(s), %d x %d cells, %.1f MB on the host and %.1f MB on a GPU. Times are in ms; the stages' "
           "are medians.\n\n",
           info.hardware, rig->config.compute.threads, info.cells, info.cells, 1e-6 * (double)info.memory_bytes,
           1e-6 * (double)info.device_bytes);
    printf("%-12s%8s%8s%8s", "sensor", "frames", "median", "p99");
    for (int stage = 0; stage < RELIEF_STAGE_COUNT; stage++)
        printf("%8s", report->stages[stage].name);
    printf("%22s%8s", "with survey: median", "p99");
    for (int i = 0; i < rig->sensor_count; i++) {
        printf("\n%-12s%8zu%8.3f%8.3f", rig->sensors[i].name, times[i].frames, times[i].median, times[i].p99);
        for (int stage = 0; stage < RELIEF_STAGE_COUNT; stage++)
            printf("%8.3f", times[i].stages[stage]);
        printf("%22.3f%8.3f", surveyed[i].median, surveyed[i].p99);
    }
    puts("");
}

static relief_status print_times_as_json(const relief_rig *rig, const bench_run *runs,
                                         const relief_frame_report *report, relief_map_info info, relief_error *error) {
    const sensor_times *times = runs[WINDOW_ALONE].sensors;
    const sensor_times *surveyed = runs[WITH_SURVEY].sensors;
    json_t *sensors = json_object();
    for (int i = 0; i < rig->sensor_count; i++) {
        if (!times[i].frames) continue;
        json_t *stages = json_object();
        for (int stage = 0; stage < RELIEF_STAGE_COUNT; stage++)
            json_object_set_new(stages, report->stages[stage].name, json_real(times[i].stages[stage]));
        json_object_set_new(sensors, rig->sensors[i].name,
                            json_pack("{sI sf sf so s{sf sf}}", "frames", (json_int_t)times[i].frames, "median_ms",
                                      times[i].median, "p99_ms", times[i].p99, "stages_ms", stages, "with_survey",
                                      "median_ms", surveyed[i].median, "p99_ms", surveyed[i].p99));
    }
    json_t *result =
        json_pack("{so sI sI ss si}", "sensors", sensors, "memory_bytes", (json_int_t)info.memory_bytes, "device_bytes",
                  (json_int_t)info.device_bytes, "hardware", info.hardware, "threads", rig->config.compute.threads);
    return print_json(result, error);
}

static relief_status measure(bench_job *job, bool json, relief_error *error) {
    relief_recording_info info = relief_recording_describe(job->recording);
    for (int k = 0; k < RUNS; k++)
        TRY(relief_map_create_for_rig(info.rig, &job->runs[k].map, error));
    TRY(relief_survey_create(job->runs[WITH_SURVEY].map, &job->runs[WITH_SURVEY].survey, error));
    TRY(time_frames(job, error));

    for (bench_run *run = job->runs; run < job->runs + RUNS; run++)
        for (int i = 0; i < info.rig->sensor_count; i++)
            TRY(sim_summarise_times(run->times.data, run->times.size / sizeof(frame_time), i, &run->sensors[i], error));
    relief_map *map = job->runs[WINDOW_ALONE].map;
    relief_frame_report last;
    TRY(relief_map_report(map, &last, error));
    if (json) return print_times_as_json(info.rig, job->runs, &last, relief_map_describe(map), error);
    print_table(info.rig, job->runs, &last, relief_map_describe(map));
    return RELIEF_OK;
}

static relief_status run(const arguments *args, relief_error *error) {
    bench_job job = {0};
    TRY(open_recording(args, &job.recording, error));
    relief_status status = measure(&job, args->json, error);
    for (int k = 0; k < RUNS; k++) {
        relief_survey_destroy(job.runs[k].survey);
        relief_map_destroy(job.runs[k].map);
        relief_buffer_free(&job.runs[k].times);
    }
    relief_recording_close(job.recording);
    relief_buffer_free(&job.batch);
    return status;
}

const subcommand bench_command = {
    .name = "bench",
    .summary = "Time the mapper on a recording, from the raw frame to the finished cost",
    .usage = "INPUT [flags]",
    .example = "relief bench my_drive --threads 2 --json",
    .flags = (const flag[]){RECORDING_FLAGS, JSON_FLAG, {0}},
    .input = NEEDS_INPUT,
    .run = run,
};
