/* Numbers for large tables. printf would follow the locale, and take longer than working the numbers out.
 * A row is written backwards: each call puts its number and `separator` before `end`, and returns the start. */
#ifndef RELIEF_FORMATS_COMMON_DIGITS_H
#define RELIEF_FORMATS_COMMON_DIGITS_H

#include <math.h>
#include <stdbool.h>

enum { LONGEST_NUMBER = 24 };

/* `value` must be finite, and have fewer than 19 digits with its decimals. */
static inline char *put_decimal(char *end, double value, int decimals, char separator) {
    double scale = 1;
    for (int place = 0; place < decimals; place++)
        scale *= 10;
    unsigned long long rest = (unsigned long long)llround(fabs(value) * scale);
    bool is_negative = value < 0 && rest;
    *--end = separator;
    for (int place = 0; rest || place <= decimals; place++, rest /= 10) {
        if (place == decimals && decimals) *--end = '.';
        *--end = (char)('0' + rest % 10);
    }
    if (is_negative) *--end = '-';
    return end;
}

#endif
