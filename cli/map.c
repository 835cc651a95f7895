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
} map_job;

static relief_status map_cloud(const arguments *args, map_job *job, relief_error *error) {
    static const char *const recording_flags[] = {"until", "save", "resume", "mcap"};
    for (int i = 0; i < LENGTH(recording_flags); i++)
        if (flag_text(args, recording_flags[i]))
            return REFUSE(error, "--%s is for recordings, and not for a single cloud", recording_flags[i]);

    /* The resolution stays NaN unless the user sets it. Only then may a sparse cloud get larger cells. */
    relief_recording_options options;
    relief_map_config config = relief_map_default_config();
    double default_resolution = config.map.resolution;
    config.map.resolution = NAN;
    TRY(recording_options(args, &options, error));
    TRY(relief_read_map_config(&options, &config, error));
    bool may_coarsen = isnan(config.map.resolution);
    if (may_coarsen) config.map.resolution = default_resolution;
    TRY(relief_mapping_of_cloud(args->input, &config, may_coarsen, &job->mapping, error));
    relief_mapping_set_title(job->mapping, title_of(args->input));
    return write_mapping(args, job->mapping, args->output, error);
}

static relief_status next_recorded_frame(void *recording, const relief_frame **frame, relief_error *error) {
    return relief_recording_next(recording, frame, error);
}

/* If the state was saved from this recording, this skips to the frame after the last one that it holds. Any other
 * recording is opened again, to be mapped from its start. */
static relief_status skip_mapped_frames(const arguments *args, map_job *job, size_t *skipped, relief_error *error) {
    double search_end = relief_mapping_sum_up(job->mapping)->last_time + MAX_REORDERING;
    for (size_t count = 1;; count++) {
        const relief_frame *frame;
        if (relief_recording_next(job->recording, &frame, NULL) != RELIEF_OK) break;
        if (!frame || frame->pose.time >= search_end) break;
        if (relief_mapping_ends_with(job->mapping, frame)) {
            fprintf(stderr, "relief: going on after the %zu frames that the saved map holds already\n", count);
            *skipped = count;
            return RELIEF_OK;
        }
    }
    relief_recording_options options;
    TRY(recording_options(args, &options, error));
    relief_recording_close(job->recording);
    return relief_recording_open(args->input, &options, &job->recording, error);
}

/* A damaged bag is mapped as far as it is whole, and the command still fails. */
static relief_status map_recording(const arguments *args, map_job *job, relief_error *error) {
    const char *resume = flag_text(args, "resume");
    const char *save = flag_text(args, "save");
    const char *mcap = flag_text(args, "mcap");
    TRY(open_recording(args, &job->recording, error));
    const relief_rig *rig = relief_recording_describe(job->recording).rig;
    TRY(resume ? relief_mapping_resume(resume, rig, &job->mapping, error)
               : relief_mapping_create(rig, &job->mapping, error));
    size_t skipped = 0;
    if (resume) TRY(skip_mapped_frames(args, job, &skipped, error));
    relief_recording_info info = relief_recording_describe(job->recording);
    relief_mapping_set_title(job->mapping, title_of(args->input));
    if (mcap) TRY(relief_map_bag_create(mcap, info.odometry_frame, &job->bag, error));

    relief_error failure;
    frame_source source = {next_recorded_frame, job->recording, info.frames > skipped ? info.frames - skipped : 0};
    relief_status status = add_frames(args, job->mapping, source, job->bag, &failure);
    info = relief_recording_describe(job->recording);
    if (status != RELIEF_OK && !info.is_partial) return FAIL(error, status, "%s", failure.message);
    if (info.frames_without_pose)
        fprintf(stderr, "relief: frames left out for lack of a pose at their time: %zu\n", info.frames_without_pose);
    if (save) TRY(relief_mapping_save(job->mapping, save, error));
    TRY(write_mapping(args, job->mapping, args->output, error));
    if (mcap) TRY(relief_map_bag_finish(job->bag, error));
    return status == RELIEF_OK ? RELIEF_OK : FAIL(error, status, "the map lacks what is damaged: %s", failure.message);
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
                            {"mcap", "FILE.mcap", "write the window over time as a ROS 2 bag", NULL},
                            {"mcap-rate", "HZ", "maps a second in that bag; the default is 2", NULL},
                            SAVE_FLAG,
                            RESUME_FLAG,
                            JSON_FLAG,
                            {0}},
    .input = NEEDS_INPUT,
    .run = run,
};
