/* Runs the attributes' stages on a CPU. Each thread takes a range of the items, or every so many rows of tiles. */
#include "map/cpu/attribute_stages.h"

#include "base/clock.h"
#include "map/kernels/attributes/stages.h"

/* A stage works on its own copies of the job and the data, which tells the compiler that no store changes them. */
#define DEFINE_STAGE(kernel, loop)                                                                                     \
    static void kernel##_job(const void *context, int part, int parts) {                                               \
        attribute_job copy = *(const attribute_job *)context;                                                          \
        const map_data data = *copy.map;                                                                               \
        copy.map = &data;                                                                                              \
        const attribute_job *job = &copy;                                                                              \
        loop                                                                                                           \
    }

#define FOR_OWN_TILES                                                                                                  \
    for (int y = job->box.y0 + part; y < job->box.y1; y += parts)                                                      \
        for (int x = job->box.x0; x < job->box.x1; x++)

#define DEFINE_ITEMS(task, kernel, count)                                                                              \
    DEFINE_STAGE(kernel, int end = count(job) * (part + 1) / parts;                                                    \
                 for (int item = count(job) * part / parts; item < end; item++) kernel(job, item);)
#define DEFINE_TILES(task, kernel) DEFINE_STAGE(kernel, FOR_OWN_TILES kernel(job, x, y);)
#define DEFINE_CELLS(task, kernel, mask)                                                                               \
    DEFINE_STAGE(kernel, FOR_OWN_TILES for (uint64_t left = mask(job, x, y); left; left &= left - 1)                   \
                             kernel(job, x, y, lowest_bit(left));)

ATTRIBUTE_STAGES(DEFINE_ITEMS, DEFINE_TILES, DEFINE_CELLS)

#define TILES_ROW(task, kernel) {task, kernel##_job},
#define OTHER_ROW(task, kernel, work) TILES_ROW(task, kernel)

static void run(thread_pool *pool, const map_data *d, const attribute_job *job) {
    static const struct {
        attribute_task task;
        pool_job *job;
    } stages[] = {ATTRIBUTE_STAGES(OTHER_ROW, TILES_ROW, OTHER_ROW)};
    attribute_job with_map = *job;
    with_map.map = d;
    for (int i = 0; i < LENGTH(stages); i++)
        if (stages[i].task == job->task) relief_pool_run(pool, stages[i].job, &with_map);
    if (is_part_of_frame(job->task)) d->scratch.counters->phase_began[PHASE_COUNT] = nanoseconds_now();
}

const cpu_attribute_stages SIMD_NAME(relief_attribute_stages) = {run};
