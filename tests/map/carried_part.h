/* Puts a part of the robot into a simulated frame, so that a drive makes the mapper recognise and erase it. */
#ifndef RELIEF_TESTS_MAP_CARRIED_PART_H
#define RELIEF_TESTS_MAP_CARRIED_PART_H

#include <math.h>
#include <relief/rig.h>

/* A plate 0.6 m before the camera, in the middle of its 16-bit image. */
static inline void add_part_to_image(const relief_depth_image *image, uint16_t *pixels) {
    for (int row = image->height / 3; row < image->height / 2; row++)
        for (int column = image->width / 2; column < 5 * image->width / 8; column++)
            pixels[row * image->width + column] = 600;
}

/* A plate 1.2 m ahead of the lidar, and a little lower. */
static inline void add_part_to_scan(const relief_cloud *cloud, char *points) {
    for (size_t i = 0; i < cloud->count; i++) {
        float *xyz = (float *)(points + i * cloud->point_bytes);
        bool is_hit = fabsf(xyz[1]) < 0.2f * xyz[0] && xyz[2] < -0.05f * xyz[0] && xyz[2] > -0.2f * xyz[0];
        if (!is_hit) continue;
        float scale = 1.2f / xyz[0];
        for (int k = 0; k < 3; k++)
            xyz[k] *= scale;
    }
}

/* `memory` is what the frame was rendered into. */
static inline void add_carried_part(const relief_frame *frame, void *memory) {
    if (frame->image.pixels)
        add_part_to_image(&frame->image, memory);
    else
        add_part_to_scan(&frame->cloud, memory);
}

#endif
