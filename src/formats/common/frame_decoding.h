/* What the readers of a single frame share. Each takes a whole file, and its errors leave out the file's name. */
#ifndef RELIEF_FORMATS_COMMON_FRAME_DECODING_H
#define RELIEF_FORMATS_COMMON_FRAME_DECODING_H

#include <relief/rig.h>

#include "base/buffer.h"

enum { LARGEST_IMAGE = 4096 }; /* pixels along one side of a depth image */

typedef struct decoding {
    relief_frame frame; /* the caller sets its pose, and the reader sets its image or cloud */
    buffer file;        /* the input; the frame may point into it */
    buffer values;      /* the decoded pixels or points */
} decoding;

#endif
