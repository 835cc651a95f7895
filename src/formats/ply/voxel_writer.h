/* Writing voxels as binary PLY. The caller checks the file for failed writes. */
#ifndef RELIEF_FORMATS_PLY_VOXEL_WRITER_H
#define RELIEF_FORMATS_PLY_VOXEL_WRITER_H

#include <relief/map.h>
#include <stdio.h>

void relief_write_voxel_header(FILE *file, size_t voxel_count);
void relief_write_voxel(FILE *file, const relief_voxel *voxel);

#endif
