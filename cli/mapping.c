/* Feeds frames to a mapping, and tells the user about its progress and its result. */
#include "mapping.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_BAG_RATE 2.0      /* maps a second */
#define BAG_PERIOD_TOLERANCE 1e-3 /* seconds, so that jitter in the stamps does not skip a map that is due */
#define SHOWN_AS_ZERO 5e-4        /* metres; a smaller error would be printed as -0.000 */

/* The bar is drawn once for each percent. Without a total, a count is shown instead. */
static bool show_progress(const char *work, size_t done, size_t total, void *context) {
    (void)context;
    static const char bar[] = "##############################";
    enum { WIDTH = sizeof bar - 1, FRAMES_BETWEEN_COUNTS = 100 };
    if (!total && done % FRAMES_BETWEEN_COUNTS == 0) fprintf(stderr, "\r%s: %zu frames\033[K", work, done);
    if (done > total) return true;
    if (done > 1 && 100 * done / total == 100 * (done - 1) / total) return true;
    int filled = (int)(WIDTH * done / total);
    fprintf(stderr, "\r%s [%.*s%*s] %zu of %zu frames\033[K", work, filled, bar, WIDTH - filled, "", done, total);
    return true;
}

relief_status recording_options(const arguments *args, relief_recording_options *options, relief_error *error) {
    *options = (relief_recording_options){.config_file = flag_text(args, "config"),
                                          .settings = args->settings,
                                          .setting_count = args->setting_count,
                                          .stops_early = flag_text(args, "until"),
                                          .stands_still = flag_text(args, "still"),
                                          .trusts_rig = flag_text(args, "trust-rig"),
                                          .ignores_poses = flag_text(args, "ignore-poses"),
                                          .refines = flag_text(args, "refine"),
                                          .on_progress = isatty(STDERR_FILENO) ? show_progress : NULL};
    TRY(flag_numbers(args, "until", 1, &options->until, error));
    return options->until >= 0 ? RELIEF_OK : REFUSE(error, "--until must be a number of seconds, 0 or more");
}

void print_notes(const char *lines) {
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        fprintf(stderr, "%s%.*s\n", *lines == ' ' ? "" : "relief: ", length, lines);
        lines += length;
        if (*lines) lines++;
    }
}

relief_status open_recording(const arguments *args, relief_recording **recording, relief_error *error) {
    relief_recording_options options;
    TRY(recording_options(args, &options, error));
    TRY(relief_recording_open(args->input, &options, recording, error));
    print_notes(relief_recording_describe(*recording).notes);
    return RELIEF_OK;
}

typedef struct bag_schedule {
    relief_map_bag *bag; /* NULL without --mcap */
    double rate;         /* maps a second */
    double written_time; /* of the last map in the bag */
    relief_pose newest;  /* of the last frame that was mapped */
} bag_schedule;

static relief_status write_map_to_bag(bag_schedule *schedule, relief_mapping *mapping, relief_error *error) {
    TRY(relief_map_bag_add(schedule->bag, relief_mapping_map(mapping), &schedule->newest, error));
    schedule->written_time = schedule->newest.time;
    return RELIEF_OK;
}

static relief_status add_each_frame(relief_mapping *mapping, frame_source source, bag_schedule *schedule,
                                    bool shows_progress, relief_error *error) {
    relief_mapping_expect_frames(mapping, source.expected_frames);
    for (size_t done = 1;; done++) {
        const relief_frame *frame;
        TRY(source.next(source.context, &frame, error));
        if (!frame) return RELIEF_OK;
        if (shows_progress) show_progress("mapping", done, source.expected_frames, NULL);
        TRY(relief_mapping_add(mapping, frame, error));
        schedule->newest = relief_frame_base_pose(frame);
        bool is_due = fabs(frame->pose.time - schedule->written_time) >= 1 / schedule->rate - BAG_PERIOD_TOLERANCE;
        if (schedule->bag && is_due) TRY(write_map_to_bag(schedule, mapping, error));
    }
}

relief_status add_frames(const arguments *args, relief_mapping *mapping, frame_source source, relief_map_bag *bag,
                         relief_error *error) {
    bag_schedule schedule = {.bag = bag, .rate = DEFAULT_BAG_RATE, .written_time = -INFINITY, .newest.time = -INFINITY};
    TRY(flag_numbers(args, "mcap-rate", 1, &schedule.rate, error));
    if (schedule.rate <= 0) return REFUSE(error, "--mcap-rate must be more than 0");
    bool on_terminal = isatty(STDERR_FILENO);
    relief_status status = add_each_frame(mapping, source, &schedule, on_terminal, error);
    if (on_terminal) fputs("\r\033[K", stderr); /* erases the progress bar */

    /* The bag ends with the final map, also when the recording was damaged. */
    bool lacks_final_map = bag && schedule.newest.time != schedule.written_time;
    if (lacks_final_map && (status == RELIEF_OK || status == RELIEF_BAD_INPUT || status == RELIEF_NO_RESULT))
        TRY(write_map_to_bag(&schedule, mapping, error));
    return status;
}

bool is_stream(const char *path) {
    struct stat info;
    return strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 || (stat(path, &info) == 0 && !S_ISREG(info.st_mode));
}

void save_after_failure(relief_mapping *mapping, const char *path) {
    bool keeps_older = access(path, F_OK) == 0 && !is_stream(path);
    char target[PATH_MAX + NAME_MAX];
    snprintf(target, sizeof target, "%s%s", path, keeps_older ? ".partial" : "");
    relief_error error;
    if (relief_mapping_save(mapping, target, &error) != RELIEF_OK)
        fprintf(stderr, "relief: %s\n", error.message);
    else if (keeps_older)
        fprintf(stderr, "relief: %s is left as it was; what was mapped is saved in %s\n", path, target);
}

relief_status check_rig(const arguments *args, const relief_mapping *mapping, relief_error *error) {
    if (flag_text(args, "trust-rig")) return RELIEF_OK;
    relief_status status = relief_mapping_check_rig(mapping, flag_text(args, "still"), error);
    if (status != RELIEF_OK) relief_error_append(error, " If all is right as it is, add --trust-rig.");
    return status;
}

relief_status write_mapping(const arguments *args, relief_mapping *mapping, const char *folder, relief_error *error) {
    /* The advice is made first, since nothing should fail once the folder has been replaced. */
    char *advice;
    TRY(relief_mapping_advise(mapping, &advice, error));
    relief_status status = relief_mapping_write(mapping, folder, error);
    if (status == RELIEF_OK) print_notes(advice);
    free(advice);
    TRY(status);
    const relief_mapping_totals *totals = relief_mapping_sum_up(mapping);
    const relief_rig *rig = relief_mapping_rig(mapping);
    bool is_cloud = args->input && relief_is_cloud_file(args->input);
    if (args->json) {
        char path[PATH_MAX + NAME_MAX];
        snprintf(path, sizeof path, "%s/summary.json", folder);
        return print_json(json_load_file(path, 0, NULL), error);
    }
    if (is_cloud)
        printf("Mapped %llu of %llu points, in cells of %g m.\n", (unsigned long long)totals->sensors[0].used,
               (unsigned long long)totals->sensors[0].returns, rig->config.map.resolution);
    else
        printf("Mapped %llu frames over %.1f s and %.1f m. The odometry's height was off by %+.3f m at the end.\n",
               (unsigned long long)totals->frames, totals->seconds, totals->metres,
               fabs(totals->height_error) < SHOWN_AS_ZERO ? 0 : totals->height_error);
    printf("Open %s/index.html, or look at %s/map.png\n", folder, folder);
    return RELIEF_OK;
}
