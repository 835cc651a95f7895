/* Reads a PCD, PLY, LAS or LAZ file as a stream of points, so that it need not fit in memory.
 * Errors leave out the file's name. */
#ifndef RELIEF_FORMATS_CLOUD_CLOUD_FILE_H
#define RELIEF_FORMATS_CLOUD_CLOUD_FILE_H

#include "formats/cloud/cloud_header.h"
#include "formats/las/las.h"
#include "formats/pcd/pcd.h"
#include "formats/ply/ply.h"
#include "formats/text/text.h"

enum { BATCH_POINTS = 4096 };

/* Takes ownership of `file`, which is NULL if it could not be opened. Close `*opened` even after a failure. */
relief_status relief_cloud_open(FILE *file, const char *path, header_reader *read_header, cloud_file **opened,
                                relief_error *error);
void relief_cloud_close(cloud_file *cloud);

/* Some points, in the file's units. Fields that the file lacks are 0. */
typedef struct point_batch {
    size_t count;
    double values[CLOUD_FIELDS][BATCH_POINTS];
} point_batch;

typedef relief_status point_callback(const cloud_file *cloud, const point_batch *batch, void *context,
                                     relief_error *error);

/* Passes all the points to `callback`, from the first. A file may be read more than once. */
relief_status relief_cloud_read(const cloud_file *cloud, point_callback *callback, void *context, relief_error *error);

#endif
