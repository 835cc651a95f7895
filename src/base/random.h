/* Counter-based random numbers. Each is a pure function of a key and a counter, so there is no state to share, and
 * threads, vector lanes and GPUs all draw the same ones. They are for noise and sampling, not for secrets.
 *
 *     uint64_t key = random_key(seed, step);
 *     for (uint32_t i = 0; i < count; i++) x[i] += sigma * random_gaussians(key, i).first;
 *
 * Use each counter only once with a key. A uniform and a Gaussian number from the same counter are not independent. */
#ifndef RELIEF_BASE_RANDOM_H
#define RELIEF_BASE_RANDOM_H

#include "base/elementary.h"

/* These two are the increment and the mixing function of the SplitMix64 generator. */
PORTABLE uint64_t random_step(uint64_t word, uint64_t steps) { return word + (steps + 1) * 0x9E3779B97F4A7C15u; }

PORTABLE uint64_t random_mix(uint64_t word) {
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9u;
    word = (word ^ word >> 27) * 0x94D049BB133111EBu;
    return word ^ word >> 31;
}

/* Derives the key of an independent stream from a seed. A key can itself be the seed of further streams. */
PORTABLE uint64_t random_key(uint64_t seed, uint64_t stream) {
    return random_mix(random_step(random_mix(seed), stream));
}

/* This uses 32-bit arithmetic, which every vector unit has. The constants are those of Wellons's hash triple32. */
PORTABLE uint32_t random_bits(uint64_t key, uint32_t counter) {
    uint32_t bits = counter + (uint32_t)key;
    bits = (bits ^ bits >> 17) * 0xED5AD4BBu + (uint32_t)(key >> 32);
    bits = (bits ^ bits >> 11) * 0xAC4C1B51u;
    bits = (bits ^ bits >> 15) * 0x31848BABu;
    return bits ^ bits >> 14;
}

/* Uniform on [0, 1), in steps of 2^-24. */
PORTABLE float random_uniform(uint64_t key, uint32_t counter) {
    return (float)(int32_t)(random_bits(key, counter) >> 8) * 0x1p-24f;
}

PORTABLE float random_within(uint64_t key, uint32_t counter, float low, float high) {
    return low + (high - low) * random_uniform(key, counter);
}

/* A uniform integer from 0 to count - 1. */
PORTABLE uint32_t random_below(uint64_t key, uint32_t counter, uint32_t count) {
    return (uint32_t)((uint64_t)random_bits(key, counter) * count >> 32);
}

typedef struct gaussian_pair {
    float first, second;
} gaussian_pair;

/* Two independent standard normal numbers, by the Box-Muller transform. Neither can exceed 5.77. */
PORTABLE gaussian_pair random_gaussians(uint64_t key, uint32_t counter) {
    float radius = sqrtf(-2 * logarithm(1 - random_uniform(key, counter)));
    float turns = random_uniform(~key, counter);
    gaussian_pair pair = {radius * sine_of_turns(turns), radius * cosine_of_turns(turns)};
    return pair;
}

#endif
