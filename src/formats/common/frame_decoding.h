/* What the readers of a single frame share. Each takes a whole file, and its errors leave out the file's name. */
#ifndef RELIEF_FORMATS_COMMON_FRAME_DECODING_H
#define RELIEF_FORMATS_COMMON_FRAME_DECODING_H

#include <relief/rig.h>

#include "base/buffer.h"
#include "formats/common/field_request.h"

enum { MAX_IMAGE_SIDE = 4096 }; /* pixels along one side of a camera's image */

static inline relief_status check_image_sides(size_t width, size_t height, relief_error *error) {
    if (width && height && width <= MAX_IMAGE_SIDE && height <= MAX_IMAGE_SIDE) return RELIEF_OK;
    return REFUSE(error, "it is %zu x %zu pixels, but may be from 1 to %d each way", width, height, MAX_IMAGE_SIDE);
}

typedef struct decoding {
    relief_frame frame; /* the caller sets its pose, and the reader sets its image or cloud */
    buffer file;        /* the input; the frame may point into it */
    buffer values;      /* the decoded pixels or points */

    field_request request; /* set by the caller */
    const char *path;      /* likewise, if it asks for fields: other files may lie beside this one */
    buffer fields;         /* their values */

    bool ignores_viewpoint; /* set by the caller: a PCD's points are already in the sensor's frame */
    bool has_viewpoint;     /* set by the reader of a cloud: its VIEWPOINT would move the points */
} decoding;

#endif
