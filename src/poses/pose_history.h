/* Poses over time. They are read from a file or received one by one, and are looked up for each frame. */
#ifndef RELIEF_POSES_POSE_HISTORY_H
#define RELIEF_POSES_POSE_HISTORY_H

#include <relief/rig.h>

#include "base/buffer.h"

static const relief_pose IDENTITY_POSE = {.orientation = {0, 0, 0, 1}};

/* `inner` is given in the frame that `outer` places. The result has the time of `outer`. */
relief_pose relief_pose_compose(const relief_pose *outer, const relief_pose *inner);
relief_pose relief_pose_invert(const relief_pose *pose);

/* Tells whether two poses differ by more than rounding. */
bool relief_poses_differ(const relief_pose *a, const relief_pose *b);

typedef struct pose_history {
    buffer poses; /* of relief_pose, with rising times */
    double first_time;
    double first_position[3];
    bool has_moved;     /* the pose has changed at all */
    bool has_travelled; /* it has moved further than noise would move a robot that stands */
} pose_history;

static inline size_t pose_count(const pose_history *history) { return history->poses.size / sizeof(relief_pose); }

/* NULL if the history is empty. */
static inline const relief_pose *newest_pose(const pose_history *history) {
    return pose_count(history) ? (const relief_pose *)history->poses.data + pose_count(history) - 1 : NULL;
}

/* Adds a pose that may come late or twice. Old poses are forgotten, and all poses are if the clock jumps back. */
relief_status relief_poses_add(pose_history *history, const relief_pose *pose, relief_error *error);

typedef enum pose_status { POSE_FOUND, POSE_NOT_YET, POSE_NEVER } pose_status;

/* Interpolates a pose. It does not extrapolate, and gives no pose near a jump or in a long gap in which the robot
 * moved. */
pose_status relief_poses_at(const pose_history *history, double time, relief_pose *pose);

typedef pose_status pose_finder(const void *context, double time, relief_pose *pose);

/* Gives a frame that has its pose the trajectory around it, as far as poses are known. With `may_wait`, the answer is
 * POSE_NOT_YET until all have come. A scan that gets no trajectory is not deskewed. */
pose_status relief_find_trajectory(pose_finder *find, const void *context, bool may_wait, relief_frame *frame);

#endif
