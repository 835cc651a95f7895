#include "formats/poses/pose_file.h"

#include "base/pose.h"
#include "formats/text/text.h"

enum { COLUMNS = 8, MOST_FIELDS = 64 };

typedef struct pose_row {
    const char *fields[MOST_FIELDS];
    double values[MOST_FIELDS];
    int count, numbers;
} pose_row;

static pose_row split_row(text_rows *rows) {
    pose_row row = {0};
    for (const char *field; row.count < MOST_FIELDS && (field = relief_text_next_field(rows)); row.count++) {
        if (row.count >= COLUMNS && *field == '#') break;
        row.fields[row.count] = field;
        if (relief_parse_field(field, &row.values[row.count]))
            row.numbers++;
        else
            row.values[row.count] = NAN;
    }
    return row;
}

static int column_named(const char *name) {
    static const char *const names[][COLUMNS] = {{"time", "tx", "ty", "tz", "qx", "qy", "qz", "qw"},
                                                 {"timestamp", "x", "y", "z", "q_x", "q_y", "q_z", "q_w"},
                                                 {"t", "px", "py", "pz", "ox", "oy", "oz", "w"}};
    for (int k = 0; k < LENGTH(names) * COLUMNS; k++)
        if (strcasecmp(name, names[k / COLUMNS][k % COLUMNS]) == 0) return k % COLUMNS;
    return -1;
}

typedef struct layout {
    int fields, order[COLUMNS]; /* how many a row has, and which holds each part of a pose */
} layout;

/* With just eight columns, one whose name is not known keeps its usual meaning. */
static void follow_header(const pose_row *header, layout *columns) {
    layout found = {.fields = header->count};
    int seen = 0;
    for (int k = header->count - 1; k >= 0; k--) {
        int column = column_named(header->fields[k]);
        if (column < 0 && header->count == COLUMNS) column = k;
        if (column >= 0) found.order[column] = k, seen |= 1 << column;
    }
    if (seen == (1 << COLUMNS) - 1) *columns = found;
}

static relief_status add_pose(const pose_row *row, const layout *columns, bool times_are_rounded, pose_history *history,
                              relief_error *error) {
    const int *order = columns->order;
    bool complete = row->count <= columns->fields;
    for (int k = 0; k < COLUMNS; k++)
        complete &= order[k] < row->count;
    if (!complete)
        return REFUSE(error, "found %d fields, but expected %d, with: time tx ty tz qx qy qz qw", row->count,
                      columns->fields);
    double v[COLUMNS];
    for (int k = 0; k < COLUMNS; k++)
        if (!isfinite(v[k] = row->values[order[k]]))
            return REFUSE(error, "field %d, \"%.40s\", is not a finite number", order[k] + 1, row->fields[order[k]]);
    relief_pose pose = {v[0], {v[1], v[2], v[3]}, {v[4], v[5], v[6], v[7]}};
    if (!is_unit_quaternion(pose.orientation)) return REFUSE(error, "qx qy qz qw are not a unit quaternion");

    const relief_pose *last = newest_pose(history);
    if (!last) history->first_time = pose.time;
    if (!last || pose.time > last->time) return relief_buffer_append(&history->poses, &pose, sizeof pose, error);
    if (pose.time < last->time) return REFUSE(error, "time runs backwards, from %.6f to %.6f", last->time, pose.time);
    bool repeats = times_are_rounded || metres_between(last, &pose) < 1e-3;
    return repeats ? RELIEF_OK
                   : REFUSE(error, "two different poses have the time %.6f; are the times rounded?", pose.time);
}

static relief_status read_rows(const char *path, buffer *text, bool times_are_rounded, pose_history *history,
                               relief_error *error) {
    text_rows rows;
    TRY(relief_text_open(path, text, &rows, error));
    layout columns = {COLUMNS, {0, 1, 2, 3, 4, 5, 6, 7}};
    while (relief_text_next_row(&rows)) {
        pose_row row = split_row(&rows);
        bool is_heading = !pose_count(history) && 2 * row.numbers <= min_int(row.count, COLUMNS);
        if (is_heading)
            follow_header(&row, &columns);
        else if (!rows.is_comment)
            TRY_AT(add_pose(&row, &columns, times_are_rounded, history, error), error, "%s:%zu", path, rows.line);
    }
    return pose_count(history) ? RELIEF_OK
                               : REFUSE(error, "%s: it has no row of the form: time tx ty tz qx qy qz qw", path);
}

relief_status relief_read_poses(const char *path, bool times_are_rounded, pose_history *history, relief_error *error) {
    buffer text = {0};
    relief_status status = read_rows(path, &text, times_are_rounded, history, error);
    relief_buffer_free(&text);
    return status;
}
