/* Reads a camera's picture from JPEG. Errors leave out the file's name. */
#ifndef RELIEF_FORMATS_JPEG_JPEG_FILE_H
#define RELIEF_FORMATS_JPEG_JPEG_FILE_H

#include "formats/common/bytes.h"
#include "formats/common/frame_decoding.h"

static inline bool is_jpeg(bytes file) { return bytes_start_with(file, "\xFF\xD8\xFF"); }

/* The picture is RGB or grey, and its pixels lie in `memory`. */
relief_status relief_decode_jpeg(bytes file, relief_picture *picture, buffer *memory, relief_error *error);

#endif
