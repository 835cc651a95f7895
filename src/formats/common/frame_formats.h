/* The formats of a single frame. Each reader takes a whole file, and its messages leave out the file's name. */
#ifndef RELIEF_FORMATS_COMMON_FRAME_FORMATS_H
#define RELIEF_FORMATS_COMMON_FRAME_FORMATS_H

#include <relief/rig.h>

#include "files/paths.h"

enum { LARGEST_IMAGE = 4096 }; /* pixels along a side of a depth image */

/* A frame that is being decoded, with the memory that it points into. Its pose is already set. */
typedef struct decoding {
    relief_frame frame;
    buffer file, values;
} decoding;

relief_status relief_decode_png(decoding *d, relief_error *error);
relief_status relief_decode_kitti(decoding *d, relief_error *error);
relief_status relief_decode_pcd(decoding *d, relief_error *error);
relief_status relief_decode_ply(decoding *d, relief_error *error);
relief_status relief_decode_las(decoding *d, relief_error *error);

#endif
