/* The loops that run each stage's kernel on a CPU. A job takes every `parts`-th row of tiles, or a block of the items.
 * It works on its own copy of the frame, which tells the compiler that no store changes the frame. */
#include "map/cpu/stages.h"

#include "base/clock.h"
#include "map/kernels/all.h"
#include "map/stages.h"

#define POOLED(kernel, ...)                                                                                            \
    static void kernel##_job(const void *context, int part, int parts) {                                               \
        const frame copy = *(const frame *)context, *f = &copy;                                                        \
        __VA_ARGS__                                                                                                    \
    }                                                                                                                  \
    static void kernel##_stage(thread_pool *pool, const frame *f) { relief_pool_run(pool, kernel##_job, f); }

/* A row goes to the same part in every stage and frame, so that it stays in one core's cache. */
static inline int first_row(const frame *f, tile_box box, int part, int parts) {
    int late = (int)((part - f->window.at[1] - box.y0) % parts);
    return box.y0 + (late < 0 ? late + parts : late);
}

#define EACH_ROW(box_of)                                                                                               \
    tile_box box = box_of(f);                                                                                          \
    for (int row = first_row(f, box, part, parts); row < box.y1; row += parts)

#define ONCE(phase, kernel)                                                                                            \
    static void kernel##_stage(thread_pool *pool, const frame *f) { (void)pool, kernel(f); }

#define ITEMS(phase, kernel, count_of)                                                                                 \
    POOLED(kernel, int64_t count = count_of(f);                                                                        \
           for (int item = (int)(count * part / parts), end = (int)(count * (part + 1) / parts); item < end; item++)   \
               kernel(f, item);)

#define TILES(phase, kernel, box_of)                                                                                   \
    POOLED(kernel, EACH_ROW(box_of) for (int x = box.x0; x < box.x1; x++) kernel(f, x, row);)

#define CELLS(phase, kernel, mask_of)                                                                                  \
    POOLED(kernel, EACH_ROW(tiles_in_view) for (int x = box.x0; x < box.x1; x++)                                       \
                    for (uint64_t left = mask_of(f, x, row); left; left &= left - 1)                                   \
                        kernel(f, x * TILE + (lowest_bit(left) & (TILE - 1)), row * TILE + (lowest_bit(left) >> 3));)

/* Chosen tiles that lie side by side form one run, which gives the vectors long rows. */
#define AREAS(phase, kernel, is_chosen)                                                                                \
    POOLED(kernel, EACH_ROW(tiles_at_work) for (int end = box.x0; end < box.x1; end++) {                               \
        int start = end;                                                                                               \
        while (end < box.x1 && is_chosen(f, end, row)) end++;                                                          \
        if (end == start) continue;                                                                                    \
        for (int y = row * TILE; y < (row + 1) * TILE; y++)                                                            \
            VECTORISED for (int x = start * TILE; x < end * TILE; x++) kernel(f, x, y);                                \
    })

EVERY_STAGE(ONCE, ITEMS, TILES, CELLS, AREAS)

#define RUN(phase, kernel, ...)                                                                                        \
    if (begins_phase(f, phase)) f->state->tally.phase_began[phase] = nanoseconds_now();                                \
    kernel##_stage(pool, f);

static void run_frame(thread_pool *pool, const frame *f) {
    if (f->sensor.is_camera) {
        DEPTH_FRAME(RUN)
    } else {
        CLOUD_FRAME(RUN)
    }
    f->state->tally.phase_began[PHASE_COUNT] = nanoseconds_now();
}

typedef struct reading {
    frame frame;
    readout request;
} reading;

static void read_job(const void *context, int part, int parts) {
    const reading copy = *(const reading *)context;
    const frame *f = &copy.frame;
    const readout *request = &copy.request;
    uint16_t scratch[INFLATION_SPAN];
    EACH_ROW(whole_window) for (int x = 0, start; x < f->tiles; x += x == start) {
        start = x;
        if (request->kind == READ_PATCHES) read_patch(f, request, x, row);
        else while (x < min_int(start + INFLATION_SPAN / TILE, f->tiles) && claim_export(f, request, x, row)) x++;
        for (int y = row * TILE; y < (row + 1) * TILE && x > start; y++) read_row(f, request, start * TILE, y, (x - start) * TILE, scratch);
    }
}

static void read_out(thread_pool *pool, const frame *f, const readout *request) {
    relief_pool_run(pool, read_job, &(reading){*f, *request});
}

const cpu_stages STAGES_NAME = {run_frame, read_out};
