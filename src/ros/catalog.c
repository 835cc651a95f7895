#include "ros/catalog.h"

#include <math.h>
#include <stdio.h>

#include "formats/cloud/points.h"

void relief_catalog_free(catalog *c) {
    for (int i = 0; i < topic_count(c); i++)
        relief_buffer_free(&topic_at(c, i)->poses.poses);
    relief_buffer_free(&c->topics), relief_buffer_free(&c->sample.data);
    relief_tree_free(&c->tree);
}

relief_status relief_catalog_add(catalog *c, const char *name, const char *type, wire_format format,
                                 relief_error *error) {
    heard_topic added = {.kind = format == WIRE_OTHER ? KIND_OTHER : relief_message_kind(name, type), .format = format};
    snprintf(added.name, sizeof added.name, "%s", name);
    return relief_buffer_append(&c->topics, &added, sizeof added, error);
}

static const char *unrooted(const char *name) { return name + (*name == '/'); }

int relief_catalog_find(const catalog *c, const char *name) {
    for (int i = 0; i < topic_count(c); i++) {
        const heard_topic *t = topic_at(c, i);
        if (t->kind != KIND_OTHER && strcmp(unrooted(t->name), unrooted(name)) == 0) return i;
    }
    return -1;
}

static bool is_static(const heard_topic *t) { return relief_has_suffix(t->name, "_static"); }

static bool is_in_namespace_of(const char *name, const char *other) {
    return strncmp(unrooted(name), unrooted(other), (size_t)(basename(other) - unrooted(other))) == 0;
}

bool relief_catalog_is_foreign(const catalog *c, const heard_topic *t) {
    for (int i = 0; c->own_tf && i < topic_count(c); i++) {
        const heard_topic *tf = topic_at(c, i);
        if (tf->kind != KIND_TRANSFORMS || is_static(tf) || !strcmp(unrooted(tf->name), unrooted(c->own_tf))) continue;
        if (tf == t || (is_in_namespace_of(t->name, tf->name) && !is_in_namespace_of(c->own_tf, tf->name))) return true;
    }
    return false;
}

bool relief_catalog_wants(const catalog *c, int topic) {
    const heard_topic *t = topic_at(c, topic);
    bool tells_more = t->kind == KIND_TRANSFORMS || is_pose_kind(t->kind) || (t->kind != KIND_OTHER && !t->is_read);
    return tells_more && !relief_catalog_is_foreign(c, t);
}

static bool has_reading(const relief_frame *frame, size_t i) {
    const void *pixels = frame->image.pixels;
    if (!pixels) {
        const float *point = ((const packed_point *)frame->cloud.points)[i];
        return isfinite(point[0] + point[1] + point[2]) && (point[0] != 0 || point[1] != 0 || point[2] != 0);
    }
    if (frame->image.format == RELIEF_DEPTH_F32)
        return isfinite(((const float *)pixels)[i]) && ((const float *)pixels)[i] > 0;
    return ((const uint16_t *)pixels)[i] != 0 && ((const uint16_t *)pixels)[i] != UINT16_MAX;
}

static relief_status take_sample(heard_topic *t, wire *w, range_frame *sample, relief_error *error) {
    relief_status status = relief_decode_range(t->kind, w, sample, error);
    if (status != RELIEF_OK && status != RELIEF_NO_RESULT) return status;
    t->header = sample->header, memcpy(t->encoding, sample->encoding, sizeof t->encoding);
    t->width = sample->frame.image.width, t->height = sample->frame.image.height;
    t->returns = (uint64_t)t->width * (uint64_t)t->height + sample->frame.cloud.count;
    for (size_t i = 0; i < t->returns; i++)
        t->readings += has_reading(&sample->frame, i);
    return RELIEF_OK;
}

/* A pose that is not valid is how some trackers say that they are lost, and leaves a gap. */
static relief_status take_pose(heard_topic *t, wire *w, relief_error *error) {
    stamped_pose decoded = {0};
    relief_status status = relief_decode_pose(w, t->kind == KIND_ODOMETRY, &decoded, error);
    if (status != RELIEF_OK) return status == RELIEF_NO_RESULT ? RELIEF_OK : status;
    t->header = decoded.header, memcpy(t->child, decoded.child, sizeof t->child);
    return relief_poses_add(&t->poses, &decoded.pose, error);
}

relief_status relief_catalog_hear(catalog *c, int topic, bytes message, relief_error *error) {
    if (!relief_catalog_wants(c, topic)) return RELIEF_OK;
    heard_topic *t = topic_at(c, topic);
    wire w = wire_of(message, t->format);
    if (t->kind == KIND_TRANSFORMS)
        TRY(relief_tree_hear(&c->tree, &w, topic, is_static(t), error));
    else if (is_pose_kind(t->kind))
        TRY(take_pose(t, &w, error));
    else if (t->kind == KIND_CAMERA_INFO)
        TRY(relief_decode_camera_info(&w, &t->header, &t->camera, error));
    else if (t->kind == KIND_DEPTH_UNITS)
        t->depth_units = take_f32(&w.rest);
    else
        TRY(take_sample(t, &w, &c->sample, error));
    /* A driver that is starting may send empty clouds, and leave their header blank. */
    t->is_read = t->returns || !is_lidar_kind(t->kind);
    return RELIEF_OK;
}

void relief_catalog_forget_poses(catalog *c) {
    for (int i = 0; i < topic_count(c); i++)
        topic_at(c, i)->poses.poses.size = 0;
    for (int i = 0; i < frame_count(&c->tree); i++)
        frame_at(&c->tree, i)->history.poses.size = 0;
}
