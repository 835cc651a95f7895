/* Mapping a whole drive. These calls are in librelief-io. */
#ifndef RELIEF_MAPPING_H
#define RELIEF_MAPPING_H

#include <relief/rig.h>
#include <relief/survey.h>

/* A mapper with its survey, the route, and totals over all frames. */
typedef struct relief_mapping relief_mapping;

RELIEF_API relief_status relief_mapping_create(const relief_rig *rig, relief_mapping **mapping, relief_error *error);
RELIEF_API void relief_mapping_destroy(relief_mapping *mapping);
RELIEF_API relief_status relief_mapping_add(relief_mapping *mapping, const relief_frame *frame, relief_error *error);

typedef struct relief_sensor_totals {
    uint64_t frames, aligned_frames;
    uint64_t returns, used, dropped[RELIEF_DROP_COUNT];
} relief_sensor_totals;

typedef struct relief_mapping_totals {
    uint64_t frames, windows_dropped;
    double seconds, metres; /* along the route */
    double height_error;    /* as in relief_frame_report */
    relief_sensor_totals sensors[RELIEF_MAX_SENSORS];
} relief_mapping_totals;

RELIEF_API const relief_mapping_totals *relief_mapping_sum_up(const relief_mapping *mapping);

/* Writes a GeoTIFF for each layer, map.png, summary.json, voxels.ply, and Nav2's map.yaml with occupancy.png.
 * Nothing in `folder` changes until all are complete. An empty map is RELIEF_NO_RESULT, with the leading cause. */
RELIEF_API relief_status relief_mapping_write(relief_mapping *mapping, const char *folder, relief_error *error);

#endif
