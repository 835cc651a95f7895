/* Reads a KITTI scan: four little-endian floats for each point, which are x, y, z and reflectance. */
#ifndef RELIEF_FORMATS_KITTI_KITTI_H
#define RELIEF_FORMATS_KITTI_KITTI_H

#include "formats/common/frame_decoding.h"

relief_status relief_decode_kitti(decoding *scan, relief_error *error);

#endif
