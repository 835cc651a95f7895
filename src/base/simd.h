/* Which vector instructions this processor has. */
#ifndef RELIEF_BASE_SIMD_H
#define RELIEF_BASE_SIMD_H

#include <stdbool.h>

#ifdef __x86_64__
static inline bool has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }

static inline bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}
#endif

#endif
