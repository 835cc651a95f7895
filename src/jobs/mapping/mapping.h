/* A mapped drive, and the files that are written from it. */
#ifndef RELIEF_JOBS_MAPPING_MAPPING_H
#define RELIEF_JOBS_MAPPING_MAPPING_H

#include <relief/mapping.h>
#include <stdio.h>

#include "files/paths.h"
#include "formats/geotiff/geo_keys.h"
#include "jobs/mapping/tiling.h"
#include "view/report_history.h"

struct relief_mapping {
    relief_rig rig;
    relief_map *map;
    relief_survey *survey;
    relief_mapping_totals totals;
    uint32_t last_mark; /* tells the newest frame from any other */
    char title[256];
    bool is_cloud;
    geo_keys system;
    tiling tiles; /* while the files are written */
    frame_history history;
    buffer route;      /* of relief_placement */
    buffer drop_times; /* of double: when the window was dropped */
};

#define OCCUPANCY_FILE "occupancy.png"

/* The caller checks the file for failed writes. */
relief_status relief_write_geotiff(const relief_mapping *mapping, relief_layer layer, FILE *file, relief_error *error);
relief_status relief_write_summary(const relief_mapping *mapping, FILE *file, relief_error *error);
relief_status relief_write_voxels(const relief_mapping *mapping, FILE *file, relief_error *error);
relief_status relief_write_nav2_yaml(const relief_mapping *mapping, FILE *file, relief_error *error);
relief_status relief_write_nav2_image(const relief_mapping *mapping, FILE *file, relief_error *error);

#endif
