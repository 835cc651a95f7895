#include "ros/transforms.h"

#include <math.h>

void relief_tree_free(frame_tree *tree) {
    for (int i = 0; i < frame_count(tree); i++)
        relief_buffer_free(&frame_at(tree, i)->history.poses);
    relief_buffer_free(&tree->frames);
}

int relief_tree_find(const frame_tree *tree, const char *name) {
    for (int i = 0; i < frame_count(tree); i++)
        if (strcmp(frame_at(tree, i)->name, name + (*name == '/')) == 0) return i;
    return NO_FRAME;
}

int relief_tree_root(const frame_tree *tree, int frame) {
    while (frame != NO_FRAME && frame_at(tree, frame)->parent != NO_FRAME)
        frame = frame_at(tree, frame)->parent;
    return frame;
}

bool relief_tree_descends(const frame_tree *tree, int frame, int above) {
    while (frame != NO_FRAME && frame != above)
        frame = frame_at(tree, frame)->parent;
    return frame != NO_FRAME;
}

static relief_status find_or_add(frame_tree *tree, const char name[LONGEST_NAME], int *frame, relief_error *error) {
    if ((*frame = relief_tree_find(tree, name)) != NO_FRAME) return RELIEF_OK;
    if ((*frame = frame_count(tree)) == MOST_FRAMES)
        return REFUSE(error, "there may be at most %d frames", MOST_FRAMES);
    tree_frame added = {.parent = NO_FRAME};
    memcpy(added.name, name, LONGEST_NAME);
    return relief_buffer_append(&tree->frames, &added, sizeof added, error);
}

static relief_status add_link(frame_tree *tree, const stamped_pose *link, int topic, bool is_static,
                              relief_error *error) {
    int parent, child;
    TRY(find_or_add(tree, link->header.frame, &parent, error));
    TRY(find_or_add(tree, link->child, &child, error));
    tree_frame *frame = frame_at(tree, child);
    if (frame->parent != parent) {
        if (relief_tree_descends(tree, parent, child)) return RELIEF_OK;
        frame->history.poses.size = 0;
    }
    frame->parent = parent, frame->is_static = is_static, frame->newest = link->pose, frame->messages++;
    if (is_static) return RELIEF_OK;
    if (!pose_count(&frame->history)) frame->topics[0] = frame->topics[1] = topic;
    if (topic != frame->topics[0]) frame->topics[1] = topic;
    return relief_poses_add(&frame->history, &link->pose, error);
}

relief_status relief_tree_hear(frame_tree *tree, wire *w, int topic, bool is_static, relief_error *error) {
    for (uint32_t count = wire_u32(w); count && !w->rest.cut; count--) {
        stamped_pose link = {0};
        if (relief_decode_pose(w, true, &link, NULL) == RELIEF_OK && *link.child && *link.header.frame)
            TRY(add_link(tree, &link, topic, is_static, error));
    }
    return wire_check(w, error);
}

/* A single link comes through to the bit. */
static pose_answer climb(const frame_tree *tree, int frame, int ancestor, double time, lookup how, relief_pose *pose) {
    *pose = NO_MOVE;
    for (int at = frame; at != ancestor; at = frame_at(tree, at)->parent) {
        const tree_frame *f = frame_at(tree, at);
        relief_pose link = f->newest;
        bool holds = f->is_static || how == NEWEST || (how == UNLESS_STEADY && !f->history.has_moved);
        pose_answer answer = holds ? POSE_FOUND : relief_poses_at(&f->history, time, &link);
        if (answer != POSE_FOUND) return answer;
        *pose = at == frame ? link : relief_pose_compose(&link, pose);
    }
    pose->time = time;
    return POSE_FOUND;
}

static int depth_of(const frame_tree *tree, int frame) {
    int depth = 0;
    for (; frame != NO_FRAME; frame = frame_at(tree, frame)->parent)
        depth++;
    return depth;
}

static int common_ancestor(const frame_tree *tree, int a, int b) {
    for (int deeper = depth_of(tree, a) - depth_of(tree, b); a != b;) {
        if (deeper >= 0)
            a = frame_at(tree, a)->parent, deeper--;
        else
            b = frame_at(tree, b)->parent, deeper++;
    }
    return a;
}

static void add_to_way(const frame_tree *tree, int frame, int ancestor, tree_way *way) {
    for (; frame != ancestor; frame = frame_at(tree, frame)->parent) {
        const tree_frame *f = frame_at(tree, frame);
        const relief_pose *newest = newest_pose(&f->history);
        if (f->is_static) continue;
        way->is_timed = true, way->has_moved |= f->history.has_moved;
        if (newest) way->first = fmax(way->first, f->history.first_time), way->newest = fmin(way->newest, newest->time);
        if (f->topics[0] != f->topics[1]) way->contested = f;
    }
}

tree_way relief_tree_way(const frame_tree *tree, int a, int b) {
    int common = common_ancestor(tree, a, b);
    tree_way way = {.is_linked = common != NO_FRAME, .first = NAN, .newest = NAN};
    if (way.is_linked) add_to_way(tree, a, common, &way), add_to_way(tree, b, common, &way);
    return way;
}

pose_answer relief_tree_look_up(const frame_tree *tree, int frame, int reference, double time, lookup how,
                                relief_pose *pose) {
    int common = common_ancestor(tree, frame, reference);
    if (common == NO_FRAME) return POSE_NOT_YET;
    pose_answer answer = climb(tree, frame, common, time, how, pose);
    if (answer != POSE_FOUND || common == reference) return answer;
    relief_pose other;
    if ((answer = climb(tree, reference, common, time, how, &other)) != POSE_FOUND) return answer;
    other = relief_pose_invert(&other), *pose = relief_pose_compose(&other, pose);
    return POSE_FOUND;
}
