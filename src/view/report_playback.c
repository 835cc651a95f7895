/* Records a scene over time, and writes it as a web page. It implements <relief/playback.h>. */
#include <math.h>
#include <relief/playback.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/c_locale.h"
#include "view/report_ground.h"

/* These rows hold only doubles. page/playback_records.js reads their fields in this order. */
typedef struct body {
    relief_placement at; /* an obstacle's pose, or an actor's goal, which is NaN if there is none */
    relief_outline outline;
    double waited; /* seconds */
} body;

typedef struct move {
    double time;
    double x;
    double y;
    double yaw;
    double activity;
} move;

typedef struct point {
    double time;
    double x;
    double y;
} point;

typedef struct ellipse {
    double time;
    double major; /* the standard deviation along the long axis */
    double minor;
    double angle; /* of the long axis */
} ellipse;

typedef struct sample {
    double time;
    double value;
} sample;

typedef enum record { PLANS, PREDICTIONS, MOVES, READINGS, ELLIPSES, SAMPLES, RECORD_COUNT } record;

enum { BODY_DECIMALS = 3 };

/* A record that outgrows its megabytes is downsampled in time. */
static const struct {
    const char *name;
    size_t row_bytes;
    size_t megabytes;
    int decimals;
} records[RECORD_COUNT] = {
    [PLANS] = {"plans", sizeof(point), 8, 3},         [PREDICTIONS] = {"predictions", sizeof(point), 4, 3},
    [MOVES] = {"moves", sizeof(move), 32, 3},         [READINGS] = {"readings", sizeof(point), 2, 3},
    [ELLIPSES] = {"ellipses", sizeof(ellipse), 4, 4}, [SAMPLES] = {"samples", sizeof(sample), 4, 6},
};

struct relief_playback {
    relief_status status; /* of the first call that failed */
    relief_error failure;
    /* A JSON value is NULL once memory has run out. */
    json_t *kind;
    json_t *title;
    json_t *facts;
    json_t *names;    /* of the actors */
    json_t *lines;    /* of the plots */
    buffer actors;    /* of body */
    buffer obstacles; /* of body */
    timelines history[RECORD_COUNT];
    ground_record ground;
};

relief_status relief_playback_create(const char *kind, const char *title, relief_playback **playback,
                                     relief_error *error) {
    relief_playback *p = calloc(1, sizeof *p);
    *playback = p;
    if (!p) return OUT_OF_MEMORY(error);
    p->kind = json_of_text(kind);
    p->title = json_of_text(title);
    p->facts = json_array();
    p->names = json_array();
    p->lines = json_array();
    for (int i = 0; i < RECORD_COUNT; i++)
        p->history[i] = (timelines){.row_bytes = records[i].row_bytes, .budget = records[i].megabytes << 20};
    p->ground = relief_ground_record_start();
    return RELIEF_OK;
}

void relief_playback_destroy(relief_playback *p) {
    if (!p) return;
    json_decref(p->kind);
    json_decref(p->title);
    json_decref(p->facts);
    json_decref(p->names);
    json_decref(p->lines);
    relief_buffer_free(&p->actors);
    relief_buffer_free(&p->obstacles);
    for (int i = 0; i < RECORD_COUNT; i++)
        relief_timelines_free(&p->history[i]);
    relief_ground_record_free(&p->ground);
    free(p);
}

static void append_json(relief_playback *p, json_t **list, json_t *item) {
    *list = with_item(*list, item);
    if (!*list && p->status == RELIEF_OK) p->status = OUT_OF_MEMORY(&p->failure);
}

static void append_body(relief_playback *p, buffer *bodies, relief_placement at, relief_outline outline) {
    if (p->status == RELIEF_OK)
        p->status = relief_buffer_append(bodies, &(body){at, outline, 0}, sizeof(body), &p->failure);
}

static void add_row(relief_playback *p, record kind, int index, const void *row) {
    if (p->status != RELIEF_OK) return;
    if (index < 0 || (size_t)index >= json_array_size(kind == SAMPLES ? p->lines : p->names))
        p->status = REFUSE(&p->failure, "there is no %s %d", kind == SAMPLES ? "line" : "actor", index);
    else
        p->status = relief_timelines_add(&p->history[kind], index, row, &p->failure);
}

void relief_playback_fact(relief_playback *p, const char *name, const char *format, ...) {
    USE_C_LOCALE;
    char *value;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&value, format, arguments) < 0) value = NULL;
    va_end(arguments);
    append_json(p, &p->facts, value ? json_pack("[oo]", json_of_text(name), json_of_text(value)) : NULL);
    free(value);
}

void relief_playback_map(relief_playback *p, double time, const relief_grid *cost) {
    if (p->status == RELIEF_OK) p->status = relief_ground_record_add(&p->ground, time, cost, &p->failure);
}

void relief_playback_obstacle(relief_playback *p, relief_placement at, relief_outline outline) {
    append_body(p, &p->obstacles, at, outline);
}

int relief_playback_actor(relief_playback *p, const char *name, relief_outline outline, const relief_placement *goal) {
    int index = (int)json_array_size(p->names);
    append_json(p, &p->names, json_of_text(name));
    append_body(p, &p->actors, goal ? *goal : (relief_placement){NAN, NAN, NAN}, outline);
    return index;
}

void relief_playback_move(relief_playback *p, int actor, double time, relief_placement at, relief_activity activity) {
    /* Waits are summed here, because downsampling may remove the steps later. */
    const move *last = relief_timelines_last(&p->history[MOVES], actor);
    if (last && last->activity == RELIEF_ACTIVITY_WAITING) ((body *)p->actors.data)[actor].waited += time - last->time;
    add_row(p, MOVES, actor, &(move){time, at.x, at.y, at.yaw, activity});
}

void relief_playback_path(relief_playback *p, int actor, double time, relief_path_kind kind,
                          const relief_placement *path, size_t count) {
    record paths = kind == RELIEF_PATH_PLANNED ? PLANS : PREDICTIONS;
    relief_timelines_remove_at(&p->history[paths], actor, time);
    /* An empty path is stored as one NaN point, so that it replaces the previous path. */
    if (count == 0) add_row(p, paths, actor, &(point){time, NAN, NAN});
    for (size_t i = 0; i < count; i++)
        add_row(p, paths, actor, &(point){time, path[i].x, path[i].y});
}

void relief_playback_reading(relief_playback *p, int actor, double time, double x, double y) {
    add_row(p, READINGS, actor, &(point){time, x, y});
}

void relief_playback_uncertainty(relief_playback *p, int actor, double time, double var_x, double cov_xy,
                                 double var_y) {
    /* The covariance's eigenvalues are mean + spread and mean - spread. */
    double mean = (var_x + var_y) / 2;
    double spread = hypot((var_x - var_y) / 2, cov_xy);
    add_row(p, ELLIPSES, actor,
            &(ellipse){time, sqrt(mean + spread), sqrt(fmax(mean - spread, 0)), atan2(2 * cov_xy, var_x - var_y) / 2});
}

int relief_playback_line(relief_playback *p, const char *plot, const char *unit, const char *name) {
    int index = (int)json_array_size(p->lines);
    append_json(
        p, &p->lines,
        json_pack("{so so so}", "plot", json_of_text(plot), "unit", json_of_text(unit), "name", json_of_text(name)));
    return index;
}

void relief_playback_sample(relief_playback *p, int line, double time, double value) {
    add_row(p, SAMPLES, line, &(sample){time, value});
}

static void write_bodies(page *out, const buffer *bodies, const char *name) {
    relief_page_add_table(out, bodies->data, bodies->size / sizeof(body), sizeof(body), BODY_DECIMALS);
    relief_page_write_block(out, name);
}

relief_status relief_playback_write(const relief_playback *p, FILE *file, relief_error *error) {
    if (p->status != RELIEF_OK) return FAIL(error, p->status, "the report: %s", p->failure.message);
    page out;
    relief_page_begin(&out, file, error);
    write_bodies(&out, &p->actors, "actors");
    write_bodies(&out, &p->obstacles, "obstacles");
    for (int i = 0; i < RECORD_COUNT; i++) {
        relief_timelines_write(&p->history[i], records[i].row_bytes / sizeof(double), records[i].decimals, &out);
        relief_page_write_block(&out, records[i].name);
    }
    json_t *about = json_pack("{sO sO sO sO sO sf so}", "kind", p->kind, "title", p->title, "facts", p->facts, "names",
                              p->names, "lines", p->lines, "interval", p->history[MOVES].interval, "ground",
                              relief_ground_record_write(&p->ground, &out));
    relief_page_start_script(&out, about);
    return relief_page_end(&out);
}
