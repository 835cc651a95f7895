/* Converts points from any binary layout to the one layout that frames use. */
#ifndef RELIEF_FORMATS_CLOUD_POINTS_H
#define RELIEF_FORMATS_CLOUD_POINTS_H

#include <relief/map.h>

#include "base/buffer.h"

typedef struct point_field {
    char kind;     /* 'F' for a float, 'I' or 'U' for a signed or unsigned integer, 0 for a missing field */
    size_t size;   /* bytes: 4 or 8 for a float, and 1 to 8 for an integer */
    size_t offset; /* bytes to the first point's value */
    size_t stride; /* bytes from one point's value to the next */
} point_field;

enum { POINT_X, POINT_Y, POINT_Z, POINT_TIME, POINT_FIELDS };

typedef struct point_layout {
    point_field fields[POINT_FIELDS];
    bool big_endian;
    size_t columns;
    size_t rows;
    size_t row_bytes;
} point_layout;

/* Returns the POINT_ field that a name stands for, in any letter case, or -1. */
int relief_point_field_named(const char *name, size_t length);

double relief_point_value(const point_field *field, const uint8_t *value, bool big_endian);
void relief_point_values(const point_field *field, const uint8_t *first, bool big_endian, size_t count, double *values);

/* Whether the field of every point lies within `size` bytes. The layout must have points. */
bool relief_field_fits(const point_layout *layout, const point_field *field, size_t size);

/* Converts a point's time to seconds after the scan's stamp. Returns 0 for a time that is on another clock. */
double relief_point_seconds(const point_field *field, double value, double stamp);

/* x, y, z, and the seconds after the stamp. */
typedef float packed_point[POINT_FIELDS];

relief_cloud relief_packed_cloud(const buffer *packed, bool has_times);

/* Checks that the layout lies within `data`, and packs its points with `origin` subtracted. */
relief_status relief_pack_points(const point_layout *layout, const uint8_t *data, size_t size, double stamp,
                                 const double origin[3], buffer *packed, relief_error *error);

#endif
