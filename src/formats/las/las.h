/* ASPRS LAS, versions 1.0 to 1.4. LAZ has the same header. */
#ifndef RELIEF_FORMATS_LAS_LAS_H
#define RELIEF_FORMATS_LAS_LAS_H

#include "formats/cloud/cloud_header.h"

enum { LAS_NOISE = 7 };

/* Where fields start in the record of a point. Two bytes hold the class and its flags. */
enum { LAS_CLASS_OFFSET = 15, LAS_INTENSITY_OFFSET = 12, LAS_USER_DATA_OFFSET = 17 };

relief_status relief_read_las_header(cloud_file *cloud, relief_error *error);

/* Converts a value of the field POINT_CLASS to the number of a LAS class. A withheld point counts as noise. */
int relief_las_class(const cloud_file *cloud, double value);

#endif
