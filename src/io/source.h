/* The one interface behind relief_recording: every kind of input is a source of frames in time order. */
#ifndef RELIEF_IO_SOURCE_H
#define RELIEF_IO_SOURCE_H

#include <relief/io.h>

#include "io/buffer.h"

typedef struct source source;

/* Each kind's own struct starts with this one. */
struct source {
    relief_recording_info info;

    /* Lends a frame until the next call. `*frame` is NULL after the last. */
    relief_status (*next)(source *self, const relief_frame **frame, relief_error *error);
    void (*close)(source *self);
};

/* Where this fails after setting `*opened`, the caller closes that. */
typedef relief_status source_opener(const char *path, const relief_recording_options *options, source **opened,
                                    relief_error *error);

#endif
