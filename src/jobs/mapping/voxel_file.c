/* The window's occupied voxels as binary PLY. Coordinates are doubles, so that UTM keeps its millimetres. */
#include "jobs/mapping/mapping.h"

static void count_voxel(const relief_voxel *voxel, void *count) { (void)voxel, ++*(size_t *)count; }

static void write_voxel(const relief_voxel *voxel, void *file) {
    fwrite((const double[]){voxel->x, voxel->y, voxel->z}, sizeof(double), 3, file);
    fputc(voxel->ground, file);
}

relief_status relief_write_voxels(const relief_mapping *mapping, FILE *file, relief_error *error) {
    size_t count = 0;
    TRY(relief_map_voxels(mapping->map, count_voxel, &count, error));
    fprintf(file,
            "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n"
            "property double x\nproperty double y\nproperty double z\nproperty uchar ground\nend_header\n",
            count);
    return relief_map_voxels(mapping->map, write_voxel, file, error);
}
