/* Arithmetic that compiles as C and as CUDA, and gives the same bits in both.
 * It uses only operations that IEEE 754 rounds exactly, and is free of branches so that loops over it vectorise. */
#ifndef RELIEF_BASE_PORTABLE_H
#define RELIEF_BASE_PORTABLE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* VECTORISED promises that the iterations of a loop are independent. Such a loop must not declare an array, because the
 * vector lanes would share it. ACROSS_TILE marks a short loop that must become one vector, so it is not unrolled first.
 */
#ifdef __CUDACC__
#define PORTABLE static __host__ __device__ __forceinline__
#define UNROLLED _Pragma("unroll")
#define VECTORISED
#define ACROSS_TILE _Pragma("unroll")
#else
#define PORTABLE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#ifdef __clang__
#define VECTORISED _Pragma("clang loop vectorize(assume_safety)")
/* Conditions are joined with & and |, which do not branch. A loop left scalar is only slower. */
#pragma clang diagnostic ignored "-Wbitwise-conditional-parentheses"
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define VECTORISED _Pragma("GCC ivdep")
#endif
#define ACROSS_TILE _Pragma("GCC unroll 1")
#endif

#define PI 3.14159265358979323846
#define DEGREE (PI / 180)
#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* If either is NaN these give `b`, as the processor's own instructions do. */
PORTABLE float min_float(float a, float b) { return a < b ? a : b; }
PORTABLE float max_float(float a, float b) { return a > b ? a : b; }
PORTABLE double min_double(double a, double b) { return a < b ? a : b; }
PORTABLE double max_double(double a, double b) { return a > b ? a : b; }
PORTABLE float clamp_float(float value, float low, float high) { return min_float(max_float(value, low), high); }
PORTABLE double clamp_double(double value, double low, double high) { return min_double(max_double(value, low), high); }
PORTABLE float squared(float value) { return value * value; }

PORTABLE int min_int(int a, int b) { return a < b ? a : b; }
PORTABLE int max_int(int a, int b) { return a > b ? a : b; }
PORTABLE uint32_t min_uint32(uint32_t a, uint32_t b) { return a < b ? a : b; }
PORTABLE uint32_t max_uint32(uint32_t a, uint32_t b) { return a > b ? a : b; }
PORTABLE int clamp_int(int value, int low, int high) { return min_int(max_int(value, low), high); }
PORTABLE int divide_up(int value, int by) { return (value + by - 1) / by; }

/* Wraps radians to [-pi, pi]. The sum is too large to hold a fraction, so the processor rounds it to whole turns. */
PORTABLE double wrapped_angle(double angle) { return angle - 2 * PI * ((angle * (0.5 / PI) + 0x1.8p52) - 0x1.8p52); }

/* Positive floats sort like their bits, which lets integer atomics work on them. */
PORTABLE uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* `condition ? a : b`, in a form that compilers do not turn into a branch. */
PORTABLE uint32_t blend_bits(bool condition, uint32_t a, uint32_t b) { return b ^ ((a ^ b) & (0u - condition)); }
PORTABLE float blend(bool condition, float a, float b) {
    return float_from_bits(blend_bits(condition, float_bits(a), float_bits(b)));
}

/* The index of the lowest bit that is set. `bits` must not be 0. */
PORTABLE int lowest_bit(uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __ffsll((long long)bits) - 1;
#else
    return __builtin_ctzll(bits);
#endif
}

PORTABLE int count_bits(uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __popcll(bits);
#else
    return __builtin_popcountll(bits);
#endif
}

/* Asks a CPU to load memory into its cache, one line of 64 bytes at a time. On a GPU this does nothing. */
PORTABLE void prefetch_bytes(const void *start, size_t size) {
#ifndef __CUDACC__
    for (size_t at = 0; at < size; at += 64)
        __builtin_prefetch((const char *)start + at);
#endif
}

/* atan(gradient) in degrees, accurate to 0.0001, for a gradient that is not negative. It halves the angle twice, and
 * then sums the Taylor series. */
PORTABLE float degrees_of_gradient(float gradient) {
    float half = gradient / (1 + sqrtf(1 + gradient * gradient));
    float t = half / (1 + sqrtf(1 + half * half));
    float s = t * t;
    return (float)(4 / DEGREE) * t * (1 - s * (1.0f / 3 - s * (1.0f / 5 - s * (1.0f / 7 - s * (1.0f / 9 - s / 11)))));
}

#endif
