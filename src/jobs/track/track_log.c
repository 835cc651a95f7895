/* A track's log: loading its readings and its truth, and saving it as a table, a picture or a web page. */
#include <math.h>
#include <relief/track_log.h>
#include <stdlib.h>
#include <string.h>

#include "files/output.h"
#include "formats/track_csv/track_csv.h"
#include "jobs/picture_file.h"
#include "view/track_picture.h"
#include "view/track_playback.h"

void relief_track_log_free(relief_track_log *log) {
    free(log->readings);
    free(log->estimates);
    free(log->truth);
    *log = (relief_track_log){0};
}

relief_status relief_track_log_create(size_t count, relief_track_log *log, relief_error *error) {
    *log = (relief_track_log){0};
    if (count < 1 || count > MAX_TRACK_READINGS)
        return REFUSE(error, "a log has %zu readings, but must have from 1 to %d", count, MAX_TRACK_READINGS);
    log->count = count;
    log->readings = calloc(count, sizeof *log->readings);
    log->estimates = calloc(count, sizeof *log->estimates);
    log->truth = calloc(count, sizeof *log->truth);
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

static relief_status create_from_rows(const reading_row *rows, size_t count, relief_track_log *log,
                                      relief_error *error) {
    TRY(relief_track_log_create(count, log, error));
    for (size_t i = 0; i < count; i++) {
        log->readings[i] = rows[i].reading;
        memcpy(log->truth[i], rows[i].truth, sizeof rows[i].truth);
    }
    return RELIEF_OK;
}

relief_status relief_track_log_read(const char *path, relief_angle_unit angles, relief_track_log *log,
                                    relief_error *error) {
    *log = (relief_track_log){0};
    buffer rows = {0};
    relief_status status = relief_read_reading_csv(path, angles, &rows, error);
    if (status == RELIEF_OK) status = create_from_rows(rows.data, rows.size / sizeof(reading_row), log, error);
    relief_buffer_free(&rows);
    return status;
}

typedef struct truth_interpolator {
    relief_track_log *log;
    size_t next_reading;
    size_t readings_with_truth;
    truth_row previous; /* NaN before the first row, so that earlier readings get no truth */
} truth_interpolator;

/* Gives a true position to each reading between the previous row and this one. */
static void interpolate_truth(const truth_row *row, void *context) {
    truth_interpolator *state = context;
    const relief_track_log *log = state->log;
    const truth_row *previous = &state->previous;
    while (state->next_reading < log->count && log->readings[state->next_reading].time <= row->time) {
        double seconds_before = row->time - log->readings[state->next_reading].time;
        double *truth = log->truth[state->next_reading];
        for (int axis = 0; axis < 2; axis++) {
            truth[axis] = row->position[axis];
            if (seconds_before > 0)
                truth[axis] +=
                    seconds_before / (row->time - previous->time) * (previous->position[axis] - row->position[axis]);
        }
        state->readings_with_truth += !isnan(truth[0]);
        state->next_reading++;
    }
    state->previous = *row;
}

relief_status relief_track_log_read_truth(const char *path, relief_track_log *log, relief_error *error) {
    truth_interpolator state = {.log = log, .previous = {NAN, {NAN, NAN}}};
    TRY(relief_read_truth_csv(path, interpolate_truth, &state, error));
    if (state.readings_with_truth) return RELIEF_OK;
    return REFUSE(error, "%s: no rows of the form t,x,y span the time of any reading", path);
}

static relief_status write_estimates(FILE *file, const void *context, relief_error *error) {
    (void)error;
    const relief_track_log *log = context;
    relief_write_estimate_csv(file, log->estimates, log->count);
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
