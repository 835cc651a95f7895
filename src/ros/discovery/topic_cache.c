/* Keeps what rig discovery and pose lookups need from each topic. */
#include "ros/discovery/topic_cache.h"

#include <stdio.h>

#include "base/portable.h"
#include "formats/rig/layer_sources.h"
#include "ros/messages/imu.h"
#include "ros/messages/stamped_pose.h"
#include "ros/tf/names.h"

size_t relief_base_topic_length(const cached_topic *topic) {
    static const char *const transports[] = {"/compressed", "/compressedDepth", "/zstd", "/zlib", "/draco", "/theora"};
    size_t length = strlen(topic->name);
    for (int i = 0; i < LENGTH(transports); i++)
        if (relief_has_suffix(topic->name, transports[i])) return length - strlen(transports[i]);
    return length;
}

void relief_topics_free(topic_cache *cache) {
    for (int i = 0; i < topic_count(cache); i++)
        relief_buffer_free(&topic_at(cache, i)->poses.poses);
    relief_buffer_free(&cache->topics);
    free_range(&cache->sample);
    relief_buffer_free(&cache->scratch);
    relief_tf_free(&cache->tree);
}

relief_status relief_topics_add(topic_cache *cache, const char *name, const char *type, wire_format format,
                                relief_error *error) {
    cached_topic added = {.kind = relief_message_kind(name, type, format), .format = format};
    snprintf(added.name, sizeof added.name, "%s", name);
    if (added.kind == KIND_UNREADABLE)
        snprintf(added.unreadable, sizeof added.unreadable,
                 "Relief cannot read its type, %s%s; record it as a PointCloud2 or a depth Image", type,
                 format == WIRE_OTHER ? ", which is serialised neither as in ROS 1 nor as in ROS 2" : "");
    return relief_buffer_append(&cache->topics, &added, sizeof added, error);
}

static bool same_topic_name(const char *a, const char *b) {
    return same_name(without_leading_slash(a), without_leading_slash(b));
}

int relief_topics_find(const topic_cache *cache, const char *name) {
    for (int i = 0; i < topic_count(cache); i++) {
        const cached_topic *topic = topic_at(cache, i);
        if (topic->kind != KIND_OTHER && same_topic_name(topic->name, name)) return i;
    }
    return NO_TOPIC;
}

static bool is_tf_static(const cached_topic *topic) { return relief_has_suffix(topic->name, "_static"); }

static bool is_in_namespace_of(const char *name, const char *other) {
    const char *space = without_leading_slash(other);
    size_t length = (size_t)(basename(other) - space);
    return strncmp(without_leading_slash(name), space, length) == 0;
}

/* Each other /tf topic marks the namespace of another robot, unless the chosen robot lies within that namespace. */
bool relief_topics_is_of_other_robot(const topic_cache *cache, const cached_topic *topic) {
    if (!cache->chosen_tf) return false;
    for (int i = 0; i < topic_count(cache); i++) {
        const cached_topic *tf = topic_at(cache, i);
        if (tf->kind != KIND_TRANSFORMS || is_tf_static(tf) || same_topic_name(tf->name, cache->chosen_tf)) continue;
        if (tf == topic) return true;
        if (is_in_namespace_of(topic->name, tf->name) && !is_in_namespace_of(cache->chosen_tf, tf->name)) return true;
    }
    return false;
}

bool relief_topics_needs(const topic_cache *cache, int topic) {
    const cached_topic *cached = topic_at(cache, topic);
    bool holds_poses = cached->kind == KIND_TRANSFORMS || is_pose_kind(cached->kind);
    bool lacks_first_message = cached->kind != KIND_OTHER && cached->kind != KIND_UNREADABLE && !cached->has_message;
    return (holds_poses || lacks_first_message) && !relief_topics_is_of_other_robot(cache, cached);
}

/* What a sensor of type image on this topic paints. It asks for nothing if there is none. */
static field_request picture_request(const topic_cache *cache, const cached_topic *topic) {
    const rig_file *given = cache->given;
    for (int i = 0; given && is_camera_kind(topic->kind) && i < given->rig.sensor_count; i++)
        if (given->rig.sensors[i].config.type == RELIEF_SENSOR_IMAGE &&
            same_topic_name(given->sensors[i].topic, topic->name))
            return relief_rig_request(given, i);
    return (field_request){0};
}

static relief_status receive_range(topic_cache *cache, cached_topic *topic, message_reader *reader,
                                   relief_error *error) {
    range_message *range = &cache->sample;
    relief_error cause;
    range->request = picture_request(cache, topic);
    topic->is_picture = range->request.wanted != 0;
    relief_status status = relief_decode_range(topic->kind, reader, &cache->scratch, range, &cause);
    if (status == RELIEF_NO_RESULT)
        relief_printable(cause.message, strlen(cause.message), topic->unreadable, sizeof topic->unreadable);
    else if (status != RELIEF_OK)
        return FAIL(error, status, "%s", cause.message);
    topic->header = range->header;
    memcpy(topic->encoding, range->encoding, sizeof topic->encoding);
    topic->width = range_width(range);
    topic->height = range_height(range);
    relief_count_readings(range, &topic->returns, &topic->readings);
    return RELIEF_OK;
}

static relief_status receive_pose(cached_topic *topic, message_reader *reader, relief_error *error) {
    stamped_pose decoded = {0};
    relief_status status = relief_decode_pose(reader, topic->kind == KIND_ODOMETRY, &decoded, error);
    /* Some trackers send an invalid pose when they are lost. That leaves a gap, and is not damage. */
    if (status == RELIEF_NO_RESULT) return RELIEF_OK;
    TRY(status);
    topic->header = decoded.header;
    memcpy(topic->child_frame, decoded.child_frame, sizeof topic->child_frame);
    return relief_poses_add(&topic->poses, &decoded.pose, error);
}

relief_status relief_topics_receive(topic_cache *cache, int topic, bytes message, relief_error *error) {
    if (!relief_topics_needs(cache, topic)) return RELIEF_OK;
    cached_topic *cached = topic_at(cache, topic);
    message_reader reader = message_reader_of(message, cached->format);
    if (cached->kind == KIND_TRANSFORMS)
        TRY(relief_tf_add_message(&cache->tree, &reader, topic, is_tf_static(cached), error));
    else if (is_pose_kind(cached->kind))
        TRY(receive_pose(cached, &reader, error));
    else if (cached->kind == KIND_CAMERA_INFO)
        TRY(relief_decode_camera_info(&reader, &cached->header, &cached->camera, error));
    else if (cached->kind == KIND_IMU)
        cached->readings = relief_decode_imu(&reader, &cached->header, &(relief_imu_sample){0}, NULL) == RELIEF_OK;
    else if (cached->kind == KIND_DEPTH_UNITS)
        cached->depth_units = message_f32(&reader);
    else
        TRY(receive_range(cache, cached, &reader, error));
    /* A driver that is starting may send empty clouds with a blank header, so those do not count. */
    cached->has_message = cached->returns || *cached->unreadable || !is_lidar_kind(cached->kind);
    return RELIEF_OK;
}

void relief_topics_clear_poses(topic_cache *cache) {
    for (int i = 0; i < topic_count(cache); i++)
        topic_at(cache, i)->poses.poses.size = 0;
    for (int i = 0; i < tf_frame_count(&cache->tree); i++)
        tf_frame_at(&cache->tree, i)->history.poses.size = 0;
}
