/* The tree of frames that /tf and /tf_static describe. */
#ifndef RELIEF_ROS_TRANSFORMS_H
#define RELIEF_ROS_TRANSFORMS_H

#include "poses/pose_history.h"
#include "ros/messages.h"

enum { MOST_FRAMES = 4096, NO_FRAME = -1 };

typedef struct tree_frame {
    char name[LONGEST_NAME];
    int parent;
    bool is_static;
    int topics[2]; /* the first that moved it and the newest other one, or both the same */
    uint64_t messages;
    relief_pose newest; /* in its parent */
    pose_history history;
} tree_frame;

typedef struct frame_tree {
    buffer frames; /* of tree_frame; a frame keeps its number */
} frame_tree;

static inline int frame_count(const frame_tree *tree) { return (int)(tree->frames.size / sizeof(tree_frame)); }
static inline tree_frame *frame_at(const frame_tree *tree, int frame) {
    return (tree_frame *)tree->frames.data + frame;
}

void relief_tree_free(frame_tree *tree);

/* Adds the links of a TFMessage. As in tf2, one that is not a valid pose, or that would close a loop, is ignored. */
relief_status relief_tree_hear(frame_tree *tree, wire *w, int topic, bool is_static, relief_error *error);

int relief_tree_find(const frame_tree *tree, const char *name);
int relief_tree_root(const frame_tree *tree, int frame);

/* Whether `above` is `frame` or one of its ancestors. */
bool relief_tree_descends(const frame_tree *tree, int frame, int above);

/* Of the links between two frames that are not static. */
typedef struct tree_way {
    bool is_linked, is_timed, has_moved;
    double first, newest;        /* the times that all of them cover; NaN for none */
    const tree_frame *contested; /* one that two topics move, or NULL */
} tree_way;

tree_way relief_tree_way(const frame_tree *tree, int a, int b);

typedef enum lookup {
    AT_THE_TIME,
    UNLESS_STEADY, /* a link that has never changed holds for all time: ROS 1 sent fixed mounts on /tf, slowly */
    NEWEST
} lookup;

/* The pose of `frame` in `reference`. Frames that are not linked may be later, and so give POSE_NOT_YET. */
pose_answer relief_tree_look_up(const frame_tree *tree, int frame, int reference, double time, lookup how,
                                relief_pose *pose);

#endif
