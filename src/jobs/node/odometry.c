/* A robot's own odometry may only be late. So the node waits for it, says when it goes on without, and gives way if it
 * comes after all: a frame in /tf can have only one parent. */
#include "jobs/node/odometry.h"

#include <math.h>
#include <stdio.h>

#include "jobs/mapping/mapping.h"
#include "jobs/node/driving.h"
#include "jobs/node/live_view.h"
#include "ros/discovery/discover.h"
#include "ros/messages/odometry.h"
#include "ros/tf/names.h"

/* Seconds from a sensor's first message, in which the drivers of one launch file have usually all started. */
#define WAIT_FOR_POSES 5.0

/* Seconds between two looks for other odometry, which is about how long /tf can hold both. */
#define CHECK_PERIOD 0.2

#define KEPT_STATE_SUFFIX ".lidar"

static bool is_tracking(const relief_node *node) { return node->odometry.tracker.odometry; }

relief_status relief_node_prepare_odometry(relief_node *node, relief_error *error) {
    const relief_recording_options *options = node->options;
    if (options->refines) return REFUSE(error, "only a recording can be refined");
    if (options->ignores_poses && (options->stands_still || node->saved_state))
        return REFUSE(error, "--ignore-poses finds poses that start anew, so it takes neither --still nor --resume");
    *node->sync.given.imu.rows = '\0'; /* a rig may be shared with recordings */
    return RELIEF_OK;
}

/* ---- Starting, and giving way ---- */

/* The frame gets the base's prefix, so that several robots can share one /tf. */
static void name_odometry_frame(ros_settings *names, bool hangs_under_base) {
    if (*names->odometry_frame) return;
    char name[MAX_NAME_BYTES];
    int prefix_length = (int)(basename(names->base_frame) - names->base_frame);
    snprintf(name, sizeof name, "%.*s%s", prefix_length, names->base_frame, hangs_under_base ? "lidar_odom" : "odom");
    memcpy(names->odometry_frame, name, sizeof name);
}

relief_status relief_node_start_odometry(relief_node *node, relief_error *error) {
    discovered_rig *rig = &node->sync.rig;
    if (rig->pose_source != POSES_FROM_LIDAR || is_tracking(node)) return RELIEF_OK;
    const tf_tree *tree = &node->sync.topics.tree;
    int root = relief_tf_root(tree, relief_tf_find(tree, rig->file.ros.base_frame));
    node->odometry.hangs_under_base =
        node->options->ignores_poses || (root != NO_FRAME && is_world_name(tf_name(tree, root)));
    name_odometry_frame(&rig->file.ros, node->odometry.hangs_under_base);
    rig->is_placed_live = true;
    node->sync.keeps_imu = true;
    node->mapping->odometry.lidar = rig->tracked_lidar;
    TRY(relief_participant_advertise(node->participant, OUTPUT_ODOMETRY, error));
    TRY(relief_participant_advertise(node->participant, OUTPUT_TRANSFORMS, error));
    return relief_scan_tracker_open(&node->odometry.tracker, &rig->file, rig->tracked_lidar, TRACK_LIVE, 0, error);
}

/* The state gets another name, or the next map's autosave would push an older state out of its place. */
static void keep_state_aside(relief_node *node, relief_error *note) {
    if (!node->autosave || node->used_at == 0) return;
    char kept[PATH_MAX + sizeof KEPT_STATE_SUFFIX];
    snprintf(kept, sizeof kept, "%s" KEPT_STATE_SUFFIX, node->autosave_path);
    if (relief_node_end_autosave(node, NULL) == RELIEF_OK && rename(node->autosave_path, kept) == 0)
        relief_error_append(note, "; the map so far is kept in %s", kept);
}

/* The two sources share no frame, so neither the map nor a goal can be carried over. */
static void give_way(relief_node *node) {
    node_odometry *odometry = &node->odometry;
    relief_scan_tracker_close(&odometry->tracker);
    odometry->has_given_way = true;
    *odometry->fault.message = '\0';
    relief_node_stop_robot(node);
    if (node->driving) {
        relief_navigator_destroy(node->driving->navigator);
        node->driving->navigator = NULL;
    }
    relief_error_set(&odometry->notes, "the robot's own poses have come, so the map starts again from those");
    keep_state_aside(node, &odometry->notes);
    relief_error_append(&odometry->notes, "\n");

    relief_mapping *mapping = node->mapping;
    node->mapping = NULL;
    relief_node_update_view(node);
    relief_autosave_destroy(node->autosave);
    node->autosave = NULL;
    relief_mapping_destroy(mapping);
    node->used_at = 0;
    *node->rig_problem.message = '\0';
    memset(node->sensor_mapped_at, 0, sizeof node->sensor_mapped_at);

    node->sync.has_rig = false;
    node->sync.keeps_imu = false;
    memset(&node->sync.rig, 0, sizeof node->sync.rig);
    node->sync.file_poses.poses.size = 0;
    relief_sync_restart(&node->sync);
}

static bool are_poses_overdue(const relief_node *node, double now) {
    return node->odometry.first_scan_at > 0 && now - node->odometry.first_scan_at > WAIT_FOR_POSES;
}

relief_status relief_node_review_odometry(relief_node *node, double now, relief_error *error) {
    node_odometry *odometry = &node->odometry;
    synchronizer *sync = &node->sync;
    if (odometry->first_scan_at == 0) odometry->first_scan_at = node->received_at;
    sync->topics.awaits_no_poses = node->options->ignores_poses || (are_poses_overdue(node, now) && !sync->has_rig &&
                                                                    !node->saved_state && !odometry->has_given_way);
    if (!is_tracking(node) || node->options->ignores_poses || now < odometry->next_check_at) return RELIEF_OK;

    odometry->next_check_at = now + CHECK_PERIOD;
    relief_status status = relief_discover_rig(&sync->topics, &sync->given, node->options, &node->candidate, NULL);
    if (status == RELIEF_NO_MEMORY) return OUT_OF_MEMORY(error);
    if (status == RELIEF_OK) give_way(node);
    return RELIEF_OK;
}

/* ---- Scans ---- */

/* The base may itself have a parent on the robot, such as base_footprint. The transform then moves the topmost. */
static relief_status encode_link(relief_node *node, const relief_pose *pose, relief_error *error) {
    const char *base = node_base_frame(node);
    const char *odometry = node_odometry_frame(node);
    if (node->odometry.hangs_under_base) {
        relief_pose inverse = relief_pose_invert(pose);
        return relief_encode_transform(&node->message, (output_header){pose->time, base}, odometry, &inverse, error);
    }
    const tf_tree *tree = &node->sync.topics.tree;
    int frame = relief_tf_find(tree, base);
    int top = relief_tf_root(tree, frame);
    relief_pose top_in_base = IDENTITY_POSE;
    if (top != frame) relief_tf_lookup(tree, top, frame, pose->time, TF_LATEST, &top_in_base);
    relief_pose moved = relief_pose_compose(pose, &top_in_base);
    return relief_encode_transform(&node->message, (output_header){pose->time, odometry},
                                   top == frame ? base : tf_name(tree, top), &moved, error);
}

static relief_status publish_pose(relief_node *node, const relief_odometry_result *result, relief_error *error) {
    TRY(encode_link(node, &result->pose, error));
    relief_participant_publish(node->participant, OUTPUT_TRANSFORMS, &node->message);
    TRY(relief_encode_odometry(&node->message, node_odometry_frame(node), node_base_frame(node), result, error));
    relief_participant_publish(node->participant, OUTPUT_ODOMETRY, &node->message);
    return RELIEF_OK;
}

/* The other sensors' frames wait for these poses in the synchronizer, and the navigator drives by the newest. */
static relief_status share_poses(relief_node *node, const relief_odometry_result *result, relief_error *error) {
    const relief_pose *poses = result->trajectory.count ? result->trajectory.poses : &result->pose;
    int count = result->trajectory.count ? result->trajectory.count : 1;
    for (int i = 0; i < count; i++)
        TRY(relief_poses_add(&node->sync.file_poses, &poses[i], error));
    relief_node_drive_by_pose(node, &poses[count - 1]);
    return RELIEF_OK;
}

/* An IMU takes a moment to show gravity, so the log does not say meanwhile that the ground levels the map. */
static void update_notes(relief_node *node) {
    const odometry_log *log = &node->mapping->odometry;
    bool awaits_imu = node->sync.rig.imu_topic != NO_TOPIC && !log->with_imu;
    *node->odometry.notes.message = '\0';
    if (!awaits_imu) relief_note_levelling(log, "", "\n", &node->odometry.notes);
}

static void update_fault(node_odometry *odometry) {
    const relief_odometry_result *result = &odometry->result;
    const relief_pose *last = &result->pose;
    *odometry->fault.message = '\0';
    if (result->is_lost)
        relief_error_set(&odometry->fault,
                         "tracking was lost after the scan of %.3f s; it may resume near x %.1f and y %.1f m",
                         last->time, last->position[0], last->position[1]);
    else if (!result->is_placed)
        relief_error_set(&odometry->fault, "the newest scan %s", relief_scan_outcome_label(result->outcome).meaning);
}

static relief_status track(relief_node *node, relief_frame *frame, bool *is_placed, relief_error *error) {
    node_odometry *odometry = &node->odometry;
    odometry_log *log = &node->mapping->odometry;
    const relief_odometry_result *result = &odometry->result;
    *is_placed = false;
    if (frame->pose.time <= odometry->tracker.scan_time) {
        log->out_of_order++;
        relief_error_set(&odometry->fault,
                         "the lidar's stamps are stuck or have run back from %.3f s, so no poses can be found",
                         odometry->tracker.scan_time);
        return RELIEF_OK;
    }
    TRY(relief_track_scan(&odometry->tracker, frame, &node->sync.imu_samples, &odometry->result, error));
    TRY(relief_odometry_log_add(log, frame->pose.time, result, error));
    update_notes(node);
    update_fault(odometry);
    if (!result->is_placed) return RELIEF_OK;
    *is_placed = true;
    log->last_pose = result->pose;
    relief_set_scan_poses(frame, &result->pose, result->trajectory.poses, result->trajectory.count);
    TRY(publish_pose(node, result, error));
    return share_poses(node, result, error);
}

relief_status relief_node_next_frame(relief_node *node, double now, const relief_frame **frame, relief_error *error) {
    synchronizer *sync = &node->sync;
    for (bool is_placed = false; !is_placed;) {
        *frame = relief_sync_next(sync, SYNC_LIVE, now);
        if (!*frame || !is_tracking(node) || (*frame)->sensor != sync->rig.tracked_lidar) break;
        TRY(track(node, &sync->current->range.frame, &is_placed, error));
        sync->without_pose += !is_placed;
    }
    relief_trim_imu_queue(&node->odometry.tracker, &sync->imu_samples);
    return RELIEF_OK;
}

/* ---- Diagnostics ---- */

void relief_node_explain_odometry(const relief_node *node, double now, relief_error *reason) {
    if (node->saved_state && !node->sync.has_rig && are_poses_overdue(node, now))
        relief_error_append(reason, ". Poses from a lidar alone would not fit the resumed map");
    if (*node->odometry.fault.message) *reason = node->odometry.fault;
}

void relief_node_describe_odometry(const relief_node *node, relief_error *progress) {
    if (!is_tracking(node)) return;
    relief_error_append(progress, "; the poses come from the lidar");
    relief_note_levelling(&node->mapping->odometry, "; ", "", progress);
}
