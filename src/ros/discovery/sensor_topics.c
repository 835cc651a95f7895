/* Chooses which topics are sensors. A camera often publishes one view on several topics, and only one may be mapped. */
#include "ros/discovery/sensor_topics.h"

#include <stdio.h>

#include "base/portable.h"
#include "base/rotation.h"
#include "ros/discovery/calibration.h"
#include "ros/tf/names.h"

/* Metres. The depth and colour imagers of one camera are closer together than this. */
#define SAME_CAMERA_DISTANCE 0.1

/* Ranks the topics of one camera. The penalties add up, and the topic with the lowest sum is mapped. */
enum {
    NOT_A_CAMERA = -1,
    PENALTY_UNRECTIFIED = 1,
    PENALTY_COMPRESSED = 2,
    PENALTY_ALIGNED = 4, /* warped into the colour camera's view, which loses pixels */
    PENALTY_CLOUD = 8
};

/* Infrared, disparity and a lidar's range images use the encodings of depth too, so the name has to decide. */
static bool is_named_as_other_image(const cached_topic *topic) {
    static const char *const not_depth[] = {"confidence", "disparity", "/ir/",    "/ir_",
                                            "infra",      "amplitude", "thermal", NULL};
    if (name_contains_any(topic->name, not_depth)) return true;
    if (name_contains(topic->name, "depth")) return false;
    return same_name(topic->encoding, "mono16") || relief_has_suffix(topic->name, "/ir");
}

static bool is_sensor(const topic_cache *cache, const cached_topic *topic) {
    if (!topic->has_message || *topic->unreadable || relief_topics_is_of_other_robot(cache, topic)) return false;
    if (!is_camera_kind(topic->kind)) return is_lidar_kind(topic->kind);
    if (topic->is_picture || is_named_as_other_image(topic)) return false;
    return name_contains(topic->name, "depth") || relief_find_companion(cache, topic, KIND_CAMERA_INFO);
}

/* Tells why a topic that seems to hold ranges is no sensor. Gives NULL for a sensor, and for any other topic. */
static const char *why_not_a_sensor(const topic_cache *cache, const cached_topic *topic) {
    if (relief_topics_is_of_other_robot(cache, topic) || is_sensor(cache, topic)) return NULL;
    if (is_camera_kind(topic->kind)) {
        if (!topic->has_message || topic->is_picture || is_named_as_other_image(topic)) return NULL;
        if (*topic->unreadable) return name_contains(topic->name, "depth") ? topic->unreadable : NULL;
        return "it has the encoding of depth, but no CameraInfo; if it is depth, give a sensor its topic and "
               "intrinsics";
    }
    if (*topic->unreadable) return topic->unreadable;
    return is_lidar_kind(topic->kind) ? "no valid message with a point in it was received on it" : NULL;
}

/* Tells whether the two topics carry the same messages, raw or through transport plugins. */
static bool has_same_base_topic(const cached_topic *a, const cached_topic *b) {
    size_t length = relief_base_topic_length(a);
    return length == relief_base_topic_length(b) && strncmp(a->name, b->name, length) == 0;
}

static bool is_same_camera(const topic_cache *cache, const cached_topic *a, const cached_topic *b) {
    /* The RealSense SDK calls every frame "0", so a name of one character proves nothing. */
    if (same_name(a->header.frame, b->header.frame) && strlen(a->header.frame) > 1) return true;
    int shared = relief_shared_namespaces(a->name, b->name);
    relief_pose offset;
    if (relief_tf_lookup_by_name(&cache->tree, a->header.frame, b->header.frame, 0, TF_LATEST, &offset) != POSE_FOUND)
        return shared >= max_int(namespace_depth(a->name) - 1, 1);
    return shared && length_of(vector_from(offset.position)) < SAME_CAMERA_DISTANCE;
}

static int penalty_of(const cached_topic *topic) {
    static const char *const aligned[] = {"aligned", "registered", "depth_to_", "depth_in_", NULL};
    if (is_lidar_kind(topic->kind)) {
        bool is_of_camera = is_optical_name(topic->header.frame) || name_contains(topic->header.frame, "cam");
        return is_of_camera ? PENALTY_CLOUD : NOT_A_CAMERA;
    }
    int penalty = 0;
    if (!name_contains(topic->name, "rect")) penalty += PENALTY_UNRECTIFIED;
    if (topic->kind == KIND_COMPRESSED_IMAGE) penalty += PENALTY_COMPRESSED;
    if (name_contains_any(topic->name, aligned)) penalty += PENALTY_ALIGNED;
    return penalty;
}

static bool is_calibrated(const topic_cache *cache, const cached_topic *image) {
    relief_sensor_config camera = relief_sensor_default_config(RELIEF_SENSOR_DEPTH);
    rational_distortion distortion;
    return relief_calibrate_camera(cache, image, "", &camera, &distortion, NULL) == RELIEF_OK;
}

/* Finds a usable topic of the same camera that has a lower penalty, or a better transport of the same topic.
 * Of transports the first by name is taken, which is the raw one if that is there. */
static const cached_topic *find_better_duplicate(const topic_cache *cache, const cached_topic *topic) {
    for (int i = 0; i < topic_count(cache); i++) {
        const cached_topic *other = topic_at(cache, i);
        bool is_earlier_transport = has_same_base_topic(other, topic) && strcmp(other->name, topic->name) < 0;
        if (is_earlier_transport && is_sensor(cache, other)) return other;
        if (!is_camera_kind(other->kind) || penalty_of(other) >= penalty_of(topic)) continue;
        if (is_sensor(cache, other) && is_same_camera(cache, other, topic) && is_calibrated(cache, other)) return other;
    }
    return NULL;
}

/* Finds the topic in any transport, or a worse one of the same camera, among those that are being mapped.
 * Such a topic stays in use even when a better one appears. */
static const cached_topic *find_active_duplicate(const topic_cache *cache, const discovered_rig *rig,
                                                 const cached_topic *topic) {
    for (int i = 0; i < rig->active_sensors; i++) {
        const cached_topic *active = topic_of_sensor(cache, rig, i);
        if (active->is_picture) continue;
        if (has_same_base_topic(active, topic)) return active;
        bool is_worse = penalty_of(topic) != NOT_A_CAMERA && penalty_of(active) > penalty_of(topic);
        if (is_worse && is_same_camera(cache, topic, active)) return active;
    }
    return NULL;
}

/* Sensors are named camera, camera2, ... and lidar, lidar2, ... Settings that the user gave under such a name apply. */
static relief_status add_sensor(discovered_rig *rig, const cached_topic *topic, bool is_automatic,
                                relief_error *error) {
    bool is_lidar = is_lidar_kind(topic->kind);
    relief_sensor_type type = is_lidar ? RELIEF_SENSOR_LIDAR : RELIEF_SENSOR_DEPTH;
    for (int number = 1;; number++) {
        char name[32];
        snprintf(name, sizeof name, number > 1 ? "%s%d" : "%s", is_lidar ? "lidar" : "camera", number);
        int sensor;
        TRY(relief_rig_sensor(&rig->file, name, type, &sensor, error));
        if (*rig->file.sensors[sensor].topic) continue;
        memcpy(rig->file.sensors[sensor].topic, topic->name, MAX_NAME_BYTES);
        rig->sensors[sensor] = (discovered_sensor){.is_automatic = is_automatic};
        return RELIEF_OK;
    }
}

static relief_status add_listed_topics(const topic_cache *cache, discovered_rig *rig, relief_error *error) {
    char list[sizeof rig->file.ros.topics];
    memcpy(list, rig->file.ros.topics, sizeof list);
    char *rest;
    for (const char *name = strtok_r(list, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
        int topic = relief_topics_find(cache, name);
        if (topic != NO_TOPIC && *topic_at(cache, topic)->unreadable)
            return REFUSE(error, "ros.topics names %s, but %s", name, topic_at(cache, topic)->unreadable);
        if (topic == NO_TOPIC || !is_range_kind(topic_at(cache, topic)->kind))
            return FAIL(error, RELIEF_NO_RESULT, "ros.topics names %s, but no cloud or image was received on it", name);
        TRY(add_sensor(rig, topic_at(cache, topic), false, error));
    }
    return RELIEF_OK;
}

/* Sensors are taken in the order of their names, so that the result does not depend on which published first. */
static const cached_topic *next_sensor_by_name(const topic_cache *cache, const char *previous) {
    const cached_topic *next = NULL;
    for (int i = 0; i < topic_count(cache); i++) {
        const cached_topic *topic = topic_at(cache, i);
        bool is_between = strcmp(topic->name, previous) > 0 && (!next || strcmp(topic->name, next->name) < 0);
        if (is_between && is_sensor(cache, topic)) next = topic;
    }
    return next;
}

static relief_status add_unless_duplicate(const topic_cache *cache, discovered_rig *rig, const cached_topic *topic,
                                          relief_error *error) {
    const cached_topic *original = find_active_duplicate(cache, rig, topic);
    if (original == topic) return RELIEF_OK;
    if (!original) original = find_better_duplicate(cache, topic);
    if (original) {
        relief_error cause;
        relief_error_set(&cause, "it repeats %s", original->name);
        note_left_out(rig, topic->name, cause.message);
        return RELIEF_OK;
    }
    TRY_AT(add_sensor(rig, topic, true, error), error, "choose among the topics with ros.topics");
    return RELIEF_OK;
}

static bool has_readable_transport(const topic_cache *cache, const cached_topic *topic) {
    for (int i = 0; i < topic_count(cache); i++)
        if (has_same_base_topic(topic_at(cache, i), topic) && is_sensor(cache, topic_at(cache, i))) return true;
    return false;
}

/* No ranges may be lost in silence. The causes also go into `error`, in case no sensor is found at all. */
static void note_unused_range_topics(const topic_cache *cache, discovered_rig *rig, relief_error *error) {
    for (int i = 0; i < topic_count(cache); i++) {
        const cached_topic *topic = topic_at(cache, i);
        const char *cause = why_not_a_sensor(cache, topic);
        if (!cause || has_readable_transport(cache, topic)) continue;
        note_left_out(rig, topic->name, cause);
        relief_error_append(error, ". %s is left out: %s", topic->name, cause);
    }
}

relief_status relief_choose_sensor_topics(const topic_cache *cache, discovered_rig *rig, relief_error *error) {
    if (*rig->file.ros.topics) return add_listed_topics(cache, rig, error);
    for (int i = rig->active_sensors; i < rig_sensor_count(rig); i++)
        if (*rig->file.sensors[i].topic && !is_picture_sensor(rig, i)) return RELIEF_OK;

    for (const cached_topic *topic = next_sensor_by_name(cache, ""); topic;
         topic = next_sensor_by_name(cache, topic->name))
        TRY(add_unless_duplicate(cache, rig, topic, error));
    relief_error no_sensor = {"there is no PointCloud2 or Livox CustomMsg with a point in it, and no depth image"};
    note_unused_range_topics(cache, rig, &no_sensor);
    for (int i = 0; i < rig_sensor_count(rig); i++)
        if (!is_picture_sensor(rig, i)) return RELIEF_OK;
    return FAIL(error, RELIEF_NO_RESULT, "%s", no_sensor.message);
}
