/* A mapper's settings and sensors as one value, and a frame from any of those sensors.
 * Threads are as in relief/map.h. */
#ifndef RELIEF_RIG_H
#define RELIEF_RIG_H

#include <relief/map.h>

typedef struct relief_rig {
    relief_map_config config;
    int sensor_count;
    struct {
        char name[64]; /* UTF-8 */
        relief_sensor_config config;
    } sensors[RELIEF_MAX_SENSORS];
} relief_rig;

/* Creates a mapper whose sensors are numbered as in the rig. */
RELIEF_API relief_status relief_map_create_for_rig(const relief_rig *rig, relief_map **map, relief_error *error);

/* The settings and sensors that a mapper has. It does not know the sensors' names, so those are empty. */
RELIEF_API void relief_map_rig(const relief_map *map, relief_rig *rig);

typedef struct relief_frame {
    int sensor;
    relief_pose pose;
    relief_depth_image image;     /* a camera's; its pixels are NULL for a lidar */
    relief_cloud cloud;           /* a lidar's */
    relief_trajectory trajectory; /* optional; it deskews a scan, and lets the sensor's time offset be estimated */
    relief_picture picture;       /* if it has pixels, the frame is this alone: see relief/attributes.h */

    /* Mounts are fixed, so `pose` takes up the turn of a camera that has moved on its mount. The base's true pose is
     * then `base`. Default false */
    bool has_moved_mount;
    relief_pose base;
} relief_frame;

static inline relief_pose relief_frame_base_pose(const relief_frame *frame) {
    return frame->has_moved_mount ? frame->base : frame->pose;
}

/* Adds the image, scan or picture. It allocates only to make room for a scan that is larger than any before. */
RELIEF_API relief_status relief_map_add_frame(relief_map *map, const relief_frame *frame, relief_error *error);

/* For keeping a frame that is only lent. The copy's pixels or points lie in `memory`, which must hold
 * relief_frame_bytes and be aligned as by malloc. The frame must be in host memory. */
RELIEF_API size_t relief_frame_bytes(const relief_frame *lent);
RELIEF_API relief_frame relief_frame_copy(const relief_frame *lent, void *memory);

#endif
