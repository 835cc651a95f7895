/* Builds the transform tree, and looks up poses in it. */
#include "ros/tf/tree.h"

#include <math.h>

#include "ros/messages/stamped_pose.h"
#include "ros/tf/names.h"

void relief_tf_free(tf_tree *tree) {
    for (int i = 0; i < tf_frame_count(tree); i++)
        relief_buffer_free(&tf_frame_at(tree, i)->history.poses);
    relief_buffer_free(&tree->frames);
}

int relief_tf_find(const tf_tree *tree, const char *name) {
    for (int i = 0; i < tf_frame_count(tree); i++)
        if (same_name(tf_name(tree, i), without_leading_slash(name))) return i;
    return NO_FRAME;
}

int relief_tf_root(const tf_tree *tree, int frame) {
    while (frame != NO_FRAME && tf_parent(tree, frame) != NO_FRAME)
        frame = tf_parent(tree, frame);
    return frame;
}

bool relief_tf_is_under(const tf_tree *tree, int frame, int ancestor) {
    while (frame != NO_FRAME && frame != ancestor)
        frame = tf_parent(tree, frame);
    return frame != NO_FRAME;
}

static relief_status find_or_add_frame(tf_tree *tree, const char name[MAX_NAME_BYTES], int *frame,
                                       relief_error *error) {
    *frame = relief_tf_find(tree, name);
    if (*frame != NO_FRAME) return RELIEF_OK;
    *frame = tf_frame_count(tree);
    if (*frame == MAX_TF_FRAMES) return REFUSE(error, "there may be at most %d frames", MAX_TF_FRAMES);
    tf_frame added = {.parent = NO_FRAME};
    memcpy(added.name, name, MAX_NAME_BYTES);
    return relief_buffer_append(&tree->frames, &added, sizeof added, error);
}

static relief_status add_transform(tf_tree *tree, const stamped_pose *transform, int topic, bool is_static,
                                   relief_error *error) {
    int parent;
    int child;
    TRY(find_or_add_frame(tree, transform->header.frame, &parent, error));
    TRY(find_or_add_frame(tree, transform->child_frame, &child, error));
    tf_frame *frame = tf_frame_at(tree, child);
    if (frame->parent != parent) {
        bool closes_loop = relief_tf_is_under(tree, parent, child);
        if (closes_loop) return RELIEF_OK;
        frame->history.poses.size = 0;
    }
    frame->parent = parent;
    frame->is_static = is_static;
    frame->latest = transform->pose;
    frame->messages++;
    if (is_static) return RELIEF_OK;

    bool is_first = !pose_count(&frame->history);
    if (is_first) frame->first_topic = topic;
    if (is_first || topic != frame->first_topic) frame->other_topic = topic;
    return relief_poses_add(&frame->history, &transform->pose, error);
}

relief_status relief_tf_add_message(tf_tree *tree, message_reader *reader, int topic, bool is_static,
                                    relief_error *error) {
    uint32_t count = message_u32(reader);
    for (uint32_t i = 0; i < count && !reader->rest.cut; i++) {
        stamped_pose transform = {0};
        bool is_valid = relief_decode_pose(reader, true, &transform, NULL) == RELIEF_OK;
        if (is_valid && *transform.child_frame && *transform.header.frame)
            TRY(add_transform(tree, &transform, topic, is_static, error));
    }
    return message_check(reader, error);
}

static int depth_of(const tf_tree *tree, int frame) {
    int depth = 0;
    for (; frame != NO_FRAME; frame = tf_parent(tree, frame))
        depth++;
    return depth;
}

static int common_ancestor(const tf_tree *tree, int a, int b) {
    int depth_difference = depth_of(tree, a) - depth_of(tree, b);
    while (a != b) {
        if (depth_difference >= 0) {
            a = tf_parent(tree, a);
            depth_difference--;
        } else {
            b = tf_parent(tree, b);
            depth_difference++;
        }
    }
    return a;
}

static void extend_chain(const tf_tree *tree, int frame, int ancestor, tf_chain *chain) {
    for (; frame != ancestor; frame = tf_parent(tree, frame)) {
        const tf_frame *link = tf_frame_at(tree, frame);
        if (link->is_static) continue;
        chain->is_dynamic = true;
        chain->has_moved |= link->history.has_moved;
        const relief_pose *latest = newest_pose(&link->history);
        if (latest) {
            chain->first_time = fmax(chain->first_time, link->history.first_time);
            chain->latest_time = fmin(chain->latest_time, latest->time);
        }
        if (link->first_topic != link->other_topic) chain->conflict = link;
    }
}

tf_chain relief_tf_chain(const tf_tree *tree, int a, int b) {
    int ancestor = common_ancestor(tree, a, b);
    tf_chain chain = {.is_connected = ancestor != NO_FRAME, .first_time = NAN, .latest_time = NAN};
    if (chain.is_connected) {
        extend_chain(tree, a, ancestor, &chain);
        extend_chain(tree, b, ancestor, &chain);
    }
    return chain;
}

static pose_status pose_in_parent(const tf_frame *frame, double time, tf_lookup_mode mode, relief_pose *pose) {
    *pose = frame->latest;
    if (frame->is_static || mode == TF_LATEST) return POSE_FOUND;
    if (mode == TF_AT_TIME_IF_MOVING && !frame->history.has_moved) return POSE_FOUND;
    return relief_poses_at(&frame->history, time, pose);
}

static pose_status pose_in_ancestor(const tf_tree *tree, int frame, int ancestor, double time, tf_lookup_mode mode,
                                    relief_pose *pose) {
    *pose = IDENTITY_POSE;
    for (int current = frame; current != ancestor; current = tf_parent(tree, current)) {
        relief_pose transform;
        pose_status answer = pose_in_parent(tf_frame_at(tree, current), time, mode, &transform);
        if (answer != POSE_FOUND) return answer;
        /* The first transform is copied and not composed, so that a chain of one gives exactly the recorded pose. */
        *pose = current == frame ? transform : relief_pose_compose(&transform, pose);
    }
    pose->time = time;
    return POSE_FOUND;
}

pose_status relief_tf_lookup(const tf_tree *tree, int frame, int reference, double time, tf_lookup_mode mode,
                             relief_pose *pose) {
    int ancestor = common_ancestor(tree, frame, reference);
    if (ancestor == NO_FRAME) return POSE_NOT_YET;
    pose_status answer = pose_in_ancestor(tree, frame, ancestor, time, mode, pose);
    if (answer != POSE_FOUND || ancestor == reference) return answer;

    relief_pose reference_in_ancestor;
    answer = pose_in_ancestor(tree, reference, ancestor, time, mode, &reference_in_ancestor);
    if (answer != POSE_FOUND) return answer;
    relief_pose ancestor_in_reference = relief_pose_invert(&reference_in_ancestor);
    *pose = relief_pose_compose(&ancestor_in_reference, pose);
    return POSE_FOUND;
}

pose_status relief_tf_lookup_by_name(const tf_tree *tree, const char *frame, const char *reference, double time,
                                     tf_lookup_mode mode, relief_pose *pose) {
    return relief_tf_lookup(tree, relief_tf_find(tree, frame), relief_tf_find(tree, reference), time, mode, pose);
}
