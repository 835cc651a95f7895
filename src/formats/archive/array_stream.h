/* An archive's arrays as a stream of bytes, before compression. docs/large-maps.md gives the layout. */
#ifndef RELIEF_FORMATS_ARCHIVE_ARRAY_STREAM_H
#define RELIEF_FORMATS_ARCHIVE_ARRAY_STREAM_H

#include "base/serialise.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are copied as they lie in memory");

enum {
    ARCHIVE_COMPRESSION_LEVEL = 1, /* the fastest of zstd's ordinary levels */
    ARCHIVE_MAX_WINDOW_LOG = 23,   /* a damaged file can then make zstd allocate 8 MiB at most */
    MAX_ARRAY_HEADER_BYTES = 1 + UINT8_MAX + 1 + sizeof(uint64_t)
};

/* Passes each array to the archive, which saves or loads it. The result is left in the archive's status. */
typedef void archive_contents(relief_archive *archive, void *context);

/* Writes the bytes that come before an array's values, and returns their number. */
size_t relief_encode_array_header(const relief_array *array, uint8_t header[MAX_ARRAY_HEADER_BYTES]);

typedef struct array_header {
    char name[UINT8_MAX + 1];
    uint8_t type;
    uint64_t count;
} array_header;

/* Each kind of file has this as the first member of its own reader. */
typedef struct array_reader array_reader;
typedef relief_status stream_read(array_reader *reader, void *data, size_t size);

struct array_reader {
    relief_archive archive;
    stream_read *read; /* gives all the bytes that were asked for, or fails */

    /* A header that did not match an optional array is kept for the next array. */
    array_header header;
    bool has_header;
};

/* Refuses a file whose version this release cannot read. */
relief_status relief_array_reader_open(array_reader *reader, uint32_t version, stream_read *read, relief_error *error);

#endif
