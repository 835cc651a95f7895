/* Elementary functions in single precision that, unlike libm's, vectorise and give the same bits everywhere. */
#ifndef RELIEF_BASE_ELEMENTARY_H
#define RELIEF_BASE_ELEMENTARY_H

#include "base/portable.h"

#define LOG_OF_TWO 0.69314718f

/* For magnitudes under four million. The sum has no room for a fraction, so the processor rounds it. */
PORTABLE float round_float(float value) { return (value + 0x1.8p23f) - 0x1.8p23f; }

/* The sine of an angle given in whole turns, to 1e-6. */
PORTABLE float sine_of_turns(float turns) {
    float within = turns - round_float(turns), size = fabsf(within);
    float x = (float)(2 * PI) * copysignf(min_float(size, 0.5f - size), within), s = x * x;
    float tail = 1.0f / 5040 - s * (1.0f / 362880 - s * (1 / 39916800.0f));
    return x * (1 - s * (1.0f / 6 - s * (1.0f / 120 - s * tail)));
}

PORTABLE float cosine_of_turns(float turns) { return sine_of_turns(turns + 0.25f); }

/* The natural logarithm of a positive, normal number, to one part in a million. */
PORTABLE float logarithm(float value) {
    int32_t exponent = (int32_t)(float_bits(value) - float_bits(0.70710678f)) >> 23;
    float near_one = float_from_bits(float_bits(value) - ((uint32_t)exponent << 23));
    float t = (near_one - 1) / (near_one + 1), s = t * t;
    return (float)exponent * LOG_OF_TWO + 2 * t * (1 + s * (1.0f / 3 + s * (1.0f / 5 + s * (1.0f / 7))));
}

/* e to a power, to one part in 100,000. Powers beyond 80 either way count as 80. */
PORTABLE float exponential(float power) {
    float doublings = clamp_float(power, -80, 80) * (1 / LOG_OF_TWO), whole = round_float(doublings);
    float x = (doublings - whole) * LOG_OF_TWO;
    float series = 1 + x * (1 + x * (0.5f + x * (1.0f / 6 + x * (1.0f / 24 + x * (1.0f / 120 + x * (1.0f / 720))))));
    return series * float_from_bits((uint32_t)((int32_t)whole + 127) << 23);
}

#endif
