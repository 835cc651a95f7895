/* PointCloud2 and Livox's CustomMsg, after their headers. */
#include "base/portable.h"
#include "formats/cloud/points.h"
#include "ros/messages.h"

static void read_field(wire *w, point_layout *layout) {
    static const point_field types[] = {{0},
                                        {'I', 1, 0, 0},
                                        {'U', 1, 0, 0},
                                        {'I', 2, 0, 0},
                                        {'U', 2, 0, 0},
                                        {'I', 4, 0, 0},
                                        {'U', 4, 0, 0},
                                        {'F', 4, 0, 0},
                                        {'F', 8, 0, 0},
                                        {'I', 8, 0, 0},
                                        {'U', 8, 0, 0}};
    bytes name = wire_string(w);
    int k = relief_point_field_named((const char *)name.data, name.size);
    size_t offset = wire_u32(w), type = wire_u8(w);
    wire_u32(w); /* how many values it has; the first is taken */
    if (k < 0 || type >= LENGTH(types) || (k == POINT_TIME && types[type].size < sizeof(float))) return;
    layout->fields[k] = types[type], layout->fields[k].offset = offset;
}

/* Doubles may be UTM coordinates, so they are taken relative to the first point that is far out. */
static void choose_origin(const point_layout *layout, bytes data, double origin[3]) {
    for (int k = 0; k < 3; k++) {
        const point_field *f = &layout->fields[k];
        for (size_t at = f->offset; f->size == sizeof(double) && f->stride && at + f->size <= data.size;
             at += f->stride) {
            double value = relief_point_value(f, data.data + at, layout->big_endian);
            if (!isfinite(value) || value == 0) continue;
            origin[k] = fabs(value) > 1000 ? value : 0;
            break;
        }
    }
}

static relief_status pack(point_layout *layout, size_t point_bytes, bytes data, range_frame *f, relief_error *error) {
    for (int k = 0; k < POINT_FIELDS; k++)
        layout->fields[k].stride = point_bytes;
    choose_origin(layout, data, f->origin);
    TRY(relief_pack_points(layout, data.data, data.size, f->header.stamp, f->origin, &f->data, error));
    f->frame.cloud = relief_packed_cloud(&f->data, layout->fields[POINT_TIME].kind);
    return RELIEF_OK;
}

relief_status relief_decode_cloud(wire *w, range_frame *f, relief_error *error) {
    point_layout layout = {.rows = wire_u32(w)};
    layout.columns = wire_u32(w);
    for (uint32_t fields = wire_u32(w); fields && !w->rest.cut; fields--)
        read_field(w, &layout);
    layout.big_endian = wire_u8(w);
    size_t point_bytes = wire_u32(w);
    layout.row_bytes = wire_u32(w);
    bytes data = wire_bytes(w);
    TRY(wire_check(w, error));
    /* Some drivers leave the row's length at 0, or give the whole cloud's. */
    if (data.size == layout.rows * layout.columns * point_bytes) layout.row_bytes = layout.columns * point_bytes;
    return pack(&layout, point_bytes, data, f, error);
}

relief_status relief_decode_livox(wire *w, range_frame *f, relief_error *error) {
    enum { POINT_BYTES = 19, ID_BYTES = 4 };
    take_u64(aligned(w, sizeof(uint64_t))); /* the first point's time, which is also the stamp */
    wire_u32(w), take_bytes(&w->rest, ID_BYTES);
    point_layout layout = {.fields = {{'F', 4, 4, 0}, {'F', 4, 8, 0}, {'F', 4, 12, 0}, {'U', 4, 0, 0}},
                           .big_endian = w->rest.big_endian,
                           .columns = wire_u32(w),
                           .rows = 1};
    TRY(wire_check(w, error));
    return pack(&layout, POINT_BYTES + w->is_cdr, w->rest, f, error);
}
