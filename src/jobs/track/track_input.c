/* Readings, and the truth to hold a track against, from CSV. */
#include <relief/track_log.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/portable.h"
#include "formats/text/columns.h"

enum { MOST_READINGS = 10000000 };
#define WIDEST_UNSTATED_ANGLE 8 /* radians: a turn from 0, and room for noise */
#define TIME_NAMES "t time timestamp stamp"

void relief_track_log_free(relief_track_log *log) {
    free(log->readings), free(log->estimates), free(log->truth);
    *log = (relief_track_log){0};
}

relief_status relief_track_log_create(size_t count, relief_track_log *log, relief_error *error) {
    *log = (relief_track_log){0};
    if (count < 1 || count > MOST_READINGS)
        return REFUSE(error, "a log has %zu readings, but must have from 1 to %d", count, MOST_READINGS);
    *log = (relief_track_log){count, calloc(count, sizeof *log->readings), calloc(count, sizeof *log->estimates),
                              calloc(count, sizeof *log->truth)};
    if (!log->readings || !log->estimates || !log->truth) return relief_track_log_free(log), OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        log->truth[i][0] = log->truth[i][1] = NAN;
    return RELIEF_OK;
}

enum { TIME, RANGE, BEARING, SENSOR_X, SENSOR_Y, SENSOR_YAW, TRUE_X, TRUE_Y };

static const wanted_column reading_columns[] = {
    {TIME_NAMES, QUANTITY_TIME, COLUMN_NEEDED},
    {"range distance rho r", QUANTITY_LENGTH, COLUMN_NEEDED},
    {"bearing angle theta phi", QUANTITY_ANGLE, COLUMN_NEEDED},
    {"sensor_x sensorx", QUANTITY_LENGTH, COLUMN_OPTIONAL},
    {"sensor_y sensory", QUANTITY_LENGTH, COLUMN_OPTIONAL},
    {"sensor_yaw sensoryaw", QUANTITY_ANGLE, COLUMN_OPTIONAL},
    {"true_x truth_x x_true gt_x truex", QUANTITY_LENGTH, COLUMN_MAY_BE_BLANK},
    {"true_y truth_y y_true gt_y truey", QUANTITY_LENGTH, COLUMN_MAY_BE_BLANK},
};

typedef struct logged {
    relief_reading reading;
    double truth[2];
} logged;

typedef struct gathering {
    relief_angle_unit angles;
    double last_time;
    buffer rows;
} gathering;

static double or_zero(double value) { return isnan(value) ? 0 : value; }

static relief_status angle_of(const column_row *row, int column, relief_angle_unit unit, double *angle,
                              relief_error *error) {
    *angle = or_zero(row->values[column]);
    if (row->states_unit[column]) return RELIEF_OK;
    if (unit == RELIEF_ANGLES_DEGREES) *angle = *angle * PI / 180;
    if (unit == RELIEF_ANGLES_UNSTATED && fabs(*angle) > WIDEST_UNSTATED_ANGLE)
        return REFUSE(error, "%s is %g, which is more than a turn in radians; say --degrees or --radians",
                      column == BEARING ? "bearing" : "sensor_yaw", *angle);
    return RELIEF_OK;
}

static relief_status take_reading(const column_row *row, void *context, relief_error *error) {
    gathering *g = context;
    const double *v = row->values;
    if (isnan(v[SENSOR_X]) != isnan(v[SENSOR_Y]))
        return REFUSE(error, "the header above names only one of sensor_x and sensor_y");
    if (g->rows.size == MOST_READINGS * sizeof(logged))
        return REFUSE(error, "a log may have at most %d readings", MOST_READINGS);
    logged next = {{v[TIME], v[RANGE], 0, or_zero(v[SENSOR_X]), or_zero(v[SENSOR_Y]), 0}, {v[TRUE_X], v[TRUE_Y]}};
    TRY(angle_of(row, BEARING, g->angles, &next.reading.bearing, error));
    TRY(angle_of(row, SENSOR_YAW, g->angles, &next.reading.sensor_yaw, error));
    TRY(relief_reading_check(&next.reading, g->last_time, error));
    g->last_time = v[TIME];
    return relief_buffer_append(&g->rows, &next, sizeof next, error);
}

static relief_status gather(const char *path, gathering *g, relief_track_log *log, relief_error *error) {
    TRY(relief_read_columns(path, reading_columns, LENGTH(reading_columns), take_reading, g, error));
    if (!g->rows.size) return REFUSE(error, "%s: it has no row of the form t,range,bearing", path);
    TRY(relief_track_log_create(g->rows.size / sizeof(logged), log, error));
    const logged *rows = g->rows.data;
    for (size_t i = 0; i < log->count; i++)
        log->readings[i] = rows[i].reading, memcpy(log->truth[i], rows[i].truth, sizeof rows[i].truth);
    return RELIEF_OK;
}

relief_status relief_track_log_read(const char *path, relief_angle_unit angles, relief_track_log *log,
                                    relief_error *error) {
    gathering g = {.angles = angles, .last_time = -INFINITY};
    *log = (relief_track_log){0};
    relief_status status = gather(path, &g, log, error);
    relief_buffer_free(&g.rows);
    return status;
}

typedef struct truth_walk {
    relief_track_log *log;
    size_t next, covered; /* readings */
    double last[3];       /* t, x and y; NaN before the first row */
} truth_walk;

static relief_status take_truth(const column_row *row, void *context, relief_error *error) {
    truth_walk *w = context;
    const double *v = row->values;
    if (v[0] < w->last[0]) return REFUSE(error, "time runs backwards, from %.16g to %.16g", w->last[0], v[0]);
    for (; w->next < w->log->count && w->log->readings[w->next].time <= v[0]; w->next++) {
        double early = v[0] - w->log->readings[w->next].time, *truth = w->log->truth[w->next];
        for (int axis = 1; axis <= 2; axis++)
            truth[axis - 1] = early > 0 ? v[axis] + early / (v[0] - w->last[0]) * (w->last[axis] - v[axis]) : v[axis];
        w->covered += !isnan(truth[0]);
    }
    memcpy(w->last, v, sizeof w->last);
    return RELIEF_OK;
}

relief_status relief_track_log_read_truth(const char *path, relief_track_log *log, relief_error *error) {
    static const wanted_column columns[] = {{TIME_NAMES, QUANTITY_TIME, COLUMN_NEEDED},
                                            {"x true_x", QUANTITY_LENGTH, COLUMN_NEEDED},
                                            {"y true_y", QUANTITY_LENGTH, COLUMN_NEEDED}};
    truth_walk walk = {log, .last = {NAN, NAN, NAN}};
    TRY(relief_read_columns(path, columns, LENGTH(columns), take_truth, &walk, error));
    return walk.covered ? RELIEF_OK : REFUSE(error, "%s: no rows of the form t,x,y span the time of any reading", path);
}
