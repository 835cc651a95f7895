/* All the formats that a single frame can have. */
#ifndef RELIEF_FORMATS_COMMON_FRAME_FORMATS_H
#define RELIEF_FORMATS_COMMON_FRAME_FORMATS_H

#include "files/paths.h"
#include "formats/cloud/cloud_frame.h"
#include "formats/kitti/kitti.h"
#include "formats/png/png_file.h"

#endif
