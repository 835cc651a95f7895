/* Runs the stages, and the work between frames, on a CPU. */
#include "map/cpu/stages.h"

#include "base/clock.h"
#include "map/cpu/loops.h"
#include "map/stages.h"

/* A job works on its own copy of the frame, which tells the compiler that no store changes the frame. */
#define DEFINE_JOB(loop, phase, kernel, work)                                                                          \
    static void kernel##_job(const void *context, int part, int parts) {                                               \
        frame copy = *(const frame *)context;                                                                          \
        placement placed = *copy.placed;                                                                               \
        copy.placed = &placed;                                                                                         \
        loop(&copy, (portion){part, parts}, kernel, work);                                                             \
    }
#define NO_JOB(phase, kernel)

EVERY_STAGE(DEFINE_JOB, NO_JOB)
DEFINE_JOB(over_areas, DERIVE, measure_coarse_relief, is_near_change)

static void enter_phase(const frame *f, phase current) {
    if (begins_phase(f, current)) f->state->tally.phase_began[current] = nanoseconds_now();
}

#define RUN_JOB(loop, phase, kernel, work) enter_phase(f, phase), relief_pool_run(pool, kernel##_job, f);
#define RUN_ONCE(phase, kernel) enter_phase(f, phase), kernel(f);

static void run_frame(thread_pool *pool, const frame *f) {
    PLACING(RUN_JOB, RUN_ONCE)
    if (f->sensor.is_camera) {
        REDUCING_DEPTH(RUN_JOB)
    } else {
        REDUCING_CLOUD(RUN_JOB)
    }
    MAPPING(RUN_JOB, RUN_ONCE)
    f->state->tally.phase_began[PHASE_COUNT] = nanoseconds_now();
}

static void derive(thread_pool *pool, const frame *f) {
    if (f->limits.gradient * f->resolution > f->limits.step) {
        DERIVING(RUN_JOB, measure_coarse_relief)
    } else {
        DERIVING(RUN_JOB, measure_relief)
    }
}

typedef struct reading {
    frame frame;
    readout request;
} reading;

/* Writes runs of the tiles that need it. */
PORTABLE void read_tile_row(const frame *f, const readout *request, int row) {
    uint16_t scratch[INFLATION_SPAN];
    for (int start = 0, end = 0; start < f->tiles; start = end += end == start) {
        while (end < min_int(start + INFLATION_SPAN / TILE, f->tiles) && claim_export(f, request, end, row))
            end++;
        for (int y = row * TILE; y < (row + 1) * TILE && end > start; y++)
            read_row(f, request, start * TILE, y, (end - start) * TILE, scratch);
    }
}

static void read_job(const void *context, int part, int parts) {
    const reading copy = *(const reading *)context;
    const frame *f = &copy.frame;
    for (int row = 0; row < f->tiles; row++) {
        if (!owns_row(f, (portion){part, parts}, row)) continue;
        if (copy.request.kind != READ_PATCHES)
            read_tile_row(f, &copy.request, row);
        else
            for (int x = 0; x < f->tiles; x++)
                read_patch(f, &copy.request, x, row);
    }
}

static void read_out(thread_pool *pool, const frame *f, const readout *request) {
    relief_pool_run(pool, read_job, &(reading){*f, *request});
}

const cpu_stages SIMD_NAME(relief_stages) = {run_frame, derive, read_out};
