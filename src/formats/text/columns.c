#include "formats/text/columns.h"

#include "base/portable.h"
#include "formats/text/text.h"

enum { MOST_FIELDS = 256, LONGEST_NAME = 64 };
#define STRICT_TAB '\x1f' /* stands in for tabs, so that two in a row leave an empty cell and are not one blank */

typedef struct unit {
    quantity quantity;
    const char *names;
    double size, per; /* a division is exact where a product with 0.001 is not */
} unit;

static const unit units[] = {
    {QUANTITY_TIME, "s sec secs second seconds", 1, 1},
    {QUANTITY_TIME, "ms msec milliseconds", 1, 1e3},
    {QUANTITY_TIME, "us µs usec microseconds", 1, 1e6},
    {QUANTITY_TIME, "ns nsec nanoseconds", 1, 1e9},
    {QUANTITY_LENGTH, "m metre metres meter meters", 1, 1},
    {QUANTITY_LENGTH, "km", 1e3, 1},
    {QUANTITY_LENGTH, "cm", 1, 100},
    {QUANTITY_LENGTH, "mm", 1, 1e3},
    {QUANTITY_LENGTH, "ft feet", 0.3048, 1},
    {QUANTITY_ANGLE, "rad radian radians", 1, 1},
    {QUANTITY_ANGLE, "deg degree degrees °", PI, 180},
};

typedef struct fields {
    const char *text[MOST_FIELDS];
    int count;
} fields;

typedef struct place {
    int field, rank; /* -1 if the column is absent; of several that fit, the lowest rank wins */
    const unit *unit;
    bool has_strange_unit;
} place;

typedef struct reader {
    const wanted_column *wanted;
    int count;
    const char *start; /* of the text */
    place places[MOST_WANTED_COLUMNS];
    int width; /* fields in the header; 0 until there is one */
    char separator;
    int unknown_width; /* of the last row that might have been a header, and what it lacks */
    const char *lacking;
} reader;

static fields split_row(text_rows *rows, const char *start) {
    if (rows->separator == '\t') {
        while (rows->row > start && rows->row[-1] == '\t')
            rows->row--;
        for (char *tab = rows->row; (tab = strchr(tab, '\t'));)
            *tab = STRICT_TAB;
        rows->separator = STRICT_TAB;
    }
    fields row;
    for (row.count = 0; row.count < MOST_FIELDS; row.count++) {
        const char *text = rows->separator == ' ' ? relief_text_next_field(rows) : relief_text_next_name(rows);
        if (!text) break;
        row.text[row.count] = text;
    }
    return row;
}

/* Small letters, with one underscore between words: "Sensor X (m)" gives "sensor_x_m". */
static void plain_name(const char *text, char name[LONGEST_NAME]) {
    int length = 0;
    for (; *text && length < LONGEST_NAME - 1; text++) {
        if (!strchr(" _-./()[]\"'", *text))
            name[length++] = (char)(*text >= 'A' && *text <= 'Z' ? *text + 32 : *text);
        else if (length && name[length - 1] != '_')
            name[length++] = '_';
    }
    name[length - (length && name[length - 1] == '_')] = '\0';
}

/* Which of the words in `list` the first `length` letters of `name` are, or -1. */
static int rank_in(const char *list, const char *name, size_t length) {
    for (int rank = 0; *list; rank++) {
        size_t word = strcspn(list, " ");
        if (word == length && memcmp(list, name, length) == 0) return rank;
        list += word + (list[word] == ' ');
    }
    return -1;
}

static place place_of(const wanted_column *column, const char *name, int field) {
    int rank = rank_in(column->names, name, strlen(name));
    if (rank >= 0) return (place){.field = field, .rank = 2 * rank};
    const char *last = strrchr(name, '_');
    if (!last || (rank = rank_in(column->names, name, (size_t)(last - name))) < 0) return (place){.field = -1};
    for (const unit *u = units; u < units + LENGTH(units); u++)
        if (u->quantity == column->quantity && rank_in(u->names, last + 1, strlen(last + 1)) >= 0)
            return (place){.field = field, .rank = 2 * rank, .unit = u};
    return (place){.field = field, .rank = 2 * rank + 1, .has_strange_unit = true};
}

static int name_length(const char *names) { return (int)strcspn(names, " "); }

/* Takes the row as the header if it names every needed column. */
static relief_status try_header(reader *r, const fields *row, relief_error *error) {
    int twice = -1;
    for (int c = 0; c < r->count; c++) {
        place *best = &r->places[c];
        bool tied = false;
        *best = (place){.field = -1};
        for (int field = 0; field < row->count; field++) {
            char name[LONGEST_NAME];
            plain_name(row->text[field], name);
            place found = place_of(&r->wanted[c], name, field);
            if (found.field < 0 || (best->field >= 0 && found.rank > best->rank)) continue;
            tied = best->field >= 0 && found.rank == best->rank, *best = found;
        }
        if (tied) twice = best->field;
        if (best->field < 0 && r->wanted[c].need == COLUMN_NEEDED)
            return r->unknown_width = row->count, r->lacking = r->wanted[c].names, RELIEF_OK;
    }
    for (const place *p = r->places; p < r->places + r->count; p++)
        if (p->has_strange_unit)
            return REFUSE(error, "the unit of the column \"%.40s\" is not known", row->text[p->field]);
    if (twice >= 0) return REFUSE(error, "two columns mean \"%.40s\"; rename one", row->text[twice]);
    r->width = row->count;
    return RELIEF_OK;
}

static bool looks_like_data(const fields *row) {
    int numbers = 0;
    double value;
    for (int field = 0; field < row->count; field++)
        numbers += relief_parse_field(row->text[field], &value);
    return numbers >= 2 && 2 * numbers > row->count;
}

static relief_status assume_header(reader *r, const fields *row, relief_error *error) {
    if (r->lacking && r->unknown_width == row->count)
        return REFUSE(error, "the header above has no column named %.*s", name_length(r->lacking), r->lacking);
    int needed = 0, optional = 0;
    for (int c = 0; c < r->count; c++) {
        needed += r->wanted[c].need == COLUMN_NEEDED, optional += r->wanted[c].need == COLUMN_OPTIONAL;
        r->places[c] = (place){.field = c < row->count ? c : -1};
    }
    if (row->count != needed && row->count != needed + optional)
        return REFUSE(error, "found %d fields, but no header above that names the columns", row->count);
    r->width = row->count;
    return RELIEF_OK;
}

static relief_status parse_row(const reader *r, const fields *row, column_row *parsed, relief_error *error) {
    if (row->count > r->width && *row->text[r->width] != '#')
        return REFUSE(error, "found %d fields, but expected %d%s", row->count, r->width,
                      r->separator == ',' ? "; are there commas inside the numbers?" : "");
    /* Blanks cannot show which cell is the empty one. */
    if (row->count < r->width && r->separator == ' ')
        return REFUSE(error, "found %d fields, but expected %d", row->count, r->width);
    for (int c = 0; c < r->count; c++) {
        const place *p = &r->places[c];
        const char *text = p->field >= 0 && p->field < row->count ? row->text[p->field] : "",
                   *names = r->wanted[c].names;
        double value;
        bool is_number = *text && relief_parse_field(text, &value);
        bool may_lack =
            p->field < 0 || (r->wanted[c].need == COLUMN_MAY_BE_BLANK && (is_number ? isnan(value) : !*text));
        if (may_lack)
            value = NAN;
        else if (!*text)
            return REFUSE(error, "%.*s is missing", name_length(names), names);
        else if (!is_number || !isfinite(value))
            return REFUSE(error, "%.*s is \"%.40s\", which is not a finite number", name_length(names), names, text);
        parsed->values[c] = p->unit ? value * p->unit->size / p->unit->per : value, parsed->states_unit[c] = p->unit;
    }
    return RELIEF_OK;
}

static relief_status read_row(reader *r, text_rows *rows, column_row_taker *take, void *context, relief_error *error) {
    if (r->width && rows->is_comment) return RELIEF_OK;
    if (r->width) rows->separator = r->separator;
    r->separator = rows->separator;
    fields row = split_row(rows, r->start);
    if (!r->width) {
        if (rows->is_comment || !looks_like_data(&row)) return try_header(r, &row, error);
        TRY(assume_header(r, &row, error));
    }
    column_row parsed;
    TRY(parse_row(r, &row, &parsed, error));
    return take(&parsed, context, error);
}

static relief_status read_rows(const char *path, buffer *text, reader *r, column_row_taker *take, void *context,
                               relief_error *error) {
    text_rows rows;
    TRY(relief_text_open(path, text, &rows, error));
    r->start = rows.rest;
    while (relief_text_next_row(&rows))
        TRY_AT(read_row(r, &rows, take, context, error), error, "%s:%zu", path, rows.line);
    return RELIEF_OK;
}

relief_status relief_read_columns(const char *path, const wanted_column *wanted, int count, column_row_taker *take,
                                  void *context, relief_error *error) {
    buffer text = {0};
    reader r = {.wanted = wanted, .count = count};
    relief_status status = read_rows(path, &text, &r, take, context, error);
    relief_buffer_free(&text);
    return status;
}
