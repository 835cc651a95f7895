/* Finds the messages of a truncated db3 file by scanning its pages.
 * SQLite reaches a table's rows through the inner pages of a tree. Those are written late, so a file can lose the way
 * to all its rows although it still holds most of them. */
#ifndef RELIEF_FORMATS_DB3_DB3_PAGES_H
#define RELIEF_FORMATS_DB3_DB3_PAGES_H

#include "formats/bag/bag_file.h"

/* Set the two sizes, and zero the rest. The caller frees both buffers. */
typedef struct page_scanner {
    size_t page_bytes;
    size_t usable_bytes;  /* of a page, without the space that is reserved at its end */
    uint64_t page_number; /* from 1 */
    size_t next_cell;
    size_t cell_count;
    uint64_t last_row;
    buffer page;
    buffer overflow_page;
} page_scanner;

/* Adds the next message to the batch, unless its topic is skipped. Returns RELIEF_NO_RESULT if no whole one is left. */
relief_status relief_db3_scan_message(page_scanner *scanner, bag_file *file, message_batch *batch, relief_error *error);

#endif
