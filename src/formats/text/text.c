/* Splits text into rows and fields, and parses numbers. */
#include "formats/text/text.h"

#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "formats/text/decimal.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define BLANKS " \t"

/* A number that lost its last digits still parses. It is noticed if all rows before it had one format, which takes this
 * many rows, with this many letters after the point. With more digits left than the last, nothing is lost that counts.
 */
enum { MIN_REGULAR_ROWS = 5, MIN_REGULAR_TAIL = 4, ENOUGH_DECIMALS = 6 };

text_rows relief_text_rows(char *text) {
    size_t mark_bytes = strlen(BYTE_ORDER_MARK);
    bool has_mark = strncmp(text, BYTE_ORDER_MARK, mark_bytes) == 0;
    return (text_rows){.rest = has_mark ? text + mark_bytes : text};
}

/* After a power cut, a file system may fill the end of a file with zeros. Such a file is cut back to its last whole
 * line.
 */
static void drop_zero_tail(const char *path, buffer *contents, relief_error *cut) {
    char *text = contents->data;
    size_t length = strlen(text);
    if (length == contents->size) return;
    for (size_t i = length; i < contents->size; i++)
        if (text[i]) return;
    while (length && text[length - 1] != '\n' && text[length - 1] != '\r')
        length--;
    text[length] = '\0';
    contents->size = length;
    relief_error_set(cut, "%s: it is cut off, and only zeros follow byte %zu", path, length);
}

relief_status relief_text_open_log(const char *path, buffer *contents, text_rows *rows, relief_error *cut,
                                   relief_error *error) {
    TRY_AT(relief_read_file(path, LARGEST_FILE, contents, error), error, "%s", path);
    if (cut) drop_zero_tail(path, contents, cut);
    char *text = contents->data;
    if (strlen(text) < contents->size)
        return REFUSE(error, "%s: it is not UTF-8 text; if it is UTF-16, save it as UTF-8", path);
    *rows = relief_text_rows(text);
    rows->path = path;
    rows->cut = cut;
    return RELIEF_OK;
}

relief_status relief_text_open(const char *path, buffer *contents, text_rows *rows, relief_error *error) {
    return relief_text_open_log(path, contents, rows, NULL, error);
}

relief_status relief_text_check_row(const text_rows *rows, relief_status status, bool had_rows, relief_error *error) {
    if (status == RELIEF_OK) return RELIEF_OK;
    if (status != RELIEF_BAD_INPUT || !rows->cut || !rows->lacks_line_end || !had_rows) {
        relief_error_prefix(error, "%s:%zu", rows->path, rows->line);
        return status;
    }
    relief_error_set(rows->cut, "%s:%zu: it is cut off in this row", rows->path, rows->line);
    if (error) relief_error_append(rows->cut, ": %s", error->message);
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
    rows->lacks_line_end = !*end;
    rows->rest = *end ? end + 1 : end;
    if (end[0] == '\r' && end[1] == '\n') rows->rest++;
    *end = '\0';
    rows->line++;
    return line;
}

/* Follows the format of the rows' last numbers, and tells whether the current row's has lost some letters. */
static bool ends_in_cut_number(text_rows *rows) {
    const char *end = rows->row + strlen(rows->row);
    const char *number = end;
    while (number > rows->row && !strchr(BLANKS ",;", number[-1]))
        number--;
    double value;
    if (!relief_parse_number(number, &value)) return false;
    const char *point = strchrnul(number, '.');
    size_t tail = *point ? (size_t)(end - point - 1) : 0;
    if (!rows->lacks_line_end) {
        rows->regular_tail = !rows->regular_rows || tail == rows->regular_tail ? tail : SIZE_MAX;
        rows->regular_rows++;
        rows->has_exponents = strpbrk(point, "eE") != NULL;
        return false;
    }
    bool is_regular = rows->regular_rows >= MIN_REGULAR_ROWS && rows->regular_tail != SIZE_MAX;
    if (!is_regular || rows->regular_tail < MIN_REGULAR_TAIL || tail >= rows->regular_tail) return false;
    return rows->has_exponents || tail < ENOUGH_DECIMALS;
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
        if (!has_content) continue;
        if (!rows->cut || rows->is_comment || !ends_in_cut_number(rows)) return true;
        relief_error_set(rows->cut, "%s:%zu: it is cut off in this row's last number", rows->path, rows->line);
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
    if (relief_parse_plain_decimal(text, value)) return true;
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
