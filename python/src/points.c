#include "points.h"

#include <stdlib.h>
#include <string.h>

/* Bytes from one point to the next. Some calls copy whole points, so those that lie further apart are packed first. */
enum { MAX_POINT_BYTES = 256 };

static size_t width_of(const strided_numbers *numbers) { return numbers->are_doubles ? sizeof(double) : sizeof(float); }

/* The library reads whole points of one size, each of which holds all its fields. */
static bool describe_in_place(const point_arrays *arrays, relief_cloud *cloud) {
    const strided_numbers *xyz = &arrays->xyz;
    const strided_numbers *times = &arrays->times;
    if (xyz->are_doubles || xyz->row_step < (ptrdiff_t)(3 * sizeof(float)) || xyz->row_step > MAX_POINT_BYTES)
        return false;
    if (xyz->column_step == 0 || (times->first && times->row_step != xyz->row_step)) return false;

    uintptr_t fields[4];
    int field_count = times->first ? 4 : 3;
    uintptr_t low = UINTPTR_MAX;
    uintptr_t high = 0;
    for (int k = 0; k < field_count; k++) {
        fields[k] = k < 3 ? (uintptr_t)xyz->first + (uintptr_t)(k * xyz->column_step) : (uintptr_t)times->first;
        uintptr_t field_end = fields[k] + width_of(k < 3 ? xyz : times);
        if (fields[k] < low) low = fields[k];
        if (field_end > high) high = field_end;
    }

    /* The last point must end within the memory too, so the points may have to start before their first field. */
    size_t point_bytes = (size_t)xyz->row_step;
    size_t all_bytes = arrays->count * point_bytes;
    if (all_bytes > (size_t)(arrays->end - arrays->begin)) return false;
    uintptr_t latest_start = (uintptr_t)arrays->end - all_bytes;
    uintptr_t start = low < latest_start ? low : latest_start;
    if (start < (uintptr_t)arrays->begin || high - start > point_bytes) return false;

    cloud->points = arrays->begin + (start - (uintptr_t)arrays->begin);
    cloud->point_bytes = point_bytes;
    for (int k = 0; k < 3; k++)
        cloud->xyz_offsets[k] = fields[k] - start;
    if (times->first) {
        cloud->time.format = times->are_doubles ? RELIEF_TIME_F64 : RELIEF_TIME_F32;
        cloud->time.offset = fields[3] - start;
    }
    return true;
}

static inline float read_number(const char *at, bool is_double) {
    if (is_double) {
        double value;
        memcpy(&value, at, sizeof value);
        return (float)value;
    }
    float value;
    memcpy(&value, at, sizeof value);
    return value;
}

/* The library is fastest on points of four floats: x, y, z and the time. */
static inline void pack_coordinates(strided_numbers xyz, bool are_doubles, size_t count, float (*packed)[4]) {
    for (size_t i = 0; i < count; i++) {
        const char *point = xyz.first + (ptrdiff_t)i * xyz.row_step;
        for (int k = 0; k < 3; k++)
            packed[i][k] = read_number(point + k * xyz.column_step, are_doubles);
        packed[i][3] = 0;
    }
}

static void pack(const point_arrays *arrays, float (*packed)[4]) {
    strided_numbers xyz = arrays->xyz;
    /* Each branch gets a loop of its own, and that for NumPy's usual doubles is vectorised. */
    if (xyz.are_doubles && xyz.column_step == sizeof(double))
        pack_coordinates((strided_numbers){xyz.first, xyz.row_step, sizeof(double), true}, true, arrays->count, packed);
    else if (xyz.are_doubles)
        pack_coordinates(xyz, true, arrays->count, packed);
    else
        pack_coordinates(xyz, false, arrays->count, packed);

    strided_numbers times = arrays->times;
    for (size_t i = 0; times.first && i < arrays->count; i++)
        packed[i][3] = read_number(times.first + (ptrdiff_t)i * times.row_step, times.are_doubles);
}

bool relief_python_cloud(const point_arrays *arrays, relief_cloud *cloud, void **copy) {
    *cloud = (relief_cloud){.count = arrays->count, .time.scale = 1};
    *copy = NULL;
    if (arrays->count == 0 || describe_in_place(arrays, cloud)) return true;

    float(*packed)[4] = malloc(arrays->count * sizeof *packed);
    if (!packed) return false;
    pack(arrays, packed);
    *copy = packed;
    cloud->points = packed;
    cloud->point_bytes = sizeof *packed;
    if (arrays->times.first) {
        cloud->time.format = RELIEF_TIME_F32;
        cloud->time.offset = 3 * sizeof(float);
    }
    return true;
}
