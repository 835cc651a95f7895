/* A folder of frames as a recording. */
#ifndef RELIEF_JOBS_RECORDING_FOLDER_SOURCE_H
#define RELIEF_JOBS_RECORDING_FOLDER_SOURCE_H

#include "jobs/recording/folder_layout.h"
#include "jobs/recording/prefetch.h"
#include "jobs/recording/source.h"
#include "ros/discovery/notes.h"

typedef struct folder_source {
    relief_recording recording;
    folder_index index; /* once it is open, its first info.frames frames are those that have a pose, in time order */
    rig_notes notes;
    int chosen_sensor; /* whose frames are given, or EVERY_SENSOR */
    size_t next_frame;
    bool has_given_frame[RELIEF_MAX_SENSORS];
    size_t damaged_frames;
    relief_error first_damage;
    prefetch *prefetch;
    struct frame_slot *slots;
    size_t slot_count;
} folder_source;

/* Close the recording even if this fails. */
relief_status relief_open_folder(const char *folder, const relief_recording_options *options,
                                 relief_recording **recording, relief_error *error);

#endif
