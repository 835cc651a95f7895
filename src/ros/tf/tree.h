/* The transform tree that /tf and /tf_static describe. A frame is known by its index, which never changes. */
#ifndef RELIEF_ROS_TF_TREE_H
#define RELIEF_ROS_TF_TREE_H

#include "poses/pose_history.h"
#include "ros/messages/reader.h"

enum { MAX_TF_FRAMES = 4096, NO_FRAME = -1 };

/* A frame, with the transform that links it to its parent. */
typedef struct tf_frame {
    char name[MAX_NAME_BYTES];
    int parent; /* NO_FRAME for a root */
    bool is_static;
    int first_topic; /* the topic that first published the transform */
    int other_topic; /* the latest other topic that did; equal to `first_topic` if there is none */
    uint64_t messages;
    relief_pose latest;   /* in the parent's frame */
    pose_history history; /* empty for a static transform */
} tf_frame;

typedef struct tf_tree {
    buffer frames; /* of tf_frame */
} tf_tree;

static inline int tf_frame_count(const tf_tree *tree) { return (int)(tree->frames.size / sizeof(tf_frame)); }
static inline tf_frame *tf_frame_at(const tf_tree *tree, int frame) { return (tf_frame *)tree->frames.data + frame; }
static inline const char *tf_name(const tf_tree *tree, int frame) { return tf_frame_at(tree, frame)->name; }
static inline int tf_parent(const tf_tree *tree, int frame) { return tf_frame_at(tree, frame)->parent; }

void relief_tf_free(tf_tree *tree);

/* Adds the transforms of a TFMessage. As in tf2, one that is not valid, or that would close a loop, is ignored. */
relief_status relief_tf_add_message(tf_tree *tree, message_reader *reader, int topic, bool is_static,
                                    relief_error *error);

/* Gives NO_FRAME for an unknown name. The functions below accept that as a frame. */
int relief_tf_find(const tf_tree *tree, const char *name);

int relief_tf_root(const tf_tree *tree, int frame);

/* Tells whether `frame` is `ancestor` or lies below it. */
bool relief_tf_is_under(const tf_tree *tree, int frame, int ancestor);

/* Sums up the transforms on the path between two frames. */
typedef struct tf_chain {
    bool is_connected;
    bool is_dynamic;                /* one of them is not static */
    bool has_moved;                 /* one of them has changed */
    double first_time, latest_time; /* the span that all dynamic ones cover; NaN if there is none */
    const tf_frame *conflict;       /* a frame whose transform two topics publish, or NULL */
} tf_chain;

tf_chain relief_tf_chain(const tf_tree *tree, int a, int b);

typedef enum tf_lookup_mode {
    TF_AT_TIME,
    TF_AT_TIME_IF_MOVING, /* a transform that never changed is static, since ROS 1 sent fixed mounts on /tf, slowly */
    TF_LATEST
} tf_lookup_mode;

/* Finds the pose of `frame` in `reference`. Frames that are not connected give POSE_NOT_YET, since they may be later.
 */
pose_status relief_tf_lookup(const tf_tree *tree, int frame, int reference, double time, tf_lookup_mode mode,
                             relief_pose *pose);
pose_status relief_tf_lookup_by_name(const tf_tree *tree, const char *frame, const char *reference, double time,
                                     tf_lookup_mode mode, relief_pose *pose);

#endif
