/* Writes a visualization_msgs/Marker, whose points the caller writes between its start and its end. */
#ifndef RELIEF_ROS_MESSAGES_MARKER_H
#define RELIEF_ROS_MESSAGES_MARKER_H

#include "ros/messages/encode.h"

enum { MARKER_LINE_LIST = 5, MARKER_TEXT = 9 };

typedef struct marker {
    const char *name;
    int type;
    bool is_deleted;
    const double *position;
    double scale[3];     /* metres; lines use only x, and a text only z */
    const float *colour; /* red, green, blue and alpha */
    size_t point_count;
} marker;

static inline void cdr_marker_start(packer *out, output_header header, const marker *shown) {
    enum { ACTION_ADD = 0, ACTION_DELETE = 2 };
    const double *at = shown->position;
    cdr_header(out, header);
    cdr_string(out, shown->name);
    cdr_u32(out, 0); /* id */
    cdr_u32(out, shown->type);
    cdr_u32(out, shown->is_deleted ? ACTION_DELETE : ACTION_ADD);
    cdr_pose(out, &(relief_pose){.position = {at[0], at[1], at[2]}, .orientation = {0, 0, 0, 1}});
    for (int k = 0; k < 3; k++)
        cdr_f64(out, shown->scale[k]);
    for (int k = 0; k < 4; k++)
        cdr_f32(out, shown->colour[k]);
    cdr_time(out, 0);           /* lifetime: until it is replaced */
    pack_number(out, false, 1); /* frame_locked */
    cdr_u32(out, shown->point_count);
}

static inline void cdr_marker_end(packer *out, const char *text) {
    cdr_u32(out, 0);     /* colors */
    cdr_string(out, ""); /* texture_resource */
    cdr_time(out, 0);    /* texture: its stamp, frame, format and data */
    cdr_string(out, "");
    cdr_string(out, "");
    cdr_u32(out, 0);
    cdr_u32(out, 0); /* uv_coordinates */
    cdr_string(out, text);
    cdr_string(out, ""); /* mesh_resource */
    cdr_string(out, ""); /* mesh_file: its name and data */
    cdr_u32(out, 0);
    pack_number(out, false, 1); /* mesh_use_embedded_materials */
}

#endif
