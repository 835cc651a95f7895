/* Splits text into rows and fields, and parses numbers. */
#include "formats/text/text.h"

#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define BLANKS " \t"

text_rows relief_text_rows(char *text) {
    size_t mark_bytes = strlen(BYTE_ORDER_MARK);
    bool has_mark = strncmp(text, BYTE_ORDER_MARK, mark_bytes) == 0;
    return (text_rows){.rest = has_mark ? text + mark_bytes : text};
}

relief_status relief_text_open(const char *path, buffer *contents, text_rows *rows, relief_error *error) {
    TRY_AT(relief_read_file(path, LARGEST_FILE, contents, error), error, "%s", path);
    char *text = contents->data;
    if (strlen(text) < contents->size)
        return REFUSE(error, "%s: it is not UTF-8 text; if it is UTF-16, save it as UTF-8", path);
    *rows = relief_text_rows(text);
    return RELIEF_OK;
}

/* The comma comes last, because a row with semicolons or tabs may have decimal commas. */
static char detect_separator(const char *row) {
    for (const char *separator = ";\t,"; *separator; separator++)
        if (strchr(row, *separator)) return *separator;
    return ' ';
}

static void trim_end(char *text, const char *unwanted) {
    size_t length = strlen(text);
    while (length && strchr(unwanted, text[length - 1]))
        text[--length] = '\0';
}

/* Recognises values such as #DIV/0!, #NAME? and #N/A. They start like a comment, but mean that a number was lost. */
static bool is_spreadsheet_error(const char *text) {
    size_t letters = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    char after = text[letters + 1];
    return (letters > 2 && (after == '!' || after == '?')) || strncmp(text, "#N/A", 4) == 0;
}

static bool starts_comment(const char *row) {
    if (*row == '"') row++;
    return *row == '#' && !is_spreadsheet_error(row);
}

static char *take_line(text_rows *rows) {
    char *line = rows->rest;
    char *end = line + strcspn(line, "\r\n");
    rows->rest = *end ? end + 1 : end;
    if (end[0] == '\r' && end[1] == '\n') rows->rest++;
    *end = '\0';
    rows->line++;
    return line;
}

bool relief_text_next_row(text_rows *rows) {
    while (*rows->rest) {
        char *row = take_line(rows);
        row += strspn(row, BLANKS);
        rows->is_comment = starts_comment(row);
        if (rows->is_comment && *row == '#') row++;
        trim_end(row, BLANKS ",;");
        rows->row = row;
        rows->separator = detect_separator(row);
        bool has_content = row[strspn(row, BLANKS ",;\"")] != '\0';
        if (has_content) return true;
    }
    return false;
}

static char *strip_quotes(char *field) {
    trim_end(field, BLANKS);
    size_t length = strlen(field);
    if (length < 2 || field[0] != '"' || field[length - 1] != '"') return field;
    field[length - 1] = '\0';
    return field + 1;
}

/* The field ends at the first of `delimiters` that is not inside its quotes. */
static char *take_field(text_rows *rows, const char *delimiters) {
    char *field = rows->row + strspn(rows->row, BLANKS);
    if (!*field) return NULL;
    char *closing_quote = *field == '"' ? strchr(field + 1, '"') : NULL;
    char *end = closing_quote ? closing_quote : field;
    end += strcspn(end, delimiters);
    rows->row = end + strspn(end, BLANKS);
    if (*rows->row == rows->separator) rows->row++;
    *end = '\0';
    return strip_quotes(field);
}

char *relief_text_next_field(text_rows *rows) {
    const char delimiters[] = {rows->separator, ' ', '\t', '\0'};
    return take_field(rows, delimiters);
}

char *relief_text_next_name(text_rows *rows) {
    const char delimiters[] = {rows->separator, '\0'};
    return take_field(rows, rows->separator == ' ' ? "" : delimiters);
}

bool relief_parse_number(const char *text, double *value) {
    USE_C_LOCALE;
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0';
}

bool relief_parse_field(const char *field, double *value) {
    char with_point[64];
    const char *comma = strchr(field, ',');
    if (!comma || strlen(field) >= sizeof with_point) return relief_parse_number(field, value);
    memcpy(with_point, field, strlen(field) + 1);
    with_point[comma - field] = '.';
    return relief_parse_number(with_point, value);
}

bool relief_has_suffix(const char *name, const char *suffix) {
    size_t name_length = strlen(name);
    size_t suffix_length = strlen(suffix);
    return name_length >= suffix_length && strcasecmp(name + name_length - suffix_length, suffix) == 0;
}

void relief_printable(const void *name, size_t length, char *text, size_t room) {
    const char *from = name;
    if (length >= room) length = room - 1;
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(from[i] >= ' ' && from[i] <= '~' ? from[i] : '?');
    text[length] = '\0';
}
