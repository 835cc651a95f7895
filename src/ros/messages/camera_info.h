/* Decodes CameraInfo, and turns it into a camera's settings. */
#ifndef RELIEF_ROS_MESSAGES_CAMERA_INFO_H
#define RELIEF_ROS_MESSAGES_CAMERA_INFO_H

#include <relief/rig.h>

#include "ros/messages/reader.h"

enum { MAX_DISTORTION_COEFFICIENTS = 14 }; /* as in OpenCV's largest model */

/* The fields have the names that they have in the message. */
typedef struct camera_info {
    uint32_t width, height;
    char distortion_model[32];
    double d[MAX_DISTORTION_COEFFICIENTS];
    double k[9];  /* the 3 x 3 camera matrix of the raw image */
    double p[12]; /* the 3 x 4 projection matrix of the rectified image */
    uint32_t binning_x, binning_y;
    struct {
        uint32_t x_offset, y_offset, height, width;
    } roi;
} camera_info;

/* OpenCV's rational model. The mapper knows only its first five coefficients, so such images are undistorted first. */
typedef struct rational_distortion {
    bool is_used; /* one of k4, k5 and k6 is not zero */
    float d[8];   /* k1 k2 p1 p2 k3 k4 k5 k6 */
    float zoom;   /* the undistorted image is enlarged by this much */
} rational_distortion;

relief_status relief_decode_camera_info(message_reader *reader, ros_header *header, camera_info *info,
                                        relief_error *error);

rational_distortion relief_rational_distortion(const camera_info *info);

/* Sets the intrinsics of a camera whose width and height are known, and its distortion unless that is rational. */
relief_status relief_apply_camera_info(const camera_info *info, bool is_rectified, relief_sensor_config *camera,
                                       relief_error *error);

#endif
