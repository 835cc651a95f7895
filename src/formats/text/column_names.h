/* The names of a table's columns, and the units that they state, as in "range_mm", "Bearing (deg)" or "t [ms]". */
#ifndef RELIEF_FORMATS_TEXT_COLUMN_NAMES_H
#define RELIEF_FORMATS_TEXT_COLUMN_NAMES_H

#include <string.h>

#include "base/error.h"

enum { MAX_COLUMN_NAME = 64 };

typedef enum quantity { QUANTITY_TIME, QUANTITY_LENGTH, QUANTITY_ANGLE, QUANTITY_TEXT } quantity;

/* The SI value is `value * numerator / denominator`. Dividing by 1000 rounds correctly, but multiplying by 0.001 does
 * not. */
typedef struct column_unit {
    quantity quantity;
    const char *names;
    double numerator;
    double denominator;
} column_unit;

/* Without a unit, the value stays as it is. */
static inline double in_si_units(double value, const column_unit *stated) {
    return stated ? value * stated->numerator / stated->denominator : value;
}

/* Returns NULL if `word` is no unit of that quantity. */
const column_unit *relief_find_unit(quantity measured, const char *word);

/* Makes lower-case words with one underscore between them: "Sensor X (m)" becomes "sensor_x_m". */
void relief_normalise_name(const char *text, char name[MAX_COLUMN_NAME]);

static inline int first_word_length(const char *words) { return (int)strcspn(words, " "); }

/* Returns the position in `words`, which has spaces between them, of the first `length` letters of `name`, or -1. */
int relief_find_word(const char *words, const char *name, size_t length);

static inline bool is_word_of(const char *words, const char *name) {
    return relief_find_word(words, name, strlen(name)) >= 0;
}

/* The last word of a normalised name. */
static inline const char *last_word(const char *name) {
    const char *underscore = strrchr(name, '_');
    return underscore ? underscore + 1 : name;
}

/* A column's name, split into what it holds and its unit. */
typedef struct column_name {
    char stem[MAX_COLUMN_NAME]; /* normalised */
    const column_unit *unit;    /* NULL if none is stated */
    bool has_unknown_unit;      /* it ends with something else in brackets */
} column_name;

column_name relief_parse_column_name(const char *text, quantity measured);

/* Returns how surely the column holds a measurement's time, where 0 is best, or -1 if it does not. */
int relief_rank_time_column(const column_name *name);

/* A time without a unit is in seconds, unless it is too large for that and is a date in ms, µs or ns since 1970. */
relief_status relief_time_in_seconds(double time, const column_unit *stated, double *seconds, relief_error *error);

#endif
