/* The live node's loop: discover, listen, wire up, map, publish. */
#include "jobs/node/node.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "jobs/recording/source.h"

#define LONGEST_WAIT 0.1
#define TRIAL_PERIOD 0.1   /* between attempts to find the rig, and ten times that to find more of it */
#define SETTLING 0.5       /* that a rig must hold for, since discovery is not instant */
#define UNHEARD_PERIOD 1.0 /* a map with no subscriber is sent this rarely, for those who join late */
enum { SENSOR_DEPTH = 8, POSE_DEPTH = 512 };

static double seconds_now(void) { return 1e-9 * (double)nanoseconds_now(); }
static int subscription_count(const relief_node *n) { return (int)(n->subscriptions.size / sizeof(subscription)); }
static subscription *subscription_at(const relief_node *n, int i) { return (subscription *)n->subscriptions.data + i; }

relief_status relief_node_create(const relief_recording_options *options, const char *saved_state, relief_node **node,
                                 relief_error *error) {
    relief_node *n = *node = calloc(1, sizeof *n);
    if (!n) return OUT_OF_MEMORY(error);
    n->options = options ? options : &NO_OPTIONS, n->saved_state = saved_state;
    n->started = seconds_now(), n->wirable_since = INFINITY;
    relief_status status = relief_feed_open(&n->feed, n->options, error);
    if (status == RELIEF_OK) status = relief_bus_open(&n->bus, error);
    if (status != RELIEF_OK) relief_node_destroy(n), *node = NULL;
    return status;
}

void relief_node_destroy(relief_node *n) {
    if (!n) return;
    relief_bus_close(n->bus), relief_mapping_destroy(n->mapping), relief_feed_close(&n->feed);
    relief_buffer_free(&n->subscriptions), relief_buffer_free(&n->message.data);
    free(n);
}

/* Sensors are read best-effort, which suits every publisher. What a publisher keeps for latecomers, such as /tf_static,
 * takes a second subscription that asks for it. */
static relief_status take_offer(relief_node *n, offer *o, relief_error *error) {
    catalog *c = &n->feed.catalog;
    message_kind kind = relief_message_kind(o->name, o->type);
    n->offers++, o->keeps_history &= !is_range_kind(kind);
    if (kind == KIND_OTHER || topic_count(c) == MOST_TOPICS) return RELIEF_OK;
    subscription added = {.in.offered = *o, .topic = relief_catalog_find(c, o->name)};
    for (int i = 0; i < subscription_count(n); i++) {
        const subscription *s = subscription_at(n, i);
        if (s->topic == added.topic &&
            (s->in.offered.keeps_history == o->keeps_history || strcmp(s->in.offered.type, o->type) != 0))
            return RELIEF_OK;
    }
    if (added.topic < 0) {
        added.topic = topic_count(c);
        TRY(relief_catalog_add(c, o->name, o->type, WIRE_CDR, error));
    }
    return relief_buffer_append(&n->subscriptions, &added, sizeof added, error);
}

/* A topic that is of no more use, such as a colour image after its first, is let go. */
static relief_status listen_to(relief_node *n, subscription *s, double now, relief_error *error) {
    bool is_range = is_range_kind(topic_at(&n->feed.catalog, s->topic)->kind),
         is_wanted = relief_feed_wants(&n->feed, s->topic);
    if (is_wanted && !s->in.reader)
        TRY(relief_bus_subscribe(n->bus, &s->in, is_range ? SENSOR_DEPTH : POSE_DEPTH, error));
    if (!is_wanted && s->in.reader) relief_bus_unsubscribe(n->bus, &s->in);
    size_t ignored = 0;
    bytes message;
    for (int most = is_range ? SENSOR_DEPTH : POSE_DEPTH;
         most && s->in.reader && relief_bus_take(n->bus, &s->in, &message, is_range ? &n->missed : &ignored); most--) {
        relief_error cause;
        relief_status status = relief_feed_hear(&n->feed, s->topic, message, now, &cause);
        if (status == RELIEF_NO_MEMORY) return OUT_OF_MEMORY(error);
        if (is_range) n->heard_at = now;
        if (status == RELIEF_OK) continue;
        relief_error_set(&n->damage, "a message on %s is damaged: %s", s->in.offered.name, cause.message);
        n->damaged++, n->damaged_at = now;
    }
    return RELIEF_OK;
}

static relief_status adopt_trial(relief_node *n, relief_error *error) {
    const relief_rig *rig = &n->trial.file.rig;
    for (int i = n->feed.wiring.file.rig.sensor_count, number; n->mapping && i < rig->sensor_count; i++)
        TRY(relief_mapping_add_sensor(n->mapping, rig->sensors[i].name, &rig->sensors[i].config, &number, error));
    if (!n->mapping)
        TRY(n->saved_state ? relief_mapping_resume(n->saved_state, rig, &n->mapping, error)
                           : relief_mapping_create(rig, &n->mapping, error));
    n->feed.wiring = n->trial, n->feed.is_wired = true, n->notes = n->trial.notes;
    for (int i = 0; i < rig->sensor_count; i++)
        relief_error_append(&n->notes, "%s is mapped as sensor \"%s\"\n", n->trial.file.sensors[i].topic,
                            rig->sensors[i].name);
    return RELIEF_OK;
}

/* A sensor whose driver starts later joins the rig then. */
static relief_status wire_up(relief_node *n, double now, relief_error *error) {
    feed *f = &n->feed;
    if (now < n->next_trial) return RELIEF_OK;
    if (f->is_wired) n->trial = f->wiring;
    relief_status status = f->is_wired ? relief_wire_more(&f->catalog, &n->trial, &n->unwired)
                                       : relief_wire_up(&f->catalog, &f->given, n->options, &n->trial, &n->unwired);
    bool is_larger = status == RELIEF_OK && n->trial.file.rig.sensor_count > f->wiring.file.rig.sensor_count;
    n->wirable_since = is_larger ? fmin(n->wirable_since, now) : INFINITY;
    n->next_trial = now + (f->is_wired && !is_larger ? 10 : 1) * TRIAL_PERIOD;
    if (status == RELIEF_OK) *n->unwired.message = '\0';
    if (now - n->wirable_since < SETTLING) return RELIEF_OK;
    n->wirable_since = INFINITY;
    if (!f->is_wired) n->started = now;
    return adopt_trial(n, error);
}

static relief_status publish(relief_node *n, sent_kind kind, const relief_pose *pose, double now, relief_error *error) {
    if (!relief_bus_is_heard(n->bus, kind) && now - n->sent_at[kind] < UNHEARD_PERIOD) return RELIEF_OK;
    relief_map *map = relief_mapping_map(n->mapping);
    const wiring *w = &n->feed.wiring;
    stamp at = {pose->time, w->motion == STANDING_STILL ? w->file.ros.base_frame : w->file.ros.odometry_frame};
    TRY(kind == SENT_GRID_MAP ? relief_encode_grid_map(&n->message, map, at, error)
                              : relief_encode_occupancy(&n->message, map, at, pose->position[2], error));
    relief_bus_send(n->bus, kind, &n->message), n->sent_at[kind] = now;
    return RELIEF_OK;
}

static relief_status map_ready_frames(relief_node *n, double now, relief_error *error) {
    relief_pose newest = {.time = NAN};
    double arrival = now;
    for (const relief_frame *frame; (frame = relief_feed_next(&n->feed, AT_ONCE, now));) {
        const relief_sensor_totals *totals = &relief_mapping_sum_up(n->mapping)->sensors[frame->sensor];
        uint64_t used = totals->used;
        TRY(relief_mapping_add(n->mapping, frame, error));
        if (totals->used > used) n->useful_at = now;
        newest = frame->pose, arrival = n->feed.lent->arrival, n->mapped_at = now, n->last_sensor = frame->sensor;
    }
    if (isnan(newest.time)) return RELIEF_OK;
    TRY(publish(n, SENT_OCCUPANCY, &newest, now, error));
    TRY(publish(n, SENT_GRID_MAP, &newest, now, error));
    n->delay = seconds_now() - arrival;
    return RELIEF_OK;
}

relief_status relief_node_spin(relief_node *n, relief_error *error) {
    relief_bus_wait(n->bus, LONGEST_WAIT);
    double now = seconds_now();
    for (offer found; relief_bus_next_offer(n->bus, &found);)
        TRY(take_offer(n, &found, error));
    for (int i = 0; i < subscription_count(n); i++)
        TRY(listen_to(n, subscription_at(n, i), now, error));
    TRY(map_ready_frames(n, now, error));
    TRY(wire_up(n, now, error));
    TRY(relief_bus_announce(n->bus, error));
    return relief_node_report(n, now, error);
}

relief_node_info relief_node_describe(const relief_node *n) {
    return (relief_node_info){n->mapping,           n->problem.message, n->notes.message, n->missed + n->feed.dropped,
                              n->feed.without_pose, n->damaged,         n->delay};
}
