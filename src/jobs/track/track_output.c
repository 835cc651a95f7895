/* A track as CSV, as a picture and as a web page. */
#include <stdlib.h>

#include "files/folder.h"
#include "jobs/picture_file.h"
#include "view/track_picture.h"
#include "view/track_playback.h"

static relief_status write_rows(FILE *file, const void *context, relief_error *error) {
    const relief_track_log *log = context;
    (void)error;
    fputs("t,x,y,vx,vy,var_x,cov_xy,var_y\n", file);
    for (const relief_estimate *e = log->estimates; e < log->estimates + log->count; e++) {
        /* The time comes back as it was given, so that rows can be joined on it. */
        char time[32];
        for (int digits = 15; digits <= 17; digits++)
            if (snprintf(time, sizeof time, "%.*g", digits, e->time), strtod(time, NULL) == e->time) break;
        fprintf(file, "%s,%.15g,%.15g,%.15g,%.15g,%.15g,%.15g,%.15g\n", time, e->x, e->y, e->vx, e->vy,
                e->covariance[0][0], e->covariance[0][1], e->covariance[1][1]);
    }
    return RELIEF_OK;
}

relief_status relief_track_log_save(const relief_track_log *log, const char *path, relief_error *error) {
    return relief_write_file(path, write_rows, log, error);
}

static relief_status write_picture(FILE *file, const void *picture, relief_error *error) {
    return relief_write_canvas(picture, file, error);
}

relief_status relief_track_log_save_picture(const relief_track_log *log, const char *title, const char *path,
                                            relief_error *error) {
    USE_C_LOCALE;
    plot p;
    TRY(relief_draw_track(log, title, &p, error));
    relief_status status = relief_write_file(path, write_picture, &p.canvas, error);
    relief_plot_free(&p);
    return status;
}

relief_status relief_track_log_save_page(const relief_track_log *log, const char *title, const char *path,
                                         relief_error *error) {
    relief_playback *playback;
    TRY(relief_playback_create("Track", title, &playback, error));
    relief_play_track(log, playback);
    relief_status status = relief_playback_save(playback, path, error);
    relief_playback_destroy(playback);
    return status;
}
