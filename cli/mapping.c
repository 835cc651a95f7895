/* What the subcommands that map share: opening the input, the progress bar, and the outcome. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

#define BAG_RATE 2.0 /* maps a second */

relief_status recording_options(const arguments *given, relief_recording_options *options, relief_error *error) {
    *options = (relief_recording_options){.config_file = flag_text(given, "config"),
                                          .settings = given->settings,
                                          .setting_count = given->setting_count,
                                          .stops_early = flag_text(given, "until"),
                                          .stands_still = flag_text(given, "still")};
    TRY(flag_numbers(given, "until", 1, &options->until, error));
    return options->until >= 0 ? RELIEF_OK : REFUSE(error, "--until must be a number of seconds, 0 or more");
}

void print_notes(const char *lines) {
    for (int length; *lines; lines += length + (lines[length] != '\0'))
        length = (int)strcspn(lines, "\n"), fprintf(stderr, "relief: %.*s\n", length, lines);
}

relief_status open_recording(const arguments *given, relief_recording **recording, relief_error *error) {
    relief_recording_options options;
    TRY(recording_options(given, &options, error));
    TRY(relief_recording_open(given->input, &options, recording, error));
    print_notes(relief_recording_describe(*recording).notes);
    return RELIEF_OK;
}

static void show_progress(size_t done, size_t frames) {
    enum { WIDTH = 30, UNCOUNTED_STEP = 100 };
    if (!frames && done % UNCOUNTED_STEP == 0) fprintf(stderr, "\rmapping: %zu frames", done);
    if (done > frames || (done > 1 && 100 * done / frames == 100 * (done - 1) / frames)) return;
    int filled = (int)(WIDTH * done / frames);
    fprintf(stderr, "\rmapping [%.*s%*s] %zu of %zu frames", filled, "##############################", WIDTH - filled,
            "", done, frames);
}

relief_status add_frames(const arguments *given, relief_mapping *mapping, frame_source *next, void *source,
                         size_t frames, relief_map_bag *bag, relief_error *error) {
    double rate = BAG_RATE, written = -INFINITY;
    TRY(flag_numbers(given, "mcap-rate", 1, &rate, error));
    if (rate <= 0) return REFUSE(error, "--mcap-rate must be more than 0");
    bool on_terminal = isatty(STDERR_FILENO);
    relief_pose newest = {.time = -INFINITY};
    relief_status status;
    const relief_frame *frame;
    for (size_t done = 1; (status = next(source, &frame, error)) == RELIEF_OK && frame; done++) {
        if (on_terminal) show_progress(done, frames);
        if ((status = relief_mapping_add(mapping, frame, error)) != RELIEF_OK) break;
        newest = frame->pose;
        if (!bag || fabs(newest.time - written) < 1 / rate - 1e-3) continue;
        if ((status = relief_map_bag_add(bag, relief_mapping_map(mapping), &newest, error)) != RELIEF_OK) break;
        written = newest.time;
    }
    if (on_terminal) fputs("\r\033[K", stderr);
    if (bag && newest.time != written && (status == RELIEF_OK || status == RELIEF_BAD_INPUT))
        TRY(relief_map_bag_add(bag, relief_mapping_map(mapping), &newest, error));
    return status;
}

static void print_warnings(const relief_rig *rig, const relief_mapping_totals *totals) {
    if (totals->windows_dropped)
        fprintf(stderr,
                "relief: the pose jumped by more than map.max_jump, so the window was dropped; summary.json says when "
                "(%llu in all)\n",
                (unsigned long long)totals->windows_dropped);
    for (int i = 0; i < rig->sensor_count; i++)
        if (!totals->sensors[i].frames && totals->frames)
            fprintf(stderr, "relief: no frame of %s was mapped; are its stamps on the poses' clock?\n",
                    rig->sensors[i].name);
        else if (totals->sensors[i].frames && !totals->sensors[i].used)
            fprintf(stderr, "relief: no return of %s was used; summary.json says why\n", rig->sensors[i].name);
}

relief_status write_mapping(const arguments *given, relief_mapping *mapping, const char *folder, relief_error *error) {
    TRY(relief_mapping_write(mapping, folder, error));
    const relief_mapping_totals *totals = relief_mapping_sum_up(mapping);
    const relief_rig *rig = relief_mapping_rig(mapping);
    print_warnings(rig, totals);
    bool is_cloud = given->input && relief_is_cloud_file(given->input);
    if (is_cloud && rig->config.map.resolution >= 1)
        fputs("relief: cells this large turn bumps into steps; for a coarse route, raise robot.max_step and "
              "robot.max_roughness\n",
              stderr);
    if (given->json) {
        char path[PATH_MAX + 16];
        snprintf(path, sizeof path, "%s/summary.json", folder);
        return print_json(json_load_file(path, 0, NULL), error);
    }
    if (is_cloud)
        printf("Mapped %llu of %llu points, in cells of %g m.\n", (unsigned long long)totals->sensors->used,
               (unsigned long long)totals->sensors->returns, rig->config.map.resolution);
    else
        printf("Mapped %llu frames over %.1f s and %.1f m. The odometry's height was off by %+.3f m at the end.\n",
               (unsigned long long)totals->frames, totals->seconds, totals->metres,
               fabs(totals->height_error) < 5e-4 ? 0 : totals->height_error);
    printf("Open %s/index.html, or look at %s/map.png\n", folder, folder);
    return RELIEF_OK;
}
