/* Decodes CameraInfo, and turns it into a camera's settings. */
#include "ros/messages/camera_info.h"

#include "base/portable.h"

relief_status relief_decode_camera_info(message_reader *reader, ros_header *header, camera_info *info,
                                        relief_error *error) {
    *info = (camera_info){0};
    message_header(reader, header);
    info->height = message_u32(reader);
    info->width = message_u32(reader);
    message_text(reader, info->distortion_model, sizeof info->distortion_model);
    uint32_t coefficients = message_u32(reader);
    if (coefficients > MAX_DISTORTION_COEFFICIENTS)
        return REFUSE(error, "it has %u coefficients of distortion", coefficients);
    double rectification[9];
    message_doubles(reader, info->d, coefficients);
    message_doubles(reader, info->k, LENGTH(info->k));
    message_doubles(reader, rectification, LENGTH(rectification));
    message_doubles(reader, info->p, LENGTH(info->p));
    info->binning_x = message_u32(reader);
    info->binning_y = message_u32(reader);
    info->roi.x_offset = message_u32(reader);
    info->roi.y_offset = message_u32(reader);
    info->roi.height = message_u32(reader);
    info->roi.width = message_u32(reader);
    return message_check(reader, error);
}

rational_distortion relief_rational_distortion(const camera_info *info) {
    rational_distortion rational = {.is_used = info->d[5] != 0 || info->d[6] != 0 || info->d[7] != 0, .zoom = 1};
    for (int i = 0; i < LENGTH(rational.d); i++)
        rational.d[i] = (float)info->d[i];
    return rational;
}

/* The RealSense SDK writes "Brown Conrady" where ROS writes "plumb_bob". */
static bool is_brown_conrady(const char *model) {
    return !strcmp(model, "plumb_bob") || !strcmp(model, "rational_polynomial") || !strcmp(model, "Brown Conrady");
}

/* Another model is accepted if its coefficients are all zero. A fisheye is not, since it is no pinhole even then. */
static relief_status apply_distortion(const camera_info *info, relief_sensor_config *camera, relief_error *error) {
    const char *model = info->distortion_model;
    rational_distortion rational = relief_rational_distortion(info);
    int understood = is_brown_conrady(model) ? LENGTH(rational.d) : 0;
    bool is_supported = strcmp(model, "equidistant") != 0;
    for (int i = understood; i < MAX_DISTORTION_COEFFICIENTS; i++)
        is_supported &= info->d[i] == 0;
    if (!is_supported)
        return REFUSE(error, "its distortion (%s) is neither Brown-Conrady's nor rational; use rectified images",
                      model);
    if (!rational.is_used) memcpy(camera->distortion, rational.d, sizeof camera->distortion);
    return RELIEF_OK;
}

/* The calibration describes the whole sensor. The image may be a region of it, and its pixels may be binned. */
relief_status relief_apply_camera_info(const camera_info *info, bool is_rectified, relief_sensor_config *camera,
                                       relief_error *error) {
    uint32_t binning_x = info->binning_x ? info->binning_x : 1;
    uint32_t binning_y = info->binning_y ? info->binning_y : 1;
    uint32_t width = (info->roi.width ? info->roi.width : info->width) / binning_x;
    uint32_t height = (info->roi.height ? info->roi.height : info->height) / binning_y;
    if (width != (uint32_t)camera->width || height != (uint32_t)camera->height)
        return REFUSE(error, "it is for %u x %u pixels, but the images have %d x %d", width, height, camera->width,
                      camera->height);

    bool uses_projection = is_rectified && info->p[0] > 0;
    const double *x_row = uses_projection ? info->p : info->k;
    const double *y_row = uses_projection ? info->p + 4 : info->k + 3;
    if (!(x_row[0] > 0 && y_row[1] > 0)) return REFUSE(error, "the camera is not calibrated");
    camera->intrinsics.fx = (float)(x_row[0] / binning_x);
    camera->intrinsics.fy = (float)(y_row[1] / binning_y);
    camera->intrinsics.cx = (float)((x_row[2] - info->roi.x_offset) / binning_x);
    camera->intrinsics.cy = (float)((y_row[2] - info->roi.y_offset) / binning_y);
    return is_rectified ? RELIEF_OK : apply_distortion(info, camera, error);
}
