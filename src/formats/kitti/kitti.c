/* A KITTI scan needs no conversion, so the frame points straight into the file's bytes. */
#include "formats/kitti/kitti.h"

#include <math.h>
#include <string.h>

#include "formats/kitti/kitti_fields.h"

enum { KITTI_FLOATS = 4, SAMPLED_POINTS = 256, MOST_FLOATS = 6 /* that other tools give a point */ };

#define NEIGHBOUR_STEP 0.15 /* of a point's range; a lidar's beams lie closer than that */

/* How many points of a stretch in the middle of the file lie beside the next one, if a point has so many floats. */
static int count_neighbours(const char *bytes, size_t size, size_t floats) {
    size_t point_bytes = floats * sizeof(float);
    const char *first = bytes + size / point_bytes / 2 * point_bytes;
    int count = 0;
    for (size_t i = 0; i < SAMPLED_POINTS; i++) {
        float from[3];
        float to[3];
        memcpy(from, first + i * point_bytes, sizeof from);
        memcpy(to, first + (i + 1) * point_bytes, sizeof to);
        float step = fabsf(to[0] - from[0]) + fabsf(to[1] - from[1]) + fabsf(to[2] - from[2]);
        count += step > 0 && step < NEIGHBOUR_STEP * (fabsf(from[0]) + fabsf(from[1]) + fabsf(from[2]));
    }
    return count;
}

/* The file has no header. But a lidar's points follow their neighbours, which shows how many floats each one has. */
static relief_status check_layout(const char *bytes, size_t size, relief_error *error) {
    if (size < sizeof(float) * MOST_FLOATS * 2 * (SAMPLED_POINTS + 2)) return RELIEF_OK;
    if (count_neighbours(bytes, size, KITTI_FLOATS) > SAMPLED_POINTS / 4) return RELIEF_OK;
    for (size_t floats = 3; floats <= MOST_FLOATS; floats++)
        if (size % (floats * sizeof(float)) == 0 && count_neighbours(bytes, size, floats) > SAMPLED_POINTS * 3 / 4)
            return REFUSE(error,
                          "its points seem to have %zu floats each, but a .bin scan has four: x, y, z and intensity",
                          floats);
    return RELIEF_OK;
}

relief_status relief_decode_kitti(decoding *scan, relief_error *error) {
    size_t point_bytes = KITTI_FLOATS * sizeof(float);
    size_t size = scan->file.size;
    size_t count = size / point_bytes;
    TRY(check_layout(scan->file.data, size, error));
    if (size % point_bytes)
        return REFUSE(error, "its %zu bytes are not a whole number of 16-byte points; is it cut short?", size);
    if (count > RELIEF_MAX_POINTS)
        return REFUSE(error, "it has %zu points, but a scan may have %d", count, RELIEF_MAX_POINTS);
    scan->frame.cloud = (relief_cloud){.points = scan->file.data, .count = count, .point_bytes = point_bytes};
    return relief_add_kitti_fields(scan, error);
}
