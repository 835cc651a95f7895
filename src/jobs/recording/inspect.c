/* Reads a whole bag, folder or cloud, and describes it in JSON. docs/bags.md lists the keys. */
#include <math.h>
#include <stdlib.h>

#include "base/c_locale.h"
#include "base/json.h"
#include "formats/rig/rig_writer.h"
#include "jobs/recording/bag_source.h"
#include "jobs/recording/folder_source.h"
#include "jobs/recording/recording.h"

typedef struct stream_totals {
    uint64_t count;
    double first_time, last_time;
} stream_totals;

static void count_message(stream_totals *totals, double time) {
    totals->first_time = totals->count ? fmin(totals->first_time, time) : time;
    totals->last_time = totals->count ? fmax(totals->last_time, time) : time;
    totals->count++;
}

static json_t *text_or_null(const char *text) { return *text ? json_of_text(text) : json_null(); }

static json_t *describe_stream(const char *name, const char *type, const stream_totals *totals, const char *sensor) {
    double seconds = totals->last_time - totals->first_time;
    json_t *stream = json_object();
    stream = with_member(stream, "name", text_or_null(name));
    stream = with_member(stream, "type", json_string(type));
    stream = with_member(stream, "messages", json_integer((json_int_t)totals->count));
    stream = with_member(stream, "first", json_real(totals->first_time));
    stream = with_member(stream, "last", json_real(totals->last_time));
    stream = with_member(stream, "rate", seconds > 0 ? json_real((double)(totals->count - 1) / seconds) : json_null());
    return with_member(stream, "sensor", text_or_null(sensor));
}

static json_t *describe_returns(uint64_t returns, uint64_t readings, int width, int height) {
    return json_pack("{sI sI si si}", "returns", (json_int_t)returns, "readings", (json_int_t)readings, "width", width,
                     "height", height);
}

static json_t *starting_rig_text(const rig_file *rig) {
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (!file) return NULL;
    relief_write_starting_rig(file, rig);
    json_t *value = fclose(file) == 0 ? json_string(text) : NULL;
    free(text);
    return value;
}

static json_t *make_report(json_t *streams, json_t *links, const rig_file *rig, const char *notes,
                           const char *problem) {
    json_t *report = json_object();
    report = with_member(report, "streams", streams);
    report = with_member(report, "links", links);
    report = with_member(report, "pose_topic", text_or_null(rig->ros.pose_topic));
    report = with_member(report, "odometry_frame", text_or_null(rig->ros.odometry_frame));
    report = with_member(report, "base_frame", text_or_null(rig->ros.base_frame));
    report = with_member(report, "notes", text_or_null(notes));
    report = with_member(report, "problem", text_or_null(problem));
    return with_member(report, "rig", starting_rig_text(rig));
}

static json_t *describe_topic(const synchronizer *sync, const bag_topic *topic, int index,
                              const stream_totals *totals) {
    const rig_file *rig = &sync->rig.file;
    const char *sensor = "";
    for (int i = 0; i < rig->rig.sensor_count; i++)
        if (relief_topics_find(&sync->topics, rig->sensors[i].topic) == index) sensor = rig->rig.sensors[i].name;
    const cached_topic *cached = topic_at(&sync->topics, index);
    json_t *stream = describe_stream(topic->name, topic->type, totals, sensor);
    stream = with_member(stream, "frame", text_or_null(cached->header.frame));
    if (!cached->returns) return stream;
    return with_member(stream, "first_message",
                       describe_returns(cached->returns, cached->readings, cached->width, cached->height));
}

static json_t *describe_links(const tf_tree *tree) {
    json_t *links = json_array();
    for (int i = 0; i < tf_frame_count(tree); i++) {
        const tf_frame *frame = tf_frame_at(tree, i);
        if (frame->parent == NO_FRAME) continue;
        links = with_item(links,
                          json_pack("{ss ss sb sI}", "parent", tf_frame_at(tree, frame->parent)->name, "child",
                                    frame->name, "static", frame->is_static, "messages", (json_int_t)frame->messages));
    }
    return links;
}

/* Only a frame that gets its pose proves that the stamps and the poses are on one clock. */
static relief_status try_first_frame(const char *path, const relief_recording_options *options, relief_error *problem) {
    relief_recording *recording;
    bool is_bag;
    const relief_frame *frame;
    relief_status status = relief_open_as_given(path, options, &recording, &is_bag, problem);
    if (status == RELIEF_OK) status = relief_recording_next(recording, &frame, problem);
    relief_recording_close(recording);
    return status;
}

/* `totals` has room for every topic. */
static relief_status describe_bag(bag_source *source, stream_totals *totals, const char *path,
                                  const relief_recording_options *options, json_t **report, relief_error *error) {
    for (;;) {
        const bag_message *message;
        TRY(relief_bag_source_read(source, &message, error));
        if (!message) break;
        count_message(&totals[message->topic], source->now);
    }
    int count;
    const bag_topic *topics = relief_bag_topics(source->bag, &count);
    if (!count) TRY(relief_bag_source_check_damage(source, error));

    relief_error problem = {""};
    relief_status trial = relief_bag_source_discover_rig(source, options, &problem);
    if (trial == RELIEF_OK) {
        *problem.message = '\0';
        trial = try_first_frame(path, options, &problem);
    }
    if (trial == RELIEF_NO_MEMORY) return OUT_OF_MEMORY(error);
    relief_bag_source_check_damage(source, &problem); /* damage replaces any other problem */

    const synchronizer *sync = &source->sync;
    json_t *streams = json_array();
    for (int i = 0; i < count; i++)
        streams = with_item(streams, describe_topic(sync, &topics[i], i, &totals[i]));
    *report = make_report(streams, describe_links(&sync->topics.tree), &sync->rig.file, sync->rig.notes.text,
                          problem.message);
    return RELIEF_OK;
}

static relief_status inspect_bag(const char *path, const relief_recording_options *options, json_t **report,
                                 relief_error *error) {
    stream_totals *totals = calloc(MAX_TOPICS, sizeof *totals);
    if (!totals) return OUT_OF_MEMORY(error);
    bag_source *source;
    relief_status status = relief_bag_source_create(path, options, &source, error);
    if (status == RELIEF_OK) status = describe_bag(source, totals, path, options, report, error);
    relief_recording_close((relief_recording *)source);
    free(totals);
    return status;
}

static json_t *describe_folder(const folder_source *source, const char *problem) {
    const folder_index *index = &source->index;
    const rig_file *file = &index->file;
    const relief_recording_info *info = &source->recording.info;
    const listed_frame *frames = index->frames.data;
    stream_totals totals[RELIEF_MAX_SENSORS] = {0};
    for (size_t i = 0; i < info->frames; i++)
        count_message(&totals[frames[i].sensor], frames[i].pose.time);

    json_t *streams = json_array();
    for (int i = 0; i < file->rig.sensor_count; i++) {
        const char *type = sensor_type_name(file->rig.sensors[i].config.type);
        streams =
            with_item(streams, describe_stream(file->sensors[i].frames, type, &totals[i], file->rig.sensors[i].name));
    }
    if (pose_count(&index->poses)) {
        stream_totals poses = {pose_count(&index->poses), index->poses.first_time, newest_pose(&index->poses)->time};
        streams = with_item(streams, describe_stream(*file->poses ? file->poses : "poses", "poses", &poses, ""));
    }
    relief_error notes;
    relief_error_set(&notes, "%s", info->notes);
    if (info->frames_without_pose)
        relief_error_append(&notes, "frames left out for lack of a pose at their time: %zu\n",
                            info->frames_without_pose);
    return make_report(streams, json_array(), file, notes.message, problem);
}

static relief_status read_all_frames(relief_recording *recording, relief_error *error) {
    for (;;) {
        const relief_frame *frame;
        TRY(relief_recording_next(recording, &frame, error));
        if (!frame) return RELIEF_OK;
    }
}

/* A folder that cannot be mapped is still described, as far as it was read. */
static relief_status inspect_folder(const char *path, const relief_recording_options *options, json_t **report,
                                    relief_error *error) {
    relief_recording *recording = NULL;
    relief_error problem = {""};
    relief_status trial = relief_open_folder(path, options, &recording, &problem);
    if (trial == RELIEF_OK) trial = read_all_frames(recording, &problem);
    if (trial != RELIEF_NO_MEMORY) *report = describe_folder((const folder_source *)recording, problem.message);
    relief_recording_close(recording);
    return trial == RELIEF_NO_MEMORY ? OUT_OF_MEMORY(error) : RELIEF_OK;
}

static relief_status inspect_cloud(const char *path, json_t **report, relief_error *error) {
    relief_cloud_facts facts;
    TRY(relief_describe_cloud(path, &facts, error));
    relief_error notes = {""};
    if (facts.usable)
        relief_error_set(&notes,
                         "It spans x %.2f to %.2f, y %.2f to %.2f and z %.2f to %.2f m, and suits cells of %g m.\n"
                         "Its coordinate system is %s. %llu points are classed as ground.\n",
                         facts.low[0], facts.high[0], facts.low[1], facts.high[1], facts.low[2], facts.high[2],
                         facts.resolution, *facts.system ? facts.system : "not given",
                         (unsigned long long)facts.ground);
    rig_file *rig = calloc(1, sizeof *rig);
    if (!rig) return OUT_OF_MEMORY(error);
    rig->rig.config = relief_map_default_config();
    rig->rig.config.map.resolution = facts.resolution;
    json_t *stream = describe_stream(path, "cloud", &(stream_totals){.count = 1}, "cloud");
    stream = with_member(stream, "first_message", describe_returns(facts.points, facts.usable, 0, 0));
    const char *problem = facts.usable ? "" : "it has no usable point";
    *report = make_report(with_item(json_array(), stream), json_array(), rig, notes.message, problem);
    free(rig);
    return RELIEF_OK;
}

relief_status relief_recording_inspect(const char *path, const relief_recording_options *options, char **json,
                                       relief_error *error) {
    USE_C_LOCALE;
    *json = NULL;
    bool is_bag;
    TRY(relief_recording_kind(path, &is_bag, error));
    if (!options) options = &NO_OPTIONS;
    json_t *report = NULL;
    if (relief_is_cloud_file(path))
        TRY(inspect_cloud(path, &report, error));
    else if (is_bag)
        TRY(inspect_bag(path, options, &report, error));
    else
        TRY(inspect_folder(path, options, &report, error));
    *json = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(16));
    json_decref(report);
    return *json ? RELIEF_OK : OUT_OF_MEMORY(error);
}
