/* Reads a folder's rig, poses and lists of files, and then decodes its frames ahead of the mapper. */
#include "jobs/recording/folder_source.h"

#include <stdlib.h>
#include <unistd.h>

#include "formats/poses/pose_file.h"
#include "formats/rig/layer_sources.h"
#include "jobs/recording/scan_folder.h"
#include "jobs/recording/viewpoint.h"

enum {
    SLOTS_A_THREAD = 3, /* decoded frames that may wait, so that a slow file does not leave the other threads idle */
    MIN_IMAGE_SIDE = 2, /* pixels; the least that the mapper takes for a camera */
};

typedef struct frame_slot {
    decoding decoded;
    relief_status status;
    relief_error error;
} frame_slot;

static relief_status read_rig(rig_file *file, const folder_layout *layout, const char *marker_path,
                              const relief_recording_options *options, relief_error *error) {
    file->rig.config = relief_map_default_config();
    TRY(layout->read_rig(marker_path, file, error));
    TRY(relief_rig_apply(file, options, error));
    TRY(relief_rig_apply_to_sensors(file, options, RELIEF_BAD_INPUT, error));
    TRY_AT(relief_map_check_config(&file->rig.config, error), error, "%s, with the settings over it", marker_path);
    if (!file->rig.sensor_count) return REFUSE(error, "%s: it needs a list of sensors", marker_path);
    for (int i = 0; i < file->rig.sensor_count; i++) {
        if (!*file->sensors[i].frames)
            return REFUSE(error, "%s:%zu: sensor %s needs frames: the name of a list of files", marker_path,
                          file->sensors[i].line, file->rig.sensors[i].name);
        TRY_AT(relief_rig_check_request(file, i, error), error, "%s: sensor %s", marker_path,
               file->rig.sensors[i].name);
    }
    return RELIEF_OK;
}

static relief_status read_lists(folder_index *index, const folder_layout *layout, const char *marker_path,
                                relief_error *error) {
    const rig_file *file = &index->file;
    if (*file->poses && !index->skips_poses)
        TRY(relief_read_poses(file->poses, layout->times_are_rounded, &index->poses, &index->cut, error));
    if (layout->read_lists) TRY(layout->read_lists(marker_path, index, error));
    int first_unlisted = layout->read_lists ? 1 : 0;
    for (int i = first_unlisted; i < file->rig.sensor_count; i++)
        TRY(relief_read_frame_list(file->sensors[i].frames, i, file->rig.sensors[i].config.type, &index->names[i],
                                   &index->frames, &index->cut, error));
    return RELIEF_OK;
}

/* Gives -1 if there is none. */
static int first_lidar(const relief_rig *rig) {
    for (int i = 0; i < rig->sensor_count; i++)
        if (rig->sensors[i].config.type == RELIEF_SENSOR_LIDAR) return i;
    return -1;
}

/* A file with a usual name may have been left out of the rig by mistake. */
static void note_unused_file(folder_source *source, const char *marker_path, const char *name, const char *key) {
    path_text path;
    if (relief_path_beside(marker_path, name, path, NULL) == RELIEF_OK && access(path, F_OK) == 0)
        relief_add_note(&source->notes, "%s is not used, since no rig names it as %s\n", path, key);
}

/* Without poses and without --still, they are found from the first lidar. */
static relief_status choose_poses(folder_source *source, const char *marker_path,
                                  const relief_recording_options *options, relief_error *error) {
    folder_index *index = &source->index;
    const rig_file *file = &index->file;
    bool lacks_poses = !options->stands_still && !pose_count(&index->poses);
    if (!lacks_poses && !options->refines) return RELIEF_OK;
    int lidar = first_lidar(&file->rig);
    if (lacks_poses && (options->refines || lidar < 0) && !options->ignores_poses)
        return REFUSE(
            error, "%s: it needs poses: the name of a file of poses. If the sensors stood still, say so with --still",
            marker_path);
    if (lidar < 0)
        return REFUSE(error, "%s: only a lidar's scans can find or refine poses, and there are none", marker_path);

    index->skips_poses = lacks_poses;
    source->recording.info.lacks_poses = lacks_poses;
    source->recording.tracked_lidar = lidar;
    source->recording.has_assumed_stamps = index->has_assumed_stamps;
    relief_note_lidar_poses(&source->notes, options->refines, file->rig.sensors[lidar].name, file->imu.rows);
    if (index->has_assumed_stamps)
        relief_add_note(&source->notes, "the scans have no stamps, so they are taken to come at %g Hz\n",
                        ASSUMED_SCAN_RATE);
    if (lacks_poses && !options->ignores_poses) note_unused_file(source, marker_path, "poses.txt", "poses");
    if (!*file->imu.rows) note_unused_file(source, marker_path, "imu.txt", "imu.rows");
    return RELIEF_OK;
}

/* Frames of the same time are ordered by sensor and line, so that the order does not depend on qsort. Pictures come
 * last, since they paint only what is mapped. */
static int compare_frames(const void *first, const void *second) {
    const listed_frame *a = first;
    const listed_frame *b = second;
    if (a->pose.time != b->pose.time) return a->pose.time < b->pose.time ? -1 : 1;
    if (a->is_picture != b->is_picture) return a->is_picture - b->is_picture;
    if (a->sensor != b->sensor) return a->sensor - b->sensor;
    return a->line < b->line ? -1 : 1;
}

static pose_status find_pose(const void *context, double time, relief_pose *pose) {
    const folder_index *index = context;
    if (!index->skips_poses) return relief_poses_at(&index->poses, time, pose);
    *pose = IDENTITY_POSE;
    pose->time = time;
    return POSE_FOUND;
}

/* Sorts the frames, and moves those that have a pose to the front. */
static relief_status assign_poses(folder_index *index, const relief_recording_options *options,
                                  relief_recording_info *info, relief_error *error) {
    listed_frame *frames = index->frames.data;
    size_t count = index->frames.size / sizeof *frames;
    qsort(frames, count, sizeof *frames, compare_frames);
    double first_time = index->skips_poses ? frames[0].pose.time : index->poses.first_time;
    for (size_t i = 0; i < count; i++) {
        listed_frame frame = frames[i];
        if (options->stops_early && frame.pose.time - first_time > options->until + UNTIL_TOLERANCE) break;
        if (find_pose(index, frames[i].pose.time, &frame.pose) == POSE_FOUND)
            frames[info->frames++] = frame;
        else
            info->frames_without_pose++;
    }
    if (info->frames) return RELIEF_OK;
    double last_time = index->skips_poses ? first_time : newest_pose(&index->poses)->time;
    return FAIL(
        error, RELIEF_NO_RESULT,
        "nothing to map: no frame has a pose%s. The frames run from %.3f to %.3f s, and the poses from %.3f to %.3f s",
        options->stops_early ? " before the time to stop" : "", frames[0].pose.time, frames[count - 1].pose.time,
        first_time, last_time);
}

/* Of a depth image or a picture, this gives the width and the height alone. */
static relief_depth_image size_of_image(const relief_frame *frame) {
    if (!frame->picture.pixels) return frame->image;
    return (relief_depth_image){.width = frame->picture.width, .height = frame->picture.height};
}

/* A camera's width and height are zero until they are known. */
static relief_status check_image_size(const relief_depth_image *image, const relief_sensor_config *camera,
                                      relief_error *error) {
    bool width_fits = !camera->width || camera->width == image->width;
    bool height_fits = !camera->height || camera->height == image->height;
    if (width_fits && height_fits) return RELIEF_OK;
    return REFUSE(error, "it is %d x %d pixels, but the camera's images are %d x %d", image->width, image->height,
                  camera->width, camera->height);
}

static relief_status decode_file(const folder_index *index, const listed_frame *listed, const char *path,
                                 decoding *decoded, relief_error *error) {
    decoded->frame = (relief_frame){.sensor = listed->sensor, .pose = listed->pose};
    decoded->request = relief_rig_request(&index->file, listed->sensor);
    decoded->path = path;
    TRY(relief_read_file(path, LARGEST_FILE, &decoded->file, error));
    TRY(relief_decode_listed_frame(index, listed, decoded, error));
    relief_find_trajectory(find_pose, index, false, &decoded->frame);
    relief_depth_image size = size_of_image(&decoded->frame);
    if (!size.width) return RELIEF_OK;
    return check_image_size(&size, &index->file.rig.sensors[listed->sensor].config, error);
}

static relief_status decode_frame(const folder_index *index, size_t number, decoding *decoded, relief_error *error) {
    const listed_frame *listed = (const listed_frame *)index->frames.data + number;
    const char *list = index->file.sensors[listed->sensor].frames;
    path_text path;
    TRY_AT(relief_path_beside(list, listed->name, path, error), error, "%s:%zu", list, listed->line);
    relief_status status = decode_file(index, listed, path, decoded, error);
    if (status != RELIEF_OK && listed->line) relief_error_prefix(error, "%s:%zu: %s", list, listed->line, listed->name);
    if (status != RELIEF_OK && !listed->line) relief_error_prefix(error, "%s", path);
    return status;
}

static bool is_chosen(const folder_source *source, size_t number) {
    const listed_frame *listed = source->index.frames.data;
    return source->chosen_sensor == EVERY_SENSOR || source->chosen_sensor == listed[number].sensor;
}

static void decode_into_slot(size_t number, void *context) {
    folder_source *source = context;
    frame_slot *slot = &source->slots[number % source->slot_count];
    if (is_chosen(source, number)) slot->status = decode_frame(&source->index, number, &slot->decoded, &slot->error);
}

/* A camera takes its size from its first image. One that has no frame to map gets the smallest size. */
static relief_status measure_camera(folder_source *source, int sensor, relief_error *error) {
    const listed_frame *frames = source->index.frames.data;
    relief_depth_image image = {.width = MIN_IMAGE_SIDE, .height = MIN_IMAGE_SIDE};
    for (size_t i = 0; i < source->recording.info.frames; i++) {
        if (frames[i].sensor != sensor) continue;
        TRY(decode_frame(&source->index, i, &source->slots[0].decoded, error));
        image = size_of_image(&source->slots[0].decoded.frame);
        break;
    }
    relief_sensor_config *camera = &source->index.file.rig.sensors[sensor].config;
    camera->width = image.width;
    camera->height = image.height;
    return RELIEF_OK;
}

static relief_status report_damage(folder_source *source, relief_error *error) {
    const char *cut = source->index.cut.message;
    if (!source->damaged_frames && !*cut) return RELIEF_OK;
    source->recording.info.is_partial = true;
    relief_error_set(error, "%s%s%s", cut, *cut && source->damaged_frames ? "; " : "", source->first_damage.message);
    if (source->damaged_frames > 1)
        relief_error_append(error, "; later frames that cannot be read either: %zu", source->damaged_frames - 1);
    return RELIEF_BAD_INPUT;
}

/* A frame that cannot be read is left out, and reported after all that are whole. But if it is a sensor's first, the
 * rig or the list is more likely to be wrong than the recording to be damaged. */
static relief_status next_frame(relief_recording *recording, const relief_frame **frame, relief_error *error) {
    folder_source *source = (folder_source *)recording;
    const listed_frame *listed = source->index.frames.data;
    *frame = NULL;
    while (source->next_frame < recording->info.frames) {
        size_t number = source->next_frame++;
        relief_prefetch_await(source->prefetch, number);
        if (!is_chosen(source, number)) continue;
        const frame_slot *slot = &source->slots[number % source->slot_count];
        bool *has_given_frame = &source->has_given_frame[listed[number].sensor];
        if (slot->status == RELIEF_OK) {
            *has_given_frame = true;
            *frame = &slot->decoded.frame;
            return RELIEF_OK;
        }
        if (slot->status != RELIEF_BAD_INPUT || !*has_given_frame)
            return FAIL(error, slot->status, "%s", slot->error.message);
        if (!source->damaged_frames) source->first_damage = slot->error;
        source->damaged_frames++;
    }
    return report_damage(source, error);
}

static relief_status restart(relief_recording *recording, int sensor, relief_error *error) {
    folder_source *source = (folder_source *)recording;
    relief_prefetch_destroy(source->prefetch);
    source->chosen_sensor = sensor;
    source->next_frame = 0;
    source->damaged_frames = 0;
    recording->info.is_partial = false;
    prefetch_config config = {.threads = recording->info.rig->config.compute.threads,
                              .slots = source->slot_count,
                              .tasks = recording->info.frames};
    return relief_prefetch_create(config, decode_into_slot, source, &source->prefetch, error);
}

static void close_folder(relief_recording *recording) {
    folder_source *source = (folder_source *)recording;
    relief_prefetch_destroy(source->prefetch);
    for (size_t i = 0; source->slots && i < source->slot_count; i++) {
        relief_buffer_free(&source->slots[i].decoded.file);
        relief_buffer_free(&source->slots[i].decoded.values);
        relief_buffer_free(&source->slots[i].decoded.fields);
    }
    for (int i = 0; i < RELIEF_MAX_SENSORS; i++)
        relief_buffer_free(&source->index.names[i]);
    relief_buffer_free(&source->index.poses.poses);
    relief_buffer_free(&source->index.frames);
    free(source->slots);
    free(source);
}

relief_status relief_open_folder(const char *folder, const relief_recording_options *options,
                                 relief_recording **recording, relief_error *error) {
    folder_source *source = calloc(1, sizeof *source);
    if (!source) return OUT_OF_MEMORY(error);
    *recording = &source->recording;
    folder_index *index = &source->index;
    const relief_rig *rig = &index->file.rig;
    source->recording = (relief_recording){.info = {.rig = rig,
                                                    .robot = &index->file.robot,
                                                    .notes = source->notes.text,
                                                    .odometry_frame = "",
                                                    .odometry_notes = ""},
                                           .next = next_frame,
                                           .close = close_folder,
                                           .file = &index->file,
                                           .restart = restart};
    index->skips_poses = options->stands_still || options->ignores_poses;

    path_text marker_path;
    const folder_layout *layout = relief_folder_layout(folder, marker_path);
    TRY(read_rig(&index->file, layout, marker_path, options, error));
    TRY(read_lists(index, layout, marker_path, error));
    TRY(choose_poses(source, marker_path, options, error));
    TRY(assign_poses(index, options, &source->recording.info, error));

    int threads = rig->config.compute.threads;
    source->slot_count = threads > 1 ? SLOTS_A_THREAD * (size_t)threads : 1;
    source->slots = calloc(source->slot_count, sizeof *source->slots);
    if (!source->slots) return OUT_OF_MEMORY(error);
    for (int i = 0; i < rig->sensor_count; i++) {
        if (rig->sensors[i].config.type != RELIEF_SENSOR_LIDAR) TRY(measure_camera(source, i, error));
        TRY(relief_detect_viewpoint(index, source->recording.info.frames, i, error));
        TRY_AT(relief_sensor_check_config(&rig->sensors[i].config, error), error, "%s:%zu: sensor %s", marker_path,
               index->file.sensors[i].line, rig->sensors[i].name);
    }
    return restart(&source->recording, EVERY_SENSOR, error);
}
