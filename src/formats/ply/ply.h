/* Stanford's PLY format: ascii, and binary in either byte order. Only the vertices are read. */
#ifndef RELIEF_FORMATS_PLY_PLY_H
#define RELIEF_FORMATS_PLY_PLY_H

#include "formats/cloud/cloud_header.h"

relief_status relief_read_ply_header(cloud_file *cloud, relief_error *error);

#endif
