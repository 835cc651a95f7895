/* Reads numbers from named columns. A name may state a unit, as in "range_mm", "Bearing (deg)" or "t [ms]". */
#ifndef RELIEF_FORMATS_TEXT_COLUMNS_H
#define RELIEF_FORMATS_TEXT_COLUMNS_H

#include "base/error.h"

enum { MOST_WANTED_COLUMNS = 8 };

typedef enum quantity { QUANTITY_TIME, QUANTITY_LENGTH, QUANTITY_ANGLE } quantity;

typedef struct wanted_column {
    const char *names; /* separated by spaces; an earlier name wins, and messages use the first */
    quantity quantity;
    enum { COLUMN_NEEDED, COLUMN_OPTIONAL, COLUMN_MAY_BE_BLANK } need;
} wanted_column;

typedef struct column_row {
    double values[MOST_WANTED_COLUMNS]; /* in seconds, metres and radians; NaN if absent */
    bool states_unit[MOST_WANTED_COLUMNS];
} column_row;

typedef relief_status column_row_taker(const column_row *row, void *context, relief_error *error);

/* Calls `take` for each row. A file with no header must hold the needed columns in order, followed by all the optional
 * ones or none of them. An error's message names the file and the line. */
relief_status relief_read_columns(const char *path, const wanted_column *wanted, int count, column_row_taker *take,
                                  void *context, relief_error *error);

#endif
