/* Where the poses come from, and which frames are the base and the odometry's. REP 105 gives the usual names. */
#include <stdio.h>

#include "base/portable.h"
#include "ros/wiring.h"

/* Parts have such names too: a Velodyne stands on velodyne_base_link. */
static bool may_be_base_name(const char *frame) {
    static const char *const names[] = {"base", "body", "trunk", "chassis"};
    for (int i = 0; i < LENGTH(names); i++)
        if (strcmp(basename(frame), names[i]) == 0) return true;
    return relief_has_suffix(frame, "base_link") || relief_has_suffix(frame, "base_footprint");
}

static void name_frame(char name[LONGEST_NAME], const frame_tree *tree, int frame) {
    if (!*name && frame != NO_FRAME) memcpy(name, frame_at(tree, frame)->name, LONGEST_NAME);
}

static int named_base_above(const frame_tree *tree, int frame) {
    int highest = NO_FRAME;
    for (; frame != NO_FRAME; frame = frame_at(tree, frame)->parent) {
        if (is_base_name(frame_at(tree, frame)->name)) return frame;
        if (may_be_base_name(frame_at(tree, frame)->name)) highest = frame;
    }
    return highest;
}

/* A fixed link from a map is how people get RViz to show a cloud, and says nothing of where the robot is. */
static bool is_odometry(const frame_tree *tree, int frame, int world, bool must_move) {
    const char *name = frame_at(tree, world)->name;
    if (!is_world_name(name)) return false;
    tree_way way = relief_tree_way(tree, frame, world);
    return way.has_moved || (!must_move && way.is_timed && mentions(name, "odom"));
}

/* Spot and KISS-ICP hang the odometry's frame under the robot. LOAM hangs its laser_odom under a fixed camera_init. */
static int odometry_of(const frame_tree *tree, int frame, bool must_move) {
    for (int at = frame; at != NO_FRAME; at = frame_at(tree, at)->parent)
        if (is_odometry(tree, frame, at, must_move)) return at;
    for (int i = 0; i < frame_count(tree); i++) {
        int parent = frame_at(tree, i)->parent;
        if (is_odometry(tree, frame, i, must_move) && !relief_tree_way(tree, frame, parent).has_moved &&
            !mentions(frame_at(tree, parent)->name, "_init"))
            return i;
    }
    int root = relief_tree_root(tree, frame);
    return relief_tree_way(tree, frame, root).has_moved ? root : NO_FRAME;
}

/* The highest frame that moves, from `frame` up to the world's. */
static int carrier_of(const frame_tree *tree, int frame, int world) {
    int carrier = frame;
    for (; frame != world && relief_tree_descends(tree, frame, world); frame = frame_at(tree, frame)->parent)
        if (!frame_at(tree, frame)->is_static && !is_world_name(frame_at(tree, frame)->name)) carrier = frame;
    return carrier;
}

static bool follow_tree(const frame_tree *tree, int start, bool must_move, ros_settings *names) {
    int base = *names->base_frame ? relief_tree_find(tree, names->base_frame) : named_base_above(tree, start);
    if (base != NO_FRAME || *names->base_frame) start = base;
    if (start == NO_FRAME || (base == NO_FRAME && is_world_name(frame_at(tree, start)->name))) return false;
    int world =
        *names->odometry_frame ? relief_tree_find(tree, names->odometry_frame) : odometry_of(tree, start, must_move);
    if (world == start || !relief_tree_way(tree, start, world).is_linked) return false;
    name_frame(names->base_frame, tree, base != NO_FRAME ? base : carrier_of(tree, start, world));
    name_frame(names->odometry_frame, tree, world);
    return true;
}

static int frame_of_sensor(const catalog *c, const wiring *w, int sensor) {
    const char *given = w->file.sensors[sensor].frame;
    return relief_tree_find(&c->tree, *given ? given : topic_at(c, w->sensors[sensor].topic)->header.frame);
}

/* A sensor may lie outside the tree, or give its points in the world's frame. Then the base is found by its name, or as
 * what moves in that frame. */
static bool find_in_tree(const catalog *c, bool must_move, wiring *w) {
    const frame_tree *tree = &c->tree;
    for (int i = 0; i < w->file.rig.sensor_count; i++)
        if (follow_tree(tree, frame_of_sensor(c, w, i), must_move, &w->file.ros)) return true;
    for (int i = 0; i < frame_count(tree); i++)
        if (relief_has_suffix(frame_at(tree, i)->name, "base_link") && follow_tree(tree, i, must_move, &w->file.ros))
            return true;
    int moving = NO_FRAME, count = 0;
    for (int i = 0; i < frame_count(tree); i++)
        if (frame_at(tree, i)->history.has_moved && frame_at(tree, i)->parent == relief_tree_root(tree, i))
            moving = i, count++;
    return count == 1 && follow_tree(tree, moving, must_move, &w->file.ros);
}

/* For poses that do not name what they place: base_link, or else the top of the first sensor's tree. A world's frame is
 * that top only if nothing moves. */
static void name_base(const catalog *c, wiring *w) {
    const frame_tree *tree = &c->tree;
    for (int i = 0; i < w->file.rig.sensor_count; i++) {
        int frame = frame_of_sensor(c, w, i), base = named_base_above(tree, frame), top = frame;
        for (int at = frame; at != NO_FRAME; at = frame_at(tree, at)->parent) {
            if (w->motion != STANDING_STILL && is_world_name(frame_at(tree, at)->name)) break;
            top = at;
        }
        const char *own = topic_at(c, w->sensors[i].topic)->header.frame;
        bool is_top = top != frame || (top != relief_tree_root(tree, frame) && !is_world_name(own));
        if (base != NO_FRAME || is_top)
            name_frame(w->file.ros.base_frame, tree, base != NO_FRAME ? base : top);
        else if (!*w->file.ros.base_frame && is_base_name(own))
            memcpy(w->file.ros.base_frame, own, LONGEST_NAME);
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

/* A pose in one of the robot's own frames is of something that it sees. */
static bool is_pose_candidate(const heard_topic *t, message_kind kind) {
    return t->kind == kind && pose_count(&t->poses) && !mentions(t->name, "goal") && !mentions(t->name, "target") &&
           !mentions(t->name, "setpoint") && !is_base_name(t->header.frame) && !mentions(t->header.frame, "optical");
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

tree_way relief_way_to_the_base(const catalog *c, const wiring *w) {
    return relief_tree_way(&c->tree, relief_tree_find(&c->tree, w->file.ros.base_frame),
                           relief_tree_find(&c->tree, w->file.ros.odometry_frame));
}

/* Robots that each have their own /tf give their frames the same names. */
static relief_status check_way(const catalog *c, wiring *w, relief_error *error) {
    tree_way way = relief_way_to_the_base(c, w);
    w->motion = FROM_TREE, w->is_proven = way.has_moved;
    if (!way.contested) return RELIEF_OK;
    const char *first = topic_at(c, way.contested->topics[0])->name;
    return REFUSE(error, "both %s and %s move the frame \"%s\"; choose one, as with --set ros.pose_topic=%s", first,
                  topic_at(c, way.contested->topics[1])->name, way.contested->name, first);
}

/* Once it has, a link that never changed is only there to join the tree. */
static bool has_anything_travelled(const catalog *c) {
    for (int i = 0; i < frame_count(&c->tree); i++)
        if (frame_at(&c->tree, i)->history.has_travelled) return true;
    for (int i = 0; i < topic_count(c); i++)
        if (topic_at(c, i)->kind == KIND_ODOMETRY && topic_at(c, i)->poses.has_travelled) return true;
    return false;
}

relief_status relief_choose_motion(const catalog *c, bool stands_still, wiring *w, relief_error *error) {
    const ros_settings *names = &w->file.ros;
    w->is_proven = true;
    if (stands_still || *w->file.poses)
        return w->motion = stands_still ? STANDING_STILL : FROM_FILE, name_base(c, w), RELIEF_OK;
    if (*names->pose_topic && !c->own_tf) {
        int topic = relief_catalog_find(c, names->pose_topic);
        if (topic >= 0 && pose_count(&topic_at(c, topic)->poses)) return follow_topic(c, topic, w), RELIEF_OK;
        return FAIL(error, RELIEF_NO_RESULT, "no Odometry or PoseStamped was heard on %s, the ros.pose_topic",
                    names->pose_topic);
    }
    if (find_in_tree(c, has_anything_travelled(c), w)) return check_way(c, w, error);
    for (message_kind kind = KIND_ODOMETRY; kind <= KIND_POSE && !*names->odometry_frame && !c->own_tf; kind++) {
        relief_status status = find_topic(c, kind, w, error);
        if (status != RELIEF_NO_RESULT) return status;
    }
    if (find_in_tree(c, false, w)) return check_way(c, w, error);
    if (*names->odometry_frame || *names->base_frame || c->own_tf)
        return FAIL(error, RELIEF_NO_RESULT,
                    "%s does not lead from %s to %s; see ros.odometry_frame and ros.base_frame",
                    c->own_tf ? c->own_tf : "/tf", *names->odometry_frame ? names->odometry_frame : "an odometry frame",
                    *names->base_frame ? names->base_frame : "the sensors");
    return FAIL(
        error, RELIEF_NO_RESULT,
        "there are no poses: no odometry in /tf, and no Odometry or PoseStamped. Give a file of them with --set "
        "poses=FILE, or if the sensors stood still, say so with --still");
}
