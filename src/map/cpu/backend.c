/* The CPU back end: plain memory, a thread pool, and the build of the stages that suits the processor. */
#include "map/backend.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/error.h"
#include "map/cpu/attribute_stages.h"
#include "map/cpu/stages.h"
#include "map/cpu/thread_trial.h"

enum { VECTOR_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };

typedef struct cpu_backend {
    backend base;
    const cpu_stages *stages;
    const cpu_attribute_stages *attribute_stages;
    thread_pool *pool;
    thread_pool *caller_alone; /* A pool of one. */
    thread_trial trials[RELIEF_MAX_SENSORS];
    bool works_alone; /* The newest frame did, so the map lies in the caller's cache. */
} cpu_backend;

static cpu_backend *cpu_of(backend *self) { return (cpu_backend *)self; }
static thread_pool *pool_in_use(const cpu_backend *cpu) { return cpu->works_alone ? cpu->caller_alone : cpu->pool; }

/* A tile's cells lie in hundreds of small pages, so arrays ask for the huge pages that fit inside them. The system may
 * refuse that. */
static void ask_for_huge_pages(char *memory, size_t bytes) {
    size_t skipped = (0 - (uintptr_t)memory) % HUGE_PAGE_BYTES;
    if (bytes >= skipped + HUGE_PAGE_BYTES)
        madvise(memory + skipped, (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

/* Writing the zeros maps the pages now, and not during a frame. */
static void *allocate(backend *self, size_t bytes, memory_kind kind) {
    (void)self;
    (void)kind;
    void *memory = aligned_alloc(VECTOR_BYTES, (bytes + VECTOR_BYTES - 1) / VECTOR_BYTES * VECTOR_BYTES);
    if (!memory) return NULL;
    ask_for_huge_pages(memory, bytes);
    return memset(memory, 0, bytes);
}

static void release(backend *self, void *memory, memory_kind kind) {
    (void)self;
    (void)kind;
    free(memory);
}

static void copy(backend *self, void *to, const void *from, size_t bytes) {
    (void)self;
    memcpy(to, from, bytes);
}

static void zero(backend *self, void *memory, size_t bytes) {
    (void)self;
    memset(memory, 0, bytes);
}

/* Kernels read the caller's frame where it lies. */
static bool reserve_input(backend *self, size_t bytes) {
    (void)self;
    (void)bytes;
    return true;
}

static void run_frame(backend *self, const map_data *d, bool input_on_device) {
    (void)input_on_device;
    cpu_backend *cpu = cpu_of(self);
    thread_trial *trial = &cpu->trials[d->frame.sensor.index];
    cpu->works_alone = !self->keeps_threads && should_work_alone(trial);
    map_data own = *d;
    own.model.threaded &= !cpu->works_alone;
    uint64_t start = nanoseconds_now();
    cpu->stages->run_frame(pool_in_use(cpu), &own);
    note_frame_time(trial, nanoseconds_now() - start);
}

static void run_stage(backend *self, const map_data *d, bool input_on_device, int stage) {
    (void)input_on_device;
    cpu_of(self)->stages->run_stage(cpu_of(self)->pool, d, stage);
}

static void read_out(backend *self, const map_data *d, const readout *request) {
    cpu_of(self)->stages->read_out(pool_in_use(cpu_of(self)), d, request);
}

static void run_attributes(backend *self, const map_data *d, const attribute_job *job) {
    cpu_of(self)->attribute_stages->run(cpu_of(self)->pool, d, job);
}

/* Every call has done its work when it returns. */
static relief_status never_fails(backend *self, relief_error *error) {
    (void)self;
    (void)error;
    return RELIEF_OK;
}

static void destroy(backend *self) {
    relief_pool_destroy(cpu_of(self)->pool);
    relief_pool_destroy(cpu_of(self)->caller_alone);
    free(self);
}

static const backend_calls calls = {allocate,  release,  copy,           zero,        reserve_input, run_frame,
                                    run_stage, read_out, run_attributes, never_fails, never_fails,   destroy};

relief_status relief_cpu_open(const relief_map_config *config, backend **opened, relief_error *error) {
    static const cpu_stages *const builds[] = {SIMD_BUILDS(&relief_stages)};
    static const cpu_attribute_stages *const attribute_builds[] = {SIMD_BUILDS(&relief_attribute_stages)};
    simd_choice simd;
    TRY(relief_simd_choose(config->compute.simd, &simd, error));
    cpu_backend *cpu = malloc(sizeof *cpu);
    if (!cpu) return OUT_OF_MEMORY(error);
    *cpu = (cpu_backend){.base = {.calls = &calls, .hardware = simd.name},
                         .stages = builds[simd.build],
                         .attribute_stages = attribute_builds[simd.build]};
    relief_status status = relief_pool_create(config->compute.threads, &cpu->pool, error);
    if (status == RELIEF_OK) status = relief_pool_create(1, &cpu->caller_alone, error);
    if (status == RELIEF_OK)
        *opened = &cpu->base;
    else
        destroy(&cpu->base);
    return status;
}

thread_pool *relief_cpu_pool(backend *self) { return cpu_of(self)->pool; }
