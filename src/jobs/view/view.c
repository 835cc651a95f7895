/* The live view's side on the mapping's thread. It writes letters, which the server reads when a browser asks. */
#include <relief/view.h>

#include "base/rotation.h"
#include "jobs/view/map_feed.h"
#include "view/live/live_site.h"

#define WATCH_SECONDS 3.0 /* for which a browser counts as watching after it last asked */
#define RATE_SECONDS 1.0  /* over which a sensor's rate is measured */
#define TRACE_PAUSE 0.25  /* seconds between a sensor's traced frames, while a browser shows them */

typedef struct sensor_meter {
    live_sensor shown;
    uint64_t frames;
    double began_at;            /* the measurement, at a frame; 0 before the first */
    relief_sensor_totals began; /* the totals then */
    uint64_t sent_trace;        /* the number of the last traced frame that went into a letter */
} sensor_meter;

struct relief_view {
    mailbox mail;
    live_site site;
    http_server *server;

    const relief_mapping *mapping; /* the one that is shown. It is only compared. */
    int64_t last_id;
    map_feed feed;
    sensor_meter meters[RELIEF_MAX_SENSORS];
    double next_trace_at;
    relief_error failure; /* empty if there was none */
};

relief_status relief_view_create(const char *address, relief_view **created, relief_error *error) {
    *created = NULL;
    relief_view *view = calloc(1, sizeof *view);
    if (!view) return OUT_OF_MEMORY(error);
    /* Maps are numbered from the time in milliseconds, so a page can tell when the program has been started again. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    view->last_id = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    relief_mailbox_create(&view->mail);
    relief_status status = relief_site_create(&view->site, &view->mail, error);
    if (status == RELIEF_OK) status = relief_http_start(address, relief_site_answer, &view->site, &view->server, error);
    if (status == RELIEF_OK)
        *created = view;
    else
        relief_view_destroy(view);
    return status;
}

void relief_view_destroy(relief_view *view) {
    if (!view) return;
    relief_http_stop(view->server);
    relief_site_destroy(&view->site);
    relief_mailbox_destroy(&view->mail);
    relief_feed_free(&view->feed);
    free(view);
}

const char *relief_view_url(const relief_view *view) { return relief_http_url(view->server); }

static bool is_recent(double asked_at) { return asked_at > 0 && relief_mailbox_clock() - asked_at < WATCH_SECONDS; }

bool relief_view_is_watched(const relief_view *view) { return is_recent(view->mail.asked_at); }

/* ---- Following the mapping ---- */

/* A measurement runs from one frame to another, so it does not depend on where the frames fall in a second. */
static void measure_sensor(sensor_meter *meter, const relief_sensor_totals *totals, double now) {
    if (totals->frames == meter->frames) return;
    meter->frames = totals->frames;
    meter->shown.mapped_at = now;
    if (meter->began_at > 0) {
        if (now - meter->began_at < RATE_SECONDS) return;
        uint64_t returns = totals->returns - meter->began.returns;
        meter->shown.rate = (double)(totals->frames - meter->began.frames) / (now - meter->began_at);
        meter->shown.used_share = returns ? (double)(totals->used - meter->began.used) / (double)returns : 0;
    }
    meter->began_at = now;
    meter->began = *totals;
}

static relief_status follow_mapping(relief_view *view, relief_mapping *mapping, double now, relief_error *error) {
    if (mapping != view->mapping || (mapping && mapping->totals.frames < view->feed.followed_frames)) {
        relief_feed_free(&view->feed);
        memset(view->meters, 0, sizeof view->meters);
        *view->failure.message = '\0';
        view->mapping = mapping;
    }
    if (!mapping) return RELIEF_OK;
    if (!view->feed.map.id) TRY(relief_feed_start(&view->feed, mapping, ++view->last_id, error));
    for (int i = 0; i < mapping->rig.sensor_count; i++)
        measure_sensor(&view->meters[i], &mapping->totals.sensors[i], now);
    return relief_feed_follow(&view->feed, mapping, error);
}

/* ---- Writing a letter ---- */

static void write_path(const relief_view_status *given, live_path *path) {
    size_t length = given->path ? given->path_length : 0;
    path->length = length < MAX_PATH_POINTS ? (int)length : MAX_PATH_POINTS;
    for (int i = 0; i < path->length; i++) {
        const relief_path_pose *pose = &given->path[i ? i * (length - 1) / (path->length - 1) : 0];
        path->points[i][0] = pose->x;
        path->points[i][1] = pose->y;
    }
}

static void write_given_status(const relief_view *view, const relief_view_status *given, live_status *status) {
    const char *problem = given->problem && *given->problem ? given->problem : view->failure.message;
    snprintf(status->state, sizeof status->state, "%s", given->state ? given->state : "");
    snprintf(status->reason, sizeof status->reason, "%s", given->reason ? given->reason : "");
    snprintf(status->problem, sizeof status->problem, "%s", problem);
    write_path(given, &status->path);
}

static void write_robot(const relief_view *view, const relief_mapping *mapping, live_status *status) {
    const relief_pose *pose =
        (const relief_pose *)mapping->trajectory.data + mapping->trajectory.size / sizeof *pose - 1;
    vector ahead = rotated(rotation_from(pose->orientation), unit_axis(0));
    memcpy(status->position, pose->position, sizeof status->position);
    status->position[2] -= mapping->totals.height_error;
    status->yaw = atan2(ahead.y, ahead.x);
    status->height_error = mapping->totals.height_error;
    status->metres = mapping->totals.metres;
    status->frames = mapping->totals.frames;
    status->sensor_count = mapping->rig.sensor_count;
    for (int i = 0; i < status->sensor_count; i++) {
        status->sensors[i] = view->meters[i].shown;
        memcpy(status->sensors[i].name, mapping->rig.sensors[i].name, sizeof status->sensors->name);
    }
}

static relief_status write_returns(relief_view *view, relief_mapping *mapping, double now, letter *news,
                                   relief_error *error) {
    bool is_due = now >= view->next_trace_at;
    if (is_due) view->next_trace_at = now + TRACE_PAUSE;
    for (int i = 0; i < mapping->rig.sensor_count; i++) {
        mapping->returns.is_wanted[i] |= is_due;
        const traced_frame *latest = &mapping->returns.frames[i];
        if (latest->number == view->meters[i].sent_trace) continue;
        buffer copy = news->returns[i].returns;
        copy.size = 0;
        TRY(relief_buffer_append(&copy, latest->returns.data, latest->returns.size, error));
        news->returns[i] = *latest;
        news->returns[i].returns = copy;
        view->meters[i].sent_trace = latest->number;
    }
    return RELIEF_OK;
}

void relief_view_update(relief_view *view, relief_mapping *mapping, const relief_view_status *status) {
    double now = relief_mailbox_clock();
    if (mapping && !mapping->trajectory.size) mapping = NULL; /* The robot has no place yet. */
    follow_mapping(view, mapping, now, &view->failure);

    letter *news = relief_mailbox_open(&view->mail);
    if (!news) return;
    if (news->map.id != view->feed.map.id) relief_letter_clear(news);
    news->map = view->feed.map;
    news->status.written_at = now;
    write_given_status(view, status ? status : &(relief_view_status){0}, &news->status);
    if (mapping && news->map.id) {
        write_robot(view, mapping, &news->status);
        if (relief_view_is_watched(view)) relief_feed_write(&view->feed, mapping, now, news, &view->failure);
        if (is_recent(view->mail.returns_asked_at)) write_returns(view, mapping, now, news, &view->failure);
    }
    relief_mailbox_close(&view->mail);
}
