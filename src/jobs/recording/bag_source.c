/* A bag as a source of frames. Its start is read once to find the rig, and then all of it to be mapped. */
#include "jobs/recording/bag_source.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_LOOK 1.0    /* seconds of the bag */
#define PATIENT_LOOK 30.0 /* before going on without a sensor that lacks its calibration or mount */

static void close_bag(source *self) {
    bag_source *s = (bag_source *)self;
    relief_bag_close(s->bag), relief_sync_close(&s->sync);
    free(s);
}

static relief_status add_topics(bag_source *s, relief_error *error) {
    int count;
    const bag_topic *topics = relief_bag_topics(s->bag, &count);
    for (int i = topic_count(&s->sync.topics); i < count; i++)
        TRY(relief_topics_add(&s->sync.topics, topics[i].name, topics[i].type, topics[i].format, error));
    return RELIEF_OK;
}

static void skip_unwanted(bag_source *s) {
    int count;
    bag_topic *topics = relief_bag_topics(s->bag, &count);
    for (int i = 0; i < topic_count(&s->sync.topics); i++)
        topics[i].skipped = !relief_sync_needs(&s->sync, i);
}

relief_status relief_bag_source_read(bag_source *s, const bag_message **message, relief_error *error) {
    relief_error cause;
    relief_status status = relief_bag_next(s->bag, message, &cause);
    TRY(add_topics(s, error));
    if (status == RELIEF_BAD_INPUT)
        s->damage = cause, *message = NULL;
    else if (status != RELIEF_OK)
        return FAIL(error, status, "%s", cause.message);
    if (!*message) return RELIEF_OK;

    s->now = 1e-9 * (double)(*message)->log_time;
    status = relief_sync_receive(&s->sync, (*message)->topic, (*message)->data, s->now, &cause);
    if (status == RELIEF_NO_MEMORY) return OUT_OF_MEMORY(error);
    if (status == RELIEF_OK || s->damaged_messages++) return RELIEF_OK;
    relief_error_set(&s->first_damaged, "a message on %s: %s", topic_at(&s->sync.topics, (*message)->topic)->name,
                     cause.message);
    relief_bag_locate(s->bag, &s->first_damaged);
    return RELIEF_OK;
}

relief_status relief_bag_source_damage(const bag_source *s, relief_error *error) {
    if (!*s->damage.message && !s->damaged_messages) return RELIEF_OK;
    relief_error_set(error, "%s%s", s->damage.message, *s->damage.message && s->damaged_messages ? "; and " : "");
    if (s->damaged_messages)
        relief_error_append(error, "%s (damaged messages in all: %zu)", s->first_damaged.message, s->damaged_messages);
    return RELIEF_BAD_INPUT;
}

/* Only an index tells that no other sensor starts later. */
static bool has_heard_all(const bag_source *s) {
    int count;
    const bag_topic *topics = relief_bag_topics(s->bag, &count);
    for (int i = 0; i < count; i++) {
        const cached_topic *t = topic_at(&s->sync.topics, i);
        if (topics[i].indexed && t->kind != KIND_POSE && !t->has_message && relief_topics_needs(&s->sync.topics, i))
            return false;
    }
    return relief_bag_is_indexed(s->bag);
}

relief_status relief_bag_source_wire(bag_source *s, const relief_recording_options *options, relief_error *error) {
    return relief_discover_rig(&s->sync.topics, &s->sync.given, options, &s->sync.rig, error);
}

static relief_status look_ahead(bag_source *s, const relief_recording_options *options, relief_error *error) {
    double start = NAN, attempt = NAN;
    for (const bag_message *message;;) {
        TRY(relief_bag_source_read(s, &message, error));
        if (!message) return RELIEF_OK;
        if (!relief_sync_needs(&s->sync, message->topic)) skip_unwanted(s);
        if (isnan(start)) start = attempt = s->now;
        if (s->now < attempt + fmax(LEAST_LOOK, (attempt - start) / 4) || !has_heard_all(s)) continue;
        relief_status status = relief_bag_source_wire(s, options, NULL);
        if (status == RELIEF_OK && !s->sync.rig.poses_confirmed) status = RELIEF_NO_RESULT;
        bool is_settled = status == RELIEF_OK && s->sync.rig.is_complete;
        if (is_settled || (status != RELIEF_NO_RESULT && s->now - start > PATIENT_LOOK)) return RELIEF_OK;
        attempt = s->now;
    }
}

static bool is_past_the_stop(bag_source *s, const relief_frame *frame) {
    double first = relief_sync_pose_span(&s->sync).first;
    if (isnan(s->first_time)) s->first_time = isnan(first) ? frame->pose.time : first;
    return frame->pose.time - s->first_time > s->until + UNTIL_TOLERANCE;
}

static relief_status explain_no_pose(const bag_source *s, relief_error *error) {
    pose_span poses = relief_sync_pose_span(&s->sync);
    double stamp = s->sync.last_stamp_without_pose;
    relief_error_set(
        error,
        "nothing to map: no frame has a pose. The last frame's stamp is %.3f s, and the poses run from %.3f to %.3f s",
        stamp, poses.first, poses.latest);
    if (stamp >= poses.first && stamp <= poses.latest)
        relief_error_append(error,
                            ", but they break off or jump, as when two nodes publish one link; see ros.pose_topic");
    return RELIEF_NO_RESULT;
}

static relief_status next_frame(source *self, const relief_frame **frame, relief_error *error) {
    bag_source *s = (bag_source *)self;
    while (!(*frame = relief_sync_next(&s->sync, s->has_ended ? SYNC_FLUSH : SYNC_ORDERED, s->now)) && !s->has_ended) {
        const bag_message *message;
        TRY(relief_bag_source_read(s, &message, error));
        s->has_ended = !message;
    }
    self->info.frames_without_pose = s->sync.without_pose;
    if (*frame && is_past_the_stop(s, *frame)) *frame = NULL;
    if (*frame) return s->frames++, RELIEF_OK;
    relief_status status = relief_bag_source_damage(s, error);
    self->info.is_partial = status != RELIEF_OK && s->frames;
    return status == RELIEF_OK && !s->frames && s->sync.without_pose ? explain_no_pose(s, error) : status;
}

relief_status relief_bag_source_create(const char *path, const relief_recording_options *options, bag_source **made,
                                       relief_error *error) {
    bag_source *s = *made = calloc(1, sizeof *s);
    if (!s) return OUT_OF_MEMORY(error);
    s->base = (source){.next = next_frame, .close = close_bag};
    s->first_time = NAN, s->until = options->stops_early ? options->until : INFINITY;
    TRY(relief_sync_open(&s->sync, options, error));
    TRY(relief_bag_open(path, &s->bag, error));
    return add_topics(s, error);
}

static void start_again(bag_source *s) {
    s->sync.has_rig = true, s->damaged_messages = 0, *s->damage.message = '\0';
    relief_topics_clear_poses(&s->sync.topics), relief_bag_rewind(s->bag), skip_unwanted(s);
    const discovered_rig *w = &s->sync.rig;
    s->base.info = (relief_recording_info){
        .rig = &w->file.rig, .notes = w->notes.message, .odometry_frame = w->file.ros.odometry_frame};
    int count;
    const bag_topic *topics = relief_bag_topics(s->bag, &count);
    for (int i = 0; i < w->file.rig.sensor_count && relief_bag_is_indexed(s->bag); i++)
        s->base.info.frames += topics[w->sensors[i].topic].indexed;
}

relief_status relief_open_bag(const char *path, const relief_recording_options *options, source **opened,
                              relief_error *error) {
    bag_source *s;
    relief_status status = relief_bag_source_create(path, options, &s, error);
    *opened = (source *)s;
    TRY(status);
    skip_unwanted(s);
    TRY(look_ahead(s, options, error));
    relief_error cause;
    if ((status = relief_bag_source_wire(s, options, &cause)) == RELIEF_OK) return start_again(s), RELIEF_OK;
    if (relief_bag_source_damage(s, error) == RELIEF_OK) return FAIL(error, status, "%s: %s", path, cause.message);
    if (topic_count(&s->sync.topics)) relief_error_append(error, "; and of what is whole: %s", cause.message);
    return RELIEF_BAD_INPUT;
}
