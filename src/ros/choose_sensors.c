/* Which topics are sensors. One camera often offers the same view four ways, and only one of them may be mapped. */
#include <stdio.h>

#include "base/rotation.h"
#include "ros/wiring.h"

#define SAME_HOUSING 0.1 /* metres */

static int levels_in_common(const char *a, const char *b) {
    int levels = 0;
    a += *a == '/', b += *b == '/';
    for (; *a && *a == *b; a++, b++)
        levels += *a == '/';
    return levels;
}

static int levels_of(const char *name) { return levels_in_common(name, name); }

/* The one whose name shares most with the image's. It must lie beside the image, or be of the same frame. */
static const heard_topic *companion_of(const catalog *c, const heard_topic *image, message_kind kind) {
    const heard_topic *best = NULL;
    int best_score = 0, depth = levels_of(image->name) - (image->kind == KIND_COMPRESSED_DEPTH);
    for (int i = 0; i < topic_count(c); i++) {
        const heard_topic *t = topic_at(c, i);
        int levels = levels_in_common(t->name, image->name);
        bool same_frame = *t->header.frame && strcmp(t->header.frame, image->header.frame) == 0;
        bool beside = levels >= depth || (!*t->header.frame && levels >= depth - 1 - (kind == KIND_DEPTH_UNITS));
        int score = 1 + 2 * levels + same_frame;
        if (t->kind == kind && t->is_read && (beside || same_frame) && score > best_score) best = t, best_score = score;
    }
    return best;
}

relief_status relief_calibrate_camera(const catalog *c, const heard_topic *image, const char *info_topic,
                                      relief_sensor_config *camera, rational_lens *lens, relief_error *error) {
    if (!image->width) return REFUSE(error, "its encoding is %s, but depth is 16UC1, mono16 or 32FC1", image->encoding);
    camera->width = image->width, camera->height = image->height;
    const heard_topic *units = companion_of(c, image, KIND_DEPTH_UNITS);
    if (units && camera->depth_scale == relief_sensor_default_config(RELIEF_SENSOR_DEPTH).depth_scale)
        camera->depth_scale = units->depth_units;
    if (camera->intrinsics.fx > 0) return RELIEF_OK;

    int named = relief_catalog_find(c, info_topic);
    const heard_topic *info = !*info_topic ? companion_of(c, image, KIND_CAMERA_INFO)
                              : named < 0  ? NULL
                                           : topic_at(c, named);
    if (!info || info->kind != KIND_CAMERA_INFO || !info->is_read)
        return FAIL(error, RELIEF_NO_RESULT,
                    "no CameraInfo was heard for it; give the sensor's camera_info or intrinsics");
    bool is_rectified = mentions(image->name, "rect");
    if (!is_rectified) *lens = relief_lens_of(&info->camera);
    TRY_AT(relief_apply_camera_info(&info->camera, is_rectified, camera, error), error, "%s", info->name);
    return RELIEF_OK;
}

/* Infrared, disparity and a lidar's range images have the encodings of depth too. */
static bool is_sensor(const catalog *c, const heard_topic *t) {
    static const char *const others[] = {"confidence", "disparity", "/ir/", "/ir_", "infra", "amplitude", "thermal"};
    if (!t->is_read || relief_catalog_is_foreign(c, t)) return false;
    if (!t->width) return is_lidar_kind(t->kind);
    for (int i = 0; i < LENGTH(others); i++)
        if (mentions(t->name, others[i])) return false;
    return mentions(t->name, "depth") || (strcmp(t->encoding, "mono16") != 0 && !relief_has_suffix(t->name, "/ir") &&
                                          companion_of(c, t, KIND_CAMERA_INFO));
}

static bool share_housing(const catalog *c, const heard_topic *a, const heard_topic *b) {
    if (strcmp(a->header.frame, b->header.frame) == 0 && strlen(a->header.frame) > 1) return true;
    relief_pose apart;
    bool linked = relief_tree_look_up(&c->tree, relief_tree_find(&c->tree, a->header.frame),
                                      relief_tree_find(&c->tree, b->header.frame), 0, NEWEST, &apart) == POSE_FOUND;
    if (!linked) return levels_in_common(a->name, b->name) >= max_int(levels_of(a->name) - 1, 1);
    return levels_in_common(a->name, b->name) && length_of(vector_from(apart.position)) < SAME_HOUSING;
}

/* Higher for what is further from the camera's own depth image; -1 for a lidar. */
static int remoteness(const heard_topic *t) {
    if (is_lidar_kind(t->kind))
        return mentions(t->header.frame, "optical") || mentions(t->header.frame, "cam") ? 8 : -1;
    bool is_warped = mentions(t->name, "aligned") || mentions(t->name, "registered") ||
                     mentions(t->name, "depth_to_") || mentions(t->name, "depth_in_");
    return 4 * is_warped + 2 * (t->kind == KIND_COMPRESSED_DEPTH) + !mentions(t->name, "rect");
}

static const heard_topic *better_twin(const catalog *c, const heard_topic *t) {
    for (int i = 0; i < topic_count(c); i++) {
        const heard_topic *other = topic_at(c, i);
        relief_sensor_config camera = relief_sensor_default_config(RELIEF_SENSOR_DEPTH);
        if (is_camera_kind(other->kind) && remoteness(other) < remoteness(t) && is_sensor(c, other) &&
            share_housing(c, other, t) &&
            relief_calibrate_camera(c, other, "", &camera, &(rational_lens){0}, NULL) == RELIEF_OK)
            return other;
    }
    return NULL;
}

/* What is being mapped stays, even if a better view of the same camera turns up. */
static const heard_topic *settled_twin(const catalog *c, const wiring *w, const heard_topic *t) {
    for (int i = 0; i < w->settled; i++) {
        const heard_topic *other = topic_at(c, w->sensors[i].topic);
        if (other == t || (remoteness(t) >= 0 && remoteness(other) > remoteness(t) && share_housing(c, t, other)))
            return other;
    }
    return NULL;
}

/* They are named camera, camera2, ... and lidar, lidar2, ...; settings given under such a name apply. */
static relief_status add_sensor(wiring *w, const heard_topic *t, bool is_found, relief_error *error) {
    bool is_lidar = is_lidar_kind(t->kind);
    for (int number = 1, sensor;; number++) {
        char name[32];
        snprintf(name, sizeof name, number > 1 ? "%s%d" : "%s", is_lidar ? "lidar" : "camera", number);
        TRY(relief_rig_sensor(&w->file, name, is_lidar ? RELIEF_SENSOR_LIDAR : RELIEF_SENSOR_DEPTH, &sensor, error));
        if (*w->file.sensors[sensor].topic) continue;
        memcpy(w->file.sensors[sensor].topic, t->name, LONGEST_NAME), w->sensors[sensor].is_found = is_found;
        return RELIEF_OK;
    }
}

static relief_status add_listed(const catalog *c, wiring *w, relief_error *error) {
    char list[sizeof w->file.ros.topics], *rest = memcpy(list, w->file.ros.topics, sizeof list);
    for (const char *name; (name = strtok_r(rest, ",", &rest));) {
        int topic = relief_catalog_find(c, name);
        const heard_topic *t = topic < 0 ? NULL : topic_at(c, topic);
        if (!t || !is_range_kind(t->kind))
            return FAIL(error, RELIEF_NO_RESULT, "ros.topics names %s, but no cloud or image was heard on it", name);
        TRY(add_sensor(w, t, false, error));
    }
    return RELIEF_OK;
}

/* In the order of their names, so that the result does not depend on which spoke first. */
static const heard_topic *sensor_after(const catalog *c, const char *name) {
    const heard_topic *next = NULL;
    for (int i = 0; i < topic_count(c); i++) {
        const heard_topic *t = topic_at(c, i);
        if (strcmp(t->name, name) > 0 && (!next || strcmp(t->name, next->name) < 0) && is_sensor(c, t)) next = t;
    }
    return next;
}

relief_status relief_choose_sensors(const catalog *c, wiring *w, relief_error *error) {
    if (*w->file.ros.topics) return add_listed(c, w, error);
    for (int i = w->settled; i < w->file.rig.sensor_count; i++)
        if (*w->file.sensors[i].topic) return RELIEF_OK;
    for (const heard_topic *t = sensor_after(c, ""); t; t = sensor_after(c, t->name)) {
        const heard_topic *twin = settled_twin(c, w, t);
        if (twin == t) continue;
        if (!twin) twin = better_twin(c, t);
        relief_error cause;
        if (!twin)
            TRY_AT(add_sensor(w, t, true, error), error, "choose among the topics with ros.topics");
        else
            relief_error_set(&cause, "it repeats %s", twin->name), relief_wiring_note(w, t->name, cause.message);
    }
    if (w->file.rig.sensor_count) return RELIEF_OK;
    return FAIL(error, RELIEF_NO_RESULT,
                "there is no PointCloud2 or Livox CustomMsg with a point in it, and no depth image");
}
