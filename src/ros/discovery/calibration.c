/* Finds the CameraInfo and the depth scale that belong to an image topic. */
#include "ros/discovery/calibration.h"

#include <math.h>

#include "ros/messages/undistort.h"
#include "ros/tf/names.h"

int relief_shared_namespaces(const char *a, const char *b) {
    a = without_leading_slash(a);
    b = without_leading_slash(b);
    int shared = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        shared += a[i] == '/';
    return shared;
}

/* Counts the namespaces that a companion must share with the image, unless it is in the same frame. */
static int namespaces_to_share(const cached_topic *image, const cached_topic *companion) {
    int depth = namespace_depth(image->name);
    /* image_transport publishes a compressed image one level below the raw one. */
    if (relief_base_topic_length(image) < strlen(image->name)) depth--;
    if (*companion->header.frame) return depth;
    /* The RealSense SDK names no frames. It puts a stream's CameraInfo one level up, and the depth scale two. */
    return companion->kind == KIND_DEPTH_UNITS ? depth - 2 : depth - 1;
}

/* The topic that shares the most namespaces wins, and the same frame breaks a tie. */
const cached_topic *relief_find_companion(const topic_cache *cache, const cached_topic *image, message_kind kind) {
    const cached_topic *best = NULL;
    int best_score = -1;
    for (int i = 0; i < topic_count(cache); i++) {
        const cached_topic *topic = topic_at(cache, i);
        if (topic->kind != kind || !topic->has_message) continue;
        int shared = relief_shared_namespaces(topic->name, image->name);
        bool is_in_same_frame = *topic->header.frame && same_name(topic->header.frame, image->header.frame);
        if (!is_in_same_frame && shared < namespaces_to_share(image, topic)) continue;
        int score = 2 * shared + is_in_same_frame;
        if (score > best_score) {
            best = topic;
            best_score = score;
        }
    }
    return best;
}

static const cached_topic *find_camera_info(const topic_cache *cache, const cached_topic *image, const char *name) {
    if (!*name) return relief_find_companion(cache, image, KIND_CAMERA_INFO);
    int topic = relief_topics_find(cache, name);
    if (topic == NO_TOPIC) return NULL;
    const cached_topic *info = topic_at(cache, topic);
    return info->kind == KIND_CAMERA_INFO && info->has_message ? info : NULL;
}

/* A segmentation is often made at another size than the camera's images. If its shape is the same to within a pixel,
 * the calibration is scaled to it. */
static camera_info scaled_to_picture(camera_info info, const relief_sensor_config *camera) {
    bool is_whole =
        info.width && info.height && info.binning_x <= 1 && info.binning_y <= 1 && !info.roi.width && !info.roi.height;
    if (!is_whole || fabs((double)info.height * camera->width / info.width - camera->height) >= 1) return info;
    double scales[2] = {(double)camera->width / info.width, (double)camera->height / info.height};
    for (int axis = 0; axis < 2; axis++) {
        double *rows[2] = {info.k + 3 * axis, info.p + 4 * axis};
        for (int i = 0; i < 2; i++) {
            rows[i][axis] *= scales[axis];
            rows[i][2] = (rows[i][2] + 0.5) * scales[axis] - 0.5;
        }
    }
    info.width = (uint32_t)camera->width;
    info.height = (uint32_t)camera->height;
    return info;
}

relief_status relief_calibrate_camera(const topic_cache *cache, const cached_topic *image, const char *info_topic,
                                      relief_sensor_config *camera, rational_distortion *distortion,
                                      relief_error *error) {
    camera->width = image->width;
    camera->height = image->height;
    const cached_topic *units = relief_find_companion(cache, image, KIND_DEPTH_UNITS);
    if (units && camera->depth_scale == relief_sensor_default_config(RELIEF_SENSOR_DEPTH).depth_scale)
        camera->depth_scale = units->depth_units;
    if (camera->intrinsics.fx > 0) return RELIEF_OK;

    const cached_topic *info = find_camera_info(cache, image, info_topic);
    if (!info)
        return FAIL(error, RELIEF_NO_RESULT,
                    "no CameraInfo was received for it; give the sensor's camera_info or intrinsics");
    bool is_rectified = name_contains(image->name, "rect");
    if (!is_rectified) *distortion = relief_rational_distortion(&info->camera);
    camera_info lens = image->is_picture ? scaled_to_picture(info->camera, camera) : info->camera;
    TRY_AT(relief_apply_camera_info(&lens, is_rectified, camera, error), error, "%s", info->name);
    if (image->is_picture && distortion->is_used) relief_zoom_to_fill(camera, distortion);
    return RELIEF_OK;
}
