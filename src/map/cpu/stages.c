/* Runs the stages, and the work between frames, on a CPU. */
#include "map/cpu/stages.h"

#include "base/clock.h"
#include "map/cpu/loops.h"
#include "map/stages.h"

/* A job works on its own copy of the frame, which tells the compiler that no store changes the frame. */
#define DEFINE_JOB(loop, phase, kernel, work)                                                                          \
    static void kernel##_job(const void *context, int part, int parts) {                                               \
        map_data copy = *(const map_data *)context;                                                                    \
        sensor_placement placed = *copy.scratch.placement;                                                             \
        copy.scratch.placement = &placed;                                                                              \
        loop(&copy, (portion){part, parts}, kernel, work);                                                             \
    }
#define NO_JOB(phase, kernel)

EVERY_STAGE(DEFINE_JOB, NO_JOB)
DEFINE_JOB(over_areas, DERIVE, measure_coarse_step, is_near_change)

static void enter_phase(const map_data *d, phase current) {
    if (begins_phase(d, current)) d->scratch.counters->phase_began[current] = nanoseconds_now();
}

#define RUN_JOB(loop, phase, kernel, work) enter_phase(d, phase), relief_pool_run(pool, kernel##_job, d);
#define RUN_ONCE(phase, kernel) enter_phase(d, phase), kernel(d);

static void run_frame(thread_pool *pool, const map_data *d) {
    PLACING(RUN_JOB, RUN_ONCE)
    if (d->frame.sensor.is_camera) {
        REDUCING_DEPTH(RUN_JOB)
    } else {
        REDUCING_CLOUD(RUN_JOB)
    }
    MAPPING(RUN_JOB, RUN_ONCE)
    d->scratch.counters->phase_began[PHASE_COUNT] = nanoseconds_now();
}

static void derive(thread_pool *pool, const map_data *d) {
    if (d->model.limits.gradient * d->model.resolution > d->model.limits.step) {
        DERIVING(RUN_JOB, measure_coarse_step)
    } else {
        DERIVING(RUN_JOB, measure_step)
    }
}

typedef struct reading {
    map_data data;
    readout request;
} reading;

/* Writes runs of the tiles that need it. */
PORTABLE void read_tile_row(const map_data *d, const readout *request, int row) {
    uint16_t scratch[INFLATION_SPAN];
    for (int start = 0, end = 0; start < d->model.tiles; start = end += end == start) {
        while (end < min_int(start + INFLATION_SPAN / TILE, d->model.tiles) && claim_export(d, request, end, row))
            end++;
        for (int y = row * TILE; y < (row + 1) * TILE && end > start; y++)
            read_row(d, request, start * TILE, y, (end - start) * TILE, scratch);
    }
}

static void read_job(const void *context, int part, int parts) {
    const reading copy = *(const reading *)context;
    const map_data *d = &copy.data;
    for (int row = 0; row < d->model.tiles; row++) {
        if (!owns_row(d, (portion){part, parts}, row)) continue;
        if (copy.request.kind != READ_PATCHES)
            read_tile_row(d, &copy.request, row);
        else
            for (int x = 0; x < d->model.tiles; x++)
                read_patch(d, &copy.request, x, row);
    }
}

static void read_out(thread_pool *pool, const map_data *d, const readout *request) {
    relief_pool_run(pool, read_job, &(reading){*d, *request});
}

const cpu_stages SIMD_NAME(relief_stages) = {run_frame, derive, read_out};
