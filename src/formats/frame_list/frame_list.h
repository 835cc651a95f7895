/* A sensor's list of frames, with rows of "time file", and the formats that those files may have. */
#ifndef RELIEF_FORMATS_FRAME_LIST_FRAME_LIST_H
#define RELIEF_FORMATS_FRAME_LIST_FRAME_LIST_H

#include "base/buffer.h"
#include "formats/common/frame_decoding.h"

typedef struct frame_format {
    const char *suffix;
    relief_sensor_type sensor_type;
    relief_status (*decode)(decoding *decoded, relief_error *error);
} frame_format;

/* Finds a file's format by the end of its name. It gives NULL if there is none, or if `name` is NULL. */
const frame_format *relief_frame_format_of(const char *name);

/* The same among the formats of one type of sensor. */
const frame_format *relief_frame_format_for(const char *name, relief_sensor_type type);

typedef struct listed_frame {
    relief_pose pose; /* the list gives only its time */
    const char *name; /* of the file, relative to the list */
    size_t line;
    int sensor;
    bool is_picture;
} listed_frame;

/* Adds a listed_frame to `frames` for each row. Their names point into `text`, which the caller frees. `cut`
 * is as for relief_text_open_log. */
relief_status relief_read_frame_list(const char *path, int sensor, relief_sensor_type type, buffer *text,
                                     buffer *frames, relief_error *cut, relief_error *error);

#endif
