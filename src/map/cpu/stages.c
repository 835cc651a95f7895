/* Runs the stages, and the work between frames, on a CPU. */
#include "map/cpu/stages.h"

#include "base/clock.h"
#include "map/cpu/loops.h"
#include "map/stages.h"

/* A list may be empty, and an array may not, so a 0 is put first and then skipped. */
#define READS(...) set_of_arrays((const int[]){0, __VA_ARGS__} + 1, LENGTH(((int[]){0, __VA_ARGS__})) - 1)
#define WRITES READS

/* A job works on its own copies of the data and the placement, which tells the compiler that no store changes them. */
#define DEFINE_JOB(loop, phase, kernel, work, reads, writes)                                                           \
    static void kernel##_job(const void *context, int part, int parts) {                                               \
        map_data copy = *(const map_data *)context;                                                                    \
        sensor_placement placement = *copy.scratch.placement;                                                          \
        copy.scratch.placement = &placement;                                                                           \
        loop(&copy, (thread_share){part, parts, (reads) | (writes)}, kernel, work);                                    \
    }
#define DEFINE_SINGLE(phase, kernel, ...)                                                                              \
    static void kernel##_single(const map_data *d) { kernel(d); }

EVERY_STAGE(DEFINE_JOB, DEFINE_SINGLE)

/* A stage has either a job for the pool, or a function for a single thread. */
typedef struct cpu_stage {
    phase phase;
    void (*job)(const void *context, int part, int parts);
    void (*single)(const map_data *d);
} cpu_stage;

#define JOB_ROW(loop, phase, kernel, ...) {phase, kernel##_job, NULL},
#define SINGLE_ROW(phase, kernel, ...) {phase, NULL, kernel##_single},
static const cpu_stage stages[STAGE_COUNT] = {EVERY_STAGE(JOB_ROW, SINGLE_ROW)};

static void run_stage(thread_pool *pool, const map_data *d, int stage) {
    if (stages[stage].job)
        relief_pool_run(pool, stages[stage].job, d);
    else
        stages[stage].single(d);
}

static void run_frame(thread_pool *pool, const map_data *d) {
    uint64_t *phase_began = d->scratch.counters->phase_began;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        if (!stage_applies(stage, d->frame.sensor.is_camera)) continue;
        if (begins_phase(d, stages[stage].phase)) phase_began[stages[stage].phase] = nanoseconds_now();
        run_stage(pool, d, stage);
    }
    phase_began[PHASE_COUNT] = nanoseconds_now();
}

typedef struct readout_job {
    map_data data;
    readout request;
} readout_job;

/* Tiles that need writing and lie side by side form one run, which gives the vectors long rows. */
PORTABLE void read_tile_row(const map_data *d, const readout *request, int row) {
    uint16_t scratch[INFLATION_SPAN];
    int start = 0;
    while (start < d->model.tiles) {
        int limit = min_int(start + INFLATION_SPAN / TILE, d->model.tiles);
        int end = start;
        while (end < limit && claim_export(d, request, end, row))
            end++;
        for (int y = row * TILE; y < (row + 1) * TILE && end > start; y++)
            read_row(d, request, start * TILE, y, (end - start) * TILE, scratch);
        start = max_int(end, start + 1);
    }
}

static void read_job(const void *context, int part, int parts) {
    const readout_job copy = *(const readout_job *)context;
    const map_data *d = &copy.data;
    for (int row = 0; row < d->model.tiles; row++) {
        if (!owns_row(d, (thread_share){.part = part, .parts = parts}, row)) continue;
        if (copy.request.kind == READ_PATCHES) {
            for (int x = 0; x < d->model.tiles; x++)
                read_patch(d, &copy.request, x, row);
        } else {
            read_tile_row(d, &copy.request, row);
        }
    }
}

static void read_out(thread_pool *pool, const map_data *d, const readout *request) {
    relief_pool_run(pool, read_job, &(readout_job){*d, *request});
}

const cpu_stages SIMD_NAME(relief_stages) = {run_frame, run_stage, read_out};
