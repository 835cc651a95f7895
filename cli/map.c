/* relief map */
#include <stdio.h>
#include <unistd.h>

#include "cli.h"

static void show_progress(size_t done, size_t frames) {
    enum { WIDTH = 30 };
    if (done > frames || (done > 1 && 100 * done / frames == 100 * (done - 1) / frames)) return;
    int filled = (int)(WIDTH * done / frames);
    fprintf(stderr, "\rmapping [%.*s%*s] %zu of %zu frames", filled, "##############################", WIDTH - filled,
            "", done, frames);
}

static relief_status add_frames(relief_mapping *mapping, frame_source *next, void *source, size_t frames,
                                bool on_terminal, relief_error *error) {
    for (size_t done = 1;; done++) {
        const relief_frame *frame;
        TRY(next(source, &frame, error));
        if (!frame) return RELIEF_OK;
        TRY(relief_mapping_add(mapping, frame, error));
        if (on_terminal) show_progress(done, frames);
    }
}

static void print_outcome(const relief_rig *rig, const relief_mapping_totals *totals, const char *folder) {
    if (totals->windows_dropped)
        fprintf(stderr,
                "relief: the pose jumped by more than map.max_jump, so the window was dropped; summary.json says when "
                "(%llu in all)\n",
                (unsigned long long)totals->windows_dropped);
    for (int i = 0; i < rig->sensor_count; i++)
        if (totals->sensors[i].frames && !totals->sensors[i].used)
            fprintf(stderr, "relief: no return of %s was used; summary.json says why\n", rig->sensors[i].name);
    printf("Mapped %llu frames over %.1f s and %.1f m. The odometry's height was off by %+.3f m at the end.\nThe "
           "picture is %s/map.png\n",
           (unsigned long long)totals->frames, totals->seconds, totals->metres, totals->height_error, folder);
}

relief_status map_frames(const relief_rig *rig, frame_source *next, void *source, size_t frames, const char *folder,
                         relief_error *error) {
    relief_mapping *mapping;
    TRY(relief_mapping_create(rig, &mapping, error));
    bool on_terminal = isatty(STDERR_FILENO);
    relief_status status = add_frames(mapping, next, source, frames, on_terminal, error);
    if (status == RELIEF_OK) status = relief_mapping_write(mapping, folder, error);
    if (on_terminal) fputs("\r\033[K", stderr);
    if (status == RELIEF_OK) print_outcome(rig, relief_mapping_sum_up(mapping), folder);
    relief_mapping_destroy(mapping);
    return status;
}

relief_status open_recording(const arguments *given, relief_recording **recording, relief_error *error) {
    relief_recording_options options = {.config_file = flag_text(given, "config"),
                                        .settings = given->settings,
                                        .setting_count = given->setting_count,
                                        .stops_early = flag_text(given, "until")};
    TRY(flag_numbers(given, "until", 1, &options.until, error));
    if (options.until < 0) return REFUSE(error, "--until must be a number of seconds, 0 or more");
    return relief_recording_open(given->input, &options, recording, error);
}

static relief_status next_recorded(void *recording, const relief_frame **frame, relief_error *error) {
    return relief_recording_next(recording, frame, error);
}

static relief_status run(const arguments *given, relief_error *error) {
    if (!given->output) return REFUSE(error, "relief map needs a folder to write: -o DIR");
    relief_recording *recording;
    TRY(open_recording(given, &recording, error));
    relief_recording_info info = relief_recording_describe(recording);
    if (info.frames_without_pose)
        fprintf(stderr, "relief: frames left out for lack of a pose at their time: %zu\n", info.frames_without_pose);
    relief_status status = map_frames(info.rig, next_recorded, recording, info.frames, given->output, error);
    relief_recording_close(recording);
    return status;
}

const command map_command = {
    .name = "map",
    .summary = "Map a recording folder to terrain layers and a picture",
    .usage = "INPUT -o DIR [flags]",
    .example = "relief map my_drive -o out --set robot.max_step=0.15",
    .flags = (const flag[]){FOLDER_FLAG, RECORDING_FLAGS, {0}},
    .input = NEEDS_INPUT,
    .run = run,
};
