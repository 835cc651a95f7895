/* Blocks, shared memory and barriers. Each of a GPU's threads is a fibre, which runs until it ends or meets a barrier.
 * The order of the blocks, and of the threads in each, is shuffled anew after every barrier. What would hang or be
 * undefined on a GPU ends the program. */
#include "threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

enum { WARP = 32, MAX_THREADS = 256, MAX_BLOCKS = 1024, STACK_BYTES = 1 << 18, MAX_SHARED_BYTES = 48 << 10 };

typedef enum fibre_state { READY, AWAITS_WARP, AWAITS_BLOCK, AWAITS_GRID, ENDED } fibre_state;

typedef struct fibre {
    ucontext_t context;
    const void *stack;
    size_t stack_bytes;
    fibre_state state;
} fibre;

dim3 threadIdx;
dim3 blockIdx;
dim3 blockDim;
dim3 gridDim;

static fibre fibres[MAX_THREADS];
static fibre scheduler;
static fibre *running;
static void (*launched)(const void *context);
static const void *launched_context;
static bool may_await_grid;

/* The linker gathers all __shared__ variables between these two. The third is there in case no kernel has any. */
extern char __start_cuda_shared[]; /* NOLINT(bugprone-reserved-identifier) */
extern char __stop_cuda_shared[];  /* NOLINT(bugprone-reserved-identifier) */
static __shared__ __attribute__((used)) char some_shared_memory;

static size_t shared_bytes(void) { return (uintptr_t)__stop_cuda_shared - (uintptr_t)__start_cuda_shared; }

static void require(bool holds, const char *fault) {
    if (holds) return;
    fprintf(stderr, "the CUDA shim found that %s\n", fault);
    abort();
}

/* ---- Fibres ---- */

/* AddressSanitizer must be told of each change of stack. It also tells where the scheduler's lies. */
static void begin_switch(void **saved, const fibre *to) {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(saved, to->stack, to->stack_bytes);
#endif
    (void)saved;
    (void)to;
}

static void end_switch(void *saved, const fibre *now) {
#ifdef __SANITIZE_ADDRESS__
    bool left_scheduler = now != &scheduler;
    __sanitizer_finish_switch_fiber(saved, left_scheduler ? &scheduler.stack : NULL,
                                    left_scheduler ? &scheduler.stack_bytes : NULL);
#endif
    (void)saved;
    (void)now;
}

/* swapcontext would do the same, but AddressSanitizer makes it slow. */
static void switch_fibre(fibre *from, fibre *to) {
    void *saved = NULL;
    volatile bool has_left = false;
    begin_switch(&saved, to);
    getcontext(&from->context);
    if (!has_left) {
        has_left = true;
        setcontext(&to->context);
    }
    end_switch(saved, from);
}

static void pause_as(fibre_state state) {
    running->state = state;
    switch_fibre(running, &scheduler);
}

/* A fibre serves one launch after another. */
static void serve_launches(void) {
    end_switch(NULL, running);
    for (;;) {
        launched(launched_context);
        pause_as(ENDED);
    }
}

static void create_fibre(fibre *f, char *stack) {
    getcontext(&f->context);
    f->stack = stack;
    f->stack_bytes = STACK_BYTES;
    f->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(&f->context, serve_launches, 0);
}

static void start_fibres(unsigned count) {
    static _Alignas(64) char stacks[MAX_THREADS][STACK_BYTES];
    require(count <= MAX_THREADS, "a launch has more threads than it can hold");
    for (unsigned i = 0; i < count; i++) {
        if (!fibres[i].stack) create_fibre(&fibres[i], stacks[i]);
        fibres[i].state = READY;
    }
}

/* ---- Barriers ---- */

void __syncwarp(void) { pause_as(AWAITS_WARP); }     /* NOLINT(bugprone-reserved-identifier) */
void __syncthreads(void) { pause_as(AWAITS_BLOCK); } /* NOLINT(bugprone-reserved-identifier) */

void sync_grid_on_host(void) {
    require(may_await_grid, "a kernel awaits the grid, but its launch is not cooperative");
    pause_as(AWAITS_GRID);
}

static bool are_all(const fibre *first, unsigned count, fibre_state state) {
    for (unsigned i = 0; i < count; i++)
        if (first[i].state != state) return false;
    return true;
}

/* Lets the threads go on if they all wait at this kind of barrier. */
static bool pass_barrier(fibre *first, unsigned count, fibre_state barrier) {
    if (!are_all(first, count, barrier)) return false;
    for (unsigned i = 0; i < count; i++)
        first[i].state = READY;
    return true;
}

/* ---- Blocks ---- */

static void shuffle(unsigned *order, unsigned count) {
    static unsigned seed = 1;
    for (unsigned i = 0; i < count; i++) {
        unsigned other = (unsigned)rand_r(&seed) % (i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

/* Runs a block until its threads have all ended, or all await the grid. */
static void run_block(unsigned block, fibre *threads) {
    unsigned order[MAX_THREADS] = {0};
    blockIdx.x = block;
    bool has_passed = true;
    while (has_passed) {
        shuffle(order, blockDim.x);
        for (unsigned i = 0; i < blockDim.x; i++) {
            threadIdx.x = order[i];
            running = &threads[order[i]];
            if (running->state == READY) switch_fibre(&scheduler, running);
        }
        has_passed = pass_barrier(threads, blockDim.x, AWAITS_BLOCK);
        for (unsigned first = 0; first < blockDim.x; first += WARP)
            has_passed |= pass_barrier(threads + first, WARP, AWAITS_WARP);
    }
    require(are_all(threads, blockDim.x, ENDED) || are_all(threads, blockDim.x, AWAITS_GRID),
            "only some of a block's threads reach a barrier");
}

static void run_blocks_in_turn(void) {
    static unsigned order[MAX_BLOCKS];
    require(gridDim.x <= MAX_BLOCKS, "a launch has more blocks than it can hold");
    shuffle(order, gridDim.x);
    for (unsigned i = 0; i < gridDim.x; i++) {
        memset(__start_cuda_shared, RUBBISH, shared_bytes());
        start_fibres(blockDim.x);
        run_block(order[i], fibres);
    }
}

static void run_blocks_together(void) {
    static char shared[PROCESSORS][MAX_SHARED_BYTES];
    unsigned order[PROCESSORS] = {0};
    unsigned threads = gridDim.x * blockDim.x;
    require(gridDim.x <= PROCESSORS && blockDim.x <= MAX_COOPERATIVE_THREADS, "a cooperative launch is too large");
    memset(shared, RUBBISH, sizeof shared);
    start_fibres(threads);
    do {
        shuffle(order, gridDim.x);
        for (unsigned i = 0; i < gridDim.x; i++) {
            memcpy(__start_cuda_shared, shared[order[i]], shared_bytes());
            run_block(order[i], fibres + order[i] * blockDim.x);
            memcpy(shared[order[i]], __start_cuda_shared, shared_bytes());
        }
    } while (pass_barrier(fibres, threads, AWAITS_GRID));
    require(are_all(fibres, threads, ENDED), "only some of a grid's blocks reach a barrier");
}

void run_grid(dim3 grid, dim3 block, bool is_cooperative, void (*kernel)(const void *context), const void *context) {
    require(grid.x > 0 && block.x > 0 && block.x % WARP == 0, "a launch is not of whole warps");
    require(shared_bytes() <= MAX_SHARED_BYTES, "the kernels have too much shared memory");
    gridDim = grid;
    blockDim = block;
    launched = kernel;
    launched_context = context;
    may_await_grid = is_cooperative;
    if (is_cooperative)
        run_blocks_together();
    else
        run_blocks_in_turn();
}
