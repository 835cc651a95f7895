/* Rows of text as people save them: with any line ending, a byte order mark, comments, empty rows, quotes,
 * and spaces, tabs, commas or semicolons between the fields. */
#ifndef RELIEF_FORMATS_TEXT_TEXT_H
#define RELIEF_FORMATS_TEXT_TEXT_H

#include "files/paths.h"

typedef struct text_rows {
    char *rest;  /* of the text; rows are cut out of it in place */
    char *row;   /* what is left of the current row */
    size_t line; /* of the current row, from 1 */
    char separator;
    bool is_comment;
} text_rows;

text_rows relief_text_rows(char *text);
relief_status relief_text_open(const char *path, buffer *contents, text_rows *rows, relief_error *error);

/* Moves to the next row that holds anything. A comment's row starts after its '#'. */
bool relief_text_next_row(text_rows *rows);

/* These give NULL at the end of the row. A name may hold spaces. */
char *relief_text_next_field(text_rows *rows);
char *relief_text_next_name(text_rows *rows);

/* Whether all of `text` is a number. Infinity and NaN are numbers. */
bool relief_parse_number(const char *text, double *value);

/* The same for a field, which may have a decimal comma where commas do not part the fields. */
bool relief_parse_field(const char *field, double *value);

bool relief_has_suffix(const char *name, const char *suffix);

/* Copies a name out of a binary file, cut to fit, with "?" for each byte that is not printable ASCII. */
void relief_printable(const void *name, size_t length, char *text, size_t room);

#endif
