/* Finds the header of a table, matches its names to the wanted columns, and converts the rows to SI units. */
#include "formats/text/columns.h"

#include "base/portable.h"
#include "formats/text/text.h"

enum { MAX_FIELDS = 256 };

/* Tabs are replaced by this byte. Two tabs in a row then enclose an empty cell, and do not count as one blank. */
#define TAB_SUBSTITUTE '\x1f'

typedef struct field_list {
    const char *text[MAX_FIELDS];
    int count;
} field_list;

/* Says which field of a row holds a wanted column. */
typedef struct column_match {
    int field;               /* -1 if the column is absent */
    int rank;                /* when several fields match, the lowest rank wins */
    const column_unit *unit; /* NULL if the name states none */
    bool has_unknown_unit;
} column_match;

static const column_match NO_MATCH = {.field = -1};

typedef struct table_reader {
    const wanted_column *wanted;
    int wanted_count;
    unused_column_check *check_unused; /* may be NULL */
    column_namer *name;
    relief_error *cut; /* may be NULL */
    row_callback *take;
    void *context;
    const char *text_start;

    column_match matches[MAX_WANTED_COLUMNS];
    int width; /* fields in a row; 0 until the header or the first data row was read */
    char separator;

    /* These describe the last row that was tried as a header and lacked a column. */
    int rejected_width;
    const char *missing_names;
} table_reader;

static field_list split_row(text_rows *rows, const char *text_start) {
    if (rows->separator == '\t') {
        /* Leading tabs were skipped as blanks, but here they are empty cells. */
        while (rows->row > text_start && rows->row[-1] == '\t')
            rows->row--;
        for (char *tab = strchr(rows->row, '\t'); tab; tab = strchr(tab, '\t'))
            *tab = TAB_SUBSTITUTE;
        rows->separator = TAB_SUBSTITUTE;
    }
    field_list row;
    for (row.count = 0; row.count < MAX_FIELDS; row.count++) {
        const char *text = rows->separator == ' ' ? relief_text_next_field(rows) : relief_text_next_name(rows);
        if (!text) break;
        row.text[row.count] = text;
    }
    return row;
}

/* A name with an unknown unit ranks just behind the same name with a known one. */
static column_match match_name(const wanted_column *column, const char *name, int field) {
    int position = relief_find_word(column->names, name, strlen(name));
    if (position >= 0) return (column_match){.field = field, .rank = 2 * position};

    const char *underscore = strrchr(name, '_');
    if (!underscore || column->quantity == QUANTITY_TEXT) return NO_MATCH;
    position = relief_find_word(column->names, name, (size_t)(underscore - name));
    if (position < 0) return NO_MATCH;
    const column_unit *stated = relief_find_unit(column->quantity, underscore + 1);
    if (stated) return (column_match){.field = field, .rank = 2 * position, .unit = stated};
    return (column_match){.field = field, .rank = 2 * position + 1, .has_unknown_unit = true};
}

/* Sets `is_ambiguous` if two fields match equally well. */
static column_match best_match(const table_reader *reader, const wanted_column *column, const field_list *header,
                               bool *is_ambiguous) {
    column_match best = NO_MATCH;
    *is_ambiguous = false;
    for (int field = 0; field < header->count; field++) {
        char name[MAX_COLUMN_NAME];
        reader->name(header->text[field], name);
        column_match match = match_name(column, name, field);
        if (match.field < 0 || (best.field >= 0 && match.rank > best.rank)) continue;
        *is_ambiguous = best.field >= 0 && match.rank == best.rank;
        best = match;
    }
    return best;
}

static relief_status check_unused_names(const table_reader *reader, const field_list *header, relief_error *error) {
    bool is_present[MAX_WANTED_COLUMNS] = {false};
    bool is_used[MAX_FIELDS] = {false};
    for (int i = 0; i < reader->wanted_count; i++) {
        is_present[i] = reader->matches[i].field >= 0;
        if (is_present[i]) is_used[reader->matches[i].field] = true;
    }
    for (int field = 0; field < header->count; field++)
        if (!is_used[field]) TRY(reader->check_unused(header->text[field], is_present, error));
    return RELIEF_OK;
}

/* Takes the row as the header if it names every needed column. Any other row is a title, and is ignored. */
static relief_status try_header(table_reader *reader, const field_list *row, relief_error *error) {
    int ambiguous_field = -1;
    for (int i = 0; i < reader->wanted_count; i++) {
        bool is_ambiguous;
        reader->matches[i] = best_match(reader, &reader->wanted[i], row, &is_ambiguous);
        if (is_ambiguous) ambiguous_field = reader->matches[i].field;
        if (reader->matches[i].field < 0 && reader->wanted[i].need == COLUMN_NEEDED) {
            reader->rejected_width = row->count;
            reader->missing_names = reader->wanted[i].names;
            return RELIEF_OK;
        }
    }
    for (int i = 0; i < reader->wanted_count; i++)
        if (reader->matches[i].has_unknown_unit)
            return REFUSE(error, "the unit of the column \"%.40s\" is not known", row->text[reader->matches[i].field]);
    if (ambiguous_field >= 0)
        return REFUSE(error, "two columns mean \"%.40s\"; rename one", row->text[ambiguous_field]);
    if (reader->check_unused) TRY(check_unused_names(reader, row, error));
    reader->width = row->count;
    return RELIEF_OK;
}

/* A data row holds at least two numbers, and more numbers than words. */
static bool looks_like_data(const field_list *row) {
    int numbers = 0;
    for (int field = 0; field < row->count; field++) {
        double value;
        if (relief_parse_field(row->text[field], &value)) numbers++;
    }
    return numbers >= 2 && 2 * numbers > row->count;
}

/* With no header, the columns are taken in the order in which they are wanted. */
static relief_status use_default_order(table_reader *reader, const field_list *row, relief_error *error) {
    const char *missing = reader->missing_names;
    if (missing && reader->rejected_width == row->count)
        return REFUSE(error, "the header above has no column named %.*s", first_word_length(missing), missing);
    int needed = 0;
    int optional = 0;
    for (int i = 0; i < reader->wanted_count; i++) {
        if (reader->wanted[i].need == COLUMN_NEEDED) needed++;
        if (reader->wanted[i].need == COLUMN_OPTIONAL) optional++;
        reader->matches[i] = i < row->count ? (column_match){.field = i} : NO_MATCH;
    }
    if (row->count != needed && row->count != needed + optional)
        return REFUSE(error, "found %d fields, but no header above that names the columns", row->count);
    reader->width = row->count;
    return RELIEF_OK;
}

static relief_status parse_cell(const wanted_column *column, const char *text, double *value, relief_error *error) {
    int name_length = first_word_length(column->names);
    *value = NAN;
    if (!*text && column->need == COLUMN_MAY_BE_BLANK) return RELIEF_OK;
    if (!*text) return REFUSE(error, "%.*s is missing", name_length, column->names);
    bool is_number = relief_parse_field(text, value);
    if (is_number && isfinite(*value)) return RELIEF_OK;
    if (is_number && isnan(*value) && column->need == COLUMN_MAY_BE_BLANK) return RELIEF_OK;
    return REFUSE(error, "%.*s is \"%.40s\", which is not a finite number", name_length, column->names, text);
}

static relief_status parse_row(const table_reader *reader, const field_list *row, column_row *parsed,
                               relief_error *error) {
    if (row->count > reader->width && *row->text[reader->width] != '#')
        return REFUSE(error, "found %d fields, but expected %d%s", row->count, reader->width,
                      reader->separator == ',' ? "; are there commas inside the numbers?" : "");
    /* With spaces as separators, a short row does not show which cell is empty. */
    if (row->count < reader->width && reader->separator == ' ')
        return REFUSE(error, "found %d fields, but expected %d", row->count, reader->width);
    for (int i = 0; i < reader->wanted_count; i++) {
        const column_match *match = &reader->matches[i];
        double value = NAN;
        parsed->texts[i] = NULL;
        if (match->field >= 0) {
            const char *text = match->field < row->count ? row->text[match->field] : "";
            if (reader->wanted[i].quantity == QUANTITY_TEXT)
                parsed->texts[i] = text;
            else
                TRY(parse_cell(&reader->wanted[i], text, &value, error));
        }
        parsed->values[i] = in_si_units(value, match->unit);
        parsed->states_unit[i] = match->unit != NULL;
    }
    return RELIEF_OK;
}

static relief_status read_row(table_reader *reader, text_rows *rows, relief_error *error) {
    bool knows_columns = reader->width > 0;
    if (knows_columns && rows->is_comment) return RELIEF_OK;
    if (knows_columns)
        rows->separator = reader->separator;
    else
        reader->separator = rows->separator;
    field_list row = split_row(rows, reader->text_start);
    if (!knows_columns) {
        if (rows->is_comment || !looks_like_data(&row)) return try_header(reader, &row, error);
        TRY(use_default_order(reader, &row, error));
    }
    column_row parsed;
    TRY(parse_row(reader, &row, &parsed, error));
    return reader->take(&parsed, reader->context, error);
}

static relief_status read_rows(table_reader *reader, const char *path, buffer *text, relief_error *error) {
    text_rows rows;
    TRY(relief_text_open_log(path, text, &rows, reader->cut, error));
    reader->text_start = rows.rest;
    while (relief_text_next_row(&rows)) {
        bool had_rows = reader->width > 0;
        TRY(relief_text_check_row(&rows, read_row(reader, &rows, error), had_rows, error));
    }
    return RELIEF_OK;
}

static relief_status read_table(table_reader *reader, const char *path, relief_error *error) {
    buffer text = {0};
    relief_status status = read_rows(reader, path, &text, error);
    relief_buffer_free(&text);
    return status;
}

relief_status relief_read_columns(const char *path, const wanted_column *wanted, int count, row_callback *take,
                                  void *context, relief_error *error) {
    return relief_read_checked_columns(path, wanted, count, NULL, take, context, error);
}

relief_status relief_read_checked_columns(const char *path, const wanted_column *wanted, int count,
                                          unused_column_check *check, row_callback *take, void *context,
                                          relief_error *error) {
    table_reader reader = {wanted, count, check, relief_normalise_name, .take = take, .context = context};
    return read_table(&reader, path, error);
}

relief_status relief_read_log_columns(const char *path, const wanted_column *wanted, int count, column_namer *name,
                                      row_callback *take, void *context, relief_error *cut, relief_error *error) {
    table_reader reader = {wanted, count, .name = name, .cut = cut, .take = take, .context = context};
    return read_table(&reader, path, error);
}
