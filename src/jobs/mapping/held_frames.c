/* Works out frames' identifiers, and looks them up. Saved states hold these checksums, so they must never change. */
#include "jobs/mapping/held_frames.h"

#include <libdeflate.h>
#include <math.h>
#include <relief/attributes.h>
#include <stdlib.h>
#include <string.h>

/* Poses are rounded to about a millimetre and a tenth of a degree, so that the last bits of an interpolation do not
 * make a frame look new. */
#define POSE_STEPS_PER_UNIT 1024

enum {
    MARK_POINTS = 64,  /* of a scan, that go into its mark */
    POINT_BATCH = 256, /* points that are gathered for one call of the checksum */
    HALF_BITS = 32,    /* of an identifier */
};

uint32_t relief_frame_mark(const relief_frame *frame) {
    const relief_depth_image *image = &frame->image;
    const relief_cloud *cloud = &frame->cloud;
    uint32_t checksum = libdeflate_crc32(0, &frame->pose, sizeof frame->pose);
    if (image->pixels && !image->on_device) {
        size_t row_bytes = relief_frame_bytes(frame) / (size_t)image->height;
        size_t stride = image->row_bytes ? image->row_bytes : row_bytes;
        return libdeflate_crc32(checksum, (const char *)image->pixels + stride * (size_t)(image->height / 2),
                                row_bytes);
    }
    if (cloud->on_device) return checksum;
    for (size_t i = 0; i < cloud->count; i += cloud->count / MARK_POINTS + 1) {
        const char *x = (const char *)cloud->points + i * cloud->point_bytes + cloud->xyz_offsets[0];
        checksum = libdeflate_crc32(checksum, x, sizeof(float));
    }
    return checksum;
}

static uint32_t pose_checksum(const relief_pose *pose) {
    int64_t steps[7];
    for (int k = 0; k < 3; k++)
        steps[k] = llrint(pose->position[k] * POSE_STEPS_PER_UNIT);
    for (int k = 0; k < 4; k++)
        steps[3 + k] = llrint(pose->orientation[k] * POSE_STEPS_PER_UNIT);
    return libdeflate_crc32(libdeflate_crc32(0, &pose->time, sizeof pose->time), steps, sizeof steps);
}

static uint32_t image_checksum(const relief_frame *frame) {
    const relief_depth_image *image = &frame->image;
    size_t row_bytes = relief_frame_bytes(frame) / (size_t)image->height;
    if (!image->row_bytes || image->row_bytes == row_bytes)
        return libdeflate_crc32(0, image->pixels, relief_frame_bytes(frame));
    uint32_t checksum = 0;
    for (size_t row = 0; row < (size_t)image->height; row++)
        checksum = libdeflate_crc32(checksum, (const char *)image->pixels + row * image->row_bytes, row_bytes);
    return checksum;
}

/* Only the coordinates count, since the bytes between them may be undefined. */
static uint32_t cloud_checksum(const relief_cloud *cloud) {
    static const size_t packed[] = {0, sizeof(float), 2 * sizeof(float)};
    const size_t *given = cloud->xyz_offsets;
    const size_t *offsets = given[0] || given[1] || given[2] ? given : packed;
    uint32_t checksum = 0;
    for (size_t first = 0; first < cloud->count; first += POINT_BATCH) {
        float batch[POINT_BATCH][3];
        size_t count = cloud->count - first < POINT_BATCH ? cloud->count - first : POINT_BATCH;
        const char *point = (const char *)cloud->points + first * cloud->point_bytes;
        for (size_t i = 0; i < count; i++)
            for (int k = 0; k < 3; k++)
                memcpy(&batch[i][k], point + i * cloud->point_bytes + offsets[k], sizeof(float));
        checksum = libdeflate_crc32(checksum, batch, count * sizeof *batch);
    }
    return checksum;
}

/* The first bytes of the middle row's pixels tell one picture from another. */
static uint32_t picture_checksum(const relief_picture *picture) {
    size_t pixel_bytes = picture->pixel_bytes ? picture->pixel_bytes : relief_format_bytes(picture->format);
    size_t row_bytes = picture->row_bytes ? picture->row_bytes : pixel_bytes * picture->width;
    const char *row = (const char *)picture->pixels + row_bytes * (size_t)(picture->height / 2);
    uint32_t checksum = 0;
    for (size_t i = 0; i < (size_t)picture->width; i += (size_t)picture->width / MARK_POINTS + 1)
        checksum = libdeflate_crc32(checksum, row + i * pixel_bytes, 1);
    return checksum;
}

/* Every return counts. Two runs of a simulator may differ only in the few returns that hit a new obstacle. */
static uint64_t frame_id(const relief_frame *frame) {
    uint32_t returns = frame->image.pixels ? image_checksum(frame) : cloud_checksum(&frame->cloud);
    if (frame->picture.pixels) returns = picture_checksum(&frame->picture);
    return (uint64_t)pose_checksum(&frame->pose) << HALF_BITS | returns;
}

static bool is_on_device(const relief_frame *frame) {
    if (frame->picture.pixels) return frame->picture.on_device;
    return frame->image.pixels ? frame->image.on_device : frame->cloud.on_device;
}

relief_status relief_held_frames_add(held_frames *held, const relief_frame *frame, relief_error *error) {
    held->last_mark = relief_frame_mark(frame);
    return relief_held_frames_list(held, frame, error);
}

relief_status relief_held_frames_list(held_frames *held, const relief_frame *frame, relief_error *error) {
    if (is_on_device(frame)) return RELIEF_OK;
    uint64_t id = frame_id(frame);
    return relief_buffer_append(&held->ids, &id, sizeof id, error);
}

static int compare_ids(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static int compare_poses(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first >> HALF_BITS;
    uint64_t b = *(const uint64_t *)second >> HALF_BITS;
    return compare_ids(&a, &b);
}

relief_status relief_held_frames_index(held_frames *held, relief_error *error) {
    TRY(relief_buffer_append(&held->sorted_ids, held->ids.data, held->ids.size, error));
    qsort(held->sorted_ids.data, held->sorted_ids.size / sizeof(uint64_t), sizeof(uint64_t), compare_ids);
    return RELIEF_OK;
}

/* The pose is looked up first, so the returns of a new frame are not read. */
bool relief_held_frames_contain(const held_frames *held, const relief_frame *frame) {
    if (is_on_device(frame)) return false;
    if (frame->pose.time == held->unlisted_until && relief_frame_mark(frame) == held->unlisted_mark) return true;
    size_t count = held->sorted_ids.size / sizeof(uint64_t);
    uint64_t id = (uint64_t)pose_checksum(&frame->pose) << HALF_BITS;
    if (!count || !bsearch(&id, held->sorted_ids.data, count, sizeof id, compare_poses)) return false;
    id = frame_id(frame);
    return bsearch(&id, held->sorted_ids.data, count, sizeof id, compare_ids) != NULL;
}

void relief_held_frames_free(held_frames *held) {
    relief_buffer_free(&held->ids);
    relief_buffer_free(&held->sorted_ids);
}
