/* Feeds the odometry the IMU's samples and the given poses up to the end of each sweep, and then the scan. */
#include "jobs/locate/scan_tracker.h"

#include <math.h>
#include <string.h>

#include "formats/rig/read_rig.h"

/* Scans without stamps are often keyframes, at uneven times. With their stamps this many times further apart, the
 * odometry relies less on a steady speed. */
#define CLOCK_SLOWING 5.0

relief_status relief_scan_tracker_open(scan_tracker *tracker, const rig_file *file, int lidar, tracking_mode mode,
                                       double imu_offset, relief_error *error) {
    *tracker = (scan_tracker){.uses_poses = mode == TRACK_REFINING,
                              .scan_time = -INFINITY,
                              .imu_time = -INFINITY,
                              .pose_time = -INFINITY,
                              .imu_offset = imu_offset};
    relief_odometry_config config =
        relief_rig_odometry_config(file, &file->rig.sensors[lidar].config, mode == TRACK_LIVE);
    config.imu.time_offset = imu_offset;
    return relief_odometry_create(&config, &tracker->odometry, error);
}

void relief_scan_tracker_close(scan_tracker *tracker) {
    relief_odometry_destroy(tracker->odometry);
    tracker->odometry = NULL;
}

/* A sample that is later than the one after it has a wrong stamp, and must not hold up the others. */
static relief_status add_imu_until(scan_tracker *tracker, buffer *queue, double time, relief_error *error) {
    const relief_imu_sample *samples = queue->data;
    size_t count = queue->size / sizeof *samples;
    for (; tracker->imu_cursor < count; tracker->imu_cursor++) {
        const relief_imu_sample *sample = &samples[tracker->imu_cursor];
        bool is_out_of_order = tracker->imu_cursor + 1 < count && sample[1].time < sample->time;
        if (is_out_of_order || sample->time <= tracker->imu_time) continue;
        if (sample->time > time) break;
        TRY_AT(relief_odometry_add_imu(tracker->odometry, sample, error), error, "the IMU at %.6f s", sample->time);
        tracker->imu_time = sample->time;
    }
    if (2 * tracker->imu_cursor <= count) return RELIEF_OK;
    queue->size -= tracker->imu_cursor * sizeof *samples;
    memmove(queue->data, samples + tracker->imu_cursor, queue->size);
    tracker->imu_cursor = 0;
    return RELIEF_OK;
}

void relief_trim_imu_queue(scan_tracker *tracker, buffer *imu_samples) {
    if (imu_samples->size / sizeof(relief_imu_sample) <= tracker->imu_cursor + RELIEF_ODOMETRY_HISTORY) return;
    imu_samples->size = 0;
    tracker->imu_cursor = 0;
}

static relief_status add_poses(scan_tracker *tracker, const relief_pose *poses, int count, relief_error *error) {
    for (int i = 0; i < count; i++) {
        if (poses[i].time <= tracker->pose_time) continue;
        TRY(relief_odometry_add_pose(tracker->odometry, &poses[i], error));
        tracker->pose_time = poses[i].time;
    }
    return RELIEF_OK;
}

relief_status relief_track_scan(scan_tracker *tracker, const relief_frame *frame, buffer *imu_samples,
                                relief_odometry_result *result, relief_error *error) {
    const relief_pose *poses = frame->trajectory.count ? frame->trajectory.poses : &frame->pose;
    int count = frame->trajectory.count ? frame->trajectory.count : 1;
    TRY(add_imu_until(tracker, imu_samples, poses[count - 1].time - tracker->imu_offset, error));
    if (tracker->uses_poses) TRY(add_poses(tracker, poses, count, error));
    tracker->scan_time = frame->pose.time;
    if (!tracker->slows_clock) {
        TRY(relief_odometry_add_scan(tracker->odometry, &frame->cloud, frame->pose.time, result, error));
        tracker->imu_offset = result->imu.time_offset;
        return RELIEF_OK;
    }

    relief_cloud cloud = frame->cloud;
    cloud.time.format = RELIEF_TIME_NONE;
    TRY(relief_odometry_add_scan(tracker->odometry, &cloud, CLOCK_SLOWING * frame->pose.time, result, error));
    result->pose.time = result->is_placed ? frame->pose.time : result->pose.time / CLOCK_SLOWING;
    return RELIEF_OK;
}

void relief_set_scan_poses(relief_frame *frame, const relief_pose *pose, const relief_pose *sweep, int sweep_count) {
    frame->pose = *pose;
    frame->trajectory.count = sweep_count;
    if (!sweep_count) {
        frame->cloud.time.format = RELIEF_TIME_NONE;
        return;
    }
    memcpy(frame->trajectory.poses, sweep, (size_t)sweep_count * sizeof *sweep);
    const relief_pose *last = &sweep[sweep_count - 1];
    frame->cloud.time.other_pose = last->time - pose->time >= pose->time - sweep->time ? *last : *sweep;
}

typedef struct offset_poses {
    const pose_history *history;
    relief_pose offset;
} offset_poses;

static pose_status find_offset_pose(const void *context, double time, relief_pose *pose) {
    const offset_poses *poses = context;
    pose_status answer = relief_poses_at(poses->history, time, pose);
    if (answer == POSE_FOUND) *pose = relief_pose_compose(pose, &poses->offset);
    return answer;
}

pose_status relief_set_frame_poses(relief_frame *frame, const pose_history *found) {
    offset_poses poses = {found, IDENTITY_POSE};
    if (frame->has_moved_mount) {
        relief_pose back = relief_pose_invert(&frame->base);
        poses.offset = relief_pose_compose(&back, &frame->pose);
    }
    pose_status answer = relief_poses_at(found, frame->pose.time, &frame->base);
    if (answer != POSE_FOUND) return answer;
    frame->pose = relief_pose_compose(&frame->base, &poses.offset);
    return relief_find_trajectory(find_offset_pose, &poses, false, frame);
}
