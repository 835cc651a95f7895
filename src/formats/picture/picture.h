/* Reads a camera's picture of an attribute, from PNG or JPEG. Errors leave out the file's name. */
#ifndef RELIEF_FORMATS_PICTURE_PICTURE_H
#define RELIEF_FORMATS_PICTURE_PICTURE_H

#include "formats/common/bytes.h"
#include "formats/common/frame_decoding.h"

/* The file's own first bytes tell its format. The pixels lie in `memory`. */
relief_status relief_decode_picture(bytes file, field_request request, relief_picture *picture, buffer *memory,
                                    relief_error *error);
relief_status relief_decode_picture_frame(decoding *decoded, relief_error *error);

/* Gives the picture its attribute, if its pixels suit that. */
relief_status relief_assign_picture(field_request request, relief_picture *picture, relief_error *error);

#endif
