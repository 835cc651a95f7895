#include "formats/text/decimal.h"

#include <stddef.h>
#include <stdio.h>

#include "base/c_locale.h"
#include "base/portable.h"

__extension__ typedef unsigned __int128 wide;

enum {
    MANTISSA_BITS = 52,
    EXPONENT_BIAS = 1023,
    MAX_POWER = 27,     /* five to this power still fits 64 bits */
    MAX_DIGITS = 17,    /* that a double can need */
    MAX_PARSED = 19,    /* digits that always fit 64 bits */
    MIN_POSITIONAL = -4 /* "%g" writes an exponent for anything under this power of ten */
};

static const uint64_t powers_of_five[MAX_POWER + 1] = {1u,
                                                       5u,
                                                       25u,
                                                       125u,
                                                       625u,
                                                       3125u,
                                                       15625u,
                                                       78125u,
                                                       390625u,
                                                       1953125u,
                                                       9765625u,
                                                       48828125u,
                                                       244140625u,
                                                       1220703125u,
                                                       6103515625u,
                                                       30517578125u,
                                                       152587890625u,
                                                       762939453125u,
                                                       3814697265625u,
                                                       19073486328125u,
                                                       95367431640625u,
                                                       476837158203125u,
                                                       2384185791015625u,
                                                       11920928955078125u,
                                                       59604644775390625u,
                                                       298023223876953125u,
                                                       1490116119384765625u,
                                                       7450580596923828125u};

static uint64_t power_of_ten(int power) { return powers_of_five[power] << power; }

/* The value `whole` has as many digits as were asked for, and its first stands for 10 to the `exponent`. */
typedef struct rounded_decimal {
    uint64_t whole;
    int exponent;
} rounded_decimal;

/* False for a magnitude that 128 bits cannot scale exactly. That includes 0, infinity and NaN. */
static bool round_to_digits(double magnitude, int digits, rounded_decimal *rounded) {
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    uint64_t mantissa = (bits & (((uint64_t)1 << MANTISSA_BITS) - 1)) | (uint64_t)1 << MANTISSA_BITS;
    int binary_exponent = (int)(bits >> MANTISSA_BITS) - EXPONENT_BIAS;
    /* 78913 / 2^18 is the logarithm of 2. The guess is the decimal exponent, or one less. */
    for (int exponent = (binary_exponent * 78913) >> 18;; exponent++) {
        int power = digits - 1 - exponent;
        int shift = MANTISSA_BITS - binary_exponent - power;
        if (power < 0 || power > MAX_POWER || shift < 1 || shift > 127) return false;
        wide scaled = (wide)mantissa * powers_of_five[power];
        /* This rounds to the nearest, and a tie to the even one. */
        uint64_t is_odd = (uint64_t)(scaled >> shift) & 1;
        uint64_t whole = (uint64_t)((scaled + ((wide)1 << (shift - 1)) - 1 + is_odd) >> shift);
        *rounded = (rounded_decimal){whole, exponent};
        if (whole < power_of_ten(digits)) return true;
    }
}

/* Splits a number under 10^8 in halves three times, within one word. The processor is little-endian. */
static void put_eight_digits(char *out, uint64_t value) {
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x7F0000007F;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0xF000F000F000F;
    uint64_t text = (tens | (twos - 10 * tens) << 8) + 0x3030303030303030;
    memcpy(out, &text, sizeof text);
}

static void put_digits(char out[MAX_DIGITS], uint64_t value) {
    const uint64_t eight_digits = 100000000;
    out[0] = (char)('0' + value / eight_digits / eight_digits);
    put_eight_digits(out + 1, value / eight_digits % eight_digits);
    put_eight_digits(out + 9, value % eight_digits);
}

char *relief_format_decimal(char *out, double value, int digits) {
    rounded_decimal rounded;
    if (!round_to_digits(fabs(value), digits, &rounded)) {
        USE_C_LOCALE;
        return out + snprintf(out, MAX_DECIMAL_BYTES, "%.*g", digits, value);
    }
    *out = '-';
    out += value < 0;
    uint64_t padded = rounded.whole * power_of_ten(MAX_DIGITS - digits);
    bool has_exponent = rounded.exponent < MIN_POSITIONAL;
    if (rounded.exponent < 0 && !has_exponent) {
        memset(out, '0', 1 - MIN_POSITIONAL);
        out[1] = '.';
        out += 1 - rounded.exponent;
        put_digits(out, padded);
        out += digits;
    } else {
        /* The digits before the point move one place to the left, to make room for it. */
        int before_point = has_exponent ? 1 : rounded.exponent + 1;
        put_digits(out + 1, padded);
        char moved = '.';
        for (int i = before_point; i >= 0; i--) {
            char next = out[i];
            out[i] = moved;
            moved = next;
        }
        out += digits + 1;
    }
    while (out[-1] == '0')
        out--;
    out -= out[-1] == '.';
    if (has_exponent) {
        *out++ = 'e';
        *out++ = '-';
        *out++ = (char)('0' - rounded.exponent / 10);
        *out++ = (char)('0' - rounded.exponent % 10);
    }
    *out = '\0';
    return out;
}

static const char *take_digits(const char *text, uint64_t *whole) {
    for (; *text >= '0' && *text <= '9'; text++)
        *whole = 10 * *whole + (uint64_t)(*text - '0');
    return text;
}

/* If the digits and the power of ten are both exact as doubles, one division rounds correctly (Clinger, 1990). */
bool relief_parse_plain_decimal(const char *text, double *value) {
    bool is_negative = *text == '-';
    const char *start = text + is_negative;
    uint64_t whole = 0;
    const char *point = take_digits(start, &whole);
    const char *fraction = point + (*point == '.');
    const char *end = take_digits(fraction, &whole);
    ptrdiff_t digits = (point - start) + (end - fraction);
    if (*end || digits == 0 || digits > MAX_PARSED || whole >> (MANTISSA_BITS + 1)) return false;
    double magnitude = (double)whole / (double)power_of_ten((int)(end - fraction));
    *value = is_negative ? -magnitude : magnitude;
    return true;
}
