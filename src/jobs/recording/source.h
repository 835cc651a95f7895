/* The interface behind relief_recording. Every kind of input is a source of frames in time order. */
#ifndef RELIEF_JOBS_RECORDING_SOURCE_H
#define RELIEF_JOBS_RECORDING_SOURCE_H

#include <relief/io.h>

#include "formats/rig/rig_file.h"

#define UNTIL_TOLERANCE 1e-6 /* seconds; a double does not hold a stamp since 1970 exactly */

static const relief_recording_options NO_OPTIONS = {0};

enum { EVERY_SENSOR = -1 };

/* Each kind of source has this as the first member of its own struct. */
struct relief_recording {
    relief_recording_info info;

    /* Lends a frame until the next call. `*frame` is NULL after the last. */
    relief_status (*next)(relief_recording *recording, const relief_frame **frame, relief_error *error);
    void (*close)(relief_recording *recording);

    /* The rest is for finding or refining poses, and only folders and bags set it. Frames that lack poses have those of
     * a robot that stands still. */
    const rig_file *file;
    int tracked_lidar;
    bool has_assumed_stamps;
    buffer *imu_samples; /* of relief_imu_sample: grows while one sensor's frames are read. NULL without an IMU topic */

    /* Goes back to the start, and from then on gives the frames of one sensor or of EVERY_SENSOR. */
    relief_status (*restart)(relief_recording *recording, int sensor, relief_error *error);
};

#endif
