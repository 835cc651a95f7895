/* What the readers of a single frame share. Each takes a whole file, and its errors leave out the file's name. */
#ifndef RELIEF_FORMATS_COMMON_FRAME_DECODING_H
#define RELIEF_FORMATS_COMMON_FRAME_DECODING_H

#include <relief/rig.h>

#include "base/buffer.h"

enum { MAX_IMAGE_SIDE = 4096 }; /* pixels along one side of a depth image */

typedef struct decoding {
    relief_frame frame; /* the caller sets its pose, and the reader sets its image or cloud */
    buffer file;        /* the input; the frame may point into it */
    buffer values;      /* the decoded pixels or points */

    bool ignores_viewpoint; /* set by the caller: a PCD's points are already in the sensor's frame */
    bool has_viewpoint;     /* set by the reader of a cloud: its VIEWPOINT would move the points */
} decoding;

#endif
