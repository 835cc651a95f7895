/* A track's log: its memory, filling in its estimates, and saving it as a table, a picture or a web page. */
#include <math.h>
#include <relief/track_log.h>
#include <stdlib.h>

#include "base/large_memory.h"
#include "files/output.h"
#include "formats/track_csv/track_csv.h"
#include "jobs/picture_file.h"
#include "view/track_picture.h"
#include "view/track_playback.h"

void relief_track_log_free(relief_track_log *log) {
    free(log->readings);
    free(log->estimates);
    free(log->truth);
    free(log->targets);
    free(log->file_order);
    *log = (relief_track_log){0};
}

relief_status relief_track_log_create(size_t count, relief_track_log *log, relief_error *error) {
    *log = (relief_track_log){0};
    if (count < 1 || count > MAX_TRACK_READINGS)
        return REFUSE(error, "a log has %zu readings, but must have from 1 to %d", count, MAX_TRACK_READINGS);
    log->count = count;
    log->readings = calloc_large(count, sizeof *log->readings);
    log->estimates = calloc_large(count, sizeof *log->estimates);
    log->truth = calloc_large(count, sizeof *log->truth);
    if (!log->readings || !log->estimates || !log->truth) {
        relief_track_log_free(log);
        return OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < count; i++) {
        log->truth[i][0] = NAN;
        log->truth[i][1] = NAN;
    }
    return RELIEF_OK;
}

relief_status relief_track_log_estimate(const relief_track_config *config, bool smooth, relief_track_log *log,
                                        relief_error *error) {
    for (size_t i = 0; i < relief_track_log_tracks(log); i++) {
        relief_track_log track = relief_track_log_track(log, i);
        if (smooth)
            TRY(relief_track_smooth(config, track.readings, track.count, track.estimates, error));
        else
            TRY(relief_track_filter(config, track.readings, track.count, track.estimates, error));
    }
    return RELIEF_OK;
}

/* Finds the target that owns a reading, for bsearch. */
static int compare_with_target(const void *reading, const void *element) {
    size_t index = *(const size_t *)reading;
    const relief_track_target *target = element;
    return (index >= target->first + target->count) - (index < target->first);
}

static relief_status write_estimates(FILE *file, const void *context, relief_error *error) {
    (void)error;
    const relief_track_log *log = context;
    relief_write_estimate_header(file, log->target_count > 0);
    for (size_t row = 0; row < log->count; row++) {
        size_t index = log->file_order ? log->file_order[row] : row;
        const relief_track_target *target = NULL;
        if (log->target_count)
            target = bsearch(&index, log->targets, log->target_count, sizeof *target, compare_with_target);
        relief_write_estimate_row(file, &log->estimates[index], target ? target->id : NULL);
    }
    return RELIEF_OK;
}

relief_status relief_track_log_save(const relief_track_log *log, const char *path, relief_error *error) {
    return relief_write_file(path, write_estimates, log, error);
}

typedef struct titled_log {
    const relief_track_log *log;
    const char *title;
} titled_log;

static relief_status write_picture(FILE *file, const void *context, relief_error *error) {
    const titled_log *track = context;
    plot picture;
    TRY(relief_draw_track(track->log, track->title, &picture, error));
    return relief_finish_plot(&picture, file, error);
}

relief_status relief_track_log_save_picture(const relief_track_log *log, const char *title, const char *path,
                                            relief_error *error) {
    return relief_write_file(path, write_picture, &(titled_log){log, title}, error);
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
