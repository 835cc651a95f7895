/* Gives a depth image or a scan its pose, from the source that rig discovery chose. */
#ifndef RELIEF_ROS_SYNC_POSE_LOOKUP_H
#define RELIEF_ROS_SYNC_POSE_LOOKUP_H

#include "ros/discovery/discovered_rig.h"

typedef struct pose_lookup {
    const topic_cache *topics;
    const discovered_rig *rig;
    const pose_history *file_poses;
} pose_lookup;

/* Stamps in seconds, or NaN if there is no pose. */
typedef struct pose_span {
    double first, latest;
} pose_span;

/* Gives the times of the first and the latest pose of the base. */
pose_span relief_pose_span(const pose_lookup *lookup);

/* Gives the latest pose of the base. It is false if there is none. */
bool relief_latest_base_pose(const pose_lookup *lookup, relief_pose *pose);

/* Sets the frame's pose, and moves a scan's points into the sensor's own frame.
 * With `waits_for_sweep`, the answer is POSE_NOT_YET until the trajectory around the frame has come too. */
pose_status relief_assign_pose(const pose_lookup *lookup, range_message *range, bool waits_for_sweep);

#endif
