/* Runs the threads of one launch. */
#ifndef RELIEF_TESTS_CUDA_THREADS_H
#define RELIEF_TESTS_CUDA_THREADS_H

#include <stdbool.h>

#include "cuda_runtime.h"

/* A GPU so small that its warps are fewer than an image's bands, and not a divisor of them. */
enum { PROCESSORS = 3, MAX_COOPERATIVE_THREADS = 96, RUBBISH = 0xA5 };

/* Calls `kernel(context)` in every thread. */
void run_grid(dim3 grid, dim3 block, bool is_cooperative, void (*kernel)(const void *context), const void *context);

#endif
