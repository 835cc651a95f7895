/* The one interface behind relief_recording: every kind of input is a source of frames in time order. */
#ifndef RELIEF_JOBS_RECORDING_SOURCE_H
#define RELIEF_JOBS_RECORDING_SOURCE_H

#include <relief/io.h>

#define UNTIL_TOLERANCE 1e-6 /* seconds: stamps since 1970 are not exact */

static const relief_recording_options NO_OPTIONS = {0};

typedef struct relief_recording source;

/* Each kind's own struct starts with this one. */
struct relief_recording {
    relief_recording_info info;

    /* Lends a frame until the next call. `*frame` is NULL after the last. */
    relief_status (*next)(source *self, const relief_frame **frame, relief_error *error);
    void (*close)(source *self);
};

/* Where these fail after setting `*opened`, the caller closes that. */
relief_status relief_open_folder(const char *path, const relief_recording_options *options, source **opened,
                                 relief_error *error);
relief_status relief_open_bag(const char *path, const relief_recording_options *options, source **opened,
                              relief_error *error);

/* Replaces a source by one that reads it on another thread. */
relief_status relief_read_ahead(source **opened, relief_error *error);

relief_status relief_recording_kind(const char *path, bool *is_bag, relief_error *error);

#endif
