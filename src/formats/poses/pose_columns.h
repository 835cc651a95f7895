/* Works out which column of a pose file holds what, from its header or from the length of its rows. */
#ifndef RELIEF_FORMATS_POSES_POSE_COLUMNS_H
#define RELIEF_FORMATS_POSES_POSE_COLUMNS_H

#include "formats/text/column_names.h"

enum {
    MAX_POSE_FIELDS = 256, /* a table of ROS Odometry has 90 */

    /* The lengths of rows that need no header: a time, and then a position and a quaternion, or a matrix row by row. */
    QUATERNION_ROW = 8,
    MATRIX_3X4_ROW = 13,
    MATRIX_4X4_ROW = 17
};

typedef enum pose_value {
    POSE_TIME,
    POSE_NANOSECONDS, /* to add to the time */
    POSE_X,
    POSE_Y,
    POSE_Z,
    POSE_QX,
    POSE_QY,
    POSE_QZ,
    POSE_QW,
    POSE_ROLL,
    POSE_PITCH,
    POSE_YAW,
    POSE_ROTATION,                       /* nine values, row by row */
    POSE_BOTTOM_ROW = POSE_ROTATION + 9, /* the first three values of a 4 x 4 matrix's last row */
    POSE_VALUES = POSE_BOTTOM_ROW + 3
} pose_value;

typedef struct pose_fields {
    const char *text[MAX_POSE_FIELDS];
    int count;
} pose_fields;

typedef struct pose_columns {
    int field_count;
    int named_count;           /* of the values that a header names */
    int field_of[POSE_VALUES]; /* -1 for a value that the file lacks */
    const column_unit *unit_of[POSE_VALUES];
    pose_value orientation; /* POSE_QX, POSE_ROLL or POSE_ROTATION: the first value of the form in use */
    relief_error problem;   /* why the header cannot be trusted, or empty */
} pose_columns;

/* Any row of words may be given. A title names no columns, or too few. */
void relief_name_pose_columns(const pose_fields *header, pose_columns *columns);

/* Takes the units from a row under the header, such as "ms, mm, mm, mm". Returns false for any other row. */
bool relief_take_unit_row(const pose_fields *row, pose_columns *columns);

/* Returns the name of a value that is needed and has no column, or NULL. */
const char *relief_missing_pose_column(const pose_columns *columns);

/* Settles the columns at the first row of numbers. Those that the header does not name keep their usual meaning. */
relief_status relief_settle_pose_columns(pose_columns *columns, int field_count, relief_error *error);

#endif
