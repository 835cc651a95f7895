/* Reads a list of poses from text. */
#include "formats/poses/pose_file.h"

#include "base/pose.h"
#include "formats/text/text.h"

enum { POSE_COLUMNS = 8, MAX_FIELDS = 64 };

/* Metres. Two poses with one time that are closer than this are the same row, logged twice. */
#define REPEAT_TOLERANCE 1e-3

typedef struct pose_row {
    const char *fields[MAX_FIELDS];
    double values[MAX_FIELDS]; /* NaN for a field that is not a number */
    int field_count;
    int number_count;
} pose_row;

typedef struct column_order {
    int field_count;
    int field_of[POSE_COLUMNS]; /* for time, tx, ty, tz, qx, qy, qz and qw */
} column_order;

static pose_row split_row(text_rows *rows) {
    pose_row row = {0};
    while (row.field_count < MAX_FIELDS) {
        const char *field = relief_text_next_field(rows);
        if (!field) break;
        bool starts_comment = row.field_count >= POSE_COLUMNS && *field == '#';
        if (starts_comment) break;
        int i = row.field_count++;
        row.fields[i] = field;
        if (relief_parse_field(field, &row.values[i]))
            row.number_count++;
        else
            row.values[i] = NAN;
    }
    return row;
}

/* Returns -1 for an unknown name. */
static int column_named(const char *name) {
    static const char *const spellings[][POSE_COLUMNS] = {{"time", "tx", "ty", "tz", "qx", "qy", "qz", "qw"},
                                                          {"timestamp", "x", "y", "z", "q_x", "q_y", "q_z", "q_w"},
                                                          {"t", "px", "py", "pz", "ox", "oy", "oz", "w"}};
    for (int i = 0; i < LENGTH(spellings); i++)
        for (int column = 0; column < POSE_COLUMNS; column++)
            if (strcasecmp(name, spellings[i][column]) == 0) return column;
    return -1;
}

/* Changes `order` only if the header names every column. In a header of exactly eight fields, a field with an unknown
 * name keeps its usual meaning. The loop runs backwards, so that the first of two equal names wins. */
static void apply_header(const pose_row *header, column_order *order) {
    column_order found = {.field_count = header->field_count};
    int named_columns = 0; /* one bit for each */
    for (int field = header->field_count - 1; field >= 0; field--) {
        int column = column_named(header->fields[field]);
        if (column < 0 && header->field_count == POSE_COLUMNS) column = field;
        if (column < 0) continue;
        found.field_of[column] = field;
        named_columns |= 1 << column;
    }
    if (named_columns == (1 << POSE_COLUMNS) - 1) *order = found;
}

static relief_status parse_pose(const pose_row *row, const column_order *order, relief_pose *pose,
                                relief_error *error) {
    bool fits = row->field_count <= order->field_count;
    for (int column = 0; column < POSE_COLUMNS; column++)
        if (order->field_of[column] >= row->field_count) fits = false;
    if (!fits)
        return REFUSE(error, "found %d fields, but expected %d, with: time tx ty tz qx qy qz qw", row->field_count,
                      order->field_count);
    double values[POSE_COLUMNS];
    for (int column = 0; column < POSE_COLUMNS; column++) {
        int field = order->field_of[column];
        values[column] = row->values[field];
        if (!isfinite(values[column]))
            return REFUSE(error, "field %d, \"%.40s\", is not a finite number", field + 1, row->fields[field]);
    }
    *pose = (relief_pose){values[0], {values[1], values[2], values[3]}, {values[4], values[5], values[6], values[7]}};
    if (!is_unit_quaternion(pose->orientation)) return REFUSE(error, "qx qy qz qw are not a unit quaternion");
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

static relief_status read_rows(const char *path, buffer *text, bool times_are_rounded, pose_history *history,
                               relief_error *error) {
    text_rows rows;
    TRY(relief_text_open(path, text, &rows, error));
    column_order order = {POSE_COLUMNS, {0, 1, 2, 3, 4, 5, 6, 7}};
    while (relief_text_next_row(&rows)) {
        pose_row row = split_row(&rows);
        bool is_mostly_words = 2 * row.number_count <= min_int(row.field_count, POSE_COLUMNS);
        if (is_mostly_words && !pose_count(history)) {
            apply_header(&row, &order);
        } else if (!rows.is_comment) {
            relief_pose pose;
            TRY_AT(parse_pose(&row, &order, &pose, error), error, "%s:%zu", path, rows.line);
            TRY_AT(append_pose(history, &pose, times_are_rounded, error), error, "%s:%zu", path, rows.line);
        }
    }
    if (!pose_count(history)) return REFUSE(error, "%s: it has no row of the form: time tx ty tz qx qy qz qw", path);
    return RELIEF_OK;
}

relief_status relief_read_poses(const char *path, bool times_are_rounded, pose_history *history, relief_error *error) {
    buffer text = {0};
    relief_status status = read_rows(path, &text, times_are_rounded, history, error);
    relief_buffer_free(&text);
    return status;
}
