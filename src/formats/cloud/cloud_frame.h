/* Reads a file of points as one scan of a lidar. */
#ifndef RELIEF_FORMATS_CLOUD_CLOUD_FRAME_H
#define RELIEF_FORMATS_CLOUD_CLOUD_FRAME_H

#include "formats/common/frame_decoding.h"

relief_status relief_decode_pcd(decoding *scan, relief_error *error);
relief_status relief_decode_ply(decoding *scan, relief_error *error);
relief_status relief_decode_las(decoding *scan, relief_error *error);

/* Reads only the header of a PCD file. Returns whether that has a VIEWPOINT which would move the points. */
bool relief_pcd_has_viewpoint(const char *path);

#endif
