/* Voxels as binary PLY. Coordinates are doubles, so that UTM coordinates keep their millimetres. */
#include "formats/ply/voxel_writer.h"

void relief_write_voxel_header(FILE *file, size_t voxel_count) {
    fprintf(file,
            "ply\n"
            "format binary_little_endian 1.0\n"
            "element vertex %zu\n"
            "property double x\n"
            "property double y\n"
            "property double z\n"
            "property uchar ground\n"
            "end_header\n",
            voxel_count);
}

void relief_write_voxel(FILE *file, const relief_voxel *voxel) {
    const double position[] = {voxel->x, voxel->y, voxel->z};
    fwrite(position, sizeof position, 1, file);
    fputc(voxel->ground, file);
}
