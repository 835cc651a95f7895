/* Exporting a survey's cost as a map for Nav2's map_server. */
#ifndef RELIEF_JOBS_MAPPING_NAV2_EXPORT_H
#define RELIEF_JOBS_MAPPING_NAV2_EXPORT_H

#include "jobs/mapping/tiling.h"

#define OCCUPANCY_FILE "occupancy.png"

/* These are file_writers, whose context is a tiling. */
relief_status relief_export_nav2_yaml(FILE *file, const void *context, relief_error *error);
relief_status relief_export_nav2_image(FILE *file, const void *context, relief_error *error);

#endif
