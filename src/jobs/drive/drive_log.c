/* Writes the folder of a drive: its trajectory, picture, summary and playback. */
#include <relief/drive_log.h>

#include "base/placement.h"
#include "base/portable.h"
#include "files/output.h"
#include "formats/motion_csv/motion_csv.h"
#include "jobs/picture_file.h"

#define OUTLINE_PERIOD 2.0 /* seconds between the rover's outlines, as the legend says */
#define PICTURE_MARGIN 7.0 /* metres around the route, to show the hazards beside it */

static relief_status write_trajectory(FILE *file, const void *context, relief_error *error) {
    const relief_drive_log *log = context;
    return relief_write_drive_csv(file, log->samples, log->count, error);
}

static relief_status write_picture(FILE *file, const void *context, relief_error *error) {
    const relief_drive_log *log = context;
    const relief_drive_sample *first = log->samples;
    const relief_drive_sample *last = first + log->count - 1;
    plot_bounds bounds = {0};
    relief_bounds_add(&bounds, log->goal.x, log->goal.y, PICTURE_MARGIN);
    for (const relief_drive_sample *sample = first; sample <= last; sample++)
        relief_bounds_add(&bounds, sample->state.at.x, sample->state.at.y, PICTURE_MARGIN);
    plot picture;
    TRY(relief_plot_begin(&picture, bounds, log->title, error));
    relief_plot_costs(&picture, &log->cost);

    colour walker = relief_series_colour(1);
    relief_plot_path(&picture, first->walker, sizeof *first, log->count, 2, walker);
    relief_plot_path(&picture, &first->state.at.x, sizeof *first, log->count, 2, ROUTE);
    double next_outline = first->state.time;
    for (const relief_drive_sample *sample = first; sample <= last; sample++) {
        if (sample->state.time < next_outline && sample < last) continue;
        next_outline += OUTLINE_PERIOD;
        relief_plot_vehicle(&picture, placement_ahead(sample->state.at, log->footprint_offset), log->footprint[0],
                            log->footprint[1], 1, INK);
        relief_plot_mark(&picture, sample->walker[0], sample->walker[1], MARK_DOT, 7, walker);
    }
    relief_plot_mark(&picture, log->goal.x, log->goal.y, MARK_CROSS, 12, INK);
    relief_plot_key(&picture, MARK_LINE, ROUTE, "rover, every 2 s");
    if (!isnan(first->walker[0])) relief_plot_key(&picture, MARK_DOT, walker, "walker, every 2 s");
    relief_plot_key(&picture, MARK_CROSS, INK, "goal");
    return relief_finish_plot(&picture, file, error);
}

static relief_status write_summary(FILE *file, const void *summary, relief_error *error) {
    (void)error;
    fprintf(file, "%s\n", (const char *)summary);
    return RELIEF_OK;
}

static relief_status write_page(FILE *file, const void *playback, relief_error *error) {
    return relief_playback_write(playback, file, error);
}

relief_status relief_drive_log_write(const relief_drive_log *log, const char *folder, relief_error *error) {
    if (log->count == 0 || !log->title || !log->summary || !log->playback || !log->cost.values)
        return REFUSE(error, "a drive's log needs samples, a title, a map, a summary and a playback");
    const output_file files[] = {
        {"trajectory.csv", write_trajectory, log},
        {"drive.png", write_picture, log},
        {"summary.json", write_summary, log->summary},
        {"index.html", write_page, log->playback},
    };
    return relief_write_folder(folder, files, LENGTH(files), error);
}
