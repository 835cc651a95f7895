/* Poses over time: read from a file or heard one by one, and looked up for each frame. */
#ifndef RELIEF_POSES_POSE_HISTORY_H
#define RELIEF_POSES_POSE_HISTORY_H

#include <relief/rig.h>

#include "base/buffer.h"

static const relief_pose NO_MOVE = {.orientation = {0, 0, 0, 1}};

/* `inner` is given in the frame that `outer` places. The result has the outer one's time. */
relief_pose relief_pose_compose(const relief_pose *outer, const relief_pose *inner);
relief_pose relief_pose_invert(const relief_pose *pose);
bool relief_poses_differ(const relief_pose *a, const relief_pose *b);

typedef struct pose_history {
    buffer poses; /* of relief_pose, with rising times */
    double first_time, first_position[3];
    bool has_moved, has_travelled; /* at all; further than noise takes a robot that stands */
} pose_history;

static inline size_t pose_count(const pose_history *history) { return history->poses.size / sizeof(relief_pose); }
static inline const relief_pose *newest_pose(const pose_history *history) {
    return pose_count(history) ? (const relief_pose *)history->poses.data + pose_count(history) - 1 : NULL;
}

/* For poses that may come late or twice. Old ones are forgotten, and all are if the clock jumps back. */
relief_status relief_poses_add(pose_history *history, const relief_pose *pose, relief_error *error);

typedef enum pose_answer { POSE_FOUND, POSE_NOT_YET, POSE_NEVER } pose_answer;

/* It never extrapolates, nor bridges a long gap in which the robot moved, nor answers at a jump. */
pose_answer relief_poses_at(const pose_history *history, double time, relief_pose *pose);

typedef pose_answer pose_finder(const void *context, double time, relief_pose *pose);

/* Gives a scan the second pose that deskews it. With none near, there is no motion to take out. */
pose_answer relief_find_sweep(pose_finder *find, const void *context, bool may_wait, relief_frame *frame);

#endif
