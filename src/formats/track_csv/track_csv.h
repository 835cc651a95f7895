/* The tracker's tables in CSV: readings and true positions in, estimates out. */
#ifndef RELIEF_FORMATS_TRACK_CSV_TRACK_CSV_H
#define RELIEF_FORMATS_TRACK_CSV_TRACK_CSV_H

#include <relief/track_log.h>
#include <stdio.h>

#include "base/buffer.h"

enum { MAX_TRACK_READINGS = 10000000 }; /* in one log, which is held in memory whole */

typedef struct reading_row {
    relief_reading reading;
    double truth[2]; /* x and y in metres; NaN if the row has none */
} reading_row;

/* Adds a reading_row to `rows` for each row of the file. `angles` is the unit of the columns whose names state none. */
relief_status relief_read_reading_csv(const char *path, relief_angle_unit angles, buffer *rows, relief_error *error);

typedef struct truth_row {
    double time;        /* seconds */
    double position[2]; /* metres */
} truth_row;

typedef void truth_visitor(const truth_row *row, void *context);

/* Visits the rows in turn, and refuses a time that runs backwards. */
relief_status relief_read_truth_csv(const char *path, truth_visitor *visit, void *context, relief_error *error);

/* The caller sets the C locale, and checks the file for failed writes. */
void relief_write_estimate_csv(FILE *file, const relief_estimate *estimates, size_t count);

#endif
