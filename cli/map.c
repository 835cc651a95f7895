/* relief map: maps a recording or a single cloud into a folder. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/portable.h"
#include "commands.h"
#include "mapping.h"

#define MAX_REORDERING 10.0 /* seconds by which a bag's frame may come before an older one */

typedef struct map_job {
    relief_recording *recording;
    relief_mapping *mapping;
    relief_map_bag *bag;
    size_t held_frames; /* of the recording, that were left out because the resumed state holds them */
    size_t new_frames;
} map_job;

static relief_status write_footholds(const arguments *args, const map_job *job, relief_error *error) {
    const char *path = flag_text(args, "footholds");
    if (!path) return RELIEF_OK;
    relief_recording_options options;
    relief_footholds_config config = relief_footholds_default_config();
    TRY(recording_options(args, &options, error));
    TRY(relief_read_footholds_config(args->input, &options, &config, error));
    return relief_mapping_write_footholds(job->mapping, &config, path, error);
}

static relief_status map_cloud(const arguments *args, map_job *job, relief_error *error) {
    static const char *const recording_flags[] = {"until", "save", "resume", "mcap", "refine", "ignore-poses"};
    for (int i = 0; i < LENGTH(recording_flags); i++)
        if (flag_text(args, recording_flags[i]))
            return REFUSE(error, "--%s is for recordings, and not for a single cloud", recording_flags[i]);

    relief_recording_options options;
    TRY(recording_options(args, &options, error));
    TRY(relief_mapping_of_recording(args->input, &options, &job->mapping, NULL, error));
    relief_mapping_set_title(job->mapping, title_of(args->input));
    TRY(write_mapping(args, job->mapping, args->output, error));
    return write_footholds(args, job, error);
}

static relief_status next_new_frame(void *context, const relief_frame **frame, relief_error *error) {
    map_job *job = context;
    for (;;) {
        TRY(relief_recording_next(job->recording, frame, error));
        if (!*frame) return RELIEF_OK;
        if (!relief_mapping_holds(job->mapping, *frame)) break;
        job->held_frames++;
    }
    job->new_frames++;
    return RELIEF_OK;
}

/* An early state knows only the last of its frames. If the recording has that frame, this skips to the one after it.
 * Any other recording is opened again, to be read from its start. */
static relief_status skip_unlisted_frames(const arguments *args, map_job *job, relief_error *error) {
    double last_time = relief_mapping_unlisted_until(job->mapping);
    if (isnan(last_time)) return RELIEF_OK;
    for (size_t count = 1;; count++) {
        const relief_frame *frame;
        if (relief_recording_next(job->recording, &frame, NULL) != RELIEF_OK) break;
        if (!frame || frame->pose.time >= last_time + MAX_REORDERING) break;
        if (frame->pose.time == last_time && relief_mapping_holds(job->mapping, frame)) {
            job->held_frames = count;
            return RELIEF_OK;
        }
    }
    relief_recording_options options;
    TRY(recording_options(args, &options, error));
    relief_recording_close(job->recording);
    return relief_recording_open(args->input, &options, &job->recording, error);
}

static void report_frames_left_out(const map_job *job) {
    print_notes(relief_recording_describe(job->recording).odometry_notes);
    size_t without_pose = relief_recording_describe(job->recording).frames_without_pose;
    if (without_pose) fprintf(stderr, "relief: frames left out for lack of a pose at their time: %zu\n", without_pose);
    if (job->held_frames && !job->new_frames)
        fprintf(stderr, "relief: the saved map holds all %zu frames of this recording already, so it adds nothing\n",
                job->held_frames);
    else if (job->held_frames)
        fprintf(stderr, "relief: frames left out because the saved map holds them already: %zu\n", job->held_frames);
}

static relief_status start_job(const arguments *args, map_job *job, relief_error *error) {
    const char *mcap = flag_text(args, "mcap");
    TRY(open_recording(args, &job->recording, error));
    TRY(relief_mapping_for_recording(job->recording, flag_text(args, "resume"), &job->mapping, error));
    TRY(skip_unlisted_frames(args, job, error));
    relief_mapping_set_title(job->mapping, title_of(args->input));
    if (!mcap) return RELIEF_OK;
    return relief_map_bag_create(mcap, relief_recording_describe(job->recording).odometry_frame, &job->bag, error);
}

/* A damaged recording is mapped as far as it is whole, and the command still fails. The state is saved last of all, so
 * that no failure can follow its replacement. */
static relief_status map_recording(const arguments *args, map_job *job, relief_error *error) {
    TRY(start_job(args, job, error));
    size_t frames = relief_recording_describe(job->recording).frames;
    frame_source source = {next_new_frame, job, frames > job->held_frames ? frames - job->held_frames : 0};
    relief_error failure;
    relief_status status = add_frames(args, job->mapping, source, job->bag, &failure);
    if (status != RELIEF_OK && !relief_recording_describe(job->recording).is_partial)
        return FAIL(error, status, "%s", failure.message);
    report_frames_left_out(job);
    TRY(relief_mapping_set_odometry(job->mapping, job->recording, error));
    relief_status written = check_rig(args, job->mapping, error);
    if (written == RELIEF_OK) written = write_mapping(args, job->mapping, args->output, error);
    if (written != RELIEF_OK && status != RELIEF_OK) print_notes(failure.message);
    TRY(written);
    TRY(write_footholds(args, job, error));
    if (job->bag) TRY(relief_map_bag_finish(job->bag, error));
    if (fflush(stdout) != 0 || ferror(stdout)) return FAIL(error, RELIEF_WRITE_FAILED, "cannot write the output: %m");

    const char *save = flag_text(args, "save");
    if (status == RELIEF_OK) return save ? relief_mapping_save(job->mapping, save, error) : RELIEF_OK;
    if (save) save_after_failure(job->mapping, save);
    return FAIL(error, status, "the map %s: %s", status == RELIEF_NO_RESULT ? "ends early" : "lacks what is damaged",
                failure.message);
}

static relief_status run(const arguments *args, relief_error *error) {
    if (!args->output) return REFUSE(error, "relief map needs a folder to write: -o DIR");
    map_job job = {0};
    relief_status status =
        relief_is_cloud_file(args->input) ? map_cloud(args, &job, error) : map_recording(args, &job, error);
    relief_map_bag_destroy(job.bag);
    relief_mapping_destroy(job.mapping);
    relief_recording_close(job.recording);
    return status;
}

const subcommand map_command = {
    .name = "map",
    .summary = "Map a bag, a recording folder or a single cloud to terrain layers and a report",
    .usage = "INPUT -o DIR [flags]",
    .example = "relief map my_drive.mcap -o out --set robot.max_step=0.15",
    .flags = (const flag[]){FOLDER_FLAG,
                            RECORDING_FLAGS,
                            {"refine", NULL, "correct the poses by the lidar's scans, and close loops", NULL},
                            IGNORE_POSES_FLAG,
                            TRUST_FLAG,
                            {"mcap", "FILE.mcap", "write the window over time as a ROS 2 bag", NULL},
                            {"mcap-rate", "HZ", "maps a second in that bag; the default is 2", NULL},
                            {"footholds", "FILE.geojson", "write the planar regions that can carry a foot", NULL},
                            SAVE_FLAG,
                            RESUME_FLAG,
                            JSON_FLAG,
                            {0}},
    .input = NEEDS_INPUT,
    .run = run,
};
