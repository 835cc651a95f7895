/* Reads Netpbm's grey format, in binary (P5) and in text (P2). Errors leave out the file's name. */
#ifndef RELIEF_FORMATS_PGM_PGM_H
#define RELIEF_FORMATS_PGM_PGM_H

#include "formats/common/bytes.h"
#include "formats/common/grey_image.h"

relief_status relief_decode_pgm(bytes file, grey_image *image, relief_error *error);

#endif
