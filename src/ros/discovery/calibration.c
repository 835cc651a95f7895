/* Finds the CameraInfo and the depth scale that belong to an image topic. */
#include "ros/discovery/calibration.h"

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
    TRY_AT(relief_apply_camera_info(&info->camera, is_rectified, camera, error), error, "%s", info->name);
    return RELIEF_OK;
}
