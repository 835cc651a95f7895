#include "formats/text/text.h"

#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"

text_rows relief_text_rows(char *text) {
    return (text_rows){.rest = text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0)};
}

relief_status relief_text_open(const char *path, buffer *contents, text_rows *rows, relief_error *error) {
    TRY_AT(relief_read_file(path, LARGEST_FILE, contents, error), error, "%s", path);
    char *text = contents->data;
    if (strlen(text) < contents->size)
        return REFUSE(error, "%s: it is not UTF-8 text; if it is UTF-16, save it as UTF-8", path);
    *rows = relief_text_rows(text);
    return RELIEF_OK;
}

/* The separator is the first of these that the row has. */
static char separator_of(const char *row) {
    for (const char *separator = ";\t,"; *separator; separator++)
        if (strchr(row, *separator)) return *separator;
    return ' ';
}

static void trim_end(char *text, const char *blanks) {
    for (size_t length = strlen(text); length && strchr(blanks, text[length - 1]);)
        text[--length] = '\0';
}

/* A spreadsheet's error value, such as #DIV/0! or #N/A, starts like a comment but stands for a lost number. */
static bool starts_comment(const char *text) {
    if (*text != '#') return false;
    size_t word = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return !(word > 2 && (text[word + 1] == '!' || text[word + 1] == '?')) && strncmp(text, "#N/A", 4) != 0;
}

bool relief_text_next_row(text_rows *rows) {
    while (*rows->rest) {
        char *row = rows->rest, *end = row + strcspn(row, "\r\n");
        rows->rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        rows->line++;
        row += strspn(row, " \t");
        rows->is_comment = starts_comment(row + (*row == '"'));
        rows->row = row + (rows->is_comment && *row == '#');
        trim_end(rows->row, " \t,;");
        rows->separator = separator_of(rows->row);
        if (rows->row[strspn(rows->row, " \t,;\"")]) return true;
    }
    return false;
}

static char *unquoted(char *field) {
    trim_end(field, " \t");
    size_t length = strlen(field);
    if (length < 2 || field[0] != '"' || field[length - 1] != '"') return field;
    field[length - 1] = '\0';
    return field + 1;
}

static char *cut_field(text_rows *rows, const char *stops) {
    char *field = rows->row + strspn(rows->row, " \t");
    if (!*field) return NULL;
    char *end = *field == '"' && strchr(field + 1, '"') ? strchr(field + 1, '"') : field;
    end += strcspn(end, stops);
    rows->row = end + strspn(end, " \t");
    rows->row += *rows->row == rows->separator;
    *end = '\0';
    return unquoted(field);
}

char *relief_text_next_field(text_rows *rows) {
    return cut_field(rows, (const char[]){rows->separator, ' ', '\t', '\0'});
}
char *relief_text_next_name(text_rows *rows) {
    return cut_field(rows, rows->separator == ' ' ? "" : (const char[]){rows->separator, '\0'});
}

bool relief_parse_number(const char *text, double *value) {
    USE_C_LOCALE;
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0';
}

bool relief_parse_field(const char *field, double *value) {
    char dotted[64];
    const char *comma = strchr(field, ',');
    if (!comma || strlen(field) >= sizeof dotted) return relief_parse_number(field, value);
    memcpy(dotted, field, strlen(field) + 1);
    dotted[comma - field] = '.';
    return relief_parse_number(dotted, value);
}

bool relief_has_suffix(const char *name, const char *suffix) {
    size_t length = strlen(name), needed = strlen(suffix);
    return length >= needed && strcasecmp(name + length - needed, suffix) == 0;
}

void relief_printable(const void *name, size_t length, char *text, size_t room) {
    const char *from = name;
    if (length >= room) length = room - 1;
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(from[i] >= ' ' && from[i] <= '~' ? from[i] : '?');
    text[length] = '\0';
}
