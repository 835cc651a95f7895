/* Reads a bag twice: first its start, to discover the rig, and then all of it, to give its frames. */
#include "jobs/recording/bag_source.h"

#include <math.h>
#include <stdlib.h>

#include "formats/text/text.h"
#include "ros/discovery/discover.h"

/* The interval between two attempts to discover the rig is this share of the time that has been read, and at least this
 * many seconds. So a long bag takes few attempts. */
#define DISCOVERY_INTERVAL_SHARE 0.25
#define MIN_DISCOVERY_INTERVAL 1.0

/* Seconds of the bag that are read before going on without a sensor that lacks its calibration or mount. */
#define DISCOVERY_TIMEOUT 30.0

/* A bag without an index shows its topics only as it is read. */
static relief_status add_new_topics(bag_source *source, relief_error *error) {
    int count;
    const bag_topic *topics = relief_bag_topics(source->bag, &count);
    for (int i = topic_count(&source->sync.topics); i < count; i++)
        TRY(relief_topics_add(&source->sync.topics, topics[i].name, topics[i].type, topics[i].format, error));
    return RELIEF_OK;
}

static void skip_unneeded_topics(bag_source *source) {
    int count;
    bag_topic *topics = relief_bag_topics(source->bag, &count);
    for (int i = 0; i < topic_count(&source->sync.topics); i++)
        topics[i].skipped = !relief_sync_needs(&source->sync, i);
}

static void note_damaged_message(bag_source *source, int topic, const relief_error *cause) {
    source->damaged_messages++;
    if (source->damaged_messages > 1) return;
    relief_error_set(&source->message_damage, "a message on %s: %s", topic_at(&source->sync.topics, topic)->name,
                     cause->message);
    relief_bag_locate(source->bag, &source->message_damage);
}

relief_status relief_bag_source_read(bag_source *source, const bag_message **message, relief_error *error) {
    relief_error cause;
    relief_status status = relief_bag_next(source->bag, message, &cause);
    TRY(add_new_topics(source, error));
    if (status != RELIEF_OK || !*message) source->sync.topics.awaits_no_poses = true;
    if (status == RELIEF_BAD_INPUT) {
        source->file_damage = cause;
        *message = NULL;
        return RELIEF_OK;
    }
    if (status != RELIEF_OK) return FAIL(error, status, "%s", cause.message);
    if (!*message) return RELIEF_OK;

    source->now = 1e-9 * (double)(*message)->log_time;
    status = relief_sync_receive(&source->sync, (*message)->topic, (*message)->data, source->now, &cause);
    if (status == RELIEF_NO_MEMORY) return OUT_OF_MEMORY(error);
    if (status != RELIEF_OK) note_damaged_message(source, (*message)->topic, &cause);
    return RELIEF_OK;
}

relief_status relief_bag_source_check_damage(const bag_source *source, relief_error *error) {
    bool is_file_damaged = *source->file_damage.message;
    if (!is_file_damaged && !source->damaged_messages) return RELIEF_OK;
    relief_error_set(error, "%s", source->file_damage.message);
    if (source->damaged_messages)
        relief_error_append(error, "%s%s (damaged messages in all: %zu)", is_file_damaged ? "; and " : "",
                            source->message_damage.message, source->damaged_messages);
    return RELIEF_BAD_INPUT;
}

/* Without an index, another sensor may always start later. */
static bool has_seen_every_topic(const bag_source *source) {
    if (!relief_bag_is_indexed(source->bag)) return false;
    int count;
    const bag_topic *topics = relief_bag_topics(source->bag, &count);
    for (int i = 0; i < count; i++) {
        const cached_topic *topic = topic_at(&source->sync.topics, i);
        bool is_awaited = topics[i].indexed && topic->kind != KIND_POSE && relief_topics_needs(&source->sync.topics, i);
        if (is_awaited && !topic->has_message) return false;
    }
    return true;
}

relief_status relief_bag_source_discover_rig(bag_source *source, const relief_recording_options *options,
                                             relief_error *error) {
    return relief_discover_rig(&source->sync.topics, &source->sync.given, options, &source->sync.rig, error);
}

static bool has_read_enough(bag_source *source, const relief_recording_options *options, double seconds_read) {
    relief_status status = relief_bag_source_discover_rig(source, options, NULL);
    bool needs_more = status == RELIEF_NO_RESULT || (status == RELIEF_OK && !source->sync.rig.poses_confirmed);
    if (needs_more) return false;
    return (status == RELIEF_OK && source->sync.rig.is_complete) || seconds_read > DISCOVERY_TIMEOUT;
}

static relief_status read_until_rig_is_known(bag_source *source, const relief_recording_options *options,
                                             relief_error *error) {
    double start = NAN;
    double last_attempt = NAN;
    for (;;) {
        const bag_message *message;
        TRY(relief_bag_source_read(source, &message, error));
        if (!message) return RELIEF_OK;
        if (!relief_sync_needs(&source->sync, message->topic)) skip_unneeded_topics(source);
        if (isnan(start)) {
            start = source->now;
            last_attempt = source->now;
        }
        double interval = fmax(MIN_DISCOVERY_INTERVAL, (last_attempt - start) * DISCOVERY_INTERVAL_SHARE);
        if (source->now < last_attempt + interval || !has_seen_every_topic(source)) continue;
        if (has_read_enough(source, options, source->now - start)) return RELIEF_OK;
        last_attempt = source->now;
    }
}

/* Without poses, the time counts from the first frame. */
static bool is_past_time_limit(bag_source *source, const relief_frame *frame) {
    if (isnan(source->first_time)) source->first_time = relief_sync_pose_span(&source->sync).first;
    if (isnan(source->first_time)) source->first_time = frame->pose.time;
    return frame->pose.time - source->first_time > source->until + UNTIL_TOLERANCE;
}

static relief_status explain_missing_poses(const bag_source *source, relief_error *error) {
    pose_span poses = relief_sync_pose_span(&source->sync);
    double stamp = source->sync.last_stamp_without_pose;
    relief_error_set(
        error,
        "nothing to map: no frame has a pose. The last frame's stamp is %.3f s, and the poses run from %.3f to %.3f s",
        stamp, poses.first, poses.latest);
    if (stamp >= poses.first && stamp <= poses.latest)
        relief_error_append(error,
                            ", but they break off or jump, as when two nodes publish one link; see ros.pose_topic");
    return RELIEF_NO_RESULT;
}

static relief_status next_frame(relief_recording *recording, const relief_frame **frame, relief_error *error) {
    bag_source *source = (bag_source *)recording;
    for (;;) {
        *frame = relief_sync_next(&source->sync, source->has_ended ? SYNC_FLUSH : SYNC_ORDERED, source->now);
        if (*frame || source->has_ended) break;
        const bag_message *message;
        TRY(relief_bag_source_read(source, &message, error));
        source->has_ended = !message;
    }
    recording->info.frames_without_pose = source->sync.without_pose;
    if (*frame && !is_past_time_limit(source, *frame)) {
        source->frames_given++;
        return RELIEF_OK;
    }

    /* Damage is reported only now, after all the frames that were whole. */
    *frame = NULL;
    relief_status status = relief_bag_source_check_damage(source, error);
    const char *poses_cut = source->sync.file_poses_cut.message;
    if (status == RELIEF_OK && *poses_cut) status = REFUSE(error, "%s", poses_cut);
    recording->info.is_partial = status != RELIEF_OK && source->frames_given;
    if (status == RELIEF_OK && !source->frames_given && source->sync.without_pose)
        return explain_missing_poses(source, error);
    return status;
}

static void close_bag(relief_recording *recording) {
    bag_source *source = (bag_source *)recording;
    relief_bag_close(source->bag);
    relief_sync_close(&source->sync);
    free(source);
}

/* Poses may start late, so a bag that could hold any is read to its end before they are given up. */
static bool may_hold_poses(const bag_source *source) {
    for (int i = 0; i < topic_count(&source->sync.topics); i++) {
        const cached_topic *topic = topic_at(&source->sync.topics, i);
        bool may_move = topic->kind == KIND_TRANSFORMS && !relief_has_suffix(topic->name, "_static");
        if (may_move || is_pose_kind(topic->kind)) return true;
    }
    return !relief_bag_is_indexed(source->bag);
}

relief_status relief_bag_source_create(const char *path, const relief_recording_options *options, bag_source **created,
                                       relief_error *error) {
    bag_source *source = calloc(1, sizeof *source);
    *created = source;
    if (!source) return OUT_OF_MEMORY(error);
    source->recording = (relief_recording){.next = next_frame, .close = close_bag};
    source->first_time = NAN;
    source->until = options->stops_early ? options->until : INFINITY;
    TRY(relief_sync_open(&source->sync, options, error));
    TRY(relief_bag_open(path, &source->bag, error));
    TRY(add_new_topics(source, error));
    source->sync.topics.awaits_no_poses = !may_hold_poses(source);
    return RELIEF_OK;
}

static void rewind_for_mapping(bag_source *source) {
    source->sync.has_rig = true;
    source->damaged_messages = 0;
    *source->file_damage.message = '\0';
    source->frames_given = 0;
    source->has_ended = false;
    relief_sync_restart(&source->sync);
    relief_bag_rewind(source->bag);
    skip_unneeded_topics(source);

    const discovered_rig *rig = &source->sync.rig;
    relief_recording_info *info = &source->recording.info;
    *info = (relief_recording_info){.rig = &rig->file.rig,
                                    .robot = &rig->file.robot,
                                    .notes = rig->notes.text,
                                    .odometry_frame = rig->file.ros.odometry_frame,
                                    .lacks_poses = rig->pose_source == POSES_FROM_LIDAR,
                                    .odometry_notes = ""};
    source->recording.file = &rig->file;
    source->recording.tracked_lidar = rig->tracked_lidar;
    source->recording.imu_samples = rig->imu_topic == NO_TOPIC ? NULL : &source->sync.imu_samples;
    if (!relief_bag_is_indexed(source->bag)) return;
    int count;
    const bag_topic *topics = relief_bag_topics(source->bag, &count);
    for (int i = 0; i < rig_sensor_count(rig); i++)
        info->frames += topics[rig->sensors[i].topic].indexed;
}

static relief_status restart(relief_recording *recording, int sensor, relief_error *error) {
    (void)error;
    bag_source *source = (bag_source *)recording;
    rewind_for_mapping(source);
    source->sync.keeps_imu = sensor != EVERY_SENSOR;
    int count;
    bag_topic *topics = relief_bag_topics(source->bag, &count);
    for (int i = 0; i < rig_sensor_count(&source->sync.rig); i++)
        topics[source->sync.rig.sensors[i].topic].skipped = sensor != EVERY_SENSOR && i != sensor;
    return RELIEF_OK;
}

relief_status relief_open_bag(const char *path, const relief_recording_options *options, relief_recording **recording,
                              relief_error *error) {
    bag_source *source;
    relief_status status = relief_bag_source_create(path, options, &source, error);
    *recording = (relief_recording *)source;
    TRY(status);
    skip_unneeded_topics(source);
    TRY(read_until_rig_is_known(source, options, error));

    relief_error cause;
    status = relief_bag_source_discover_rig(source, options, &cause);
    if (status == RELIEF_OK) {
        source->recording.restart = restart;
        rewind_for_mapping(source);
        return RELIEF_OK;
    }
    /* Damage may be why no rig was found, so the message names it first. */
    if (relief_bag_source_check_damage(source, error) == RELIEF_OK)
        return FAIL(error, status, "%s: %s", path, cause.message);
    if (topic_count(&source->sync.topics)) relief_error_append(error, "; and of what is whole: %s", cause.message);
    return RELIEF_BAD_INPUT;
}
