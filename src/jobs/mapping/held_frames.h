/* Which frames a mapping holds, so that a recording that is given again adds nothing. */
#ifndef RELIEF_JOBS_MAPPING_HELD_FRAMES_H
#define RELIEF_JOBS_MAPPING_HELD_FRAMES_H

#include <relief/rig.h>

#include "base/buffer.h"

typedef struct held_frames {
    /* An identifier is a uint64_t. Its high half is a checksum of the time and pose, and its low half of the returns.
     */
    buffer ids;        /* in the order in which the frames were added */
    buffer sorted_ids; /* of the frames that were held when the mapping was resumed */
    uint32_t last_mark;

    /* Early files have no identifiers, but only the time and the mark of their last frame. */
    double unlisted_until; /* NaN if no such file was resumed */
    uint32_t unlisted_mark;
} held_frames;

/* A checksum over the pose and a sample of the returns: an image's middle row, or some of a scan's points. */
uint32_t relief_frame_mark(const relief_frame *frame);

relief_status relief_held_frames_add(held_frames *held, const relief_frame *frame, relief_error *error);

/* The same for a picture, which does not count as the last frame. */
relief_status relief_held_frames_list(held_frames *held, const relief_frame *frame, relief_error *error);

/* Call it once after loading. Only the frames that are held by then can be found. */
relief_status relief_held_frames_index(held_frames *held, relief_error *error);
bool relief_held_frames_contain(const held_frames *held, const relief_frame *frame);
void relief_held_frames_free(held_frames *held);

#endif
