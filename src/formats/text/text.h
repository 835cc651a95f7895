/* Splits text into rows and fields, however people saved it: with any line ending, a byte order mark, comments, empty
 * rows or quotes, and with spaces, tabs, commas or semicolons between the fields.
 * libcsv cannot do this job. It needs one known separator, and has neither runs of spaces, comments nor line numbers.
 */
#ifndef RELIEF_FORMATS_TEXT_TEXT_H
#define RELIEF_FORMATS_TEXT_TEXT_H

#include "files/paths.h"

/* The text is changed in place: a zero byte is put after each row and each field. */
typedef struct text_rows {
    char *rest;     /* the text after the current row */
    char *row;      /* the fields of the current row that have not been read */
    size_t line;    /* the current row's line number, from 1 */
    char separator; /* of the current row; a space stands for any run of spaces */
    bool is_comment;
    bool lacks_line_end; /* so it is the last row, and may have been cut off */

    /* These are for a log. */
    const char *path;
    relief_error *cut;   /* is told where the file was cut off; NULL if that is an error like any other */
    size_t regular_rows; /* how many rows ended in a number of `regular_tail` letters after its point */
    size_t regular_tail; /* SIZE_MAX once two rows have differed in that */
    bool has_exponents;
} text_rows;

text_rows relief_text_rows(char *text);

/* Reads a whole file into `contents`, which the caller frees. */
relief_status relief_text_open(const char *path, buffer *contents, text_rows *rows, relief_error *error);

/* The same for a file that a recorder wrote, and that may end in the middle of a row. If it plainly does, that row is
 * left out and `cut` gets a message. */
relief_status relief_text_open_log(const char *path, buffer *contents, text_rows *rows, relief_error *cut,
                                   relief_error *error);

/* Takes the result of reading a log's current row, and puts the row's place into an error. A last row that is bad and
 * has no line end is taken for a cut, if there were good rows before it. */
relief_status relief_text_check_row(const text_rows *rows, relief_status status, bool had_rows, relief_error *error);

/* Moves to the next row that is not empty. The row of a comment starts after its '#'. */
bool relief_text_next_row(text_rows *rows);

/* Both return NULL at the end of the row. A field also ends at a space, while a name may contain spaces. */
char *relief_text_next_field(text_rows *rows);
char *relief_text_next_name(text_rows *rows);

/* Returns whether all of `text` is a number. Infinity and NaN count as numbers. */
bool relief_parse_number(const char *text, double *value);

/* Like relief_parse_number, but also accepts a decimal comma. */
bool relief_parse_field(const char *field, double *value);

/* Ignores letter case. */
bool relief_has_suffix(const char *name, const char *suffix);

/* Copies a name out of a binary file, shortened to fit. Each byte that is not printable ASCII becomes '?'. */
void relief_printable(const void *name, size_t length, char *text, size_t room);

#endif
