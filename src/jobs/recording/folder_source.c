/* A folder of frames as a source: a rig, a list of poses, and a list of files for each sensor. */
#include "jobs/recording/folder_source.h"

#include <stdlib.h>

#include "base/portable.h"
#include "formats/common/frame_formats.h"
#include "formats/text/text.h"

typedef struct frame_slot {
    decoding decoding;
    relief_status status;
    relief_error error;
} frame_slot;

static const struct format {
    const char *suffix;
    relief_sensor_type type;
    relief_status (*decode)(decoding *d, relief_error *error);
} formats[] = {{".png", RELIEF_SENSOR_DEPTH, relief_decode_png},
               {".bin", RELIEF_SENSOR_LIDAR, relief_decode_kitti},
               {".pcd", RELIEF_SENSOR_LIDAR, relief_decode_pcd},
               {".ply", RELIEF_SENSOR_LIDAR, relief_decode_ply},
               {".las", RELIEF_SENSOR_LIDAR, relief_decode_las}};

static const struct format *format_of(const char *name) {
    for (int i = 0; name && i < LENGTH(formats); i++)
        if (relief_has_suffix(name, formats[i].suffix)) return &formats[i];
    return NULL;
}

static relief_status list_frame(folder_source *r, listed_frame *frame, const char *time, relief_error *error) {
    relief_sensor_type type = r->file.rig.sensors[frame->sensor].config.type;
    if (!relief_parse_field(time, &frame->pose.time) || !isfinite(frame->pose.time))
        return REFUSE(error, "a row must be a time and then a file, but this starts with \"%.40s\"", time);
    if (!frame->name) return REFUSE(error, "the time has no file after it");
    if (!format_of(frame->name) || format_of(frame->name)->type != type)
        return REFUSE(error, "\"%.200s\" is not a %s file", frame->name,
                      type == RELIEF_SENSOR_DEPTH ? ".png" : ".bin, .pcd, .ply or .las");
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

static relief_status list_frames(folder_source *r, int sensor, relief_error *error) {
    const char *path = r->file.sensors[sensor].frames;
    text_rows rows;
    TRY(relief_text_open(path, &r->lists[sensor], &rows, error));
    size_t before = r->frames.size;
    while (relief_text_next_row(&rows)) {
        if (rows.is_comment) continue;
        listed_frame frame = {.line = rows.line, .sensor = sensor};
        bool ends_with_a_file = format_of(rows.row);
        const char *time = split_row(&rows, &frame.name);
        bool is_heading = r->frames.size == before && !ends_with_a_file && !format_of(frame.name) &&
                          !relief_parse_field(time, &frame.pose.time);
        if (!is_heading) TRY_AT(list_frame(r, &frame, time, error), error, "%s:%zu", path, rows.line);
    }
    return r->frames.size > before ? RELIEF_OK : REFUSE(error, "%s: it has no row of the form: time file", path);
}

static int in_time_order(const void *first, const void *second) {
    const listed_frame *a = first, *b = second;
    if (a->pose.time != b->pose.time) return a->pose.time < b->pose.time ? -1 : 1;
    return a->sensor != b->sensor ? a->sensor - b->sensor : a->line < b->line ? -1 : 1;
}

static pose_answer find_pose(const void *context, double time, relief_pose *pose) {
    const folder_source *r = context;
    if (r->stands_still) return *pose = NO_MOVE, pose->time = time, POSE_FOUND;
    return relief_poses_at(&r->poses, time, pose);
}

/* Sorts the frames, and keeps those that have a pose. */
static relief_status place_frames(folder_source *r, const relief_recording_options *options, relief_error *error) {
    listed_frame *frames = r->frames.data;
    size_t count = r->frames.size / sizeof *frames;
    qsort(frames, count, sizeof *frames, in_time_order);
    double first = r->stands_still ? frames->pose.time : r->poses.first_time;
    relief_recording_info *info = &r->base.info;
    for (const listed_frame *frame = frames; frame < frames + count; frame++) {
        listed_frame placed = *frame;
        if (options->stops_early && frame->pose.time - first > options->until + UNTIL_TOLERANCE) break;
        if (find_pose(r, frame->pose.time, &placed.pose) == POSE_FOUND)
            frames[info->frames++] = placed;
        else
            info->frames_without_pose++;
    }
    if (info->frames) return RELIEF_OK;
    return FAIL(
        error, RELIEF_NO_RESULT,
        "nothing to map: no frame has a pose%s. The frames run from %.3f to %.3f s, and the poses from %.3f to %.3f s",
        options->stops_early ? " before the time to stop" : "", frames->pose.time, frames[count - 1].pose.time, first,
        r->stands_still ? first : newest_pose(&r->poses)->time);
}

static relief_status decode_file(const folder_source *r, const listed_frame *listed, const char *path, decoding *d,
                                 relief_error *error) {
    d->frame = (relief_frame){.sensor = listed->sensor, .pose = listed->pose};
    TRY(relief_read_file(path, LARGEST_FILE, &d->file, error));
    TRY(format_of(listed->name)->decode(d, error));
    relief_find_sweep(find_pose, r, false, &d->frame);
    const relief_sensor_config *camera = &r->file.rig.sensors[listed->sensor].config;
    const relief_depth_image *image = &d->frame.image;
    if (image->pixels &&
        ((camera->width && camera->width != image->width) || (camera->height && camera->height != image->height)))
        return REFUSE(error, "it is %d x %d pixels, but the camera's images are %d x %d", image->width, image->height,
                      camera->width, camera->height);
    return RELIEF_OK;
}

static relief_status decode(const folder_source *r, const listed_frame *listed, decoding *d, relief_error *error) {
    const char *list = r->file.sensors[listed->sensor].frames;
    path_text path;
    TRY_AT(relief_path_beside(list, listed->name, path, error), error, "%s:%zu", list, listed->line);
    TRY_AT(decode_file(r, listed, path, d, error), error, "%s:%zu: %s", list, listed->line, listed->name);
    return RELIEF_OK;
}

static void decode_ahead(size_t number, void *context) {
    folder_source *r = context;
    frame_slot *slot = &r->slots[number % r->slot_count];
    slot->status = decode(r, (const listed_frame *)r->frames.data + number, &slot->decoding, &slot->error);
}

static relief_status read_rig(folder_source *r, const folder_layout *layout, const char *path,
                              const relief_recording_options *options, relief_error *error) {
    rig_file *file = &r->file;
    file->rig.config = relief_map_default_config();
    TRY(layout->describe(path, file, error));
    TRY(relief_rig_apply(file, options, error));
    TRY(relief_rig_apply_to_sensors(file, options, RELIEF_BAD_INPUT, error));
    TRY_AT(relief_map_check_config(&file->rig.config, error), error, "%s, with the settings over it", path);
    if (!file->rig.sensor_count) return REFUSE(error, "%s: it needs a list of sensors", path);
    for (int i = 0; i < file->rig.sensor_count; i++)
        if (!*file->sensors[i].frames)
            return REFUSE(error, "%s:%zu: sensor %s needs frames: the name of a list of files", path,
                          file->sensors[i].line, file->rig.sensors[i].name);
    return RELIEF_OK;
}

static relief_status read_lists(folder_source *r, const folder_layout *layout, const char *path, relief_error *error) {
    if (*r->file.poses && !r->stands_still)
        TRY(relief_read_poses(r->file.poses, layout->times_are_rounded, &r->poses, error));
    if (layout->list) TRY(layout->list(r, path, error));
    for (int i = layout->list != NULL; i < r->file.rig.sensor_count; i++)
        TRY(list_frames(r, i, error));
    if (r->stands_still || pose_count(&r->poses)) return RELIEF_OK;
    return REFUSE(error,
                  "%s: it needs poses: the name of a file of poses. If the sensors stood still, say so with --still",
                  path);
}

/* A camera takes its size from its first image. */
static relief_status measure_camera(folder_source *r, int sensor, relief_error *error) {
    const listed_frame *first = r->frames.data;
    const listed_frame *end = first + r->base.info.frames;
    while (first < end && first->sensor != sensor)
        first++;
    relief_sensor_config *camera = &r->file.rig.sensors[sensor].config;
    relief_depth_image image = {.width = 2, .height = 2}; /* for one that has no frame to map */
    if (first < end) {
        TRY(decode(r, first, &r->slots->decoding, error));
        image = r->slots->decoding.frame.image;
    }
    camera->width = image.width, camera->height = image.height;
    return RELIEF_OK;
}

static relief_status next_frame(source *self, const relief_frame **frame, relief_error *error) {
    folder_source *r = (folder_source *)self;
    *frame = NULL;
    if (r->next == self->info.frames) return RELIEF_OK;
    relief_prefetch_await(r->prefetch, r->next);
    const frame_slot *slot = &r->slots[r->next++ % r->slot_count];
    if (slot->status != RELIEF_OK) return FAIL(error, slot->status, "%s", slot->error.message);
    *frame = &slot->decoding.frame;
    return RELIEF_OK;
}

static void close_folder(source *self) {
    folder_source *r = (folder_source *)self;
    relief_prefetch_destroy(r->prefetch);
    for (size_t i = 0; r->slots && i < r->slot_count; i++) {
        decoding *d = &r->slots[i].decoding;
        relief_buffer_free(&d->file), relief_buffer_free(&d->values);
    }
    for (int i = 0; i < RELIEF_MAX_SENSORS; i++)
        relief_buffer_free(&r->lists[i]);
    relief_buffer_free(&r->poses.poses), relief_buffer_free(&r->frames);
    free(r->slots);
    free(r);
}

relief_status relief_open_folder(const char *folder, const relief_recording_options *options, source **opened,
                                 relief_error *error) {
    folder_source *r = calloc(1, sizeof *r);
    if (!r) return OUT_OF_MEMORY(error);
    const relief_rig *rig = &r->file.rig;
    r->base = (source){{.rig = rig, .notes = "", .odometry_frame = ""}, next_frame, close_folder};
    r->stands_still = options->stands_still, *opened = &r->base;
    path_text path;
    const folder_layout *layout = relief_folder_layout(folder, path);
    TRY(read_rig(r, layout, path, options, error));
    TRY(read_lists(r, layout, path, error));
    TRY(place_frames(r, options, error));

    int threads = rig->config.compute.threads;
    r->slot_count = threads > 1 ? 3 * (size_t)threads : 1;
    if (!(r->slots = calloc(r->slot_count, sizeof *r->slots))) return OUT_OF_MEMORY(error);
    for (int i = 0; i < rig->sensor_count; i++) {
        if (rig->sensors[i].config.type == RELIEF_SENSOR_DEPTH) TRY(measure_camera(r, i, error));
        TRY_AT(relief_sensor_check_config(&rig->sensors[i].config, error), error, "%s:%zu: sensor %s", path,
               r->file.sensors[i].line, rig->sensors[i].name);
    }
    prefetch_plan plan = {.threads = threads, .slots = r->slot_count, .jobs = r->base.info.frames};
    return relief_prefetch_create(plan, decode_ahead, r, &r->prefetch, error);
}
