/* Decompresses LZF a part at a time. liblzf only decompresses whole buffers, and a cloud may not fit in memory. */
#ifndef RELIEF_FORMATS_PCD_LZF_STREAM_H
#define RELIEF_FORMATS_PCD_LZF_STREAM_H

#include <stdio.h>

#include "base/error.h"

enum {
    LZF_WINDOW_BYTES = 8192, /* the furthest that LZF can refer back */
    LZF_BLOCK_BYTES = 32768
};

typedef struct lzf_stream {
    FILE *file;
    uint64_t input_offset; /* of the next compressed byte in the file */
    uint64_t input_left;
    size_t output_start; /* the bytes of `output` from here to `output_end` have not been handed out */
    size_t output_end;
    uint8_t input[LZF_BLOCK_BYTES];
    uint8_t output[LZF_WINDOW_BYTES + LZF_BLOCK_BYTES];
} lzf_stream;

/* Several streams may share one file. A stream needs no closing. */
void relief_lzf_open(lzf_stream *stream, FILE *file, uint64_t offset, uint64_t compressed_size);

/* If `out` is NULL, the bytes are skipped. */
relief_status relief_lzf_read(lzf_stream *stream, uint8_t *out, uint64_t size, relief_error *error);

#endif
