/* A KITTI scan needs no conversion, so the frame points straight into the file's bytes. */
#include "formats/kitti/kitti.h"

#include "formats/kitti/kitti_fields.h"

relief_status relief_decode_kitti(decoding *scan, relief_error *error) {
    size_t point_bytes = 4 * sizeof(float);
    size_t size = scan->file.size;
    size_t count = size / point_bytes;
    if (size % point_bytes)
        return REFUSE(error, "its %zu bytes are not a whole number of 16-byte points; is it cut short?", size);
    if (count > RELIEF_MAX_POINTS)
        return REFUSE(error, "it has %zu points, but a scan may have %d", count, RELIEF_MAX_POINTS);
    scan->frame.cloud = (relief_cloud){.points = scan->file.data, .count = count, .point_bytes = point_bytes};
    return relief_add_kitti_fields(scan, error);
}
