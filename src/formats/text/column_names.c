/* Normalises the names of columns, and finds their units. */
#include "formats/text/column_names.h"

#include <ctype.h>

#include "base/portable.h"

/* Seconds since 1970. No clock that counts seconds reaches the first. The others are the years 2001 and 2049. */
#define MAX_SECONDS 1e11
#define EARLIEST_DATE 1e9
#define LATEST_DATE 2.5e9

static const column_unit units[] = {
    {QUANTITY_TIME, "s sec secs second seconds", 1, 1},
    {QUANTITY_TIME, "ms msec milliseconds", 1, 1e3},
    {QUANTITY_TIME, "us µs usec microseconds", 1, 1e6},
    {QUANTITY_TIME, "ns nsec nsecs nanosec nanoseconds", 1, 1e9},
    {QUANTITY_LENGTH, "m metre metres meter meters", 1, 1},
    {QUANTITY_LENGTH, "km", 1e3, 1},
    {QUANTITY_LENGTH, "cm", 1, 100},
    {QUANTITY_LENGTH, "mm", 1, 1e3},
    {QUANTITY_LENGTH, "ft feet", 0.3048, 1},
    {QUANTITY_ANGLE, "rad radian radians", 1, 1},
    {QUANTITY_ANGLE, "deg degree degrees °", PI, 180},
};

void relief_normalise_name(const char *text, char name[MAX_COLUMN_NAME]) {
    int length = 0;
    for (; *text && length < MAX_COLUMN_NAME - 1; text++) {
        if (!strchr(" %_-./()[]\"'", *text))
            name[length++] = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
        else if (length && name[length - 1] != '_')
            name[length++] = '_';
    }
    if (length && name[length - 1] == '_') length--;
    name[length] = '\0';
}

int relief_find_word(const char *words, const char *name, size_t length) {
    for (int position = 0; *words; position++) {
        size_t word_length = (size_t)first_word_length(words);
        if (word_length == length && memcmp(words, name, length) == 0) return position;
        words += word_length;
        if (*words == ' ') words++;
    }
    return -1;
}

const column_unit *relief_find_unit(quantity measured, const char *word) {
    for (int i = 0; i < LENGTH(units); i++)
        if (units[i].quantity == measured && is_word_of(units[i].names, word)) return &units[i];
    return NULL;
}

/* Brackets may also hold an index, as in "q[0]", or name a clock. */
column_name relief_parse_column_name(const char *text, quantity measured) {
    column_name name = {0};
    relief_normalise_name(text, name.stem);
    char *underscore = strrchr(name.stem, '_');
    if (!underscore) return name;
    name.unit = relief_find_unit(measured, underscore + 1);

    const char *bracket = strpbrk(text, "([");
    char in_brackets[MAX_COLUMN_NAME];
    relief_normalise_name(bracket ? bracket : "", in_brackets);
    if (*in_brackets && !isdigit((unsigned char)*in_brackets) && strlen(in_brackets) < strlen(name.stem)) {
        name.stem[strlen(name.stem) - strlen(in_brackets) - 1] = '\0';
        /* A time's unit may be followed by its origin, as in "(seconds since start)". */
        if (measured == QUANTITY_TIME) *strchrnul(in_brackets, '_') = '\0';
        name.unit = relief_find_unit(measured, in_brackets);
        name.has_unknown_unit = !name.unit && !is_word_of("utc unix epoch gps ros", in_brackets);
    } else if (name.unit) {
        *underscore = '\0';
    }
    return name;
}

/* A table made from a ROS topic has both the message's own stamp and the time at which it was received. */
int relief_rank_time_column(const column_name *name) {
    static const char names[] = "time timestamp stamp t ts sec secs seconds";
    const char *last = last_word(name->stem);
    if (strstr(name->stem, "header_stamp")) return 0;
    if (is_word_of(names, name->stem) || strcmp(name->stem, "time_stamp") == 0) return 1;
    return is_word_of("time timestamp stamp", last) ? 2 : -1;
}

relief_status relief_time_in_seconds(double time, const column_unit *stated, double *seconds, relief_error *error) {
    *seconds = in_si_units(time, stated);
    if (fabs(*seconds) < MAX_SECONDS) return RELIEF_OK;
    for (int i = 0; i < LENGTH(units) && !stated; i++) {
        *seconds = in_si_units(time, &units[i]);
        if (units[i].quantity == QUANTITY_TIME && *seconds > EARLIEST_DATE && *seconds < LATEST_DATE) return RELIEF_OK;
    }
    return REFUSE(error, "the time %g is too large for seconds; state its unit in a header, as in \"time [ns]\"", time);
}
