/* Numbers in named columns, with the units that their names state: "range_mm", "Bearing (deg)" or "t [ms]". */
#ifndef RELIEF_FORMATS_TEXT_COLUMNS_H
#define RELIEF_FORMATS_TEXT_COLUMNS_H

#include "base/error.h"

enum { MOST_WANTED_COLUMNS = 8 };

typedef enum quantity { QUANTITY_TIME, QUANTITY_LENGTH, QUANTITY_ANGLE } quantity;

typedef struct wanted_column {
    const char *names; /* parted by spaces; the first is the one for messages, and wins over the others */
    quantity quantity;
    enum { COLUMN_NEEDED, COLUMN_OPTIONAL, COLUMN_MAY_BE_BLANK } need;
} wanted_column;

typedef struct column_row {
    double values[MOST_WANTED_COLUMNS]; /* in seconds, metres and radians; NaN if absent */
    bool states_unit[MOST_WANTED_COLUMNS];
} column_row;

typedef relief_status column_row_taker(const column_row *row, void *context, relief_error *error);

/* Hands over each row in turn. A file with no header must have just the needed columns, in their order, or else those
 * and the optional ones. A failure's message names the file and line. */
relief_status relief_read_columns(const char *path, const wanted_column *wanted, int count, column_row_taker *take,
                                  void *context, relief_error *error);

#endif
