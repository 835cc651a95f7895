/* Points in any binary layout, turned into the one form that frames use. */
#ifndef RELIEF_FORMATS_CLOUD_POINTS_H
#define RELIEF_FORMATS_CLOUD_POINTS_H

#include <relief/map.h>

#include "base/buffer.h"

typedef struct point_field {
    char kind; /* 'F' for a float of 4 or 8 bytes, 'I' or 'U' for a whole number of 1 to 8; 0 for a missing field */
    size_t size;
    size_t offset, stride; /* bytes to the first point's value, and from it to the next */
} point_field;

enum { POINT_X, POINT_Y, POINT_Z, POINT_TIME, POINT_FIELDS };

typedef struct point_layout {
    point_field fields[POINT_FIELDS];
    bool big_endian;
    size_t columns, rows, row_bytes;
} point_layout;

/* Which of the fields a name stands for, in any letter case; -1 for none. */
int relief_point_field_named(const char *name, size_t length);

double relief_point_value(const point_field *field, const uint8_t *value, bool big_endian);

/* Drivers write nanoseconds or seconds, since the scan's stamp or since the epoch. */
double relief_point_seconds(const point_field *field, double value, double stamp);

/* What relief_cloud is given: x, y, z and the seconds after the stamp. */
typedef float packed_point[POINT_FIELDS];

relief_cloud relief_packed_cloud(const buffer *packed, bool has_times);

/* Packs the points of `data`, less `origin`, after checking that the layout lies within it. */
relief_status relief_pack_points(const point_layout *layout, const uint8_t *data, size_t size, double stamp,
                                 const double origin[3], buffer *packed, relief_error *error);

#endif
