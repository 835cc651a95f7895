/* Writes a report's HTML file. The data is stored in named blocks, deflated and in base64, so that a user's text can
 * never be taken for markup. A block holds bytes, JSON, or columns of numbers. page/blocks.js reads the blocks. */
#ifndef RELIEF_VIEW_REPORT_PAGE_H
#define RELIEF_VIEW_REPORT_PAGE_H

#include <stdio.h>

#include "base/buffer.h"
#include "base/json.h"

/* The first failure is kept in `status`, and later calls do nothing. */
typedef struct page {
    FILE *file;
    relief_status status;
    relief_error *error;
    struct libdeflate_compressor *compressor;
    buffer block; /* the block that is being filled */
    buffer compressed;
    double scale;     /* of the open column: a power of ten */
    int64_t previous; /* the open column's last finite number, times the scale */
} page;

void relief_page_begin(page *p, FILE *file, relief_error *error);

/* Writes the script, which shows the page while later blocks are still loading. It takes ownership of `about`, the
 * metadata for the script. NULL there means that memory ran out. */
void relief_page_start_script(page *p, json_t *about);

relief_status relief_page_end(page *p);

/* ---- Filling a block. These need only `error` to be set, so the live view makes its answers with them too. ---- */

void relief_page_add_bytes(page *p, const void *bytes, size_t count);

/* It takes ownership of `value`, which is NULL if memory ran out. `flags` are Jansson's. */
void relief_page_add_json(page *p, json_t *value, size_t flags);

/* Exactly `count` numbers must follow. They are rounded to `decimals`. NaN and positive infinity are kept. */
void relief_page_open_column(page *p, size_t count, int decimals);
void relief_page_add_number(page *p, double value);

/* The numbers are `stride` doubles apart. */
void relief_page_add_numbers(page *p, const double *first, size_t count, size_t stride);

/* Adds a column for each field of `count` structs that hold only doubles. */
void relief_page_add_table(page *p, const void *rows, size_t count, size_t row_bytes, int decimals);

void relief_page_write_block(page *p, const char *name);

#endif
