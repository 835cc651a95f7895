/* What a recording holds, as JSON. */
#include <math.h>
#include <stdlib.h>

#include "base/c_locale.h"
#include "base/json.h"
#include "jobs/recording/bag_source.h"
#include "jobs/recording/folder_source.h"

typedef struct tally {
    uint64_t count;
    double first, last;
} tally;

static void count_at(tally *t, double time) {
    t->first = t->count ? fmin(t->first, time) : time, t->last = t->count ? fmax(t->last, time) : time, t->count++;
}

static json_t *text_or_null(const char *text) { return *text ? json_of_text(text) : json_null(); }

static json_t *describe_stream(const char *name, const char *type, const tally *t, const char *sensor) {
    json_t *rate = t->last > t->first ? json_real((double)(t->count - 1) / (t->last - t->first)) : json_null();
    return json_pack("{so ss sI sf sf so so}", "name", text_or_null(name), "type", type, "messages",
                     (json_int_t)t->count, "first", t->first, "last", t->last, "rate", rate, "sensor",
                     text_or_null(sensor));
}

static json_t *describe_returns(uint64_t returns, uint64_t readings, int width, int height) {
    return json_pack("{sI sI si si}", "returns", (json_int_t)returns, "readings", (json_int_t)readings, "width", width,
                     "height", height);
}

/* A JSON string is a YAML string too. */
static void write_name(FILE *file, const char *key, const char *name) {
    json_t *quoted = text_or_null(name);
    if (*name) fprintf(file, "%s: ", key), json_dumpf(quoted, file, JSON_ENCODE_ANY), fputc('\n', file);
    json_decref(quoted);
}

/* What the recording itself gives is left as a comment, so that the file still fits when a calibration changes. */
static void write_sensor(FILE *file, const rig_file *rig, int sensor) {
    const relief_sensor_config *c = &rig->rig.sensors[sensor].config;
    const double *m = c->mount;
    write_name(file, "- name", rig->rig.sensors[sensor].name);
    fprintf(file, "  type: %s\n", c->type == RELIEF_SENSOR_DEPTH ? "depth" : "lidar");
    write_name(file, "  topic", rig->sensors[sensor].topic);
    fprintf(file, "  min_range: %g\n  max_range: %g\n", c->min_range, c->max_range);
    fprintf(file, "  %smount: [%.9g, %.9g, %.9g, %.9g, %.9g, %.9g, %.9g]    # x y z qx qy qz qw, in the base frame\n",
            rig->sensors[sensor].has_mount ? "" : "# ", m[0], m[1], m[2], m[3], m[4], m[5], m[6]);
    if (c->type == RELIEF_SENSOR_DEPTH)
        fprintf(file, "  # depth_scale: %g\n  # intrinsics: {fx: %.7g, fy: %.7g, cx: %.7g, cy: %.7g}\n", c->depth_scale,
                c->intrinsics.fx, c->intrinsics.fy, c->intrinsics.cx, c->intrinsics.cy);
}

static json_t *starting_rig(const rig_file *rig) {
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (!file) return NULL;
    const relief_map_config *c = &rig->rig.config;
    fprintf(
        file,
        "# For --config. `relief settings` lists all that can go here.\nrobot:\n  height: %g\n  max_step: %g\n"
        "  max_slope_deg: %g\n  # footprint: [1.2, 0.8]    # with base_height, this gives the ground under the robot\n"
        "  # base_height: 0.1\nmap: {resolution: %g, size: %g}\n%s",
        c->robot.height, c->robot.max_step, c->robot.max_slope_deg, c->map.resolution, c->map.size,
        *rig->ros.odometry_frame || *rig->ros.base_frame ? "ros:\n" : "");
    write_name(file, "  pose_topic", rig->ros.pose_topic),
        write_name(file, "  odometry_frame", rig->ros.odometry_frame);
    write_name(file, "  base_frame", rig->ros.base_frame);
    if (rig->rig.sensor_count) fputs("sensors:\n", file);
    for (int i = 0; i < rig->rig.sensor_count; i++)
        write_sensor(file, rig, i);
    json_t *value = fclose(file) == 0 ? json_string(text) : NULL;
    free(text);
    return value;
}

static json_t *describe_all(json_t *streams, json_t *links, const rig_file *rig, const char *notes,
                            const char *problem) {
    return json_pack("{so so so so so so so so}", "streams", streams, "links", links, "pose_topic",
                     text_or_null(rig->ros.pose_topic), "odometry_frame", text_or_null(rig->ros.odometry_frame),
                     "base_frame", text_or_null(rig->ros.base_frame), "notes", text_or_null(notes), "problem",
                     text_or_null(problem), "rig", starting_rig(rig));
}

static json_t *describe_topic(const bag_source *s, const bag_topic *topic, int number, const tally *count) {
    const cached_topic *t = topic_at(&s->sync.topics, number);
    const rig_file *rig = &s->sync.rig.file;
    const char *sensor = "";
    for (int i = 0; i < rig->rig.sensor_count; i++)
        if (relief_topics_find(&s->sync.topics, rig->sensors[i].topic) == number) sensor = rig->rig.sensors[i].name;
    json_t *stream = describe_stream(topic->name, topic->type, count, sensor);
    stream = with_member(stream, "frame", text_or_null(t->header.frame));
    if (t->returns)
        stream = with_member(stream, "first_message", describe_returns(t->returns, t->readings, t->width, t->height));
    return stream;
}

static json_t *describe_links(const tf_tree *tree) {
    json_t *links = json_array();
    for (int i = 0; i < tf_frame_count(tree); i++) {
        const tf_frame *f = tf_frame_at(tree, i);
        if (f->parent != NO_FRAME)
            links = with_item(links, json_pack("{ss ss sb sI}", "parent", tf_frame_at(tree, f->parent)->name, "child",
                                               f->name, "static", f->is_static, "messages", (json_int_t)f->messages));
    }
    return links;
}

/* Only placing frames shows that the stamps and the poses are on one clock. */
static relief_status try_first_frame(const char *path, const relief_recording_options *options, relief_error *problem) {
    relief_recording *recording;
    const relief_frame *frame;
    relief_status status = relief_recording_open(path, options, &recording, problem);
    if (status == RELIEF_OK) status = relief_recording_next(recording, &frame, problem);
    relief_recording_close(recording);
    return status;
}

static relief_status inspect_bag(bag_source *s, const char *path, const relief_recording_options *options,
                                 json_t **report, relief_error *error) {
    tally *counts = calloc(MOST_TOPICS, sizeof *counts);
    const bag_message *message = NULL;
    relief_status status = counts ? RELIEF_OK : OUT_OF_MEMORY(error);
    while (status == RELIEF_OK && (status = relief_bag_source_read(s, &message, error)) == RELIEF_OK && message)
        count_at(&counts[message->topic], s->now);
    int count;
    const bag_topic *topics = relief_bag_topics(s->bag, &count);
    if (status == RELIEF_OK && !count) status = relief_bag_source_damage(s, error);
    if (status == RELIEF_OK) {
        relief_error problem = {""};
        relief_status trial = relief_bag_source_wire(s, options, &problem);
        if (trial == RELIEF_OK) *problem.message = '\0', trial = try_first_frame(path, options, &problem);
        if (trial == RELIEF_NO_MEMORY) status = OUT_OF_MEMORY(error);
        relief_bag_source_damage(s, &problem);
        json_t *streams = json_array();
        for (int i = 0; i < count; i++)
            streams = with_item(streams, describe_topic(s, &topics[i], i, &counts[i]));
        const discovered_rig *w = &s->sync.rig;
        *report =
            describe_all(streams, describe_links(&s->sync.topics.tree), &w->file, w->notes.message, problem.message);
    }
    free(counts);
    return status;
}

static json_t *inspect_folder(const folder_source *r, const relief_error *problem) {
    tally counts[RELIEF_MAX_SENSORS] = {0};
    for (size_t i = 0; i < r->base.info.frames; i++) {
        const listed_frame *listed = (const listed_frame *)r->frames.data + i;
        count_at(&counts[listed->sensor], listed->pose.time);
    }

    json_t *streams = json_array();
    for (int i = 0; i < r->file.rig.sensor_count; i++) {
        const char *type = r->file.rig.sensors[i].config.type == RELIEF_SENSOR_DEPTH ? "depth" : "lidar";
        streams = with_item(streams,
                            describe_stream(r->file.sensors[i].frames, type, &counts[i], r->file.rig.sensors[i].name));
    }
    const relief_pose *newest = newest_pose(&r->poses);
    if (newest)
        streams =
            with_item(streams, describe_stream(*r->file.poses ? r->file.poses : "poses", "poses",
                                               &(tally){pose_count(&r->poses), r->poses.first_time, newest->time}, ""));
    relief_error notes = {""};
    if (r->base.info.frames_without_pose)
        relief_error_set(&notes, "frames left out for lack of a pose at their time: %zu\n",
                         r->base.info.frames_without_pose);
    return describe_all(streams, json_array(), &r->file, notes.message, problem->message);
}

static relief_status inspect_cloud(const char *path, json_t **report, relief_error *error) {
    relief_cloud_facts f;
    TRY(relief_describe_cloud(path, &f, error));
    relief_error notes = {""};
    if (f.usable)
        relief_error_set(&notes,
                         "It spans x %.2f to %.2f, y %.2f to %.2f and z %.2f to %.2f m, and suits cells of %g m.\n"
                         "Its coordinate system is %s. %llu points are classed as ground.\n",
                         f.low[0], f.high[0], f.low[1], f.high[1], f.low[2], f.high[2], f.resolution,
                         *f.system ? f.system : "not given", (unsigned long long)f.ground);
    json_t *stream = describe_stream(path, "cloud", &(tally){.count = 1}, "cloud");
    stream = with_member(stream, "first_message", describe_returns(f.points, f.usable, 0, 0));
    rig_file *rig = calloc(1, sizeof *rig);
    if (rig) rig->rig.config = relief_map_default_config(), rig->rig.config.map.resolution = f.resolution;
    if (rig)
        *report = describe_all(json_pack("[O]", stream), json_array(), rig, notes.message,
                               f.usable ? "" : "it has no usable point");
    json_decref(stream), free(rig);
    return RELIEF_OK;
}

relief_status relief_recording_inspect(const char *path, const relief_recording_options *options, char **json,
                                       relief_error *error) {
    USE_C_LOCALE;
    bool is_bag;
    *json = NULL;
    TRY(relief_recording_kind(path, &is_bag, error));
    if (!options) options = &NO_OPTIONS;
    source *opened = NULL;
    json_t *report = NULL;
    relief_status status = RELIEF_OK;
    if (relief_is_cloud_file(path))
        status = inspect_cloud(path, &report, error);
    else if (is_bag) {
        bag_source *s;
        status = relief_bag_source_create(path, options, &s, error), opened = (source *)s;
        if (status == RELIEF_OK) status = inspect_bag(s, path, options, &report, error);
    } else {
        relief_error problem = {""};
        const relief_frame *frame;
        relief_status trial = relief_open_folder(path, options, &opened, &problem);
        while (trial == RELIEF_OK && (trial = relief_recording_next(opened, &frame, &problem)) == RELIEF_OK && frame)
            continue;
        if (trial == RELIEF_NO_MEMORY)
            status = OUT_OF_MEMORY(error);
        else
            report = inspect_folder((folder_source *)opened, &problem);
    }
    relief_recording_close(opened);
    if (status == RELIEF_OK && !(*json = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(16))))
        status = OUT_OF_MEMORY(error);
    json_decref(report);
    return status;
}
