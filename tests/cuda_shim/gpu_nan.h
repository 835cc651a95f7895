/* Gives the file that includes it a GPU's NaN.
 *
 * In CUDA, every float operation whose result is NaN gives the bits 0x7fffffff. A CPU keeps the bits of the NaN that
 * went in. So a kernel that stores such a result gives other bytes on a GPU.
 *
 * The assembler macros below take the names of the arithmetic instructions. Each runs the real instruction, and then
 * replaces any NaN in its result. They need GCC on x86-64, with the flags -ffixed-xmm15 and -mno-avx. Negation and
 * fabsf only change a bit on a CPU, so they are not covered. */
#ifndef RELIEF_TESTS_GPU_NAN_H
#define RELIEF_TESTS_GPU_NAN_H

#include <stdio.h>
#include <stdlib.h>

#include "base/portable.h"

#ifdef WITH_GPU_NAN

/* An instruction's result is its last operand. The comparison puts ones into the lanes of xmm15 where that is NaN.
 * Those lanes of the result become all ones, and then lose their sign bit. */
__asm__(".macro replace_nan comparison, operand, later_operands:vararg\n"
        ".ifnb \\later_operands\n"
        "    replace_nan \\comparison, \\later_operands\n"
        ".else\n"
        "    xorps %xmm15, %xmm15\n"
        "    \\comparison \\operand, %xmm15\n"
        "    orps %xmm15, \\operand\n"
        "    pslld $31, %xmm15\n"
        "    xorps %xmm15, \\operand\n"
        ".endif\n"
        ".endm");

/* The prefix `ds` does nothing, but keeps the assembler from taking the instruction for the macro again. */
#define REPLACE_NAN(instruction, comparison)                                                                           \
    __asm__(".macro " instruction " operands:vararg\n"                                                                 \
            "ds " instruction " \\operands\n"                                                                          \
            "replace_nan " comparison ", \\operands\n"                                                                 \
            ".endm")

REPLACE_NAN("addss", "cmpunordss");
REPLACE_NAN("subss", "cmpunordss");
REPLACE_NAN("mulss", "cmpunordss");
REPLACE_NAN("divss", "cmpunordss");
REPLACE_NAN("sqrtss", "cmpunordss");
REPLACE_NAN("cvtsd2ss", "cmpunordss");
REPLACE_NAN("addps", "cmpunordps");
REPLACE_NAN("subps", "cmpunordps");
REPLACE_NAN("mulps", "cmpunordps");
REPLACE_NAN("divps", "cmpunordps");
REPLACE_NAN("sqrtps", "cmpunordps");
REPLACE_NAN("cvtpd2ps", "cmpunordps");

/* The test must not pass only because the macros had no effect. */
__attribute__((constructor)) static void check_gpu_nan(void) {
    volatile float unknown = NAN;
    volatile float infinite = INFINITY;
    volatile float two = 2;
    bool replaces = float_bits(unknown + two) == 0x7FFFFFFF && float_bits(infinite - infinite) == 0x7FFFFFFF;
    if (replaces && float_bits(unknown) == float_bits(NAN) && two * two == 4) return;
    fputs("the shim does not treat NaN as CUDA does\n", stderr);
    exit(1);
}

#else

__attribute__((constructor)) static void check_gpu_nan(void) {
    puts("skipped: treating NaN as CUDA does, which needs GCC on x86-64");
}

#endif

#endif
