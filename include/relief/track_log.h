/* A log of readings and its track, as files. These calls are in librelief-io. One thread at a time may change a log. */
#ifndef RELIEF_TRACK_LOG_H
#define RELIEF_TRACK_LOG_H

#include <relief/track.h>

typedef struct relief_track_log {
    size_t count; /* of each of the three */
    relief_reading *readings;
    relief_estimate *estimates; /* for relief_track_filter or relief_track_smooth to fill in */
    double (*truth)[2];         /* metres: the true x and y at each reading; NaN where they are not known */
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

/* Creates a log from CSV with the columns t, range and bearing, and optionally sensor_x, sensor_y, sensor_yaw, true_x
 * and true_y. */
RELIEF_API relief_status relief_track_log_read(const char *path, relief_angle_unit angles, relief_track_log *log,
                                               relief_error *error);

/* Takes the truth from CSV with the columns t, x and y, in straight lines between its rows. */
RELIEF_API relief_status relief_track_log_read_truth(const char *path, relief_track_log *log, relief_error *error);

/* ---- Once the estimates are filled in ---- */

typedef struct relief_track_totals {
    size_t wild, restarts;
    double seconds;       /* from the first reading to the last */
    double sigma;         /* metres: the root mean square error that the covariances claim */
    double error;         /* metres: the one against the truth; NaN without it */
    double reading_error; /* metres: that of the readings themselves, wild ones too; NaN without the truth */
} relief_track_totals;

RELIEF_API relief_track_totals relief_track_log_sum_up(const relief_track_log *log);

/* Each writes one file whole or not at all: CSV with t,x,y,vx,vy,var_x,cov_xy,var_y; a PNG; or a web page. */
RELIEF_API relief_status relief_track_log_save(const relief_track_log *log, const char *path, relief_error *error);
RELIEF_API relief_status relief_track_log_save_picture(const relief_track_log *log, const char *title, const char *path,
                                                       relief_error *error);
RELIEF_API relief_status relief_track_log_save_page(const relief_track_log *log, const char *title, const char *path,
                                                    relief_error *error);

#endif
