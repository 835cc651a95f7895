/* relief map */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"

#define MOST_DISORDER 10.0 /* seconds by which a bag's frame may come before an older one */

typedef struct job {
    relief_recording *recording;
    relief_mapping *mapping;
    relief_map_bag *bag;
} job;

static relief_status map_cloud(const arguments *given, job *j, relief_error *error) {
    for (const char *const *name = (const char *[]){"until", "save", "resume", "mcap", NULL}; *name; name++)
        if (flag_text(given, *name)) return REFUSE(error, "--%s is for recordings, and not for a single cloud", *name);
    relief_recording_options options;
    relief_map_config config = relief_map_default_config();
    double usual = config.map.resolution;
    config.map.resolution = NAN;
    TRY(recording_options(given, &options, error));
    TRY(relief_read_map_config(&options, &config, error));
    bool may_coarsen = isnan(config.map.resolution);
    if (may_coarsen) config.map.resolution = usual;
    TRY(relief_mapping_of_cloud(given->input, &config, may_coarsen, &j->mapping, error));
    relief_mapping_set_title(j->mapping, title_of(given->input));
    return write_mapping(given, j->mapping, given->output, error);
}

static relief_status next_recorded(void *recording, const relief_frame **frame, relief_error *error) {
    return relief_recording_next(recording, frame, error);
}

/* The recording that was saved from goes on after the frame at which it stopped. Any other is mapped from its start. */
static relief_status pass_mapped_frames(const arguments *given, job *j, size_t *passed, relief_error *error) {
    double latest = relief_mapping_sum_up(j->mapping)->last_time + MOST_DISORDER;
    const relief_frame *frame;
    size_t read = 1;
    for (; relief_recording_next(j->recording, &frame, NULL) == RELIEF_OK && frame && frame->pose.time < latest; read++)
        if (relief_mapping_ends_with(j->mapping, frame)) {
            fprintf(stderr, "relief: going on after the %zu frames that the saved map holds already\n", read);
            return *passed = read, RELIEF_OK;
        }
    relief_recording_options options;
    TRY(recording_options(given, &options, error));
    relief_recording_close(j->recording);
    return relief_recording_open(given->input, &options, &j->recording, error);
}

/* A damaged bag is mapped as far as it is whole, and still fails. */
static relief_status map_recording(const arguments *given, job *j, relief_error *error) {
    const char *resume = flag_text(given, "resume"), *save = flag_text(given, "save"), *mcap = flag_text(given, "mcap");
    TRY(open_recording(given, &j->recording, error));
    const relief_rig *rig = relief_recording_describe(j->recording).rig;
    TRY(resume ? relief_mapping_resume(resume, rig, &j->mapping, error)
               : relief_mapping_create(rig, &j->mapping, error));
    size_t passed = 0;
    if (resume) TRY(pass_mapped_frames(given, j, &passed, error));
    relief_recording_info info = relief_recording_describe(j->recording);
    relief_mapping_set_title(j->mapping, title_of(given->input));
    if (mcap) TRY(relief_map_bag_create(mcap, info.odometry_frame, &j->bag, error));

    relief_error damage;
    size_t left = info.frames > passed ? info.frames - passed : 0;
    relief_status status = add_frames(given, j->mapping, next_recorded, j->recording, left, j->bag, &damage);
    info = relief_recording_describe(j->recording);
    if (status != RELIEF_OK && !info.is_partial) return FAIL(error, status, "%s", damage.message);
    if (info.frames_without_pose)
        fprintf(stderr, "relief: frames left out for lack of a pose at their time: %zu\n", info.frames_without_pose);
    if (save) TRY(relief_mapping_save(j->mapping, save, error));
    TRY(write_mapping(given, j->mapping, given->output, error));
    if (mcap) TRY(relief_map_bag_finish(j->bag, error));
    return status == RELIEF_OK ? RELIEF_OK : FAIL(error, status, "the map lacks what is damaged: %s", damage.message);
}

static relief_status run(const arguments *given, relief_error *error) {
    if (!given->output) return REFUSE(error, "relief map needs a folder to write: -o DIR");
    job j = {0};
    relief_status status = (relief_is_cloud_file(given->input) ? map_cloud : map_recording)(given, &j, error);
    relief_map_bag_destroy(j.bag), relief_mapping_destroy(j.mapping), relief_recording_close(j.recording);
    return status;
}

const command map_command = {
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
