/* Describes a file of points. A format only reads its own header into this struct, and cloud_file.c reads the points.
 * Errors leave out the file's name. */
#ifndef RELIEF_FORMATS_CLOUD_CLOUD_HEADER_H
#define RELIEF_FORMATS_CLOUD_CLOUD_HEADER_H

#include <stdio.h>

#include "base/portable.h"
#include "formats/cloud/fields.h"
#include "formats/crs/coordinate_system.h"

/* Far beyond any real file. Up to this count, no size in bytes can overflow. */
#define MAX_CLOUD_POINTS 1e12

/* The last ones are set only while cloud_values.c reads an attribute. */
enum { POINT_CLASS = POINT_FIELDS, POINT_VALUE, CLOUD_FIELDS = POINT_VALUE + MAX_FIELD_PARTS };
enum { MAX_HEADER_BYTES = 1 << 16 };

typedef enum cloud_encoding {
    CLOUD_TEXT,   /* one row for each point; a field's offset is its column */
    CLOUD_BINARY, /* one point after another */
    CLOUD_LZF,    /* one field of every point, then the next field, all compressed */
    CLOUD_LAZ
} cloud_encoding;

/* Where the optional parts of a LAS point lie, in bytes. */
typedef struct las_tail {
    size_t colour_offset, colour_size; /* red, green, blue, and perhaps near infrared */
    size_t extra_offset, extra_size;
} las_tail;

typedef struct cloud_file {
    /* These are set before the header is read. */
    FILE *file;
    const char *path;                /* NULL for a file in memory */
    char head[MAX_HEADER_BYTES + 1]; /* the start of the file, which the header's reader may change */
    size_t head_size;

    cloud_encoding encoding;
    uint64_t points;
    uint64_t data_offset; /* bytes */
    size_t point_size;    /* in bytes, or for text in columns */
    point_field fields[CLOUD_FIELDS];
    field_table named; /* all that a point holds */
    bool big_endian;
    bool has_extended_classes; /* LAS point formats 6 to 10 */
    las_tail tail;

    /* These apply to text only. */
    size_t header_lines;
    uint64_t rows_before_points;
    bool allows_rows_after_points;

    double scale[3]; /* a coordinate is its stored value * scale + offset */
    double offset[3];
    double viewpoint[7]; /* a PCD's VIEWPOINT: x, y, z, qw, qx, qy, qz */
    coordinate_system system;
} cloud_file;

typedef relief_status header_reader(cloud_file *cloud, relief_error *error);

/* Parses a whole number from 0 to `max`. `text` may be NULL. */
relief_status relief_cloud_parse_count(const char *text, double max, uint64_t *count, relief_error *error);

#endif
