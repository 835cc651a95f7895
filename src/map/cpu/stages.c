/* The loops that run each stage's kernel on a CPU. A job takes every `parts`-th row of tiles, or a block of the items.
 * It works on its own copy of the frame, which tells the compiler that no store changes the frame. */
#include "map/cpu/stages.h"

#include "base/clock.h"
#include "map/kernels/all.h"
#include "map/stages.h"

enum { STRIPE = 3 }; /* rows of tiles that go to one thread together */

#define POOLED(kernel, ...)                                                                                            \
    static void kernel##_job(const void *context, int part, int parts) {                                               \
        frame copy = *(const frame *)context;                                                                          \
        placement placed = *copy.placed;                                                                               \
        const frame *f = (copy.placed = &placed, &copy);                                                               \
        __VA_ARGS__                                                                                                    \
    }                                                                                                                  \
    static void kernel##_stage(thread_pool *pool, const frame *f) { relief_pool_run(pool, kernel##_job, f); }

/* A row goes to the same part in every stage and frame, so that it stays in one core's cache. */
static inline int owner_of(const frame *f, int row, int parts) {
    return (int)((uint32_t)(f->window.at[1] + row) / STRIPE % parts);
}

#define EACH_ROW(box_of)                                                                                               \
    tile_box box = box_of(f);                                                                                          \
    for (int row = box.y0; row < box.y1; row++)                                                                        \
        if (owner_of(f, row, parts) == part)

#define ONCE(phase, kernel, unused)                                                                                    \
    static void kernel##_stage(thread_pool *pool, const frame *f) { (void)pool, kernel(f); }

#define ITEMS(phase, kernel, count_of)                                                                                 \
    POOLED(kernel, int64_t count = count_of(f);                                                                        \
           for (int item = (int)(count * part / parts), end = (int)(count * (part + 1) / parts); item < end; item++)   \
               kernel(f, item);)

/* Bands are dealt out there and back again, since their work changes steadily from the top of an image down. */
static inline int band_owner(int band, int parts) {
    return min_int(band % (2 * parts), 2 * parts - 1 - band % (2 * parts));
}

#define BANDED(phase, kernel, count_of)                                                                                \
    POOLED(kernel, copy.threaded = false;                                                                              \
           for (int band = 0; band < f->sensor.bands;                                                                  \
                band++) if (band_owner(band, parts) == part) for (int item = 0, count = count_of(f, band);             \
                                                                  item < count; item++) kernel(f, band, item);)

/* Every part looks at every sample and takes those in its own rows. If there is room, it links them in its own memory.
 */
#define LOOSE(phase, kernel, count_of)                                                                                 \
    POOLED(kernel, copy.threaded = false; int total = 0;                                                               \
           for (int band = 0; band < f->sensor.bands; band++) total += count_of(f, band);                              \
           for (int band = 0, place = total * parts <= loose_room(f) ? total * part : 0; band < f->sensor.bands;       \
                band++) for (const sample *s = loose_sample(f, band, 0), *end = s + count_of(f, band); s < end;        \
                             s++, place++) if (parts == 1 || owner_of(f, tile_of(row_of_loose(s)), parts) == part)     \
               kernel(f, s, place);)

#define TILES(phase, kernel, box_of)                                                                                   \
    POOLED(kernel, EACH_ROW (box_of) for (int x = box.x0; x < box.x1; x++) kernel(f, x, row);)

#define CELLS(phase, kernel, mask_of)                                                                                  \
    POOLED(kernel, EACH_ROW (tiles_at_work) for (int x = box.x0; x < box.x1;                                           \
                                                 x++) for (uint64_t left = mask_of(f, x, row); left; left &= left - 1) \
                       kernel(f, x *TILE + (lowest_bit(left) & (TILE - 1)), row * TILE + (lowest_bit(left) >> 3));)

/* Chosen tiles that lie side by side form one run, which gives the vectors long rows. */
#define AREAS(phase, kernel, is_chosen)                                                                                \
    POOLED(                                                                                                            \
        kernel, EACH_ROW (tiles_at_work) for (int end = box.x0; end < box.x1; end++) {                                 \
            int start = end;                                                                                           \
            while (end < box.x1 && is_chosen(f, end, row)) end++;                                                      \
            if (end == start) continue;                                                                                \
            for (int y = row * TILE; y < (row + 1) * TILE; y++)                                                        \
                VECTORISED for (int x = start * TILE; x < end * TILE; x++) kernel(f, x, y);                            \
        })

#define DEFINE(domain, ...) domain(__VA_ARGS__)
EVERY_STAGE(DEFINE)

#define RUN(domain, phase, kernel, work)                                                                               \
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
    EACH_ROW (whole_window)
        for (int x = 0, start; x < f->tiles; x += x == start) {
            start = x;
            if (request->kind == READ_PATCHES) read_patch(f, request, x, row);
            else
                while (x < min_int(start + INFLATION_SPAN / TILE, f->tiles) && claim_export(f, request, x, row)) x++;
            for (int y = row * TILE; y < (row + 1) * TILE && x > start; y++)
                read_row(f, request, start * TILE, y, (x - start) * TILE, scratch);
        }
}

static void read_out(thread_pool *pool, const frame *f, const readout *request) {
    relief_pool_run(pool, read_job, &(reading){*f, *request});
}

const cpu_stages STAGES_NAME = {run_frame, read_out};
