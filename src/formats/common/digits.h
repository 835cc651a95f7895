/* Fast decimal output for large tables. printf follows the locale, and would take most of the time of writing a log.
 * A row is built from its end: each call writes a number and `separator` before `end`, and returns their start. */
#ifndef RELIEF_FORMATS_COMMON_DIGITS_H
#define RELIEF_FORMATS_COMMON_DIGITS_H

#include <math.h>
#include <stdbool.h>

enum { MAX_NUMBER_BYTES = 24 }; /* bytes that one call may write */

/* `value` must be finite. With its decimals it must have fewer than 19 digits. */
static inline char *put_decimal(char *end, double value, int decimals, char separator) {
    double scale = 1;
    for (int place = 0; place < decimals; place++)
        scale *= 10;
    unsigned long long rest = (unsigned long long)llround(fabs(value) * scale);
    bool is_negative = value < 0 && rest;
    *--end = separator;
    for (int place = 0; rest || place <= decimals; place++) {
        if (place == decimals && decimals) *--end = '.';
        *--end = (char)('0' + rest % 10);
        rest /= 10;
    }
    if (is_negative) *--end = '-';
    return end;
}

#endif
