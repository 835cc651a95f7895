#include <relief/drive_log.h>

#include "base/portable.h"
#include "files/folder.h"
#include "jobs/picture_file.h"

#define OUTLINE_EVERY 2.0 /* seconds */
#define SHOWN_AROUND 7.0  /* metres */

static relief_status write_trajectory(FILE *file, const relief_drive_log *log, relief_error *error) {
    static const char *const modes[] = {"driving", "arrived", "missed", "unsafe", "idle"};
    fputs("t,x,y,yaw,speed,steering,roll,pitch,load_transfer,mode\n", file);
    for (const relief_drive_sample *s = log->samples; s < log->samples + log->count; s++) {
        if ((unsigned)s->mode >= (unsigned)LENGTH(modes)) return REFUSE(error, "a sample's mode is %d", s->mode);
        fprintf(file, "%.3f,%.4f,%.4f,%.5f,%.4f,%.5f,%.5f,%.5f,%.3f,%s\n", s->state.time, s->state.at.x, s->state.at.y,
                remainder(s->state.at.yaw, 2 * PI), s->state.speed, s->state.steering, s->roll, s->pitch,
                s->load_transfer, modes[s->mode]);
    }
    return RELIEF_OK;
}

static relief_status write_picture(FILE *file, const relief_drive_log *log, relief_error *error) {
    const relief_drive_sample *first = log->samples, *last = first + log->count - 1;
    plot_bounds bounds = {0};
    relief_bounds_add(&bounds, log->goal.x, log->goal.y, SHOWN_AROUND);
    for (const relief_drive_sample *s = first; s <= last; s++)
        relief_bounds_add(&bounds, s->state.at.x, s->state.at.y, SHOWN_AROUND);
    plot p;
    TRY(relief_plot_begin(&p, bounds, log->title, error));
    relief_plot_costs(&p, &log->cost);

    colour walker = relief_series_colour(1);
    relief_plot_path(&p, first->walker, sizeof *first, log->count, 2, walker);
    relief_plot_path(&p, &first->state.at.x, sizeof *first, log->count, 2, ROUTE);
    double due = first->state.time;
    for (const relief_drive_sample *s = first; s <= last; s++) {
        if (s->state.time < due && s < last) continue;
        due += OUTLINE_EVERY;
        relief_plot_vehicle(&p, s->state.at, log->footprint[0], log->footprint[1], 1, INK);
        relief_plot_mark(&p, s->walker[0], s->walker[1], MARK_DOT, 7, walker);
    }
    relief_plot_mark(&p, log->goal.x, log->goal.y, MARK_CROSS, 12, INK);
    relief_plot_key(&p, MARK_LINE, ROUTE, "rover, every 2 s");
    if (!isnan(first->walker[0])) relief_plot_key(&p, MARK_DOT, walker, "walker, every 2 s");
    relief_plot_key(&p, MARK_CROSS, INK, "goal");
    return relief_finish_plot(&p, file, error);
}

static relief_status write_files(const relief_drive_log *log, output_folder *out, relief_error *error) {
    TRY(relief_folder_start_file(out, "trajectory.csv", error));
    TRY(relief_folder_end_file(out, write_trajectory(out->file, log, error), error));
    TRY(relief_folder_start_file(out, "drive.png", error));
    TRY(relief_folder_end_file(out, write_picture(out->file, log, error), error));
    TRY(relief_folder_start_file(out, "summary.json", error));
    fprintf(out->file, "%s\n", log->summary);
    TRY(relief_folder_end_file(out, RELIEF_OK, error));
    TRY(relief_folder_start_file(out, "index.html", error));
    TRY(relief_folder_end_file(out, relief_playback_write(log->playback, out->file, error), error));
    return relief_folder_commit(out, error);
}

relief_status relief_drive_log_write(const relief_drive_log *log, const char *folder, relief_error *error) {
    if (log->count == 0 || !log->title || !log->summary || !log->playback || !log->cost.values)
        return REFUSE(error, "a drive's log needs samples, a title, a map, a summary and a playback");
    output_folder out;
    TRY(relief_folder_begin(&out, folder, error));
    relief_status status = write_files(log, &out, error);
    relief_folder_end(&out);
    return status;
}
