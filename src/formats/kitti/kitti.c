/* KITTI's scans: four little-endian floats a point, the last of them its reflectance. */
#include "formats/common/frame_formats.h"

relief_status relief_decode_kitti(decoding *d, relief_error *error) {
    size_t point_bytes = 4 * sizeof(float), count = d->file.size / point_bytes;
    if (d->file.size % point_bytes)
        return REFUSE(error, "its %zu bytes are not a whole number of 16-byte points; is it cut short?", d->file.size);
    if (count > RELIEF_MAX_POINTS)
        return REFUSE(error, "it has %zu points, but a scan may have %d", count, RELIEF_MAX_POINTS);
    d->frame.cloud = (relief_cloud){.points = d->file.data, .count = count, .point_bytes = point_bytes};
    return RELIEF_OK;
}
