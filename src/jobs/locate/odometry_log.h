/* What the odometry made of each scan of a recording, and the loops that were closed. */
#ifndef RELIEF_JOBS_LOCATE_ODOMETRY_LOG_H
#define RELIEF_JOBS_LOCATE_ODOMETRY_LOG_H

#include <jansson.h>
#include <relief/odometry.h>
#include <stdio.h>

#include "base/buffer.h"
#include "view/report_map.h"

enum { MOTION_AXES = 6 }; /* x, y, z, roll, pitch, yaw */

typedef struct logged_scan {
    double time;
    relief_scan_outcome outcome;
    bool is_placed;
    int points;
    float fit, rms;
    int weak_count;
    float weakness[MOTION_AXES]; /* the share of each axis that lies in the weak directions */
} logged_scan;

/* A struct of all zeros is the log of a recording whose poses were used as given. */
typedef struct odometry_log {
    buffer scans; /* of logged_scan */
    buffer loops; /* of closed_loop */
    size_t placed, weak, with_imu;
    size_t out_of_order; /* scans that are not listed, since their stamps did not rise */
    size_t outcomes[RELIEF_SCAN_OUTCOME_COUNT];
    int lidar; /* the sensor whose scans these are */
    bool is_refined;
    bool has_rejected_imu;
    double imu_offset; /* seconds that were added to its stamps */
    double imu_tilt;   /* radians by which a rejected IMU has left the frame off level, at most */
    bool is_level_doubtful;
    bool is_lost;          /* for good */
    relief_pose last_pose; /* of the last scan that was placed */
    relief_level_source level_source;
} odometry_log;

static inline size_t logged_scan_count(const odometry_log *log) { return log->scans.size / sizeof(logged_scan); }

relief_status relief_odometry_log_add(odometry_log *log, double time, const relief_odometry_result *result,
                                      relief_error *error);
relief_status relief_odometry_log_copy(odometry_log *copy, const odometry_log *log, relief_error *error);
void relief_odometry_log_free(odometry_log *log);

/* A file_writer for odometry.csv, whose context is the log. */
relief_status relief_write_odometry_log(FILE *file, const void *context, relief_error *error);

/* The facts for the report. They point into `loop_ends`, which the caller frees. */
relief_status relief_report_odometry(const odometry_log *log, found_poses *facts, buffer *loop_ends,
                                     relief_error *error);

/* The part of summary.json. */
json_t *relief_describe_odometry(const odometry_log *log);

/* Refuses poses whose frame is not level, with the cure. `lidar` is the name of the sensor that they come from. */
relief_status relief_check_level(const odometry_log *log, const char *lidar, relief_error *error);

/* What to mend if the poses seem wrong. NULL if they were given. */
const char *relief_advice_on_poses(const odometry_log *log);

/* Appends what to know of the IMU and the levelling, each between `before` and `after`. */
void relief_note_levelling(const odometry_log *log, const char *before, const char *after, relief_error *notes);

/* Appends a line for each thing that the user should know. */
void relief_note_odometry(const odometry_log *log, relief_error *notes);

#endif
