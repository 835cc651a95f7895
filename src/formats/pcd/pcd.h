/* The Point Cloud Library's format, version 0.7: ascii, binary and binary_compressed. */
#ifndef RELIEF_FORMATS_PCD_PCD_H
#define RELIEF_FORMATS_PCD_PCD_H

#include "formats/cloud/cloud_header.h"

relief_status relief_read_pcd_header(cloud_file *cloud, relief_error *error);

#endif
