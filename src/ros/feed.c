#include "ros/feed.h"

#include <math.h>
#include <stdlib.h>

#include "formats/poses/pose_file.h"

#define SORTING_SECONDS 0.3 /* by which one sensor's messages may lag another's */
#define LONGEST_WAIT 10.0
#define LONGEST_LIVE_WAIT 1.0
#define MOST_WAITING_BYTES ((size_t)64 << 20)
enum { MOST_READY = 4 }; /* of one sensor: slow odometry frees a few frames at once, and that is not falling behind */

relief_status relief_feed_open(feed *f, const relief_recording_options *options, relief_error *error) {
    f->given.rig.config = relief_map_default_config(), f->unplaced_stamp = f->pose_time = f->turned_back_at = NAN;
    TRY(relief_rig_apply(&f->given, options, error));
    TRY(relief_map_check_config(&f->given.rig.config, error));
    if (strncmp(basename(f->given.ros.pose_topic), "tf", 2) == 0) f->catalog.own_tf = f->given.ros.pose_topic;
    return *f->given.poses ? relief_read_poses(f->given.poses, false, &f->file_poses, error) : RELIEF_OK;
}

static void free_frame(waiting_frame *frame) {
    if (frame) relief_buffer_free(&frame->range.data);
    free(frame);
}

static void recycle(feed *f, waiting_frame *frame) {
    if (frame) free_frame(f->spare), f->spare = frame;
}

void relief_feed_close(feed *f) {
    while (f->waiting)
        free_frame(f->queue[--f->waiting]);
    free_frame(f->lent), free_frame(f->spare), relief_buffer_free(&f->spare_pixels);
    relief_catalog_free(&f->catalog), relief_buffer_free(&f->file_poses.poses);
}

static int sensor_on(const feed *f, int topic) {
    for (int i = 0; f->is_wired && i < f->wiring.file.rig.sensor_count; i++)
        if (f->wiring.sensors[i].topic == topic) return i;
    return -1;
}

bool relief_feed_wants(const feed *f, int topic) {
    if (f->is_wired && is_pose_kind(topic_at(&f->catalog, topic)->kind)) return topic == f->wiring.pose_topic;
    return sensor_on(f, topic) >= 0 || relief_catalog_wants(&f->catalog, topic);
}

static waiting_frame *take_out(feed *f, int place) {
    waiting_frame *frame = f->queue[place];
    for (f->waiting--; place < f->waiting; place++)
        f->queue[place] = f->queue[place + 1];
    return frame;
}

static void give_up(feed *f, int place) {
    f->without_pose++, f->unplaced_stamp = f->queue[place]->range.header.stamp;
    recycle(f, take_out(f, place));
}

static bool comes_before(const range_frame *a, const range_frame *b) {
    return a->header.stamp != b->header.stamp ? a->header.stamp < b->header.stamp : a->frame.sensor < b->frame.sensor;
}

static relief_status check_frame(const feed *f, int topic, const range_frame *range, relief_error *error) {
    const heard_topic *first = topic_at(&f->catalog, topic);
    const relief_depth_image *image = &range->frame.image;
    if (image->width != first->width || image->height != first->height)
        return REFUSE(error, "it is %d x %d pixels, but the camera's images are %d x %d", image->width, image->height,
                      first->width, first->height);
    if (strcmp(range->header.frame, first->header.frame) == 0) return RELIEF_OK;
    return REFUSE(error, "it is in the frame \"%s\", but the first was in \"%s\"", range->header.frame,
                  first->header.frame);
}

relief_status relief_feed_hear(feed *f, int topic, bytes message, double now, relief_error *error) {
    int sensor = sensor_on(f, topic);
    if (sensor < 0) return relief_catalog_hear(&f->catalog, topic, message, error);
    if (f->waiting == MOST_WAITING) give_up(f, 0);
    if (!f->spare && !(f->spare = calloc(1, sizeof *f->spare))) return OUT_OF_MEMORY(error);
    waiting_frame *frame = f->spare;
    const heard_topic *t = topic_at(&f->catalog, topic);
    wire w = wire_of(message, t->format);
    TRY_AT(relief_decode_range(t->kind, &w, &frame->range, error), error, "stamp %.6f", frame->range.header.stamp);
    if (!frame->range.data.size && !*frame->range.header.frame) return RELIEF_OK;
    TRY_AT(check_frame(f, topic, &frame->range, error), error, "stamp %.6f", frame->range.header.stamp);
    const rational_lens *lens = &f->wiring.sensors[sensor].lens;
    if (lens->is_used)
        TRY(relief_straighten_image(&f->wiring.file.rig.sensors[sensor].config, lens, &frame->range, &f->spare_pixels,
                                    error));
    frame->arrival = now, frame->range.frame.sensor = sensor, f->spare = NULL;

    int place = f->waiting++;
    for (; place && comes_before(&frame->range, &f->queue[place - 1]->range); place--)
        f->queue[place] = f->queue[place - 1];
    f->queue[place] = frame;
    return RELIEF_OK;
}

static bool is_crowded(const feed *f) {
    size_t held = 0;
    for (int i = 0; i < f->waiting; i++)
        held += f->queue[i]->range.data.room;
    return held > MOST_WAITING_BYTES || f->waiting == MOST_WAITING;
}

static bool is_ahead_of_poses(const feed *f, int place) { return f->queue[place]->range.header.stamp > f->pose_time; }

/* How many later frames of the same sensor have their poses already. */
static int ready_after(const feed *f, int place) {
    int count = 0;
    for (int i = place + 1; i < f->waiting; i++)
        count += f->queue[i]->range.frame.sensor == f->queue[place]->range.frame.sensor && !is_ahead_of_poses(f, i);
    return count;
}

static bool must_go(const feed *f, int place, feed_pace pace, double now) {
    double waited = fabs(now - f->queue[place]->arrival);
    return pace == FLUSHING || waited > (pace == AT_ONCE ? LONGEST_LIVE_WAIT : LONGEST_WAIT) || is_crowded(f);
}

/* A sensor whose clock runs ahead sorts last, and must not crowd out the others. */
static void give_up_the_hopeless(feed *f, feed_pace pace, double now) {
    while (f->waiting) {
        int oldest = 0;
        for (int i = 1; i < f->waiting; i++)
            oldest = f->queue[i]->arrival < f->queue[oldest]->arrival ? i : oldest;
        if (!must_go(f, oldest, pace, now) || !is_ahead_of_poses(f, oldest)) return;
        give_up(f, oldest);
    }
}

/* When the clock jumps back, the frames from before must not wait for their time to come round again. */
static void follow_clock(feed *f, double now) {
    double first, before = f->pose_time;
    relief_feed_pose_times(f, &first, &f->pose_time);
    if (f->pose_time < before) f->turned_back_at = now;
    while (fabs(now - f->turned_back_at) < SORTING_SECONDS && f->waiting &&
           f->queue[f->waiting - 1]->range.header.stamp > f->pose_time + SORTING_SECONDS)
        give_up(f, f->waiting - 1);
}

const relief_frame *relief_feed_next(feed *f, feed_pace pace, double now) {
    recycle(f, f->lent), f->lent = NULL;
    follow_clock(f, now), give_up_the_hopeless(f, pace, now);
    for (int place = 0; place < f->waiting;) {
        bool may_wait = !must_go(f, place, pace, now), keeps_order = pace == IN_ORDER && may_wait;
        if (keeps_order && fabs(now - f->queue[place]->arrival) < SORTING_SECONDS) return NULL;
        pose_answer answer = relief_feed_place(f, &f->queue[place]->range, keeps_order);
        if (answer == POSE_FOUND && pace == AT_ONCE && ready_after(f, place) >= MOST_READY)
            f->dropped++, recycle(f, take_out(f, place));
        else if (answer == POSE_FOUND)
            return &(f->lent = take_out(f, place))->range.frame;
        else if (answer == POSE_NEVER || !may_wait)
            give_up(f, place);
        else if (keeps_order)
            return NULL;
        else
            place++;
    }
    return NULL;
}
