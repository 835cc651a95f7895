/* The fields of a KITTI scan: its own intensity, and the classes in a label file of SemanticKITTI's form. */
#ifndef RELIEF_FORMATS_KITTI_KITTI_FIELDS_H
#define RELIEF_FORMATS_KITTI_KITTI_FIELDS_H

#include "formats/common/frame_decoding.h"

/* Adds the wanted fields to a scan that has been decoded. */
relief_status relief_add_kitti_fields(decoding *scan, relief_error *error);

#endif
