/* The pixels or the points that a frame lends. */
#ifndef RELIEF_BASE_FRAME_VALUES_H
#define RELIEF_BASE_FRAME_VALUES_H

#include <relief/rig.h>

static inline size_t packed_row_bytes(const relief_depth_image *image) {
    return (size_t)image->width * (image->format == RELIEF_DEPTH_F32 ? sizeof(float) : sizeof(uint16_t));
}

/* For a frame of a recording, whose rows are packed. */
static inline size_t size_of_values(const relief_frame *frame) {
    return packed_row_bytes(&frame->image) * (size_t)frame->image.height +
           frame->cloud.count * frame->cloud.point_bytes;
}

static inline const void **values_of(relief_frame *frame) {
    return frame->image.pixels ? &frame->image.pixels : &frame->cloud.points;
}

#endif
