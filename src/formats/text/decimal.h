/* Converts between doubles and decimal text, with the C library's results in the "C" locale, at several times its
 * speed. Only the usual numbers are done here, by exact arithmetic. */
#ifndef RELIEF_FORMATS_TEXT_DECIMAL_H
#define RELIEF_FORMATS_TEXT_DECIMAL_H

#include <stdbool.h>

enum { MAX_DECIMAL_BYTES = 48 }; /* that a call may write to, though a number is shorter */

/* Writes `value` as "%.*g" would with 1 to 17 `digits`, and returns the end, where a zero byte follows. */
char *relief_format_decimal(char *out, double value, int digits);

/* Like strtod, for a text that is all one number. False for any other text, and for a number with an exponent or too
 * many digits: leave those to strtod. */
bool relief_parse_plain_decimal(const char *text, double *value);

#endif
