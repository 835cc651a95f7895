/* Telling the kinds of recording apart. */
#ifndef RELIEF_JOBS_RECORDING_RECORDING_H
#define RELIEF_JOBS_RECORDING_RECORDING_H

#include <relief/io.h>

/* Refuses a path that is neither a bag nor a folder of frames. */
relief_status relief_recording_kind(const char *path, bool *is_bag, relief_error *error);

/* Opens a recording without finding or refining its poses. Close it even if this fails. */
relief_status relief_open_as_given(const char *path, const relief_recording_options *options,
                                   relief_recording **recording, bool *is_bag, relief_error *error);

#endif
