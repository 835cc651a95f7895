/* The order of the steps, and each sensor's mount. */
#include "ros/wiring.h"

#include "base/rotation.h"

void relief_wiring_note(wiring *w, const char *topic, const char *cause) {
    relief_error_append(&w->notes, "%s is left out: %s\n", topic, cause);
}

static relief_status bind_topic(const catalog *c, wiring *w, int sensor, relief_error *error) {
    const sensor_source *source = &w->file.sensors[sensor];
    relief_sensor_config *config = &w->file.rig.sensors[sensor].config;
    if (!*source->topic) return FAIL(error, RELIEF_NO_RESULT, "it has no topic");
    int topic = w->sensors[sensor].topic = relief_catalog_find(c, source->topic);
    if (topic < 0 || !topic_at(c, topic)->is_read)
        return FAIL(error, RELIEF_NO_RESULT, "no sound message was heard on it");
    const heard_topic *t = topic_at(c, topic);
    bool is_camera = config->type == RELIEF_SENSOR_DEPTH;
    if (!(is_camera ? is_camera_kind : is_lidar_kind)(t->kind))
        return REFUSE(error, "it does not carry %s", is_camera ? "depth images" : "clouds");
    return is_camera ? relief_calibrate_camera(c, t, source->camera_info, config, &w->sensors[sensor].lens, error)
                     : RELIEF_OK;
}

/* For points that were moved into another frame: the one frame on the robot that is named like a lidar. */
static int lidar_frame(const frame_tree *tree, int base) {
    static const char *const words[] = {"lidar", "laser", "velodyne", "livox", "hesai"};
    int found = NO_FRAME;
    for (int i = 0; i < frame_count(tree); i++)
        for (int k = 0; k < LENGTH(words); k++) {
            if (!mentions(frame_at(tree, i)->name, words[k]) || !relief_tree_descends(tree, i, base)) continue;
            if (found != NO_FRAME && !relief_tree_descends(tree, i, found) && !relief_tree_descends(tree, found, i))
                return NO_FRAME;
            found = i;
        }
    return found;
}

/* The lidar's own frame may lie between the odometry's and the base, and a world's may hang beside them. */
static bool is_world_frame(const frame_tree *tree, const ros_settings *names, const char *frame) {
    if (!*frame || !strcmp(frame, names->base_frame)) return false;
    int number = relief_tree_find(tree, frame), world = relief_tree_find(tree, names->odometry_frame);
    bool is_beyond = relief_tree_descends(tree, relief_tree_find(tree, names->base_frame), world) &&
                     relief_tree_descends(tree, world, number);
    return is_beyond || is_world_name(frame) || !strcmp(frame, names->odometry_frame);
}

/* Simulators stamp images with the frame of the camera's body. Taken as an optical one, that would look at the sky. */
static bool looks_along_x(const char *frame, const char *base, const relief_pose *mount) {
    return is_base_name(base) && !mentions(frame, "optical") &&
           rotated(rotation_from(mount->orientation), unit_axis(2)).z > 0.4;
}

static relief_status place_sensor(const catalog *c, wiring *w, int sensor, relief_error *error) {
    const frame_tree *tree = &c->tree;
    const ros_settings *names = &w->file.ros;
    sensor_source *source = &w->file.sensors[sensor];
    wired_sensor *wired = &w->sensors[sensor];
    relief_sensor_config *config = &w->file.rig.sensors[sensor].config;
    const char *own = topic_at(c, wired->topic)->header.frame, *name = *source->frame ? source->frame : own;
    int base = relief_tree_find(tree, names->base_frame), frame = relief_tree_find(tree, name);
    bool is_camera = config->type == RELIEF_SENSOR_DEPTH;
    wired->is_in_world = !is_camera && is_world_frame(tree, names, own);
    wired->is_moved =
        wired->is_in_world || (!is_camera && *own && (!strcmp(own, names->base_frame) || is_base_name(own)));
    if (wired->is_moved && strcmp(own, names->base_frame) != 0 && strcmp(own, names->odometry_frame) != 0 &&
        !relief_tree_way(tree, relief_tree_find(tree, own), base).is_linked) {
        if (wired->is_in_world)
            return FAIL(error, RELIEF_NO_RESULT, "/tf does not link its frame, \"%s\", to the base", own);
        wired->is_moved = false;
    }
    if (source->has_mount) return RELIEF_OK;
    if (wired->is_moved && !*source->frame && (frame = lidar_frame(tree, base)) == NO_FRAME) return RELIEF_OK;

    relief_pose mount = NO_MOVE;
    if (relief_tree_look_up(tree, frame, base, 0, NEWEST, &mount) == POSE_FOUND) {
        wired->follows_tree = !wired->is_moved, memcpy(source->frame, frame_at(tree, frame)->name, LONGEST_NAME);
        wired->looks_along_x = is_camera && looks_along_x(name, names->base_frame, &mount);
        if (wired->looks_along_x) mount = relief_pose_compose(&mount, &OPTICAL_FRAME);
    } else if (w->motion == STANDING_STILL && w->file.rig.sensor_count == 1) {
        if (is_camera || mentions(name, "optical")) mount = OPTICAL_FRAME;
    } else if (!*name || strcmp(name, names->base_frame) != 0)
        return FAIL(error, RELIEF_NO_RESULT,
                    "/tf does not link its frame, \"%s\", to the base%s%s. Give its place: --set "
                    "sensors.%s.mount=[x,y,z,qx,qy,qz,qw]",
                    name, *names->base_frame ? ", " : "", names->base_frame, w->file.rig.sensors[sensor].name);
    memcpy(config->mount, mount.position, sizeof mount.position);
    memcpy(config->mount + 3, mount.orientation, sizeof mount.orientation);
    return RELIEF_OK;
}

/* SLAM publishes the scans again in its own frame, and all of them together as its map. */
static relief_status check_origin(const catalog *c, wiring *w, int sensor, relief_error *error) {
    const wired_sensor *wired = &w->sensors[sensor];
    const heard_topic *t = topic_at(c, wired->topic);
    if (!wired->is_found || !wired->is_in_world || w->file.rig.sensor_count == 1) return RELIEF_OK;
    bool is_derived = mentions(t->name, "map");
    for (int i = 0; i < w->file.rig.sensor_count; i++)
        is_derived |= w->file.rig.sensors[i].config.type == RELIEF_SENSOR_LIDAR && !w->sensors[i].is_in_world;
    if (!is_derived) return RELIEF_OK;
    return REFUSE(error, "it is in the frame \"%s\", and seems made from other sensors; ros.topics overrides this",
                  t->header.frame);
}

static relief_status check_sensor(const catalog *c, wiring *w, int sensor, relief_error *error) {
    (void)c;
    return relief_sensor_check_config(&w->file.rig.sensors[sensor].config, error);
}

static void remove_sensor(wiring *w, int sensor) {
    relief_rig *rig = &w->file.rig;
    rig->sensor_count--;
    for (int i = sensor; i < rig->sensor_count; i++)
        rig->sensors[i] = rig->sensors[i + 1], w->file.sensors[i] = w->file.sensors[i + 1],
        w->sensors[i] = w->sensors[i + 1];
}

typedef relief_status sensor_step(const catalog *c, wiring *w, int sensor, relief_error *error);

/* A sensor that was found, and not asked for, is left out if it fails a step and another remains. */
static relief_status for_each_sensor(sensor_step *step, const catalog *c, wiring *w, relief_error *error) {
    for (int i = w->file.rig.sensor_count - 1; i >= w->settled; i--) {
        relief_error cause;
        relief_status status = step(c, w, i, &cause);
        const char *topic = w->file.sensors[i].topic;
        if (status == RELIEF_OK) continue;
        if (!w->sensors[i].is_found || w->file.rig.sensor_count == 1)
            return FAIL(error, status, "sensor %s%s%s: %s", w->file.rig.sensors[i].name, *topic ? " on " : "", topic,
                        cause.message);
        relief_wiring_note(w, topic, cause.message), remove_sensor(w, i);
        w->is_complete &= status != RELIEF_NO_RESULT;
    }
    return RELIEF_OK;
}

/* A raw and a filtered cloud of one lidar would count its returns twice, and only the user knows which is wanted. */
static bool may_repeat(const catalog *c, const wired_sensor *a, const wired_sensor *b) {
    const heard_topic *first = topic_at(c, a->topic), *second = topic_at(c, b->topic);
    if (!a->is_found || !b->is_found || is_lidar_kind(first->kind) != is_lidar_kind(second->kind)) return false;
    return a->is_moved || b->is_moved || strcmp(first->header.frame, second->header.frame) == 0;
}

static relief_status refuse_repeats(const catalog *c, const wiring *w, relief_error *error) {
    relief_error repeats = {""}, choice = {""};
    for (int i = 0; i < w->file.rig.sensor_count; i++) {
        bool repeats_any = false, repeats_earlier = false;
        for (int k = 0; k < w->file.rig.sensor_count; k++) {
            if (k != i && w->sensors[k].topic == w->sensors[i].topic)
                return REFUSE(error, "two sensors have the topic %s", w->file.sensors[i].topic);
            if (k != i && may_repeat(c, &w->sensors[i], &w->sensors[k])) repeats_any = true, repeats_earlier |= k < i;
        }
        if (repeats_any) relief_error_append(&repeats, "%s%s", *repeats.message ? ", " : "", w->file.sensors[i].topic);
        if (!repeats_earlier)
            relief_error_append(&choice, "%s%s", *choice.message ? "," : "", w->file.sensors[i].topic);
    }
    if (!*repeats.message) return RELIEF_OK;
    return REFUSE(error, "these topics may come from one sensor: %s. List those to map, as with --set ros.topics=%s",
                  repeats.message, choice.message);
}

/* There are no options when sensors are added to a rig that is being mapped. */
static relief_status run_steps(const catalog *c, const relief_recording_options *options, wiring *w,
                               relief_error *error) {
    w->is_complete = true, *w->notes.message = '\0';
    TRY(relief_choose_sensors(c, w, error));
    /* The sensor that a setting names may not have spoken yet. */
    if (options) TRY(relief_rig_apply_to_sensors(&w->file, options, RELIEF_NO_RESULT, error));
    TRY(for_each_sensor(bind_topic, c, w, error));
    if (options) TRY(relief_choose_motion(c, options->stands_still, w, error));
    TRY(for_each_sensor(place_sensor, c, w, error));
    TRY(for_each_sensor(check_origin, c, w, error));
    TRY(for_each_sensor(check_sensor, c, w, error));
    return refuse_repeats(c, w, error);
}

relief_status relief_wire_up(const catalog *c, const rig_file *given, const relief_recording_options *options,
                             wiring *w, relief_error *error) {
    *w = (wiring){.file = *given, .pose_topic = -1};
    return run_steps(c, options, w, error);
}

relief_status relief_wire_more(const catalog *c, wiring *w, relief_error *error) {
    w->settled = w->file.rig.sensor_count;
    return w->sensors->is_found ? run_steps(c, NULL, w, error) : RELIEF_OK;
}
