/* Recordings in, map folders out. These calls are in librelief-io. */
#ifndef RELIEF_IO_H
#define RELIEF_IO_H

#include <relief/mapping.h>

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

/* ---- Settings as text, for any table of them ---- */

RELIEF_API relief_status relief_settings_read(const relief_setting *table, void *config, const char *yaml_path,
                                              relief_error *error);

/* `assignment` is "key=value". */
RELIEF_API relief_status relief_settings_assign(const relief_setting *table, void *config, const char *assignment,
                                                relief_error *error);

#endif
