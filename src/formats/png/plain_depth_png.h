/* Decodes the usual depth PNG, at about twice libpng's speed: 16-bit grey, not interlaced, and without any fault. */
#ifndef RELIEF_FORMATS_PNG_PLAIN_DEPTH_PNG_H
#define RELIEF_FORMATS_PNG_PLAIN_DEPTH_PNG_H

#include "formats/common/frame_decoding.h"

/* False for any other file. libpng then reads it, or says what is wrong with it. */
bool relief_decode_plain_depth_png(decoding *depth);

#endif
