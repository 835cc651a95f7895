/* A file of points as one scan of a lidar. */
#include "base/rotation.h"
#include "formats/cloud/cloud_file.h"
#include "formats/common/frame_formats.h"

static relief_status pack_run(const cloud_file *c, const cloud_run *run, void *context, relief_error *error) {
    decoding *d = context;
    size_t first = d->values.size / sizeof(packed_point);
    TRY(relief_buffer_resize(&d->values, (first + run->count) * sizeof(packed_point), error));
    const double *view = c->viewpoint, *metres = c->system.metres;
    const point_field *time = &c->fields[POINT_TIME];
    rotation to_sensor = inverse_of(normalised(vector_from(view + 4), view[3]));
    for (size_t i = 0; i < run->count; i++) {
        vector p = vector_of(run->values[POINT_X][i] * metres[0], run->values[POINT_Y][i] * metres[0],
                             run->values[POINT_Z][i] * metres[1]);
        p = minus(p, vector_from(view));
        if (view[3] != 1) p = rotated(to_sensor, p);
        float *out = ((packed_point *)d->values.data)[first + i];
        out[POINT_X] = (float)p.x, out[POINT_Y] = (float)p.y, out[POINT_Z] = (float)p.z;
        out[POINT_TIME] =
            time->kind ? (float)relief_point_seconds(time, run->values[POINT_TIME][i], d->frame.pose.time) : 0;
    }
    return RELIEF_OK;
}

static relief_status decode(decoding *d, header_reader *read, relief_error *error) {
    cloud_file *c;
    d->values.size = 0;
    relief_status status = relief_cloud_open(fmemopen(d->file.data, d->file.size, "r"), NULL, read, &c, error);
    if (status == RELIEF_OK && c->points > RELIEF_MAX_POINTS)
        status = REFUSE(error, "it has %llu points, but a scan may have %d", (unsigned long long)c->points,
                        RELIEF_MAX_POINTS);
    if (status == RELIEF_OK) status = relief_cloud_read(c, pack_run, d, error);
    if (status == RELIEF_OK) d->frame.cloud = relief_packed_cloud(&d->values, c->fields[POINT_TIME].kind);
    relief_cloud_close(c);
    return status;
}

relief_status relief_decode_pcd(decoding *d, relief_error *error) { return decode(d, relief_read_pcd_header, error); }
relief_status relief_decode_ply(decoding *d, relief_error *error) { return decode(d, relief_read_ply_header, error); }
relief_status relief_decode_las(decoding *d, relief_error *error) { return decode(d, relief_read_las_header, error); }
