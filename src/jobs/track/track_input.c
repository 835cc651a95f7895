/* Loads a track's log: its readings, grouped by target, and their true positions. */
#include <math.h>
#include <relief/track_log.h>
#include <stdlib.h>
#include <string.h>

#include "formats/track_csv/track_csv.h"

/* Some sensors write a large code, such as 9999, for no return. A repeated range that is more than this many times
 * every other range of its target is taken for one, because a target cannot get there and back without being seen
 * between. */
#define NO_RETURN_CODE_RATIO 2

/* Reserves a run of readings for each target. Their counts stay 0 until the rows are placed. */
static relief_status create_targets(const target_ids *ids, relief_track_log *log, relief_error *error) {
    log->target_count = target_id_count(ids);
    log->targets = calloc(log->target_count, sizeof *log->targets);
    log->file_order = calloc(log->count, sizeof *log->file_order);
    if (!log->targets || !log->file_order) return OUT_OF_MEMORY(error);
    size_t first = 0;
    for (size_t i = 0; i < log->target_count; i++) {
        snprintf(log->targets[i].id, sizeof log->targets[i].id, "%s", target_id_at(ids, i)->name);
        log->targets[i].first = first;
        first += target_id_at(ids, i)->rows;
    }
    return RELIEF_OK;
}

static relief_status create_from_table(const track_table *table, relief_track_log *log, relief_error *error) {
    TRY(relief_track_log_create(track_row_count(table), log, error));
    log->no_returns = table->no_returns;
    if (target_id_count(&table->ids)) TRY(create_targets(&table->ids, log, error));
    const track_row *rows = table->rows.data;
    for (size_t row = 0; row < log->count; row++) {
        size_t index = row;
        if (log->targets) {
            relief_track_target *target = &log->targets[rows[row].target];
            index = target->first + target->count;
            target->count++;
            log->file_order[row] = index;
        }
        log->readings[index] = rows[row].reading;
        memcpy(log->truth[index], rows[row].truth, sizeof rows[row].truth);
    }
    return RELIEF_OK;
}

/* Such codes agree with each other, so a run of them would take the track over. */
static relief_status check_for_no_return_code(const char *path, relief_track_log track, relief_error *error) {
    double largest = 0;
    for (size_t i = 0; i < track.count; i++)
        largest = fmax(largest, track.readings[i].range);
    size_t repeats = 0;
    double second = 0;
    for (size_t i = 0; i < track.count; i++) {
        if (track.readings[i].range == largest)
            repeats++;
        else
            second = fmax(second, track.readings[i].range);
    }
    if (repeats < 2 || repeats == track.count || largest <= NO_RETURN_CODE_RATIO * second) return RELIEF_OK;
    return REFUSE(error,
                  "%s: %zu rows have a range of exactly %g m, while the others reach only %g m; if that means no "
                  "return, write 0 there",
                  path, repeats, largest, second);
}

relief_status relief_track_log_read(const char *path, relief_angle_unit angles, relief_track_log *log,
                                    relief_error *error) {
    *log = (relief_track_log){0};
    track_table table = {0};
    relief_status status = relief_read_reading_csv(path, angles, &table, error);
    if (status == RELIEF_OK) status = create_from_table(&table, log, error);
    relief_track_table_free(&table);
    for (size_t i = 0; status == RELIEF_OK && i < relief_track_log_tracks(log); i++)
        status = check_for_no_return_code(path, relief_track_log_track(log, i), error);
    if (status != RELIEF_OK) relief_track_log_free(log);
    return status;
}

/* How far one track has got through the rows of the truth. */
typedef struct truth_cursor {
    relief_track_log track; /* has no readings if the log lacks this target */
    size_t next_reading;
    const track_row *previous; /* NULL before the first row */
} truth_cursor;

/* Gives a true position to each reading between the previous row and this one, and returns how many got one. */
static size_t interpolate_truth(truth_cursor *cursor, const track_row *row) {
    const relief_track_log *track = &cursor->track;
    const track_row *previous = cursor->previous;
    size_t filled = 0;
    for (; cursor->next_reading < track->count; cursor->next_reading++) {
        double seconds_before = row->reading.time - track->readings[cursor->next_reading].time;
        if (seconds_before < 0) break;
        double *truth = track->truth[cursor->next_reading];
        for (int axis = 0; axis < 2; axis++) {
            if (seconds_before == 0)
                truth[axis] = row->truth[axis];
            else if (!previous)
                truth[axis] = NAN;
            else
                truth[axis] = row->truth[axis] + seconds_before / (row->reading.time - previous->reading.time) *
                                                     (previous->truth[axis] - row->truth[axis]);
        }
        filled += !isnan(truth[0]);
    }
    cursor->previous = row;
    return filled;
}

static relief_status apply_truth(const track_table *table, relief_track_log *log, relief_error *error) {
    size_t ids = target_id_count(&table->ids);
    bool matches_by_id = ids && log->target_count;
    if (!matches_by_id && log->target_count > 1)
        return REFUSE(error, "the readings are of %zu targets, so the truth needs an id column too", log->target_count);
    if (!matches_by_id && ids > 1)
        return REFUSE(error, "it holds %zu targets, but the readings have no id column to choose one", ids);

    /* There is one cursor for each target of the truth. */
    truth_cursor *cursors = calloc(ids + 1, sizeof *cursors);
    if (!cursors) return OUT_OF_MEMORY(error);
    if (!matches_by_id) cursors[0].track = relief_track_log_track(log, 0);
    for (size_t i = 0; matches_by_id && i < log->target_count; i++) {
        const target_id *target = relief_target_ids_find(&table->ids, log->targets[i].id);
        if (target) cursors[target->index].track = relief_track_log_track(log, i);
    }
    const track_row *rows = table->rows.data;
    size_t filled = 0;
    for (size_t i = 0; i < track_row_count(table); i++)
        filled += interpolate_truth(&cursors[rows[i].target], &rows[i]);
    free(cursors);
    if (filled) return RELIEF_OK;
    return REFUSE(error, "no rows of the form t,x,y span the time of any reading%s",
                  matches_by_id ? " with their id" : "");
}

relief_status relief_track_log_read_truth(const char *path, relief_track_log *log, relief_error *error) {
    track_table table = {0};
    relief_status status = relief_read_truth_csv(path, &table, error);
    if (status == RELIEF_OK) {
        status = apply_truth(&table, log, error);
        if (status != RELIEF_OK) relief_error_prefix(error, "%s", path);
    }
    relief_track_table_free(&table);
    return status;
}
