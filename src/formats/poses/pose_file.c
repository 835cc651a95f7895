/* Reads a list of poses from text. */
#include "formats/poses/pose_file.h"

#include "base/pose.h"
#include "formats/poses/pose_columns.h"
#include "formats/poses/pose_matrix.h"
#include "formats/text/text.h"

/* Metres. Two poses with one time that are closer than this are the same row, logged twice. */
#define REPEAT_TOLERANCE 1e-3

/* Radians. An angle without a unit that is larger than a whole turn is probably in degrees. */
#define MAX_PLAIN_ANGLE 6.3

typedef struct pose_reader {
    text_rows rows;
    buffer text;
    buffer row_copy;
    pose_columns columns;
    bool has_data;
    bool fields_hold_spaces; /* so only the separator ends one */
    bool times_are_rounded;
    pose_history *history;
} pose_reader;

/* ---- Rows ---- */

static void split_row(text_rows *rows, bool fields_hold_spaces, pose_fields *row) {
    bool by_separator = fields_hold_spaces && rows->separator != ' ';
    char *comment = strstr(rows->row, " # ");
    if (comment) *comment = '\0';
    for (row->count = 0; row->count < MAX_POSE_FIELDS; row->count++) {
        const char *field = by_separator ? relief_text_next_name(rows) : relief_text_next_field(rows);
        if (!field || (row->count >= QUATERNION_ROW && *field == '#')) break;
        row->text[row->count] = field;
    }
}

/* Splitting changes the text, so a row that may be read again is copied first. */
static relief_status split_copy(pose_reader *reader, bool fields_hold_spaces, pose_fields *row, relief_error *error) {
    text_rows copy = reader->rows;
    reader->row_copy.size = 0;
    TRY(relief_buffer_append(&reader->row_copy, copy.row, strlen(copy.row) + 1, error));
    copy.row = reader->row_copy.data;
    split_row(&copy, fields_hold_spaces, row);
    return RELIEF_OK;
}

static bool is_mostly_words(const pose_fields *row) {
    int numbers = 0;
    for (int field = 0; field < row->count; field++) {
        double value;
        if (relief_parse_field(row->text[field], &value)) numbers++;
    }
    return 2 * numbers <= min_int(row->count, QUATERNION_ROW);
}

/* ---- Headers ---- */

/* A row that was split at its spaces may start with a label, as in "Columns: t x y", and have units apart from their
 * names, as in "t [s] x [m]". The label is dropped, and each unit is joined to its name again. */
static void tidy_header(pose_fields *header) {
    int kept = 0;
    for (int field = 0; field < header->count; field++) {
        const char *text = header->text[field];
        if (kept && (*text == '[' || *text == '(')) {
            for (char *gap = strchr(header->text[kept - 1], '\0'); gap < text; gap++)
                *gap = ' ';
        } else if (*text && (text[strlen(text) - 1] == ':' || !text[strspn(text, "%/")])) {
            kept = 0;
        } else {
            header->text[kept++] = text;
        }
    }
    header->count = kept;
}

/* Of all rows of words before the data, the one that names the most columns is the header. */
static relief_status try_header(pose_reader *reader, bool fields_hold_spaces, relief_error *error) {
    pose_fields row;
    TRY(split_copy(reader, fields_hold_spaces, &row, error));
    if (reader->columns.named_count && relief_take_unit_row(&row, &reader->columns)) return RELIEF_OK;
    if (!fields_hold_spaces || reader->rows.separator == ' ') tidy_header(&row);
    pose_columns found;
    relief_name_pose_columns(&row, &found);
    if (found.named_count < reader->columns.named_count) return RELIEF_OK;
    reader->columns = found;
    reader->fields_hold_spaces = fields_hold_spaces && reader->rows.separator != ' ' && found.named_count > 1;
    return RELIEF_OK;
}

/* ---- Poses ---- */

static relief_status parse_values(const pose_fields *row, const pose_columns *columns, double values[POSE_VALUES],
                                  relief_error *error) {
    bool fits = row->count <= columns->field_count;
    for (int value = 0; value < POSE_VALUES; value++)
        if (columns->field_of[value] >= row->count) fits = false;
    if (!fits) return REFUSE(error, "found %d fields, but expected %d", row->count, columns->field_count);
    for (int value = 0; value < POSE_VALUES; value++) {
        int field = columns->field_of[value];
        values[value] = 0;
        if (field < 0) continue;
        if (!relief_parse_field(row->text[field], &values[value]) || !isfinite(values[value]))
            return REFUSE(error, "field %d, \"%.40s\", is not a finite number", field + 1, row->text[field]);
        if (value != POSE_TIME) values[value] = in_si_units(values[value], columns->unit_of[value]);
    }
    return RELIEF_OK;
}

static relief_status pose_of_matrix(const double values[POSE_VALUES], relief_pose *pose, relief_error *error) {
    double matrix[3][4];
    for (int row = 0; row < 3; row++) {
        memcpy(matrix[row], values + POSE_ROTATION + 3 * row, 3 * sizeof(double));
        matrix[row][3] = values[POSE_X + row];
    }
    if (length_of(vector_from(values + POSE_BOTTOM_ROW)) > BOTTOM_ROW_TOLERANCE)
        return REFUSE(error, "the matrix does not end with 0 0 0 1; write it row by row, and not column by column");
    if (relief_pose_of_matrix(matrix, pose, error) == RELIEF_OK) return RELIEF_OK;
    relief_error_append(error, "; if the columns are not a matrix row by row, name them in a header");
    return RELIEF_BAD_INPUT;
}

/* The angles turn about the fixed x, y and z axes, in that order, as in ROS. */
static relief_status orientation_of_angles(const double values[POSE_VALUES], const pose_columns *columns,
                                           double orientation[4], relief_error *error) {
    rotation turned = {.w = 1};
    for (int k = 0; k < 3; k++) {
        double angle = values[POSE_ROLL + k];
        if (!columns->unit_of[POSE_ROLL + k] && fabs(angle) > MAX_PLAIN_ANGLE)
            return REFUSE(
                error, "the angle %g is large for radians; state the units in the header, as in \"yaw [deg]\"", angle);
        turned = composed(rotation_exp(scaled(unit_axis(k), angle)), turned);
    }
    store_rotation(turned, orientation);
    return RELIEF_OK;
}

static relief_status parse_pose(const pose_fields *row, const pose_columns *columns, relief_pose *pose,
                                relief_error *error) {
    double values[POSE_VALUES];
    TRY(parse_values(row, columns, values, error));
    if (columns->orientation == POSE_ROTATION) {
        TRY(pose_of_matrix(values, pose, error));
    } else if (columns->orientation == POSE_ROLL) {
        TRY(orientation_of_angles(values, columns, pose->orientation, error));
    } else {
        memcpy(pose->orientation, values + POSE_QX, sizeof pose->orientation);
        if (!is_unit_quaternion(pose->orientation)) return REFUSE(error, "qx qy qz qw are not a unit quaternion");
    }
    memcpy(pose->position, values + POSE_X, sizeof pose->position);
    TRY(relief_time_in_seconds(values[POSE_TIME], columns->unit_of[POSE_TIME], &pose->time, error));
    pose->time += values[POSE_NANOSECONDS] / 1e9;
    return RELIEF_OK;
}

static relief_status append_pose(pose_history *history, const relief_pose *pose, bool times_are_rounded,
                                 relief_error *error) {
    const relief_pose *last = newest_pose(history);
    if (!last) history->first_time = pose->time;
    if (!last || pose->time > last->time) return relief_buffer_append(&history->poses, pose, sizeof *pose, error);
    if (pose->time < last->time) return REFUSE(error, "time runs backwards, from %.6f to %.6f", last->time, pose->time);
    if (times_are_rounded || metres_between(last, pose) < REPEAT_TOLERANCE) return RELIEF_OK;
    return REFUSE(error, "two different poses have the time %.6f; are the times rounded?", pose->time);
}

/* ---- The file ---- */

static relief_status read_row(pose_reader *reader, relief_error *error) {
    pose_fields row;
    if (!reader->has_data) {
        TRY(split_copy(reader, false, &row, error));
        if (is_mostly_words(&row)) {
            TRY(try_header(reader, false, error));
            return try_header(reader, true, error);
        }
    }
    if (reader->rows.is_comment) return RELIEF_OK;
    split_row(&reader->rows, reader->fields_hold_spaces, &row);
    if (!reader->has_data) TRY(relief_settle_pose_columns(&reader->columns, row.count, error));
    reader->has_data = true;
    relief_pose pose;
    TRY(parse_pose(&row, &reader->columns, &pose, error));
    return append_pose(reader->history, &pose, reader->times_are_rounded, error);
}

static relief_status read_rows(pose_reader *reader, const char *path, relief_error *cut, relief_error *error) {
    TRY(relief_text_open_log(path, &reader->text, &reader->rows, cut, error));
    while (relief_text_next_row(&reader->rows)) {
        relief_status status = read_row(reader, error);
        TRY(relief_text_check_row(&reader->rows, status, pose_count(reader->history), error));
    }
    if (pose_count(reader->history)) return RELIEF_OK;
    return REFUSE(error, "%s: it has no row of the form: time tx ty tz qx qy qz qw", path);
}

relief_status relief_read_poses(const char *path, bool times_are_rounded, pose_history *history, relief_error *cut,
                                relief_error *error) {
    pose_reader reader = {.times_are_rounded = times_are_rounded, .history = history};
    relief_status status = read_rows(&reader, path, cut, error);
    relief_buffer_free(&reader.text);
    relief_buffer_free(&reader.row_copy);
    return status;
}
