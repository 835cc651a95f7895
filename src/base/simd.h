/* Run-time choice among the builds of a cpu/stages.c, which is compiled once for each vector instruction set. */
#ifndef RELIEF_BASE_SIMD_H
#define RELIEF_BASE_SIMD_H

#include <relief/base.h>

/* Each build defines a table named SIMD_NAME(name). SIMD_BUILDS(name) lists all of those tables, and
 * SIMD_BUILDS(&name) lists their addresses. */
#define SIMD_JOIN(name, variant) name##_##variant
#define SIMD_EXPAND(name, variant) SIMD_JOIN(name, variant)
#define SIMD_NAME(name) SIMD_EXPAND(name, SIMD_VARIANT)
#ifdef __x86_64__
#define SIMD_BUILDS(name) name##_avx512, name##_avx2, name##_sse2
#else
#define SIMD_BUILDS(name) name##_neon
#endif

typedef struct simd_choice {
    int build; /* an index into the list that SIMD_BUILDS gives */
    const char *name;
} simd_choice;

relief_status relief_simd_choose(relief_simd wanted, simd_choice *choice, relief_error *error);

#endif
