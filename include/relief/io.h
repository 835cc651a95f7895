/* Recordings in, map folders out. These calls are in librelief-io. */
#ifndef RELIEF_IO_H
#define RELIEF_IO_H

#include <relief/rig.h>
#include <relief/survey.h>

/* ---- Reading a recording folder ---- */

typedef struct relief_recording relief_recording;

/* All zeros reads the folder as it is. */
typedef struct relief_recording_options {
    const char *config_file;     /* settings that go over the folder's rig.yaml */
    const char *const *settings; /* "key=value" texts that go over both */
    size_t setting_count;
    bool stops_early;
    double until; /* seconds after the first pose, if it stops early */
} relief_recording_options;

RELIEF_API relief_status relief_recording_open(const char *folder, const relief_recording_options *options,
                                               relief_recording **recording, relief_error *error);
RELIEF_API void relief_recording_close(relief_recording *recording);

typedef struct relief_recording_info {
    const relief_rig *rig;
    size_t frames;              /* that relief_recording_next will give */
    size_t frames_without_pose; /* before the first pose, after the last, or in a gap between two; these are left out */
} relief_recording_info;

RELIEF_API relief_recording_info relief_recording_describe(const relief_recording *recording);

/* Lends the next frame in time, until the next call. `*frame` is NULL after the last.
 * With compute.threads over 1, later frames are decoded meanwhile. */
RELIEF_API relief_status relief_recording_next(relief_recording *recording, const relief_frame **frame,
                                               relief_error *error);

/* ---- Mapping a whole drive ---- */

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
