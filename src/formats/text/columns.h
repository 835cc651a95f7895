/* Reads numbers from named columns. A name may state a unit, as in "range_mm", "Bearing (deg)" or "t [ms]". */
#ifndef RELIEF_FORMATS_TEXT_COLUMNS_H
#define RELIEF_FORMATS_TEXT_COLUMNS_H

#include "formats/text/column_names.h"

enum { MAX_WANTED_COLUMNS = 9 };

typedef struct wanted_column {
    const char *names; /* separated by spaces; an earlier name wins, and messages use the first */
    quantity quantity;
    enum { COLUMN_NEEDED, COLUMN_OPTIONAL, COLUMN_MAY_BE_BLANK } need;
} wanted_column;

typedef struct column_row {
    double values[MAX_WANTED_COLUMNS];     /* in seconds, metres and radians; NaN if absent */
    const char *texts[MAX_WANTED_COLUMNS]; /* the cell of a QUANTITY_TEXT column; NULL if absent */
    bool states_unit[MAX_WANTED_COLUMNS];
} column_row;

typedef relief_status row_callback(const column_row *row, void *context, relief_error *error);

/* Calls `take` for each row. A file with no header must hold the needed columns in order, followed by all the optional
 * ones or none of them. An error's message names the file and the line. */
relief_status relief_read_columns(const char *path, const wanted_column *wanted, int count, row_callback *take,
                                  void *context, relief_error *error);

/* `is_present` says, for each wanted column, whether the header has it. */
typedef relief_status unused_column_check(const char *name, const bool *is_present, relief_error *error);

/* The same, and also lets `check` refuse each name in the header that is not read. */
relief_status relief_read_checked_columns(const char *path, const wanted_column *wanted, int count,
                                          unused_column_check *check, row_callback *take, void *context,
                                          relief_error *error);

/* Gives a header's text as a normalised name. */
typedef void column_namer(const char *text, char name[MAX_COLUMN_NAME]);

/* The same for a recorder's log, whose names need more than normalising. `cut` is as for relief_text_open_log. */
relief_status relief_read_log_columns(const char *path, const wanted_column *wanted, int count, column_namer *name,
                                      row_callback *take, void *context, relief_error *cut, relief_error *error);

#endif
