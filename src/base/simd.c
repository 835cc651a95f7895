/* Asks the processor which vector instruction sets it has, and picks one. */
#include "base/simd.h"

#include "base/error.h"
#include "base/portable.h"

relief_status relief_simd_choose(relief_simd wanted, simd_choice *choice, relief_error *error) {
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#endif
    const struct {
        const char *name;
        relief_simd simd;
        bool is_supported;
    } widest_first[] = {
#ifdef __x86_64__
        {"AVX-512", RELIEF_SIMD_AVX512, avx512},
        {"AVX2", RELIEF_SIMD_AVX2, avx2},
        {"SSE2", RELIEF_SIMD_SSE2, true},
#else
        {"NEON", RELIEF_SIMD_NEON, true},
#endif
    };
    for (int i = 0; i < LENGTH(widest_first); i++) {
        bool is_wanted = wanted == RELIEF_SIMD_AUTO || wanted == widest_first[i].simd;
        if (!is_wanted || !widest_first[i].is_supported) continue;
        *choice = (simd_choice){i, widest_first[i].name};
        return RELIEF_OK;
    }
    return FAIL(error, RELIEF_UNAVAILABLE, "this processor lacks the instructions that compute.simd asks for");
}
