/* Where the poses come from, and which frames are the base and the odometry's. REP 105 gives the usual names. */
#include <stdio.h>

#include "ros/wiring.h"

static bool is_base_name(const char *name) {
    return relief_has_suffix(name, "base_link") || relief_has_suffix(name, "base_footprint");
}

static bool is_world_name(const char *name) {
    return mentions(basename(name), "odom") || relief_has_suffix(name, "map") || relief_has_suffix(name, "world");
}

static void name_frame(char name[LONGEST_NAME], const frame_tree *tree, int frame) {
    if (!*name && frame != NO_FRAME) memcpy(name, frame_at(tree, frame)->name, LONGEST_NAME);
}

static int named_base_above(const frame_tree *tree, int frame) {
    while (frame != NO_FRAME && !is_base_name(frame_at(tree, frame)->name)) frame = frame_at(tree, frame)->parent;
    return frame;
}

/* Climbs to the first frame with a world's name, or else to the root, and asks that the way there can move.
 * A link that never changes proves nothing unless it hangs from the world: it may be a mount. */
static bool follow_tree(const frame_tree *tree, int start, bool may_be_fixed, ros_settings *names) {
    int base = *names->base_frame ? relief_tree_find(tree, names->base_frame) : named_base_above(tree, start);
    int carrier = NO_FRAME, at = base != NO_FRAME ? base : start;
    bool has_moved = false;
    if (at == NO_FRAME || (*names->base_frame && base == NO_FRAME)) return false;
    for (const tree_frame *f = frame_at(tree, at); f->parent != NO_FRAME; at = f->parent, f = frame_at(tree, at)) {
        if (!f->is_static || (may_be_fixed && carrier == NO_FRAME)) carrier = at;
        has_moved |= f->history.has_moved;
        const tree_frame *parent = frame_at(tree, f->parent);
        bool arrived = *names->odometry_frame
                           ? f->parent == relief_tree_find(tree, names->odometry_frame)
                           : is_world_name(parent->name) || (parent->parent == NO_FRAME && has_moved);
        if (!arrived || carrier == NO_FRAME) continue;
        name_frame(names->base_frame, tree, base != NO_FRAME ? base : carrier);
        name_frame(names->odometry_frame, tree, f->parent);
        return true;
    }
    return false;
}

static int frame_of_sensor(const catalog *c, const wiring *w, int sensor) {
    const char *given = w->file.sensors[sensor].frame;
    return relief_tree_find(&c->tree, *given ? given : topic_at(c, w->sensors[sensor].topic)->header.frame);
}

/* A sensor may lie outside the tree, or give its points in the world's frame. Then the base is found by its name, or as
 * what moves in that frame. */
static bool find_in_tree(const catalog *c, bool may_be_fixed, wiring *w) {
    const frame_tree *tree = &c->tree;
    w->motion = FROM_TREE;
    for (int i = 0; i < w->file.rig.sensor_count; i++)
        if (follow_tree(tree, frame_of_sensor(c, w, i), may_be_fixed, &w->file.ros)) return true;
    for (int i = 0; i < frame_count(tree); i++)
        if (relief_has_suffix(frame_at(tree, i)->name, "base_link") && follow_tree(tree, i, may_be_fixed, &w->file.ros))
            return true;
    int moving = NO_FRAME, count = 0;
    for (int i = 0; i < frame_count(tree); i++)
        if (frame_at(tree, i)->history.has_moved && frame_at(tree, i)->parent == relief_tree_root(tree, i))
            moving = i, count++;
    return count == 1 && follow_tree(tree, moving, false, &w->file.ros);
}

/* For poses that do not name what they place: base_link, or else the top of the first sensor's tree. */
static void name_base(const catalog *c, wiring *w) {
    for (int i = 0; i < w->file.rig.sensor_count; i++) {
        int frame = frame_of_sensor(c, w, i), base = named_base_above(&c->tree, frame),
            root = relief_tree_root(&c->tree, frame);
        const char *own = topic_at(c, w->sensors[i].topic)->header.frame;
        if (base != NO_FRAME || root != frame)
            name_frame(w->file.ros.base_frame, &c->tree, base != NO_FRAME ? base : root);
        else if (!*w->file.ros.base_frame && is_base_name(own)) memcpy(w->file.ros.base_frame, own, LONGEST_NAME);
    }
}

static void follow_topic(const catalog *c, int topic, wiring *w) {
    const heard_topic *t = topic_at(c, topic);
    ros_settings *names = &w->file.ros;
    w->motion = FROM_TOPIC, w->pose_topic = topic;
    memcpy(names->pose_topic, t->name, LONGEST_NAME), memcpy(names->odometry_frame, t->header.frame, LONGEST_NAME);
    if (!*names->base_frame) memcpy(names->base_frame, t->child, LONGEST_NAME);
    name_base(c, w);
}

static bool is_pose_candidate(const heard_topic *t, message_kind kind) {
    return t->kind == kind && pose_count(&t->poses) && !mentions(t->name, "goal") && !mentions(t->name, "target") &&
           !mentions(t->name, "setpoint");
}

static relief_status find_topic(const catalog *c, message_kind kind, wiring *w, relief_error *error) {
    relief_error list = {""};
    int found = -1, count = 0;
    for (int i = 0; i < topic_count(c); i++)
        if (is_pose_candidate(topic_at(c, i), kind))
            found = i, relief_error_append(&list, "%s%s", count++ ? ", " : "", topic_at(c, i)->name);
    if (count > 1)
        return REFUSE(error, "the poses could come from any of %s; choose one, as with --set ros.pose_topic=%s",
                      list.message, topic_at(c, found)->name);
    if (count) follow_topic(c, found, w);
    return count ? RELIEF_OK : RELIEF_NO_RESULT;
}

relief_status relief_choose_motion(const catalog *c, bool stands_still, wiring *w, relief_error *error) {
    const ros_settings *names = &w->file.ros;
    if (stands_still || *w->file.poses)
        return w->motion = stands_still ? STANDING_STILL : FROM_FILE, name_base(c, w), RELIEF_OK;
    if (*names->pose_topic) {
        int topic = relief_catalog_find(c, names->pose_topic);
        if (topic >= 0 && pose_count(&topic_at(c, topic)->poses)) return follow_topic(c, topic, w), RELIEF_OK;
        return FAIL(error, RELIEF_NO_RESULT, "no Odometry or PoseStamped was heard on %s, the ros.pose_topic",
                    names->pose_topic);
    }
    if (find_in_tree(c, false, w)) return RELIEF_OK;
    for (message_kind kind = KIND_ODOMETRY; kind <= KIND_POSE && !*names->odometry_frame; kind++) {
        relief_status status = find_topic(c, kind, w, error);
        if (status != RELIEF_NO_RESULT) return status;
    }
    if (find_in_tree(c, true, w)) return RELIEF_OK;
    if (*names->odometry_frame || *names->base_frame)
        return FAIL(error, RELIEF_NO_RESULT,
                    "/tf does not lead from %s to %s; see ros.odometry_frame and ros.base_frame",
                    *names->odometry_frame ? names->odometry_frame : "an odometry frame",
                    *names->base_frame ? names->base_frame : "the sensors");
    return FAIL(
        error, RELIEF_NO_RESULT,
        "there are no poses: no odometry in /tf, and no Odometry or PoseStamped. Give a file of them with --set "
        "poses=FILE, or if the sensors stood still, say so with --still");
}
