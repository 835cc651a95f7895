/* The queue in which images and scans wait for their poses. */
#include "ros/sync/synchronizer.h"

#include <math.h>
#include <stdlib.h>

#include "formats/poses/pose_file.h"
#include "formats/rig/layer_sources.h"
#include "ros/messages/imu.h"
#include "ros/messages/undistort.h"
#include "ros/tf/names.h"

/* Seconds by which one sensor's messages may lag behind another's and still be mapped in order. */
#define REORDER_WINDOW 0.3

/* Seconds that a frame waits for its pose. A bag can afford tf2's cache time, but a live map must stay fresh. */
#define MAX_WAIT 10.0
#define MAX_LIVE_WAIT 1.0

/* This bounds the memory when the poses stop. It holds over two seconds of a VGA depth camera. */
#define MAX_QUEUED_BYTES ((size_t)64 << 20)

/* Frames of one sensor. Slow odometry releases a few frames at once, and that does not mean that the node is behind. */
enum { MAX_BACKLOG = 4 };

enum { NO_SENSOR = -1 };

relief_status relief_sync_open(synchronizer *sync, const relief_recording_options *options, relief_error *error) {
    sync->given.rig.config = relief_map_default_config();
    relief_sync_restart(sync);
    TRY(relief_rig_apply(&sync->given, options, error));
    TRY(relief_map_check_config(&sync->given.rig.config, error));
    for (int i = 0; i < sync->given.rig.sensor_count; i++)
        TRY_AT(relief_rig_check_request(&sync->given, i, error), error, "sensor %s", sync->given.rig.sensors[i].name);
    sync->topics.given = &sync->given;
    const char *pose_topic = sync->given.ros.pose_topic;
    if (strncmp(basename(pose_topic), "tf", strlen("tf")) == 0) sync->topics.chosen_tf = pose_topic;
    if (!*sync->given.poses || options->ignores_poses) return RELIEF_OK;
    return relief_read_poses(sync->given.poses, false, &sync->file_poses, &sync->file_poses_cut, error);
}

static void free_frame(queued_frame *frame) {
    if (frame) free_range(&frame->range);
    free(frame);
}

void relief_sync_restart(synchronizer *sync) {
    while (sync->queued)
        free_frame(sync->queue[--sync->queued]);
    sync->imu_samples.size = 0;
    sync->without_pose = 0;
    sync->last_stamp_without_pose = NAN;
    sync->latest_pose_stamp = NAN;
    sync->clock_jumped_at = NAN;
    relief_topics_clear_poses(&sync->topics);
}

void relief_sync_close(synchronizer *sync) {
    relief_sync_restart(sync);
    relief_buffer_free(&sync->imu_samples);
    free_frame(sync->current);
    free_frame(sync->spare);
    relief_buffer_free(&sync->scratch);
    relief_buffer_free(&sync->file_poses.poses);
    relief_topics_free(&sync->topics);
}

static pose_lookup lookup_of(const synchronizer *sync) {
    return (pose_lookup){&sync->topics, &sync->rig, &sync->file_poses};
}

pose_span relief_sync_pose_span(const synchronizer *sync) {
    pose_lookup lookup = lookup_of(sync);
    return sync->has_rig ? relief_pose_span(&lookup) : (pose_span){NAN, NAN};
}

bool relief_sync_latest_pose(const synchronizer *sync, relief_pose *pose) {
    pose_lookup lookup = lookup_of(sync);
    return sync->has_rig && relief_latest_base_pose(&lookup, pose);
}

static int sensor_of_topic(const synchronizer *sync, int topic) {
    for (int i = 0; sync->has_rig && i < rig_sensor_count(&sync->rig); i++)
        if (sync->rig.sensors[i].topic == topic) return i;
    return NO_SENSOR;
}

static bool is_imu_of_rig(const synchronizer *sync, int topic) { return sync->has_rig && topic == sync->rig.imu_topic; }

bool relief_sync_needs(const synchronizer *sync, int topic) {
    if (is_imu_of_rig(sync, topic)) return true;
    bool has_chosen_poses = sync->has_rig && (!sync->rig.is_placed_live || sync->topics.awaits_no_poses);
    if (has_chosen_poses && is_pose_kind(topic_at(&sync->topics, topic)->kind)) return topic == sync->rig.pose_topic;
    return sensor_of_topic(sync, topic) != NO_SENSOR || relief_topics_needs(&sync->topics, topic);
}

/* ---- The queue ---- */

static double stamp_at(const synchronizer *sync, int index) { return sync->queue[index]->range.header.stamp; }
static int sensor_at(const synchronizer *sync, int index) { return sync->queue[index]->range.frame.sensor; }

static bool sorts_before(const range_message *a, const range_message *b) {
    if (a->header.stamp != b->header.stamp) return a->header.stamp < b->header.stamp;
    return a->frame.sensor < b->frame.sensor;
}

static void insert_frame(synchronizer *sync, queued_frame *frame) {
    int index = sync->queued;
    for (; index && sorts_before(&frame->range, &sync->queue[index - 1]->range); index--)
        sync->queue[index] = sync->queue[index - 1];
    sync->queue[index] = frame;
    sync->queued++;
}

static queued_frame *remove_frame(synchronizer *sync, int index) {
    queued_frame *frame = sync->queue[index];
    sync->queued--;
    for (int i = index; i < sync->queued; i++)
        sync->queue[i] = sync->queue[i + 1];
    return frame;
}

static void recycle(synchronizer *sync, queued_frame *frame) {
    if (!frame) return;
    free_frame(sync->spare);
    sync->spare = frame;
}

static void discard_without_pose(synchronizer *sync, int index) {
    sync->without_pose++;
    sync->last_stamp_without_pose = stamp_at(sync, index);
    recycle(sync, remove_frame(sync, index));
}

/* ---- Messages in ---- */

/* The rig was made from the topic's first message, so later ones must agree with it. */
static relief_status check_against_first(const cached_topic *first, const range_message *range, relief_error *error) {
    if (range_width(range) != first->width || range_height(range) != first->height)
        return REFUSE(error, "it is %d x %d pixels, but the camera's images are %d x %d", range_width(range),
                      range_height(range), first->width, first->height);
    if (!same_name(range->header.frame, first->header.frame))
        return REFUSE(error, "it is in the frame \"%s\", but the first was in \"%s\"", range->header.frame,
                      first->header.frame);
    return RELIEF_OK;
}

static relief_status receive_imu(synchronizer *sync, int topic, bytes message, relief_error *error) {
    message_reader reader = message_reader_of(message, topic_at(&sync->topics, topic)->format);
    relief_imu_sample sample;
    relief_status status = relief_decode_imu(&reader, &(ros_header){0}, &sample, error);
    /* A message that lacks a reading leaves a gap, and is not damage. */
    if (status == RELIEF_NO_RESULT) return RELIEF_OK;
    TRY(status);
    return sync->keeps_imu ? relief_buffer_append(&sync->imu_samples, &sample, sizeof sample, error) : RELIEF_OK;
}

relief_status relief_sync_receive(synchronizer *sync, int topic, bytes message, double now, relief_error *error) {
    if (is_imu_of_rig(sync, topic)) return receive_imu(sync, topic, message, error);
    int sensor = sensor_of_topic(sync, topic);
    if (sensor == NO_SENSOR) return relief_topics_receive(&sync->topics, topic, message, error);
    if (sync->queued == MAX_QUEUED_FRAMES) discard_without_pose(sync, 0);
    if (!sync->spare) sync->spare = calloc(1, sizeof *sync->spare);
    if (!sync->spare) return OUT_OF_MEMORY(error);

    const cached_topic *cached = topic_at(&sync->topics, topic);
    range_message *range = &sync->spare->range;
    range->request = relief_rig_request(&sync->rig.file, sensor);
    message_reader reader = message_reader_of(message, cached->format);
    TRY_AT(relief_decode_range(cached->kind, &reader, &sync->scratch, range, error), error, "stamp %.6f",
           range->header.stamp);
    bool is_blank = !range->data.size && !*range->header.frame;
    if (is_blank) return RELIEF_OK;
    TRY_AT(check_against_first(cached, range, error), error, "stamp %.6f", range->header.stamp);

    const rational_distortion *distortion = &sync->rig.sensors[sensor].distortion;
    const relief_sensor_config *config = &sync->rig.file.rig.sensors[sensor].config;
    if (distortion->is_used) TRY(relief_undistort_image(config, distortion, range, &sync->scratch, error));
    range->frame.sensor = sensor;
    sync->spare->arrival = now;
    insert_frame(sync, sync->spare);
    sync->spare = NULL;
    return RELIEF_OK;
}

/* ---- Frames out ---- */

static bool is_full(const synchronizer *sync) {
    size_t queued_bytes = 0;
    for (int i = 0; i < sync->queued; i++)
        queued_bytes += sync->queue[i]->range.data.room + sync->queue[i]->range.fields.room;
    return queued_bytes > MAX_QUEUED_BYTES || sync->queued == MAX_QUEUED_FRAMES;
}

/* The caller's clock may jump back, so the difference is taken without its sign. */
static double time_waited(const synchronizer *sync, int index, double now) {
    return fabs(now - sync->queue[index]->arrival);
}

static bool has_timed_out(const synchronizer *sync, int index, sync_mode mode, double now) {
    double max_wait = mode == SYNC_LIVE ? MAX_LIVE_WAIT : MAX_WAIT;
    return mode == SYNC_FLUSH || time_waited(sync, index, now) > max_wait || is_full(sync);
}

static bool is_ahead_of_poses(const synchronizer *sync, int index) {
    return stamp_at(sync, index) > sync->latest_pose_stamp;
}

/* Counts the later frames of the same sensor whose poses have arrived. */
static int backlog_after(const synchronizer *sync, int index) {
    int count = 0;
    for (int i = index + 1; i < sync->queued; i++)
        count += sensor_at(sync, i) == sensor_at(sync, index) && !is_ahead_of_poses(sync, i);
    return count;
}

/* A sensor whose clock runs ahead sorts last. Its frames go in their order of arrival, or they would fill the queue. */
static void discard_timed_out(synchronizer *sync, sync_mode mode, double now) {
    while (sync->queued) {
        int oldest = 0;
        for (int i = 1; i < sync->queued; i++)
            if (sync->queue[i]->arrival < sync->queue[oldest]->arrival) oldest = i;
        if (!has_timed_out(sync, oldest, mode, now) || !is_ahead_of_poses(sync, oldest)) return;
        discard_without_pose(sync, oldest);
    }
}

/* When the stamps jump back, frames from before the jump must not wait until their time comes a second time. */
static void track_pose_clock(synchronizer *sync, double now) {
    double previous = sync->latest_pose_stamp;
    sync->latest_pose_stamp = relief_sync_pose_span(sync).latest;
    if (sync->latest_pose_stamp < previous) sync->clock_jumped_at = now;
    bool has_just_jumped = fabs(now - sync->clock_jumped_at) < REORDER_WINDOW;
    if (!has_just_jumped) return;
    while (sync->queued && stamp_at(sync, sync->queued - 1) > sync->latest_pose_stamp + REORDER_WINDOW)
        discard_without_pose(sync, sync->queued - 1);
}

const relief_frame *relief_sync_next(synchronizer *sync, sync_mode mode, double now) {
    recycle(sync, sync->current);
    sync->current = NULL;
    track_pose_clock(sync, now);
    discard_timed_out(sync, mode, now);

    const pose_lookup lookup = lookup_of(sync);
    for (int index = 0; index < sync->queued;) {
        bool may_wait = !has_timed_out(sync, index, mode, now);
        bool keeps_order = mode == SYNC_ORDERED && may_wait;
        if (keeps_order && time_waited(sync, index, now) < REORDER_WINDOW) return NULL;

        pose_status answer = relief_assign_pose(&lookup, &sync->queue[index]->range, keeps_order);
        if (answer == POSE_FOUND && mode == SYNC_LIVE && backlog_after(sync, index) >= MAX_BACKLOG) {
            sync->dropped++;
            recycle(sync, remove_frame(sync, index));
        } else if (answer == POSE_FOUND) {
            sync->current = remove_frame(sync, index);
            return &sync->current->range.frame;
        } else if (answer == POSE_NEVER || !may_wait) {
            discard_without_pose(sync, index);
        } else if (keeps_order) {
            return NULL;
        } else {
            index++;
        }
    }
    return NULL;
}
