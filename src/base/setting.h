/* Macros for the rows of a table of settings, and a check of a whole configuration against such a table. */
#ifndef RELIEF_BASE_SETTING_H
#define RELIEF_BASE_SETTING_H

#include "base/error.h"

/* Before using these macros, define CONFIG as the struct that holds the fields. */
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

/* A default of NaN means "not given", and such a value may remain NaN. This overwrites `defaults`. */
relief_status relief_check_limits(const relief_setting *table, const void *config, void *defaults, relief_error *error);

#endif
