/* The columns of the tracker's CSV files, and the names that they may have. */
#include "formats/track_csv/track_csv.h"

#include <float.h>
#include <stdlib.h>

#include "base/portable.h"
#include "formats/text/columns.h"
#include "formats/text/decimal.h"
#include "formats/text/text.h"
#include "formats/track_csv/look_alikes.h"

/* Radians: a full turn, and room for noise. A larger angle without a unit is probably in degrees. */
#define MAX_UNSTATED_ANGLE 8

#define TIME_NAMES "t time timestamp stamp"
#define ID_NAMES "target_id targetid track_id trackid object_id objectid id"

enum { TIME, RANGE, BEARING, SENSOR_X, SENSOR_Y, SENSOR_YAW, TRUE_X, TRUE_Y, ID };

static const wanted_column reading_columns[] = {
    [TIME] = {TIME_NAMES, QUANTITY_TIME, COLUMN_NEEDED},
    [RANGE] = {"range distance rho r", QUANTITY_LENGTH, COLUMN_NEEDED},
    [BEARING] = {"bearing angle theta phi", QUANTITY_ANGLE, COLUMN_NEEDED},
    [SENSOR_X] = {"sensor_x sensorx", QUANTITY_LENGTH, COLUMN_OPTIONAL},
    [SENSOR_Y] = {"sensor_y sensory", QUANTITY_LENGTH, COLUMN_OPTIONAL},
    [SENSOR_YAW] = {"sensor_yaw sensoryaw", QUANTITY_ANGLE, COLUMN_OPTIONAL},
    [TRUE_X] = {"true_x truth_x x_true gt_x truex", QUANTITY_LENGTH, COLUMN_MAY_BE_BLANK},
    [TRUE_Y] = {"true_y truth_y y_true gt_y truey", QUANTITY_LENGTH, COLUMN_MAY_BE_BLANK},
    [ID] = {ID_NAMES, QUANTITY_TEXT, COLUMN_MAY_BE_BLANK},
};

enum { TRUTH_TIME, TRUTH_X, TRUTH_Y, TRUTH_ID };

static const wanted_column truth_columns[] = {
    [TRUTH_TIME] = {TIME_NAMES, QUANTITY_TIME, COLUMN_NEEDED},
    [TRUTH_X] = {"x true_x", QUANTITY_LENGTH, COLUMN_NEEDED},
    [TRUTH_Y] = {"y true_y", QUANTITY_LENGTH, COLUMN_NEEDED},
    [TRUTH_ID] = {ID_NAMES, QUANTITY_TEXT, COLUMN_MAY_BE_BLANK},
};

typedef struct track_reader {
    track_table *table;
    relief_angle_unit angles;
    double last_time; /* for a table without ids */
} track_reader;

/* Refuses a column that is not read, if it looks like one that the table lacks. */
static relief_status check_unused_column(const char *name, const bool *is_present, relief_error *error) {
    static const struct {
        int column;
        const char *cure;
    } look_alikes[] = {
        [LIKE_SENSOR_POSITION] = {SENSOR_X, "the sensor's position, give that as sensor_x and sensor_y, in metres (or "
                                            "the target's as true_x and true_y)"},
        [LIKE_SENSOR_YAW] = {SENSOR_YAW,
                             "the way that the sensor faces, give that as sensor_yaw, anticlockwise from the x axis"},
        [LIKE_TARGET_ID] = {ID, "which target was seen, rename it to id"},
    };
    look_alike kind = relief_look_alike_of(name);
    if (kind == LIKE_NOTHING || is_present[look_alikes[kind].column]) return RELIEF_OK;
    return REFUSE(error, "the column \"%.40s\" is not known; if it says %s; if not, put ignore_ before its name", name,
                  look_alikes[kind].cure);
}

static relief_status check_time_order(double last_time, double time, relief_error *error) {
    return time < last_time ? REFUSE(error, "time runs backwards, from %.16g to %.16g", last_time, time) : RELIEF_OK;
}

/* `id` is NULL if the table has no such column. Each target has its own clock, so a file may be sorted by id. */
static relief_status append_row(track_reader *reader, track_row row, const char *id, relief_error *error) {
    track_table *table = reader->table;
    if (track_row_count(table) == MAX_TRACK_READINGS)
        return REFUSE(error, "a log may have at most %d readings", MAX_TRACK_READINGS);
    double *last_time = &reader->last_time;
    if (id) {
        if (!*id) return REFUSE(error, "id is missing");
        target_id *target;
        TRY(relief_target_ids_add(&table->ids, id, &target, error));
        target->rows++;
        row.target = target->index;
        last_time = &target->last_time;
    }
    TRY(check_time_order(*last_time, row.reading.time, error));
    *last_time = row.reading.time;
    return relief_buffer_append(&table->rows, &row, sizeof row, error);
}

/* If the id column only counts the rows, they all belong to one target. */
static relief_status drop_row_numbers(const char *path, track_table *table, relief_error *error) {
    if (!relief_target_ids_count_rows(&table->ids)) return RELIEF_OK;
    track_row *rows = table->rows.data;
    for (size_t i = 1; i < track_row_count(table); i++) {
        TRY_AT(check_time_order(rows[i - 1].reading.time, rows[i].reading.time, error), error, "%s: the row with id %s",
               path, target_id_at(&table->ids, i)->name);
        rows[i].target = 0;
    }
    relief_target_ids_free(&table->ids);
    return RELIEF_OK;
}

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
    track_reader *reader = context;
    const double *values = row->values;
    if (isnan(values[SENSOR_X]) != isnan(values[SENSOR_Y]))
        return REFUSE(error, "the header above names only one of sensor_x and sensor_y");
    /* Sensors write a range of 0 when nothing answered. The rest of such a row is often zeros too. */
    if (values[RANGE] == 0) {
        reader->table->no_returns++;
        return RELIEF_OK;
    }
    track_row added = {.reading = {.time = values[TIME],
                                   .range = values[RANGE],
                                   .sensor_x = or_zero(values[SENSOR_X]),
                                   .sensor_y = or_zero(values[SENSOR_Y])},
                       .truth = {values[TRUE_X], values[TRUE_Y]}};
    TRY(read_angle(row, BEARING, reader->angles, &added.reading.bearing, error));
    TRY(read_angle(row, SENSOR_YAW, reader->angles, &added.reading.sensor_yaw, error));
    TRY(relief_reading_check(&added.reading, -INFINITY, error));
    return append_row(reader, added, row->texts[ID], error);
}

relief_status relief_read_reading_csv(const char *path, relief_angle_unit angles, track_table *table,
                                      relief_error *error) {
    track_reader reader = {.table = table, .angles = angles, .last_time = -INFINITY};
    TRY(relief_read_checked_columns(path, reading_columns, LENGTH(reading_columns), check_unused_column, add_reading,
                                    &reader, error));
    if (track_row_count(table)) return drop_row_numbers(path, table, error);
    if (table->no_returns) return REFUSE(error, "%s: every range is 0, which means no return", path);
    return REFUSE(error, "%s: it has no row of the form t,range,bearing", path);
}

static relief_status add_truth(const column_row *row, void *reader, relief_error *error) {
    track_row added = {.reading.time = row->values[TRUTH_TIME], .truth = {row->values[TRUTH_X], row->values[TRUTH_Y]}};
    return append_row(reader, added, row->texts[TRUTH_ID], error);
}

relief_status relief_read_truth_csv(const char *path, track_table *table, relief_error *error) {
    track_reader reader = {.table = table, .last_time = -INFINITY};
    TRY(relief_read_columns(path, truth_columns, LENGTH(truth_columns), add_truth, &reader, error));
    return drop_row_numbers(path, table, error);
}

void relief_track_table_free(track_table *table) {
    relief_buffer_free(&table->rows);
    relief_target_ids_free(&table->ids);
}

/* The time is written with as few digits as give it back exactly, so that rows can be joined with the readings. */
static char *put_exact_time(char *out, double time) {
    for (int digits = DBL_DIG;; digits++) {
        char *end = relief_format_decimal(out, time, digits);
        double parsed;
        if (digits == DBL_DECIMAL_DIG || (relief_parse_number(out, &parsed) && parsed == time)) return end;
    }
}

/* An id that holds a comma, a quote or a comment's mark is quoted, as RFC 4180 says. */
static void write_id(FILE *file, const char *id) {
    bool needs_quotes = strpbrk(id, ",\"#");
    if (needs_quotes) fputc('"', file);
    for (; *id; id++) {
        if (*id == '"') fputc('"', file);
        fputc(*id, file);
    }
    if (needs_quotes) fputc('"', file);
}

/* The id comes last, so that every other column has the same place with it and without it. */
void relief_write_estimate_header(FILE *file, bool has_ids) {
    fprintf(file, "t,x,y,vx,vy,var_x,cov_xy,var_y%s\n", has_ids ? ",id" : "");
}

void relief_write_estimate_row(FILE *file, const relief_estimate *estimate, const char *id) {
    const double values[] = {estimate->x,
                             estimate->y,
                             estimate->vx,
                             estimate->vy,
                             estimate->covariance[0][0],
                             estimate->covariance[0][1],
                             estimate->covariance[1][1]};
    char text[(1 + LENGTH(values)) * MAX_DECIMAL_BYTES];
    char *end = put_exact_time(text, estimate->time);
    for (int i = 0; i < LENGTH(values); i++) {
        *end = ',';
        end = relief_format_decimal(end + 1, values[i], DBL_DIG);
    }
    fwrite(text, 1, (size_t)(end - text), file);
    if (id) {
        fputc(',', file);
        write_id(file, id);
    }
    fputc('\n', file);
}
