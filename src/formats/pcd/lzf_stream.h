/* LZF, unpacked a part at a time. liblzf can only do it all at once, and a cloud may not fit in memory. */
#ifndef RELIEF_FORMATS_PCD_LZF_STREAM_H
#define RELIEF_FORMATS_PCD_LZF_STREAM_H

#include <stdio.h>

#include "base/error.h"

enum { LZF_REACH = 8192, LZF_PART = 32768 };

/* Set the first three fields, and zero the rest. Several streams may share a file. */
typedef struct lzf_stream {
    FILE *file;
    uint64_t next, left; /* where the packed bytes that are not yet read lie, and how many they are */
    size_t at, end;      /* of the unpacked bytes that are not yet given */
    uint8_t packed[LZF_PART], plain[LZF_REACH + LZF_PART];
} lzf_stream;

/* `out` is NULL to pass over the bytes. */
relief_status relief_lzf_read(lzf_stream *s, uint8_t *out, uint64_t size, relief_error *error);

#endif
