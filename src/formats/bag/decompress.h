/* Decompresses the chunks, messages and whole files of bags, through zstd, lz4 and bzip2. */
#ifndef RELIEF_FORMATS_BAG_DECOMPRESS_H
#define RELIEF_FORMATS_BAG_DECOMPRESS_H

#include <zstd.h>

#include "base/buffer.h"
#include "base/scratch.h"
#include "formats/common/bytes.h"

#define ZSTD_SIGNATURE "\x28\xB5\x2F\xFD"

/* The limit for a chunk or a message, before and after decompression. It bounds the memory of a damaged file. */
#define MAX_RECORD_BYTES ((size_t)256 << 20)

/* Keeps zstd's context, which is slow to create. All zeros is ready for use. */
typedef struct decompressor {
    ZSTD_DCtx *zstd;
} decompressor;

/* `method` is "zstd", "lz4" or "bz2". `plain` grows with the real output, and never to a size that the data claims.
 * After a failure it holds the output from before the damage. */
relief_status relief_decompress(decompressor *context, bytes method, bytes compressed, buffer *plain,
                                relief_error *error);
void relief_decompressor_free(decompressor *context);

/* Unpacks a zstd file of any size. After a failure `plain` holds the output from before the damage. */
relief_status relief_decompress_file(int descriptor, scratch_file *plain, relief_error *error);

#endif
