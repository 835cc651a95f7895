/* A recording folder: a rig, a list of poses, and a list of frames for each sensor. */
#include <relief/io.h>
#include <stdlib.h>

#include "base/rotation.h"
#include "io/formats.h"
#include "io/poses.h"
#include "io/prefetch.h"
#include "io/rig_file.h"
#include "io/text.h"

#define SWEEP_SECONDS 0.1    /* over which the motion for deskewing is measured */
#define LONGEST_POSE_GAP 2.0 /* seconds that are interpolated over while the robot moves */

typedef struct listed_frame {
    relief_pose pose;
    const char *name;
    size_t line;
    int sensor;
} listed_frame;

typedef struct frame_slot {
    decoding decoding;
    relief_status status;
    relief_error error;
} frame_slot;

struct relief_recording {
    rig_file file;
    buffer poses, frames, lists[RELIEF_MAX_SENSORS];
    size_t pose_count, frame_count, frames_without_pose, next;
    prefetch *prefetch;
    size_t slot_count;
    frame_slot *slots;
};

static const struct format {
    const char *suffix;
    relief_sensor_type type;
    relief_status (*decode)(decoding *d, relief_error *error);
} formats[] = {{".png", RELIEF_SENSOR_DEPTH, relief_decode_png},
               {".bin", RELIEF_SENSOR_LIDAR, relief_decode_kitti},
               {".pcd", RELIEF_SENSOR_LIDAR, relief_decode_pcd}};

static const struct format *format_of(const char *name) {
    for (int i = 0; name && i < LENGTH(formats); i++)
        if (relief_has_suffix(name, formats[i].suffix)) return &formats[i];
    return NULL;
}

static relief_status list_frame(relief_recording *r, listed_frame *frame, const char *time, relief_error *error) {
    relief_sensor_type type = r->file.rig.sensors[frame->sensor].config.type;
    if (!relief_parse_field(time, &frame->pose.time) || !isfinite(frame->pose.time))
        return REFUSE(error, "a row must be a time and then a file, but this starts with \"%.40s\"", time);
    if (!frame->name) return REFUSE(error, "the time has no file after it");
    if (!format_of(frame->name) || format_of(frame->name)->type != type)
        return REFUSE(error, "\"%.200s\" is not a %s file", frame->name,
                      type == RELIEF_SENSOR_DEPTH ? ".png" : ".bin or .pcd");
    return relief_buffer_append(&r->frames, frame, sizeof *frame, error);
}

/* Gives the time. The file may come first, and columns after both are ignored. */
static const char *split_row(text_rows *rows, const char **name) {
    const char *first = relief_text_next_field(rows);
    *name = format_of(first) ? relief_text_next_field(rows) : relief_text_next_name(rows);
    if (!format_of(first) || !*name) return first;
    const char *time = *name;
    *name = first;
    return time;
}

static relief_status list_frames(relief_recording *r, int sensor, relief_error *error) {
    const char *path = r->file.frames[sensor];
    text_rows rows;
    TRY(relief_text_open(path, &r->lists[sensor], &rows, error));
    size_t before = r->frames.size;
    while (relief_text_next_row(&rows)) {
        if (rows.is_comment) continue;
        listed_frame frame = {.line = rows.line, .sensor = sensor};
        const char *time = split_row(&rows, &frame.name);
        bool is_heading =
            r->frames.size == before && !format_of(frame.name) && !relief_parse_field(time, &frame.pose.time);
        if (!is_heading) TRY_AT(list_frame(r, &frame, time, error), error, "%s:%zu", path, rows.line);
    }
    return r->frames.size > before ? RELIEF_OK : REFUSE(error, "%s: it has no row of the form: time file", path);
}

static int in_time_order(const void *first, const void *second) {
    const listed_frame *a = first, *b = second;
    if (a->pose.time != b->pose.time) return a->pose.time < b->pose.time ? -1 : 1;
    return a->sensor != b->sensor ? a->sensor - b->sensor : a->line < b->line ? -1 : 1;
}

static bool is_in_gap(const relief_pose *before, const relief_pose *after, double time) {
    bool moved = length_of(minus(vector_from(after->position), vector_from(before->position))) > 0.02;
    return moved && after->time - before->time > LONGEST_POSE_GAP &&
           fmin(time - before->time, after->time - time) > 0.01;
}

/* Sorts the frames, and keeps those that have a pose. */
static relief_status place_frames(relief_recording *r, const relief_recording_options *options, relief_error *error) {
    listed_frame *frames = r->frames.data;
    const relief_pose *poses = r->poses.data, *last = poses + r->pose_count - 1, *before = poses;
    size_t count = r->frames.size / sizeof *frames;
    qsort(frames, count, sizeof *frames, in_time_order);
    for (const listed_frame *frame = frames; frame < frames + count; frame++) {
        listed_frame placed = *frame;
        double time = frame->pose.time;
        if (options->stops_early && time - poses->time > options->until + 1e-6) break;
        while (before + 1 < last && before[1].time <= time) before++;
        if (relief_pose_at(poses, r->pose_count, time, &placed.pose) &&
            !(before < last && is_in_gap(before, before + 1, time)))
            frames[r->frame_count++] = placed;
        else r->frames_without_pose++;
    }
    if (r->frame_count) return RELIEF_OK;
    return FAIL(
        error, RELIEF_NO_RESULT,
        "nothing to map: no frame has a pose%s. The frames run from %.3f to %.3f s, and the poses from %.3f to %.3f s",
        options->stops_early ? " before the time to stop" : "", frames->pose.time, frames[count - 1].pose.time,
        poses->time, last->time);
}

/* Without a second pose near the scan there is no motion to take out. */
static void find_sweep(const relief_recording *r, relief_frame *frame) {
    relief_pose *other = &frame->cloud.time.other_pose;
    if (!relief_pose_at(r->poses.data, r->pose_count, frame->pose.time + SWEEP_SECONDS, other) &&
        !relief_pose_at(r->poses.data, r->pose_count, frame->pose.time - SWEEP_SECONDS, other))
        frame->cloud.time.format = RELIEF_TIME_NONE;
}

static relief_status decode_file(const relief_recording *r, const listed_frame *listed, const char *path, decoding *d,
                                 relief_error *error) {
    d->frame = (relief_frame){.sensor = listed->sensor, .pose = listed->pose};
    TRY(relief_read_file(path, LARGEST_FILE, &d->file, error));
    TRY(format_of(listed->name)->decode(d, error));
    find_sweep(r, &d->frame);
    const relief_sensor_config *camera = &r->file.rig.sensors[listed->sensor].config;
    const relief_depth_image *image = &d->frame.image;
    if (image->pixels &&
        ((camera->width && camera->width != image->width) || (camera->height && camera->height != image->height)))
        return REFUSE(error, "it is %d x %d pixels, but the camera's images are %d x %d", image->width, image->height,
                      camera->width, camera->height);
    return RELIEF_OK;
}

static relief_status decode(const relief_recording *r, const listed_frame *listed, decoding *d, relief_error *error) {
    const char *list = r->file.frames[listed->sensor];
    path_text path;
    TRY_AT(relief_path_beside(list, listed->name, path, error), error, "%s:%zu", list, listed->line);
    TRY_AT(decode_file(r, listed, path, d, error), error, "%s:%zu: %s", list, listed->line, listed->name);
    return RELIEF_OK;
}

static void decode_ahead(size_t number, void *context) {
    relief_recording *r = context;
    frame_slot *slot = &r->slots[number % r->slot_count];
    slot->status = decode(r, (const listed_frame *)r->frames.data + number, &slot->decoding, &slot->error);
}

static relief_status read_rig(relief_recording *r, const char *path, const relief_recording_options *options,
                              relief_error *error) {
    rig_file *file = &r->file;
    file->rig.config = relief_map_default_config();
    TRY(relief_rig_read(file, path, error));
    if (options->config_file) TRY(relief_rig_read(file, options->config_file, error));
    for (size_t i = 0; i < options->setting_count; i++) TRY(relief_rig_set(file, options->settings[i], error));
    TRY_AT(relief_map_check_config(&file->rig.config, error), error, "%s, with the settings over it", path);
    if (!*file->poses) return REFUSE(error, "%s: it needs poses: the name of a file of poses", path);
    if (!file->rig.sensor_count) return REFUSE(error, "%s: it needs a list of sensors", path);
    for (int i = 0; i < file->rig.sensor_count; i++)
        if (!*file->frames[i])
            return REFUSE(error, "%s:%zu: sensor %s needs frames: the name of a list of files", path,
                          file->sensor_lines[i], file->rig.sensors[i].name);
    return RELIEF_OK;
}

/* A camera takes its size from its first image. */
static relief_status measure_camera(relief_recording *r, int sensor, relief_error *error) {
    const listed_frame *first = r->frames.data;
    const listed_frame *end = first + r->frame_count;
    while (first < end && first->sensor != sensor) first++;
    relief_sensor_config *camera = &r->file.rig.sensors[sensor].config;
    relief_depth_image image = {.width = 2, .height = 2}; /* for one that has no frame to map */
    if (first < end) {
        TRY(decode(r, first, &r->slots->decoding, error));
        image = r->slots->decoding.frame.image;
    }
    camera->width = image.width, camera->height = image.height;
    return RELIEF_OK;
}

static relief_status load(relief_recording *r, const char *folder, const relief_recording_options *options,
                          relief_error *error) {
    const relief_rig *rig = &r->file.rig;
    path_text path;
    TRY(relief_path_in(folder, "rig.yaml", path, error));
    TRY(read_rig(r, path, options, error));
    TRY(relief_read_poses(r->file.poses, &r->poses, error));
    r->pose_count = r->poses.size / sizeof(relief_pose);
    for (int i = 0; i < rig->sensor_count; i++) TRY(list_frames(r, i, error));
    TRY(place_frames(r, options, error));

    int threads = rig->config.compute.threads;
    r->slot_count = threads > 1 ? 3 * (size_t)threads : 1;
    if (!(r->slots = calloc(r->slot_count, sizeof *r->slots))) return OUT_OF_MEMORY(error);
    for (int i = 0; i < rig->sensor_count; i++) {
        if (rig->sensors[i].config.type == RELIEF_SENSOR_DEPTH) TRY(measure_camera(r, i, error));
        TRY_AT(relief_sensor_check_config(&rig->sensors[i].config, error), error, "%s:%zu: sensor %s", path,
               r->file.sensor_lines[i], rig->sensors[i].name);
    }
    return relief_prefetch_create(threads, r->slot_count, r->frame_count, decode_ahead, r, &r->prefetch, error);
}

relief_status relief_recording_open(const char *folder, const relief_recording_options *options,
                                    relief_recording **recording, relief_error *error) {
    if (!(*recording = calloc(1, sizeof **recording))) return OUT_OF_MEMORY(error);
    relief_status status = load(*recording, folder, options ? options : &(relief_recording_options){0}, error);
    if (status != RELIEF_OK) relief_recording_close(*recording), *recording = NULL;
    return status;
}

void relief_recording_close(relief_recording *r) {
    if (!r) return;
    relief_prefetch_destroy(r->prefetch);
    for (size_t i = 0; r->slots && i < r->slot_count; i++) {
        decoding *d = &r->slots[i].decoding;
        relief_buffer_free(&d->file), relief_buffer_free(&d->scratch), relief_buffer_free(&d->values);
    }
    for (int i = 0; i < RELIEF_MAX_SENSORS; i++) relief_buffer_free(&r->lists[i]);
    relief_buffer_free(&r->poses), relief_buffer_free(&r->frames);
    free(r->slots);
    free(r);
}

relief_recording_info relief_recording_describe(const relief_recording *r) {
    return (relief_recording_info){&r->file.rig, r->frame_count, r->frames_without_pose};
}

relief_status relief_recording_next(relief_recording *r, const relief_frame **frame, relief_error *error) {
    *frame = NULL;
    if (r->next == r->frame_count) return RELIEF_OK;
    relief_prefetch_await(r->prefetch, r->next);
    const frame_slot *slot = &r->slots[r->next++ % r->slot_count];
    if (slot->status != RELIEF_OK) return FAIL(error, slot->status, "%s", slot->error.message);
    *frame = &slot->decoding.frame;
    return RELIEF_OK;
}
