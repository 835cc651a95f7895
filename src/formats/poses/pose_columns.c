/* Recognises the names that tools give to a pose's columns. A name is taken as a group and an axis, so "tx", "p.x",
 * "p_RS_R_x [m]" and "field.pose.pose.position.x" all mean the same. */
#include "formats/poses/pose_columns.h"

#include <stdio.h>

#include "base/portable.h"

#define POSITION_WORDS "p t pos position trans translation loc location pose"
#define QUATERNION_WORDS "q o quat quaternion ori orient orientation rot rotation att"
#define MATRIX_LETTERS "rmtpa"

/* When several columns could hold a value, the one with the lowest rank does. Elements come last, since they may be
 * those of a covariance. */
enum { PLAIN_NAME, LONG_NAME, MATRIX_ELEMENT };

typedef struct meaning {
    int value; /* a pose_value, or -1 */
    int rank;
} meaning;

static const meaning NO_MEANING = {-1, 0};

static quantity quantity_of(int value) {
    if (value <= POSE_NANOSECONDS) return QUANTITY_TIME;
    if (value <= POSE_Z) return QUANTITY_LENGTH;
    return value >= POSE_ROLL && value <= POSE_YAW ? QUANTITY_ANGLE : QUANTITY_TEXT;
}

/* ---- One name ---- */

/* Returns the rank, or -1. EuRoC puts the group's letter first, and the names of frames after it. */
static int rank_group(const char *group, const char *words) {
    if (is_word_of(words, group)) return PLAIN_NAME;
    bool has_letter_first = group[0] && group[1] == '_' && relief_find_word(words, group, 1) >= 0;
    return has_letter_first || is_word_of(words, last_word(group)) ? LONG_NAME : -1;
}

/* Numbered parts count only where they start at 0. Then q0 is w by common custom, while q1 to q4 have none. */
static meaning meaning_of_axis(const char *stem, bool counts_from_zero) {
    char group[MAX_COLUMN_NAME];
    size_t length = strlen(stem) - 1;
    char axis = stem[length];
    if (length && stem[length - 1] == '_') length--;
    snprintf(group, sizeof group, "%.*s", (int)length, stem);
    int position_rank = *group ? rank_group(group, POSITION_WORDS) : PLAIN_NAME;
    int quaternion_rank = *group ? rank_group(group, QUATERNION_WORDS) : PLAIN_NAME;

    if (axis >= 'x' && axis <= 'z' && position_rank >= 0) return (meaning){POSE_X + axis - 'x', position_rank};
    if (axis >= 'x' && axis <= 'z' && quaternion_rank >= 0) return (meaning){POSE_QX + axis - 'x', quaternion_rank};
    if (axis == 'w' && quaternion_rank >= 0) return (meaning){POSE_QW, quaternion_rank};
    if (!counts_from_zero || !*group || axis < '0' || axis > '3') return NO_MEANING;
    if (quaternion_rank >= 0) return (meaning){axis == '0' ? POSE_QW : POSE_QX + axis - '1', quaternion_rank};
    return position_rank >= 0 && axis < '3' ? (meaning){POSE_X + axis - '0', position_rank} : NO_MEANING;
}

static int matrix_value(int row, int column) {
    if (row < 0 || row > 3 || column < 0 || column > 3 || (row == 3 && column == 3)) return -1;
    if (row == 3) return POSE_BOTTOM_ROW + column;
    return column == 3 ? POSE_X + row : POSE_ROTATION + 3 * row + column;
}

/* An element is a letter, a row and a column, as in "r12", "T_03" or "m[0][3]". */
static meaning meaning_of_element(const char *stem, bool counts_from_zero) {
    char letters[MAX_COLUMN_NAME];
    size_t length = 0;
    for (; *stem; stem++)
        if (*stem != '_') letters[length++] = *stem;
    if (length != 3 || !strchr(MATRIX_LETTERS, letters[0])) return NO_MEANING;
    char first = counts_from_zero ? '0' : '1';
    return (meaning){matrix_value(letters[1] - first, letters[2] - first), MATRIX_ELEMENT};
}

static meaning meaning_of(const char *text, bool counts_from_zero) {
    static const char *const angles[] = {"roll", "pitch", "yaw"};
    column_name name = relief_parse_column_name(text, QUANTITY_TIME);
    if (!*name.stem) return NO_MEANING;
    int time_rank = relief_rank_time_column(&name);
    if (time_rank >= 0) return (meaning){POSE_TIME, time_rank};

    name = relief_parse_column_name(text, QUANTITY_ANGLE);
    for (int k = 0; k < LENGTH(angles); k++)
        if (strcmp(last_word(name.stem), angles[k]) == 0)
            return (meaning){POSE_ROLL + k, strchr(name.stem, '_') ? LONG_NAME : PLAIN_NAME};

    name = relief_parse_column_name(text, QUANTITY_LENGTH);
    meaning element = meaning_of_element(name.stem, counts_from_zero);
    return element.value >= 0 ? element : meaning_of_axis(name.stem, counts_from_zero);
}

/* ---- A header ---- */

static bool ends_with_one_of(const char *text, const char *words) {
    char name[MAX_COLUMN_NAME];
    relief_normalise_name(text, name);
    return is_word_of(words, last_word(name));
}

/* Only the first element of a pose's own vector or matrix shows how they are numbered. */
static bool counts_from_zero(const pose_fields *header) {
    for (int field = 0; field < header->count; field++) {
        int value = meaning_of(header->text[field], true).value;
        if (meaning_of(header->text[field], false).value < 0 && (value == POSE_QW || value == POSE_ROTATION))
            return true;
    }
    return false;
}

static bool has_values(const pose_columns *columns, int first, int count) {
    for (int value = first; value < first + count; value++)
        if (columns->field_of[value] < 0) return false;
    return true;
}

static int size_of_form(pose_value first) {
    if (first == POSE_QX) return 4;
    return first == POSE_ROLL ? 3 : 9;
}

/* A file may hold the orientation twice. The other forms are then forgotten, so that nothing in them can matter. */
static void choose_orientation(pose_columns *columns) {
    static const pose_value forms[] = {POSE_QX, POSE_ROTATION, POSE_ROLL};
    columns->orientation = POSE_QX;
    for (int i = 0; i < LENGTH(forms); i++) {
        if (!has_values(columns, forms[i], size_of_form(forms[i]))) continue;
        columns->orientation = forms[i];
        int end = forms[i] == POSE_ROTATION ? POSE_VALUES : (int)forms[i] + size_of_form(forms[i]);
        for (int value = POSE_QX; value < POSE_VALUES; value++)
            if (value < (int)forms[i] || value >= end) columns->field_of[value] = -1;
        return;
    }
}

static void clear_columns(pose_columns *columns, int field_count) {
    *columns = (pose_columns){.field_count = field_count, .orientation = POSE_QX};
    for (int value = 0; value < POSE_VALUES; value++)
        columns->field_of[value] = -1;
}

/* `rival_of` gets a second field that fits a value just as well, or 0. */
static void match_fields(const pose_fields *header, pose_columns *columns, int rival_of[POSE_VALUES]) {
    int rank_of[POSE_VALUES] = {0};
    bool from_zero = counts_from_zero(header);
    for (int field = 0; field < header->count; field++) {
        meaning found = meaning_of(header->text[field], from_zero);
        if (found.value < 0) continue;
        /* In "x y z x y z w", the second three belong to the quaternion. */
        bool is_bare_axis = found.value >= POSE_X && found.value <= POSE_Z && !header->text[field][1];
        if (is_bare_axis && columns->field_of[found.value] >= 0) found.value += POSE_QX - POSE_X;

        if (columns->field_of[found.value] < 0 || found.rank < rank_of[found.value]) {
            columns->field_of[found.value] = field;
            rank_of[found.value] = found.rank;
            rival_of[found.value] = 0;
        } else if (found.rank == rank_of[found.value] && found.value != POSE_TIME) {
            rival_of[found.value] = field;
        }
    }
    int time = columns->field_of[POSE_TIME];
    if (time >= 0 && time + 1 < header->count && ends_with_one_of(header->text[time], "sec secs seconds") &&
        ends_with_one_of(header->text[time + 1], "nsec nsecs nanosec nanosecs nanoseconds"))
        columns->field_of[POSE_NANOSECONDS] = time + 1;
}

void relief_name_pose_columns(const pose_fields *header, pose_columns *columns) {
    int rival_of[POSE_VALUES] = {0};
    clear_columns(columns, header->count);
    match_fields(header, columns, rival_of);
    choose_orientation(columns);
    for (int value = 0; value < POSE_VALUES; value++) {
        if (columns->field_of[value] < 0) continue;
        columns->named_count++;
        const char *text = header->text[columns->field_of[value]];
        if (rival_of[value])
            relief_error_set(&columns->problem, "the columns \"%.40s\" and \"%.40s\" mean the same; rename one", text,
                             header->text[rival_of[value]]);
        if (quantity_of(value) == QUANTITY_TEXT || value == POSE_NANOSECONDS) continue;
        column_name name = relief_parse_column_name(text, quantity_of(value));
        columns->unit_of[value] = name.unit;
        if (name.has_unknown_unit)
            relief_error_set(&columns->problem, "the unit of the column \"%.40s\" is not known", text);
    }
}

bool relief_take_unit_row(const pose_fields *row, pose_columns *columns) {
    const column_unit *units[POSE_VALUES] = {0};
    for (int value = 0; value < POSE_VALUES; value++) {
        int field = columns->field_of[value];
        if (field < 0 || field >= row->count) continue;
        char name[MAX_COLUMN_NAME];
        relief_normalise_name(row->text[field], name);
        units[value] = relief_find_unit(quantity_of(value), name);
    }
    if (!units[POSE_X] || !units[POSE_Y] || !units[POSE_Z]) return false;
    for (int value = 0; value < POSE_VALUES; value++)
        if (units[value] && value != POSE_NANOSECONDS) columns->unit_of[value] = units[value];
    return true;
}

const char *relief_missing_pose_column(const pose_columns *columns) {
    static const char *const names[] = {"time", "", "x", "y", "z", "qx", "qy", "qz", "qw"};
    bool has_orientation = has_values(columns, columns->orientation, size_of_form(columns->orientation));
    for (int value = 0; value <= (has_orientation ? POSE_Z : POSE_QW); value++)
        if (value != POSE_NANOSECONDS && columns->field_of[value] < 0) return names[value];
    return NULL;
}

/* Gives the value that a field holds in a row without a header, or -1. */
static int usual_value(int field, int field_count) {
    if (field == 0) return POSE_TIME;
    return field_count == QUATERNION_ROW ? POSE_X + field - 1 : matrix_value((field - 1) / 4, (field - 1) % 4);
}

static void add_usual_columns(pose_columns *columns) {
    bool is_named[MAX_POSE_FIELDS] = {false};
    for (int value = 0; value < POSE_VALUES; value++)
        if (columns->field_of[value] >= 0) is_named[columns->field_of[value]] = true;
    for (int field = 0; field < columns->field_count; field++) {
        int value = usual_value(field, columns->field_count);
        if (value >= 0 && !is_named[field] && columns->field_of[value] < 0) columns->field_of[value] = field;
    }
    choose_orientation(columns);
}

/* A title may happen to hold a word such as "time" or "x", but hardly a part of a quaternion. */
static bool looks_like_title(const pose_columns *columns, int field_count) {
    if (!columns->named_count) return true;
    if (!relief_missing_pose_column(columns)) return false;
    if (columns->field_count != field_count) return true;
    for (int value = POSE_QX; value < POSE_VALUES; value++)
        if (columns->field_of[value] >= 0) return false;
    return !has_values(columns, POSE_X, 3) && !columns->unit_of[POSE_TIME];
}

relief_status relief_settle_pose_columns(pose_columns *columns, int field_count, relief_error *error) {
    bool is_title = looks_like_title(columns, field_count);
    if (is_title) clear_columns(columns, field_count);
    if (*columns->problem.message) return REFUSE(error, "in the header above, %s", columns->problem.message);
    bool has_usual_length =
        field_count == QUATERNION_ROW || field_count == MATRIX_3X4_ROW || field_count == MATRIX_4X4_ROW;
    if (has_usual_length && relief_missing_pose_column(columns)) add_usual_columns(columns);
    const char *missing = relief_missing_pose_column(columns);
    if (!missing) return RELIEF_OK;
    if (!is_title) return REFUSE(error, "the header above has no column for %s", missing);
    return REFUSE(error,
                  "found %d fields, but no header that names them. Without one, a row is time tx ty tz qx qy qz qw, or "
                  "a time and then a 3 x 4 or 4 x 4 matrix",
                  field_count);
}
