/* The tracker's tables in CSV: readings and true positions in, estimates out. */
#ifndef RELIEF_FORMATS_TRACK_CSV_TRACK_CSV_H
#define RELIEF_FORMATS_TRACK_CSV_TRACK_CSV_H

#include <relief/track_log.h>
#include <stdio.h>

#include "formats/track_csv/target_ids.h"

enum { MAX_TRACK_READINGS = 10000000 }; /* in one log, which is held in memory whole */

/* A row of a file of true positions has only `reading.time`, `truth` and `target`. */
typedef struct track_row {
    relief_reading reading;
    double truth[2]; /* x and y in metres; NaN if the row has none */
    size_t target;   /* an index into the table's ids; 0 if it has none */
} track_row;

/* The rows of a file, in its order. Time never runs backwards for one target. */
typedef struct track_table {
    buffer rows;
    target_ids ids;    /* empty if the file has no id column, or one that only counts its rows */
    size_t no_returns; /* rows with a range of 0, which are not among `rows` */
} track_table;

static inline size_t track_row_count(const track_table *table) { return table->rows.size / sizeof(track_row); }

/* Both fill a table that is all zeros, which must be freed even after a failure. `angles` is the unit of the columns
 * whose names state none. */
relief_status relief_read_reading_csv(const char *path, relief_angle_unit angles, track_table *table,
                                      relief_error *error);
relief_status relief_read_truth_csv(const char *path, track_table *table, relief_error *error);
void relief_track_table_free(track_table *table);

/* The caller sets the C locale, and checks the file for failed writes. `id` is NULL in a table without ids. */
void relief_write_estimate_header(FILE *file, bool has_ids);
void relief_write_estimate_row(FILE *file, const relief_estimate *estimate, const char *id);

#endif
