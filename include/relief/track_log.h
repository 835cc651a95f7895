/* A log of readings and its track, as files. These calls are in librelief-io. One thread at a time may change a log. */
#ifndef RELIEF_TRACK_LOG_H
#define RELIEF_TRACK_LOG_H

#include <relief/track.h>

enum { RELIEF_TRACK_ID_BYTES = 64 };

typedef struct relief_track_target {
    char id[RELIEF_TRACK_ID_BYTES];
    size_t first, count; /* its readings, which lie together in the log */
} relief_track_target;

typedef struct relief_track_log {
    size_t count; /* of readings, of estimates and of true positions */
    relief_reading *readings;
    relief_estimate *estimates; /* for relief_track_log_estimate to fill in */
    double (*truth)[2];         /* metres: the true x and y at each reading; NaN where they are not known */
    size_t no_returns;          /* rows of the file whose range was 0; they are not readings */

    /* These are 0 and NULL unless the file had an id column. */
    size_t target_count;
    relief_track_target *targets; /* in the order in which they first appear */
    size_t *file_order;           /* for each row of the file, the index of its reading */
} relief_track_log;

/* Room for `count` readings, with no truth. */
RELIEF_API relief_status relief_track_log_create(size_t count, relief_track_log *log, relief_error *error);

/* Safe on a log of all zeros, and on one that could not be created or read. */
RELIEF_API void relief_track_log_free(relief_track_log *log);

/* The unit of angles whose column does not name one. */
typedef enum relief_angle_unit {
    RELIEF_ANGLES_UNSTATED, /* radians, but one of well over a turn is refused, since it may be in degrees */
    RELIEF_ANGLES_RADIANS,
    RELIEF_ANGLES_DEGREES
} relief_angle_unit;

/* Creates a log from CSV with the columns t, range and bearing, and optionally sensor_x, sensor_y, sensor_yaw, true_x,
 * true_y and id. A column that only looks like the sensor's pose or an id is refused. */
RELIEF_API relief_status relief_track_log_read(const char *path, relief_angle_unit angles, relief_track_log *log,
                                               relief_error *error);

/* Takes the truth from CSV with the columns t, x and y, in straight lines between its rows. For several targets
 * it needs an id column too. */
RELIEF_API relief_status relief_track_log_read_truth(const char *path, relief_track_log *log, relief_error *error);

/* A log without ids has one track, and a log with ids has one for each target. */
RELIEF_API size_t relief_track_log_tracks(const relief_track_log *log);

/* One of those tracks, as a log without ids. It shares the memory of `log`, so do not free it. */
RELIEF_API relief_track_log relief_track_log_track(const relief_track_log *log, size_t track);

/* Fills in the estimates of every track, with relief_track_smooth or else relief_track_filter. */
RELIEF_API relief_status relief_track_log_estimate(const relief_track_config *config, bool smooth,
                                                   relief_track_log *log, relief_error *error);

/* ---- Once the estimates are filled in ---- */

typedef struct relief_track_totals {
    size_t wild, restarts;
    double seconds;       /* from the first reading to the last */
    double sigma;         /* metres: the root mean square error that the covariances claim */
    double error;         /* metres: the one against the truth; NaN without it */
    double reading_error; /* metres: that of the readings themselves, wild ones too; NaN without the truth */
} relief_track_totals;

RELIEF_API relief_track_totals relief_track_log_sum_up(const relief_track_log *log);

/* Each writes one file whole or not at all: CSV with t,x,y,vx,vy,var_x,cov_xy,var_y and any id, in the
 * order of the file's rows; a PNG; or a web page. */
RELIEF_API relief_status relief_track_log_save(const relief_track_log *log, const char *path, relief_error *error);
RELIEF_API relief_status relief_track_log_save_picture(const relief_track_log *log, const char *title, const char *path,
                                                       relief_error *error);
RELIEF_API relief_status relief_track_log_save_page(const relief_track_log *log, const char *title, const char *path,
                                                    relief_error *error);

#endif
