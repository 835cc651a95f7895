#ifndef RELIEF_JOBS_RECORDING_FOLDER_SOURCE_H
#define RELIEF_JOBS_RECORDING_FOLDER_SOURCE_H

#include "formats/poses/pose_file.h"
#include "formats/rig/rig_file.h"
#include "jobs/recording/prefetch.h"
#include "jobs/recording/source.h"

typedef struct listed_frame {
    relief_pose pose;
    const char *name;
    size_t line;
    int sensor;
} listed_frame;

typedef struct folder_source {
    source base;
    rig_file file;
    bool stands_still;
    pose_history poses;
    buffer frames, lists[RELIEF_MAX_SENSORS]; /* of listed_frame; the texts that hold their names */
    size_t next, slot_count;
    prefetch *prefetch;
    struct frame_slot *slots;
} folder_source;

/* A kind of folder. `path` is that of its marker. */
typedef struct folder_layout {
    const char *marker; /* a file that only this kind has */
    relief_status (*describe)(const char *path, rig_file *file, relief_error *error);

    /* Lists the first sensor's frames, and reads the poses if there are none yet. NULL where the lists are Relief's. */
    relief_status (*list)(folder_source *r, const char *path, relief_error *error);
    bool times_are_rounded;
} folder_layout;

/* Relief's own, if the folder has no marker. */
const folder_layout *relief_folder_layout(const char *folder, path_text path);

#endif
