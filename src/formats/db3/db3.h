/* rosbag2's SQLite files as a format of bags. */
#ifndef RELIEF_FORMATS_DB3_DB3_H
#define RELIEF_FORMATS_DB3_DB3_H

#include "formats/bag/bag_file.h"

extern const bag_format relief_db3_format;

#endif
