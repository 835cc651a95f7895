/* Sine, cosine, logarithm and exponential in single precision. Unlike those of libm, they vectorise, and they give the
 * same bits on every machine. */
#ifndef RELIEF_BASE_ELEMENTARY_H
#define RELIEF_BASE_ELEMENTARY_H

#include "base/portable.h"

#define LOG_OF_TWO 0.69314718f
#define MAX_EXPONENT 80 /* e to this power, and its inverse, are still normal floats */

/* Rounds to the nearest integer, for magnitudes under four million. The sum is too large to hold a fraction, so the
 * processor rounds it. */
PORTABLE float round_float(float value) { return (value + 0x1.8p23f) - 0x1.8p23f; }

/* The sine of an angle in turns (one turn is 2 pi), accurate to 1e-6. It folds the angle into a quarter turn, and
 * then sums the Taylor series. */
PORTABLE float sine_of_turns(float turns) {
    float wrapped = turns - round_float(turns);
    float size = fabsf(wrapped);
    float x = (float)(2 * PI) * copysignf(min_float(size, 0.5f - size), wrapped);
    float s = x * x;
    float tail = 1.0f / 5040 - s * (1.0f / 362880 - s * (1 / 39916800.0f));
    return x * (1 - s * (1.0f / 6 - s * (1.0f / 120 - s * tail)));
}

PORTABLE float cosine_of_turns(float turns) { return sine_of_turns(turns + 0.25f); }

/* The natural logarithm of a positive, normal number, accurate to one part in a million. It splits off a power of
 * two, and sums the series of 2 atanh(t) for the mantissa. */
PORTABLE float logarithm(float value) {
    int32_t exponent = (int32_t)(float_bits(value) - float_bits(0.70710678f)) >> 23;
    float mantissa = float_from_bits(float_bits(value) - ((uint32_t)exponent << 23));
    float t = (mantissa - 1) / (mantissa + 1);
    float s = t * t;
    return (float)exponent * LOG_OF_TWO + 2 * t * (1 + s * (1.0f / 3 + s * (1.0f / 5 + s * (1.0f / 7))));
}

/* e to a power, accurate to one part in 100,000. The power is clamped to +-MAX_EXPONENT. */
PORTABLE float exponential(float power) {
    float doublings = clamp_float(power, -MAX_EXPONENT, MAX_EXPONENT) * (1 / LOG_OF_TWO);
    float whole = round_float(doublings);
    float x = (doublings - whole) * LOG_OF_TWO;
    float series = 1 + x * (1 + x * (0.5f + x * (1.0f / 6 + x * (1.0f / 24 + x * (1.0f / 120 + x * (1.0f / 720))))));
    return series * float_from_bits((uint32_t)((int32_t)whole + 127) << 23);
}

#endif
