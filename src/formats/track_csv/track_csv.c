/* The columns of the tracker's CSV files, and the names that they may have. */
#include "formats/track_csv/track_csv.h"

#include <float.h>
#include <stdlib.h>

#include "base/portable.h"
#include "formats/text/columns.h"

/* Radians: a full turn, and room for noise. A larger angle without a unit is probably in degrees. */
#define MAX_UNSTATED_ANGLE 8

#define TIME_NAMES "t time timestamp stamp"

enum { TIME, RANGE, BEARING, SENSOR_X, SENSOR_Y, SENSOR_YAW, TRUE_X, TRUE_Y };

static const wanted_column reading_columns[] = {
    [TIME] = {TIME_NAMES, QUANTITY_TIME, COLUMN_NEEDED},
    [RANGE] = {"range distance rho r", QUANTITY_LENGTH, COLUMN_NEEDED},
    [BEARING] = {"bearing angle theta phi", QUANTITY_ANGLE, COLUMN_NEEDED},
    [SENSOR_X] = {"sensor_x sensorx", QUANTITY_LENGTH, COLUMN_OPTIONAL},
    [SENSOR_Y] = {"sensor_y sensory", QUANTITY_LENGTH, COLUMN_OPTIONAL},
    [SENSOR_YAW] = {"sensor_yaw sensoryaw", QUANTITY_ANGLE, COLUMN_OPTIONAL},
    [TRUE_X] = {"true_x truth_x x_true gt_x truex", QUANTITY_LENGTH, COLUMN_MAY_BE_BLANK},
    [TRUE_Y] = {"true_y truth_y y_true gt_y truey", QUANTITY_LENGTH, COLUMN_MAY_BE_BLANK},
};

static const wanted_column truth_columns[] = {
    {TIME_NAMES, QUANTITY_TIME, COLUMN_NEEDED},
    {"x true_x", QUANTITY_LENGTH, COLUMN_NEEDED},
    {"y true_y", QUANTITY_LENGTH, COLUMN_NEEDED},
};

typedef struct reading_reader {
    relief_angle_unit angles;
    double last_time;
    buffer *rows;
} reading_reader;

static double or_zero(double value) { return isnan(value) ? 0 : value; }

static relief_status read_angle(const column_row *row, int column, relief_angle_unit unit, double *radians,
                                relief_error *error) {
    *radians = or_zero(row->values[column]);
    if (row->states_unit[column]) return RELIEF_OK;
    if (unit == RELIEF_ANGLES_DEGREES) *radians = *radians * PI / 180;
    if (unit == RELIEF_ANGLES_UNSTATED && fabs(*radians) > MAX_UNSTATED_ANGLE)
        return REFUSE(error, "%s is %g, which is more than a turn in radians; say --degrees or --radians",
                      column == BEARING ? "bearing" : "sensor_yaw", *radians);
    return RELIEF_OK;
}

static relief_status add_reading(const column_row *row, void *context, relief_error *error) {
    reading_reader *reader = context;
    const double *values = row->values;
    if (isnan(values[SENSOR_X]) != isnan(values[SENSOR_Y]))
        return REFUSE(error, "the header above names only one of sensor_x and sensor_y");
    if (reader->rows->size == MAX_TRACK_READINGS * sizeof(reading_row))
        return REFUSE(error, "a log may have at most %d readings", MAX_TRACK_READINGS);
    reading_row added = {.reading = {.time = values[TIME],
                                     .range = values[RANGE],
                                     .sensor_x = or_zero(values[SENSOR_X]),
                                     .sensor_y = or_zero(values[SENSOR_Y])},
                         .truth = {values[TRUE_X], values[TRUE_Y]}};
    TRY(read_angle(row, BEARING, reader->angles, &added.reading.bearing, error));
    TRY(read_angle(row, SENSOR_YAW, reader->angles, &added.reading.sensor_yaw, error));
    TRY(relief_reading_check(&added.reading, reader->last_time, error));
    reader->last_time = values[TIME];
    return relief_buffer_append(reader->rows, &added, sizeof added, error);
}

relief_status relief_read_reading_csv(const char *path, relief_angle_unit angles, buffer *rows, relief_error *error) {
    reading_reader reader = {.angles = angles, .last_time = -INFINITY, .rows = rows};
    TRY(relief_read_columns(path, reading_columns, LENGTH(reading_columns), add_reading, &reader, error));
    return rows->size ? RELIEF_OK : REFUSE(error, "%s: it has no row of the form t,range,bearing", path);
}

typedef struct truth_reader {
    truth_visitor *visit;
    void *context;
    double last_time;
} truth_reader;

static relief_status visit_truth(const column_row *row, void *context, relief_error *error) {
    truth_reader *reader = context;
    truth_row truth = {row->values[0], {row->values[1], row->values[2]}};
    if (truth.time < reader->last_time)
        return REFUSE(error, "time runs backwards, from %.16g to %.16g", reader->last_time, truth.time);
    reader->last_time = truth.time;
    reader->visit(&truth, reader->context);
    return RELIEF_OK;
}

relief_status relief_read_truth_csv(const char *path, truth_visitor *visit, void *context, relief_error *error) {
    truth_reader reader = {visit, context, -INFINITY};
    return relief_read_columns(path, truth_columns, LENGTH(truth_columns), visit_truth, &reader, error);
}

/* The time is written with as few digits as give it back exactly, so that rows can be joined with the readings. */
static void write_exact_time(FILE *file, double time) {
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, time);
        if (strtod(text, NULL) == time) break;
    }
    fputs(text, file);
}

void relief_write_estimate_csv(FILE *file, const relief_estimate *estimates, size_t count) {
    fputs("t,x,y,vx,vy,var_x,cov_xy,var_y\n", file);
    for (const relief_estimate *estimate = estimates; estimate < estimates + count; estimate++) {
        write_exact_time(file, estimate->time);
        fprintf(file, ",%.15g,%.15g,%.15g,%.15g,%.15g,%.15g,%.15g\n", estimate->x, estimate->y, estimate->vx,
                estimate->vy, estimate->covariance[0][0], estimate->covariance[0][1], estimate->covariance[1][1]);
    }
}
