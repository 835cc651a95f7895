/* Looks up the poses of the base and of the sensor at a message's stamp. */
#include "ros/sync/pose_lookup.h"

#include "base/rotation.h"
#include "formats/cloud/points.h"
#include "ros/tf/names.h"

/* The poses must come from a topic, a file or the lidar. */
static const pose_history *history_of(const pose_lookup *lookup) {
    if (lookup->rig->pose_source != POSES_FROM_TOPIC) return lookup->file_poses;
    return &topic_at(lookup->topics, lookup->rig->pose_topic)->poses;
}

pose_span relief_pose_span(const pose_lookup *lookup) {
    const pose_span none = {NAN, NAN};
    if (lookup->rig->pose_source == STANDING_STILL) return none;
    if (lookup->rig->pose_source == POSES_FROM_TF) {
        tf_chain chain = odometry_chain(lookup->topics, lookup->rig);
        return (pose_span){chain.first_time, chain.latest_time};
    }
    const pose_history *history = history_of(lookup);
    return pose_count(history) ? (pose_span){history->first_time, newest_pose(history)->time} : none;
}

static pose_status find_standing_pose(const void *context, double time, relief_pose *pose) {
    (void)context;
    *pose = IDENTITY_POSE;
    pose->time = time;
    return POSE_FOUND;
}

/* `context` is the pose_lookup. */
static pose_status find_base_pose(const void *context, double time, relief_pose *pose) {
    const pose_lookup *lookup = context;
    const tf_tree *tree = &lookup->topics->tree;
    const discovered_rig *rig = lookup->rig;
    const ros_settings *names = &rig->file.ros;
    if (rig->pose_source == POSES_FROM_TF)
        return relief_tf_lookup_by_name(tree, names->base_frame, names->odometry_frame, time, TF_AT_TIME, pose);
    pose_status answer = relief_poses_at(history_of(lookup), time, pose);
    if (answer != POSE_FOUND || rig->pose_source != POSES_FROM_TOPIC) return answer;

    /* The odometry may track another part of the robot than the base. */
    const char *tracked = rig->tracked_frame;
    if (same_name(tracked, names->base_frame)) return POSE_FOUND;
    relief_pose base_in_tracked;
    if (relief_tf_lookup_by_name(tree, names->base_frame, tracked, time, TF_LATEST, &base_in_tracked) == POSE_FOUND)
        *pose = relief_pose_compose(pose, &base_in_tracked);
    return POSE_FOUND;
}

bool relief_latest_base_pose(const pose_lookup *lookup, relief_pose *pose) {
    double time = relief_pose_span(lookup).latest;
    if (isnan(time) || find_base_pose(lookup, time, pose) != POSE_FOUND) return false;
    pose->time = time;
    return true;
}

/* Finds the pose, in the base frame, of the frame that the message's data is given in.
 * It leaves `data_in_base` as it is if that frame is the sensor's fixed mount. */
static pose_status find_data_frame(const pose_lookup *lookup, const range_message *range, relief_pose *data_in_base) {
    const discovered_rig *rig = lookup->rig;
    const ros_settings *names = &rig->file.ros;
    const discovered_sensor *sensor = &rig->sensors[range->frame.sensor];
    if (!sensor->is_transformed && !sensor->has_mount_in_tf) return POSE_FOUND;

    const char *frame = sensor->is_transformed ? range->header.frame : rig->file.sensors[range->frame.sensor].frame;
    if (same_name(frame, names->base_frame)) {
        *data_in_base = IDENTITY_POSE;
        return POSE_FOUND;
    }
    if (same_name(frame, names->odometry_frame)) {
        *data_in_base = relief_pose_invert(&range->frame.pose);
        return POSE_FOUND;
    }
    pose_status answer = relief_tf_lookup_by_name(&lookup->topics->tree, frame, names->base_frame, range->header.stamp,
                                                  TF_AT_TIME_IF_MOVING, data_in_base);
    if (answer == POSE_FOUND && sensor->names_body_frame)
        *data_in_base = relief_pose_compose(data_in_base, &OPTICAL_IN_BODY);
    return answer;
}

static void transform_points(range_message *range, const relief_pose *transform) {
    rotation orientation = rotation_from(transform->orientation);
    vector translation = vector_from(transform->position);
    vector origin = vector_from(range->origin);
    packed_point *points = range->data.data;
    for (size_t i = 0; i < range->frame.cloud.count; i++) {
        vector point = plus(origin, vector_of(points[i][0], points[i][1], points[i][2]));
        /* A driver marks a missing return with zeros, and those must not become a point. */
        point = dot(point, point) > 0 ? plus(rotated(orientation, point), translation) : vector_of(NAN, NAN, NAN);
        points[i][0] = (float)point.x;
        points[i][1] = (float)point.y;
        points[i][2] = (float)point.z;
    }
}

/* The mapper's mounts are fixed. So a scan's points are moved to the mount, and for an image the base is moved. */
static void correct_for_mount(range_message *range, const relief_pose *mount, const relief_pose *data_in_base) {
    relief_pose base_in_mount = relief_pose_invert(mount);
    if (range_width(range)) {
        relief_pose correction = relief_pose_compose(data_in_base, &base_in_mount);
        range->frame.has_moved_mount = true;
        range->frame.base = range->frame.pose;
        range->frame.pose = relief_pose_compose(&range->frame.pose, &correction);
        relief_trajectory *trajectory = &range->frame.trajectory;
        for (int i = 0; i < trajectory->count; i++)
            trajectory->poses[i] = relief_pose_compose(&trajectory->poses[i], &correction);
    } else {
        relief_pose data_in_mount = relief_pose_compose(&base_in_mount, data_in_base);
        transform_points(range, &data_in_mount);
    }
}

/* If scans will place an image later, its pose here holds only how far the camera has turned on its mount. */
static bool is_given_pose(const discovered_rig *rig, const relief_frame *frame) {
    if (rig->is_placed_live) return frame->sensor != rig->tracked_lidar;
    bool is_scan = rig->file.rig.sensors[frame->sensor].config.type == RELIEF_SENSOR_LIDAR;
    return has_given_poses(rig) && (is_scan || !rig->uses_scans);
}

pose_status relief_assign_pose(const pose_lookup *lookup, range_message *range, bool waits_for_sweep) {
    relief_frame *frame = &range->frame;
    const double *numbers = lookup->rig->file.rig.sensors[frame->sensor].config.mount;
    const relief_pose mount = {.position = {numbers[0], numbers[1], numbers[2]},
                               .orientation = {numbers[3], numbers[4], numbers[5], numbers[6]}};
    /* Points in a world frame have been deskewed already. */
    if (lookup->rig->sensors[frame->sensor].is_in_world) frame->cloud.time.format = RELIEF_TIME_NONE;

    pose_finder *find = is_given_pose(lookup->rig, frame) ? find_base_pose : find_standing_pose;
    relief_pose data_in_base = mount;
    frame->has_moved_mount = false;
    pose_status answer = find(lookup, range->header.stamp, &frame->pose);
    if (answer == POSE_FOUND) answer = find_data_frame(lookup, range, &data_in_base);
    if (answer == POSE_FOUND) answer = relief_find_trajectory(find, lookup, waits_for_sweep, frame);
    if (answer != POSE_FOUND) return answer;

    bool has_own_origin = length_of(vector_from(range->origin)) != 0;
    if (has_own_origin || relief_poses_differ(&mount, &data_in_base)) correct_for_mount(range, &mount, &data_in_base);
    return POSE_FOUND;
}
