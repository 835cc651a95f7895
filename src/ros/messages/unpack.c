/* The plugin's name does not tell the codec: older releases of zstd_image_transport write gzip under the name "zstd",
 * and newer ones write zstd. So the first bytes of the data decide. */
#include "ros/messages/unpack.h"

#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "formats/bag/decompress.h"

#define GZIP_MAGIC 0x8B1F
#define DAMAGED_MESSAGE "its compressed data is damaged, or larger than its header says"

bool relief_is_packed_format(const char *format) { return !strcmp(format, "zstd") || !strcmp(format, "zlib"); }

static relief_status unpack_zstd(bytes packed, buffer *unpacked, relief_error *error) {
    size_t size = ZSTD_decompress(unpacked->data, unpacked->size, packed.data, packed.size);
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) return OUT_OF_MEMORY(error);
    if (ZSTD_isError(size)) return REFUSE(error, DAMAGED_MESSAGE);
    unpacked->size = size;
    return RELIEF_OK;
}

static relief_status unpack_deflate(bytes packed, bool is_gzip, buffer *unpacked, relief_error *error) {
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    if (!state) return OUT_OF_MEMORY(error);
    size_t size = 0;
    enum libdeflate_result result =
        is_gzip ? libdeflate_gzip_decompress(state, packed.data, packed.size, unpacked->data, unpacked->size, &size)
                : libdeflate_zlib_decompress(state, packed.data, packed.size, unpacked->data, unpacked->size, &size);
    libdeflate_free_decompressor(state);
    if (result != LIBDEFLATE_SUCCESS) return REFUSE(error, DAMAGED_MESSAGE);
    unpacked->size = size;
    return RELIEF_OK;
}

relief_status relief_unpack(bytes packed, uint64_t max_size, buffer *unpacked, relief_error *error) {
    unpacked->size = 0;
    if (!max_size) return RELIEF_OK;
    TRY(relief_buffer_resize(unpacked, max_size < MAX_RECORD_BYTES ? max_size : MAX_RECORD_BYTES, error));
    bytes start = bytes_of(packed.data, packed.size);
    uint32_t magic = take_u32(&start);
    if (start.cut) return REFUSE(error, DAMAGED_MESSAGE);
    if (magic == ZSTD_MAGICNUMBER) return unpack_zstd(packed, unpacked, error);
    return unpack_deflate(packed, (magic & 0xFFFF) == GZIP_MAGIC, unpacked, error);
}
