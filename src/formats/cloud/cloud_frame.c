/* Converts the points of a file to metres in the sensor's frame. */
#include "formats/cloud/cloud_frame.h"

#include <sys/stat.h>

#include "base/rotation.h"
#include "formats/cloud/cloud_values.h"

/* A viewpoint within this many metres and radians of the origin is too small to matter, whatever it means. */
#define NEGLIGIBLE_VIEWPOINT 1e-3

static bool has_viewpoint(const cloud_file *cloud) {
    vector position = vector_from(cloud->viewpoint);
    vector half_angle = vector_from(cloud->viewpoint + 4);
    return fmax(length_of(position), 2 * length_of(half_angle)) > NEGLIGIBLE_VIEWPOINT;
}

bool relief_pcd_has_viewpoint(const char *path) {
    /* Opening a pipe would block. */
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode)) return false;
    cloud_file *cloud;
    relief_status status = relief_cloud_open(fopen(path, "rbe"), path, relief_read_pcd_header, &cloud, NULL);
    bool has_one = status == RELIEF_OK && has_viewpoint(cloud);
    relief_cloud_close(cloud);
    return has_one;
}

static relief_status append_points(const cloud_file *cloud, const point_batch *batch, void *context,
                                   relief_error *error) {
    decoding *scan = context;
    size_t first = scan->values.size / sizeof(packed_point);
    TRY(relief_buffer_resize(&scan->values, (first + batch->count) * sizeof(packed_point), error));
    packed_point *out = (packed_point *)scan->values.data + first;

    const double *metres = cloud->system.metres;
    const point_field *time = &cloud->fields[POINT_TIME];
    static const double identity[7] = {0, 0, 0, 1, 0, 0, 0};
    const double *viewpoint = scan->ignores_viewpoint ? identity : cloud->viewpoint;
    vector sensor_position = vector_from(viewpoint);
    double quaternion_w = viewpoint[3];
    rotation to_sensor = inverse_of(normalised(vector_from(viewpoint + 4), quaternion_w));
    for (size_t i = 0; i < batch->count; i++) {
        vector point = vector_of(batch->values[POINT_X][i] * metres[0], batch->values[POINT_Y][i] * metres[0],
                                 batch->values[POINT_Z][i] * metres[1]);
        point = minus(point, sensor_position);
        if (quaternion_w != 1) point = rotated(to_sensor, point);
        out[i][POINT_X] = (float)point.x;
        out[i][POINT_Y] = (float)point.y;
        out[i][POINT_Z] = (float)point.z;
        out[i][POINT_TIME] =
            time->kind ? (float)relief_point_seconds(time, batch->values[POINT_TIME][i], scan->frame.pose.time) : 0;
    }
    return RELIEF_OK;
}

/* `context` is where the next value goes. */
static relief_status append_values(const cloud_file *cloud, const point_batch *batch, const uint32_t *words,
                                   void *context, relief_error *error) {
    (void)cloud;
    (void)error;
    void **next = context;
    *next = mempcpy(*next, words, batch->count * sizeof *words);
    return RELIEF_OK;
}

static relief_status read_fields(const cloud_file *cloud, decoding *scan, relief_error *error) {
    if (!scan->request.wanted || !cloud->points) return RELIEF_OK;
    TRY(relief_reserve_fields(scan->request, &scan->frame.cloud, &scan->fields, error));
    for (int i = 0; i < RELIEF_MAX_ATTRIBUTES; i++) {
        void *next = (void *)scan->frame.cloud.fields[i].values;
        if (next)
            TRY(relief_cloud_read_values(cloud, &scan->request.config->list[i], false, append_values, &next, error));
    }
    return RELIEF_OK;
}

static relief_status read_scan(const cloud_file *cloud, decoding *scan, relief_error *error) {
    if (cloud->points > RELIEF_MAX_POINTS)
        return REFUSE(error, "it has %llu points, but a scan may have %d", (unsigned long long)cloud->points,
                      RELIEF_MAX_POINTS);
    scan->values.size = 0;
    scan->has_viewpoint = has_viewpoint(cloud);
    TRY(relief_cloud_read(cloud, append_points, scan, error));
    scan->frame.cloud = relief_packed_cloud(&scan->values, cloud->fields[POINT_TIME].kind);
    return read_fields(cloud, scan, error);
}

static relief_status decode(decoding *scan, header_reader *read_header, relief_error *error) {
    cloud_file *cloud;
    FILE *file = fmemopen(scan->file.data, scan->file.size, "r");
    relief_status status = relief_cloud_open(file, NULL, read_header, &cloud, error);
    if (status == RELIEF_OK) status = read_scan(cloud, scan, error);
    relief_cloud_close(cloud);
    return status;
}

relief_status relief_decode_pcd(decoding *scan, relief_error *error) {
    return decode(scan, relief_read_pcd_header, error);
}

relief_status relief_decode_ply(decoding *scan, relief_error *error) {
    return decode(scan, relief_read_ply_header, error);
}

relief_status relief_decode_las(decoding *scan, relief_error *error) {
    return decode(scan, relief_read_las_header, error);
}
