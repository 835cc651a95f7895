#ifndef RELIEF_FORMATS_BAG_DECOMPRESS_H
#define RELIEF_FORMATS_BAG_DECOMPRESS_H

#include <zstd.h>

#include "base/buffer.h"
#include "base/scratch.h"
#include "formats/common/bytes.h"

#define LARGEST_RECORD ((size_t)256 << 20) /* a chunk or a message, before and after decompression */

/* All zeros is ready for use. */
typedef struct decompressor {
    ZSTD_DCtx *zstd;
} decompressor;

/* `method` is zstd, lz4 or bz2. `plain` grows with what comes out, and never by a size that the data claims. */
relief_status relief_decompress(decompressor *d, bytes method, bytes packed, buffer *plain, relief_error *error);
void relief_decompressor_free(decompressor *d);

/* Unpacks a zstd file of any size into another. What came before any damage is there even if it fails. */
relief_status relief_decompress_file(int packed, scratch_file *plain, relief_error *error);

#endif
