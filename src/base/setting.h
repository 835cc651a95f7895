/* Writing a table of settings, and checking a whole configuration against it. */
#ifndef RELIEF_BASE_SETTING_H
#define RELIEF_BASE_SETTING_H

#include "base/error.h"

/* Define CONFIG as the struct that the fields belong to. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NUMBERS(field, type, count, low, high, unit, help)                                                             \
    { #field, offsetof(CONFIG, field), RELIEF_SETTING_##type, count, low, high, unit, help, NULL }
#define NUMBER(field, type, low, high, unit, help) NUMBERS(field, type, 1, low, high, unit, help)
#define CHOICE(field, last, help, names)                                                                               \
    { #field, offsetof(CONFIG, field), RELIEF_SETTING_CHOICE, 1, 0, last, "", help, names }

#define BACKEND_SETTING(help) CHOICE(compute.backend, RELIEF_BACKEND_CUDA, help, NAMES("cpu", "cuda"))
#define SIMD_SETTING                                                                                                   \
    CHOICE(compute.simd, RELIEF_SIMD_NEON, "the CPU's vector instructions",                                            \
           NAMES("auto", "sse2", "avx2", "avx512", "neon"))

/* A value whose default is NaN, for "not given", may stay so. `defaults` is overwritten. */
relief_status relief_check_limits(const relief_setting *table, const void *config, void *defaults, relief_error *error);

#endif
