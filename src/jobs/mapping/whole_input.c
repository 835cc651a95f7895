/* Maps a bag, a folder or a single cloud in one call. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jobs/recording/source.h"

/* The resolution stays NaN unless the user sets it. Only then may a sparse cloud get larger cells. */
static relief_status map_cloud(const char *path, const relief_recording_options *options, relief_mapping **mapping,
                               relief_error *error) {
    relief_map_config config = relief_map_default_config();
    double default_resolution = config.map.resolution;
    config.map.resolution = NAN;
    relief_robot_description robot = {0};
    TRY(relief_read_map_config_and_robot(options, &config, &robot, error));
    bool may_coarsen = isnan(config.map.resolution);
    if (may_coarsen) config.map.resolution = default_resolution;
    TRY(relief_mapping_of_cloud(path, &config, may_coarsen, mapping, error));
    relief_mapping_set_robot(*mapping, &robot);
    return RELIEF_OK;
}

relief_status relief_mapping_for_recording(const relief_recording *recording, const char *saved_state,
                                           relief_mapping **mapping, relief_error *error) {
    const relief_recording_info *info = &recording->info;
    *mapping = NULL;
    if (saved_state && info->lacks_poses)
        return REFUSE(error, "--resume needs poses in the frame of the saved map, and those of the scans start anew");
    TRY(saved_state ? relief_mapping_resume(saved_state, info->rig, mapping, error)
                    : relief_mapping_create(info->rig, mapping, error));
    relief_mapping_set_robot(*mapping, info->robot);
    return RELIEF_OK;
}

static relief_status add_frames(relief_recording *recording, const relief_recording_options *options,
                                relief_mapping *mapping, relief_error *error) {
    size_t total = recording->info.frames;
    relief_mapping_expect_frames(mapping, total);
    for (size_t done = 1;; done++) {
        const relief_frame *frame;
        TRY(relief_recording_next(recording, &frame, error));
        if (!frame) return RELIEF_OK;
        TRY(relief_mapping_add(mapping, frame, error));
        if (options->on_progress && !options->on_progress("mapping", done, total, options->progress_context))
            return FAIL(error, RELIEF_NO_RESULT, "mapping was stopped");
    }
}

/* `recording` is NULL for a cloud. */
static relief_status gather_notes(const relief_recording *recording, relief_mapping *mapping, char **notes,
                                  relief_error *error) {
    relief_recording_info info =
        recording ? recording->info : (relief_recording_info){.notes = "", .odometry_notes = ""};
    relief_error left_out = {""};
    if (info.frames_without_pose)
        relief_error_set(&left_out, "frames left out for lack of a pose at their time: %zu\n",
                         info.frames_without_pose);
    char *advice;
    TRY(relief_mapping_advise(mapping, &advice, error));
    if (asprintf(notes, "%s%s%s%s", info.notes, info.odometry_notes, left_out.message, advice) < 0) *notes = NULL;
    free(advice);
    return *notes ? RELIEF_OK : OUT_OF_MEMORY(error);
}

/* `is_kept` tells whether the mapping is of use, which it may be after a failure. */
static relief_status map_recording(relief_recording *recording, const relief_recording_options *options,
                                   relief_mapping **mapping, bool *is_kept, relief_error *error) {
    TRY(relief_mapping_for_recording(recording, NULL, mapping, error));
    relief_status status = add_frames(recording, options, *mapping, error);
    if (status != RELIEF_OK && !recording->info.is_partial) return status;
    TRY(relief_mapping_set_odometry(*mapping, recording, error));
    if (!options->trusts_rig) TRY(relief_mapping_check_rig(*mapping, options->stands_still, error));
    TRY(relief_mapping_check(*mapping, error));
    *is_kept = true;
    return status;
}

relief_status relief_mapping_of_recording(const char *path, const relief_recording_options *options,
                                          relief_mapping **mapping, char **notes, relief_error *error) {
    if (!options) options = &NO_OPTIONS;
    *mapping = NULL;
    if (notes) *notes = NULL;
    relief_recording *recording = NULL;
    relief_status status = relief_is_cloud_file(path) ? map_cloud(path, options, mapping, error)
                                                      : relief_recording_open(path, options, &recording, error);
    bool is_kept = status == RELIEF_OK && !recording;
    if (recording) status = map_recording(recording, options, mapping, &is_kept, error);
    relief_status noted = is_kept && notes ? gather_notes(recording, *mapping, notes, error) : RELIEF_OK;
    relief_recording_close(recording);
    if (!is_kept || noted != RELIEF_OK) {
        relief_mapping_destroy(*mapping);
        *mapping = NULL;
    }
    return noted != RELIEF_OK ? noted : status;
}
