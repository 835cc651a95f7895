/* The kinds of message, and the small ones: poses and camera calibrations. */
#include "ros/messages.h"

#include "base/rotation.h"

message_kind relief_message_kind(const char *topic, const char *type) {
    static const struct {
        const char *package, *name, *topic_ending;
        message_kind kind;
    } types[] = {{"sensor_msgs", "PointCloud2", "", KIND_CLOUD},
                 {"livox", "CustomMsg", "", KIND_LIVOX},
                 {"sensor_msgs", "Image", "", KIND_IMAGE},
                 {"sensor_msgs", "CompressedImage", "compressedDepth", KIND_COMPRESSED_DEPTH},
                 {"sensor_msgs", "CameraInfo", "", KIND_CAMERA_INFO},
                 {"std_msgs", "Float32", "/option/Depth Units/value", KIND_DEPTH_UNITS},
                 {"std_msgs", "Float32", "/option/Depth_Units/value", KIND_DEPTH_UNITS},
                 {"tf", "TFMessage", "", KIND_TRANSFORMS},
                 {"nav_msgs", "Odometry", "", KIND_ODOMETRY},
                 {"geometry_msgs", "PoseStamped", "", KIND_POSE}};
    const char *name = type + strlen(type);
    while (name > type && name[-1] != '/' && name[-1] != ':')
        name--;
    for (int i = 0; i < LENGTH(types); i++) {
        size_t length = strlen(types[i].name);
        if (strncmp(type, types[i].package, strlen(types[i].package)) == 0 &&
            strncasecmp(name, types[i].name, length) == 0 && (!name[length] || strcmp(name + length, "_") == 0) &&
            relief_has_suffix(topic, types[i].topic_ending))
            return types[i].kind;
    }
    return KIND_OTHER;
}

relief_status relief_decode_pose(wire *w, bool has_child, stamped_pose *decoded, relief_error *error) {
    wire_header(w, &decoded->header);
    *decoded->child = '\0';
    if (has_child) wire_frame(w, decoded->child);
    relief_pose *pose = &decoded->pose;
    pose->time = decoded->header.stamp;
    wire_doubles(w, pose->position, 3), wire_doubles(w, pose->orientation, 4);
    TRY(wire_check(w, error));
    if (length_of(vector_from(pose->position)) < 1e8 && is_unit_quaternion(pose->orientation)) return RELIEF_OK;
    return FAIL(error, RELIEF_NO_RESULT, "its position is not usable, or its orientation is not a unit quaternion");
}

relief_status relief_decode_camera_info(wire *w, ros_header *header, camera_info *info, relief_error *error) {
    wire_header(w, header);
    *info = (camera_info){.height = wire_u32(w)};
    info->width = wire_u32(w);
    bytes model = wire_string(w);
    relief_printable(model.data, model.size, info->model, sizeof info->model);
    uint32_t coefficients = wire_u32(w);
    if (coefficients > MOST_COEFFICIENTS) return REFUSE(error, "it has %u coefficients of distortion", coefficients);
    double rectification[9];
    wire_doubles(w, info->d, coefficients), wire_doubles(w, info->k, 9);
    wire_doubles(w, rectification, 9), wire_doubles(w, info->p, 12);
    for (int i = 0; i < 2; i++)
        info->binning[i] = wire_u32(w);
    for (int i = 0; i < 4; i++)
        info->roi[i] = wire_u32(w);
    return wire_check(w, error);
}

rational_lens relief_lens_of(const camera_info *info) {
    rational_lens lens = {.is_used = info->d[5] != 0 || info->d[6] != 0 || info->d[7] != 0};
    for (int i = 0; i < LENGTH(lens.d); i++)
        lens.d[i] = (float)info->d[i];
    return lens;
}

static relief_status take_distortion(const camera_info *info, relief_sensor_config *camera, relief_error *error) {
    const char *model = info->model;
    rational_lens lens = relief_lens_of(info);
    bool is_brown =
        !strcmp(model, "plumb_bob") || !strcmp(model, "rational_polynomial") || !strcmp(model, "Brown Conrady");
    bool fits = strcmp(model, "equidistant") != 0;
    for (int i = is_brown ? LENGTH(lens.d) : 0; i < MOST_COEFFICIENTS; i++)
        fits &= info->d[i] == 0;
    if (!fits)
        return REFUSE(error, "its distortion (%s) is neither Brown-Conrady's nor rational; use rectified images",
                      model);
    if (!lens.is_used) memcpy(camera->distortion, lens.d, sizeof camera->distortion);
    return RELIEF_OK;
}

/* The calibration is of the whole sensor: the image may be a region of it, with pixels binned. */
relief_status relief_apply_camera_info(const camera_info *info, bool is_rectified, relief_sensor_config *camera,
                                       relief_error *error) {
    uint32_t across = max_uint32(info->binning[0], 1), down = max_uint32(info->binning[1], 1);
    uint32_t width = (info->roi[3] ? info->roi[3] : info->width) / across,
             height = (info->roi[2] ? info->roi[2] : info->height) / down;
    if (width != (uint32_t)camera->width || height != (uint32_t)camera->height)
        return REFUSE(error, "it is for %u x %u pixels, but the images have %d x %d", width, height, camera->width,
                      camera->height);
    bool projects = is_rectified && info->p[0] > 0;
    const double *top = projects ? info->p : info->k, *middle = top + (projects ? 4 : 3);
    if (!(top[0] > 0 && middle[1] > 0)) return REFUSE(error, "the camera is not calibrated");
    camera->intrinsics.fx = (float)(top[0] / across), camera->intrinsics.fy = (float)(middle[1] / down);
    camera->intrinsics.cx = (float)((top[2] - info->roi[0]) / across);
    camera->intrinsics.cy = (float)((middle[2] - info->roi[1]) / down);
    return is_rectified ? RELIEF_OK : take_distortion(info, camera, error);
}

relief_status relief_decode_range(message_kind kind, wire *w, range_frame *f, relief_error *error) {
    *f = (range_frame){.data = f->data};
    wire_header(w, &f->header);
    if (is_lidar_kind(kind)) return (kind == KIND_CLOUD ? relief_decode_cloud : relief_decode_livox)(w, f, error);
    return (kind == KIND_IMAGE ? relief_decode_image : relief_decode_compressed_depth)(w, f, error);
}
