/* Finds the base frame and the odometry frame in the transform tree. */
#include "ros/discovery/frames.h"

#include "ros/tf/names.h"

static void set_if_empty(char name[MAX_NAME_BYTES], const tf_tree *tree, int frame) {
    if (!*name && frame != NO_FRAME) memcpy(name, tf_name(tree, frame), MAX_NAME_BYTES);
}

/* Takes the nearest frame with a base's standard name, or else the highest with a name that resembles one. */
static int find_base_above(const tf_tree *tree, int frame) {
    int highest = NO_FRAME;
    for (; frame != NO_FRAME; frame = tf_parent(tree, frame)) {
        if (is_base_name(tf_name(tree, frame))) return frame;
        if (resembles_base_name(tf_name(tree, frame))) highest = frame;
    }
    return highest;
}

/* Finds a frame with a base's standard name that hangs under `top` and does not move against `frame`. */
static int find_base_fixed_to(const tf_tree *tree, int frame, int top) {
    int found = NO_FRAME;
    for (int i = 0; i < tf_frame_count(tree); i++) {
        const char *name = tf_name(tree, i);
        if (!is_base_name(name) || !relief_tf_is_under(tree, i, top)) continue;
        if (relief_tf_chain(tree, frame, i).has_moved) continue;
        if (found == NO_FRAME || relief_has_suffix(name, "base_link")) found = i;
    }
    return found;
}

/* Finds the base of the robot that `frame` is on. It need not lie above: a frame can have only one parent, so a ZED or
 * FAST-LIO that publishes the odometry of its own frame has base_link as its child. */
static int find_base_of(const tf_tree *tree, int frame) {
    int above = find_base_above(tree, frame);
    if (above != NO_FRAME && is_base_name(tf_name(tree, above))) return above;
    for (int top = frame; top != NO_FRAME && !is_world_name(tf_name(tree, top)); top = tf_parent(tree, top)) {
        int base = find_base_fixed_to(tree, frame, top);
        if (base != NO_FRAME) return base;
    }
    return above;
}

/* People publish a fixed transform from "map" so that RViz shows a cloud. That says nothing of where the robot is. */
static bool is_odometry_of(const tf_tree *tree, int frame, int candidate, bool must_move) {
    const char *name = tf_name(tree, candidate);
    if (!is_world_name(name)) return false;
    tf_chain chain = relief_tf_chain(tree, frame, candidate);
    return chain.has_moved || (!must_move && chain.is_dynamic && name_contains(name, "odom"));
}

static int find_odometry_frame(const tf_tree *tree, int frame, bool must_move) {
    for (int above = frame; above != NO_FRAME; above = tf_parent(tree, above))
        if (is_odometry_of(tree, frame, above, must_move)) return above;

    /* Spot and KISS-ICP publish the odometry frame as a child of the robot.
     * LOAM's laser_odom looks the same, but it is a moving child of the fixed camera_init. */
    for (int i = 0; i < tf_frame_count(tree); i++) {
        if (!is_odometry_of(tree, frame, i, must_move)) continue;
        int parent = tf_parent(tree, i);
        bool is_child_of_robot = !relief_tf_chain(tree, frame, parent).has_moved;
        if (is_child_of_robot && !name_contains(tf_name(tree, parent), "_init")) return i;
    }
    int root = relief_tf_root(tree, frame);
    return relief_tf_chain(tree, frame, root).has_moved ? root : NO_FRAME;
}

/* Finds the frame that the odometry moves: the highest dynamic one between `frame` and the odometry frame. */
static int find_tracked_frame(const tf_tree *tree, int frame, int odometry) {
    int tracked = frame;
    for (; frame != odometry && relief_tf_is_under(tree, frame, odometry); frame = tf_parent(tree, frame))
        if (!tf_frame_at(tree, frame)->is_static && !is_world_name(tf_name(tree, frame))) tracked = frame;
    return tracked;
}

/* `start` is a frame that is believed to be on the robot. */
static bool find_odometry_from(const tf_tree *tree, int start, bool must_move, ros_settings *names) {
    int base = *names->base_frame ? relief_tf_find(tree, names->base_frame) : find_base_of(tree, start);
    if (base != NO_FRAME || *names->base_frame) start = base;
    if (start == NO_FRAME) return false;
    if (base == NO_FRAME && is_world_name(tf_name(tree, start))) return false;

    int odometry = *names->odometry_frame ? relief_tf_find(tree, names->odometry_frame)
                                          : find_odometry_frame(tree, start, must_move);
    if (odometry == start || !relief_tf_chain(tree, start, odometry).is_connected) return false;
    if (base == NO_FRAME) base = find_tracked_frame(tree, start, odometry);
    set_if_empty(names->base_frame, tree, base);
    set_if_empty(names->odometry_frame, tree, odometry);
    return true;
}

/* Gives NO_FRAME unless exactly one frame moves directly under a root. */
static int find_only_moving_frame(const tf_tree *tree) {
    int found = NO_FRAME;
    for (int i = 0; i < tf_frame_count(tree); i++) {
        if (!tf_frame_at(tree, i)->history.has_moved || tf_parent(tree, i) != relief_tf_root(tree, i)) continue;
        if (found != NO_FRAME) return NO_FRAME;
        found = i;
    }
    return found;
}

bool relief_find_odometry_in_tf(const topic_cache *cache, bool must_move, discovered_rig *rig) {
    const tf_tree *tree = &cache->tree;
    ros_settings *names = &rig->file.ros;
    for (int i = 0; i < rig_sensor_count(rig); i++)
        if (find_odometry_from(tree, relief_tf_find(tree, frame_of_sensor(cache, rig, i)), must_move, names))
            return true;

    /* The sensors are outside the tree, or give their points in a world frame. The robot has to be found otherwise. */
    for (int i = 0; i < tf_frame_count(tree); i++)
        if (relief_has_suffix(tf_name(tree, i), "base_link") && find_odometry_from(tree, i, must_move, names))
            return true;
    int moving = find_only_moving_frame(tree);
    return moving != NO_FRAME && find_odometry_from(tree, moving, must_move, names);
}

/* Climbs from `frame` as far as the robot reaches. A world frame counts as part of a robot that stands still. */
static int find_top_of_robot(const tf_tree *tree, int frame, bool stands_still) {
    int top = frame;
    for (int above = frame; above != NO_FRAME; above = tf_parent(tree, above)) {
        if (!stands_still && is_world_name(tf_name(tree, above))) break;
        top = above;
    }
    return top;
}

/* Poses that name no frame are taken to be of the base above the sensors, or else of the top of their tree.
 * The first sensor that gives a hint decides. */
static void guess_tracked_frame(const topic_cache *cache, const discovered_rig *rig, char name[MAX_NAME_BYTES]) {
    const tf_tree *tree = &cache->tree;
    for (int i = 0; i < rig_sensor_count(rig) && !*name; i++) {
        if (rig->pose_source == POSES_FROM_LIDAR && i != rig->tracked_lidar) continue;
        const char *message_frame = topic_of_sensor(cache, rig, i)->header.frame;
        int frame = relief_tf_find(tree, frame_of_sensor(cache, rig, i));
        int base = find_base_above(tree, frame);
        int top = find_top_of_robot(tree, frame, rig->pose_source == STANDING_STILL);
        bool hangs_under_world = top != relief_tf_root(tree, frame) && !is_world_name(message_frame);
        if (base != NO_FRAME)
            set_if_empty(name, tree, base);
        else if (top != frame || hangs_under_world)
            set_if_empty(name, tree, top);
        else if (is_base_name(message_frame))
            memcpy(name, message_frame, MAX_NAME_BYTES);
    }
}

void relief_find_base_frame(const topic_cache *cache, discovered_rig *rig) {
    const tf_tree *tree = &cache->tree;
    char *base_name = rig->file.ros.base_frame;
    if (!*rig->tracked_frame) memcpy(rig->tracked_frame, base_name, MAX_NAME_BYTES);
    if (*base_name) return;
    guess_tracked_frame(cache, rig, rig->tracked_frame);
    memcpy(base_name, rig->tracked_frame, MAX_NAME_BYTES);
    /* A file of poses is defined to hold the base's own, so there the two frames are one. */
    if (rig->pose_source == POSES_FROM_FILE) return;
    int base = find_base_of(tree, relief_tf_find(tree, rig->tracked_frame));
    if (base != NO_FRAME && is_base_name(tf_name(tree, base))) memcpy(base_name, tf_name(tree, base), MAX_NAME_BYTES);
}
