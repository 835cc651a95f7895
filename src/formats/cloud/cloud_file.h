/* A file of points, read as a stream. Each format only reads its header; messages leave out the file's name. */
#ifndef RELIEF_FORMATS_CLOUD_CLOUD_FILE_H
#define RELIEF_FORMATS_CLOUD_CLOUD_FILE_H

#include <stdio.h>

#include "formats/cloud/points.h"
#include "formats/geotiff/geo_keys.h"
#include "formats/text/text.h"

#define MOST_CLOUD_POINTS 1e12
enum { POINT_CLASS = POINT_FIELDS, CLOUD_FIELDS };
enum { CLOUD_RUN = 4096, LARGEST_POINT = UINT16_MAX, LARGEST_HEADER = 1 << 16 };

typedef enum cloud_encoding {
    CLOUD_TEXT,   /* a field's offset is its column */
    CLOUD_BINARY, /* one point after another */
    CLOUD_LZF,    /* one field of every point, then the next field, all compressed */
    CLOUD_LAZ
} cloud_encoding;

typedef struct cloud_file {
    FILE *file;
    const char *path;              /* NULL for a file in memory */
    char text[LARGEST_HEADER + 1]; /* its start, which the header's reader may cut up */
    size_t text_size;

    cloud_encoding encoding;
    uint64_t points, start; /* the latter in bytes */
    size_t line;            /* the header's last */
    uint64_t rows_before;   /* of text, that are not points */
    bool may_go_on;         /* other rows may follow the points */
    size_t point_size;      /* in bytes, or for text in columns */
    point_field fields[CLOUD_FIELDS];
    bool big_endian, has_wide_classes;
    double scale[3], shift[3];
    double viewpoint[7]; /* the sensor's pose among the points: x, y, z, qw, qx, qy, qz */
    geo_keys system;
} cloud_file;

typedef relief_status header_reader(cloud_file *c, relief_error *error);
header_reader relief_read_pcd_header, relief_read_ply_header, relief_read_las_header;

/* Takes over `file`, which may be NULL if it could not be opened. Close `*opened` even after a failure. */
relief_status relief_cloud_open(FILE *file, const char *path, header_reader *read, cloud_file **opened,
                                relief_error *error);
void relief_cloud_close(cloud_file *c);

/* Some points, in the file's units. Fields that the file lacks are 0. */
typedef struct cloud_run {
    size_t count;
    double values[CLOUD_FIELDS][CLOUD_RUN];
} cloud_run;

typedef relief_status run_taker(const cloud_file *c, const cloud_run *run, void *context, relief_error *error);

/* Gives all the points to `take`. It may be called again. */
relief_status relief_cloud_read(const cloud_file *c, run_taker *take, void *context, relief_error *error);

/* For headers: a whole number from 0 to `most`. `text` may be NULL. */
relief_status relief_cloud_read_count(const char *text, double most, uint64_t *count, relief_error *error);

/* LAS's number for what a point is, from the two bytes of POINT_CLASS. A withheld point counts as noise. */
int relief_las_class(const cloud_file *c, double value);
enum { LAS_NOISE = 7 };

#endif
