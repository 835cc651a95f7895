/* Steps many EKF tracks at once. Ordinary readings take the vectorised fast path. For each of the few others, the track
 * is copied into a scalar tracker, stepped there, and copied back. */
#include <stdlib.h>

#include "track/tracker.h"

enum { MAX_TRACKS = 1 << 24 }; /* they take about 6 GB */

/* What a tracker needs to continue a tentative track. */
typedef struct tentative_track {
    gaussian state;
    size_t age;
} tentative_track;

struct relief_track_batch {
    size_t tracks;
    double time; /* of the last sweep */
    track_block *blocks;
    tentative_track *tentatives; /* one for each track */
    relief_tracker scalar;       /* steps the readings that the fast path cannot */
};

void relief_track_batch_destroy(relief_track_batch *batch) {
    if (!batch) return;
    free(batch->blocks);
    free(batch->tentatives);
    free(batch);
}

relief_status relief_track_batch_create(const relief_track_config *config, size_t tracks, relief_track_batch **batch,
                                        relief_error *error) {
    *batch = NULL;
    relief_tracker scalar;
    TRY(relief_tracker_init(&scalar, config, error));
    if (config->model != RELIEF_TRACK_EKF) return REFUSE(error, "a batch steps only the model ekf");
    if (tracks < 1 || tracks > MAX_TRACKS)
        return REFUSE(error, "a batch has %zu tracks, but must have from 1 to %d", tracks, MAX_TRACKS);

    size_t blocks = (tracks + LANES - 1) / LANES;
    relief_track_batch *created = malloc(sizeof *created);
    if (!created) return OUT_OF_MEMORY(error);
    *created = (relief_track_batch){.tracks = tracks, .time = -INFINITY, .scalar = scalar};
    created->blocks = aligned_alloc(_Alignof(track_block), blocks * sizeof *created->blocks);
    created->tentatives = calloc(tracks, sizeof *created->tentatives);
    if (!created->blocks || !created->tentatives) {
        relief_track_batch_destroy(created);
        return OUT_OF_MEMORY(error);
    }
    memset(created->blocks, 0, blocks * sizeof *created->blocks);
    for (size_t i = 0; i < blocks * LANES; i++)
        created->blocks[i / LANES].time[i % LANES] = NAN;
    *batch = created;
    return RELIEF_OK;
}

/* A time of NaN marks a track that has not started. */
static void set_single_mode(belief *track, double time, gaussian state) {
    track->time = time;
    track->modes = !isnan(time);
    track->weights[0] = 1;
    track->states[0] = state;
}

static void step_scalar(relief_track_batch *batch, size_t track, const relief_reading *reading) {
    track_block *block = &batch->blocks[track / LANES];
    int lane = (int)(track % LANES);
    tentative_track *tentative = &batch->tentatives[track];
    relief_tracker *tracker = &batch->scalar;

    set_single_mode(&tracker->track, block->time[lane], read_lane(block, lane));
    tracker->outliers = (size_t)block->outliers[lane];
    if (tracker->outliers) {
        set_single_mode(&tracker->tentative, block->time[lane], tentative->state);
        tracker->tentative.age = tentative->age;
    }

    block->use[lane] = relief_tracker_step(tracker, reading);

    block->time[lane] = reading->time;
    block->outliers[lane] = (double)tracker->outliers;
    write_lane_if(true, block, lane, tracker->track.states);
    if (tracker->outliers) *tentative = (tentative_track){tracker->tentative.states[0], tracker->tentative.age};
}

static relief_status check_sweep(const relief_track_batch *batch, const relief_sweep *sweep, relief_error *error) {
    relief_reading reading = reading_of(sweep, 0, 0);
    TRY(relief_reading_check(&reading, batch->time, error));
    if (batch->scalar.stages->all_valid(sweep, batch->tracks)) return RELIEF_OK;
    for (size_t i = 0; i < batch->tracks; i++) {
        reading = reading_of(sweep, sweep->ranges[i], sweep->bearings[i]);
        if (!isnan(reading.range)) TRY_AT(relief_reading_check(&reading, batch->time, error), error, "track %zu", i);
    }
    return RELIEF_OK;
}

/* Steps the block that begins with track `first`. `readings` holds one reading for each of its lanes. */
static void step_block(relief_track_batch *batch, size_t first, const relief_sweep *readings) {
    track_block *block = &batch->blocks[first / LANES];
    bool any_left = batch->scalar.stages->step_block(block, &batch->scalar.params, readings);
    for (int lane = 0; any_left && lane < LANES; lane++) {
        if (block->use[lane] != RELIEF_READING_WILD) continue;
        relief_reading reading = reading_of(readings, readings->ranges[lane], readings->bearings[lane]);
        step_scalar(batch, first + lane, &reading);
    }
}

relief_status relief_track_batch_add(relief_track_batch *batch, const relief_sweep *sweep, relief_error *error) {
    TRY(check_sweep(batch, sweep, error));
    batch->time = sweep->time;
    double padded_ranges[LANES];
    double padded_bearings[LANES];
    for (size_t first = 0; first < batch->tracks; first += LANES) {
        relief_sweep part = *sweep;
        part.ranges += first;
        part.bearings += first;
        if (first + LANES > batch->tracks) {
            /* The last block is not full. Its spare lanes are treated as targets that were not seen. */
            for (size_t lane = 0; lane < LANES; lane++) {
                bool exists = first + lane < batch->tracks;
                padded_ranges[lane] = exists ? part.ranges[lane] : NAN;
                padded_bearings[lane] = exists ? part.bearings[lane] : 0;
            }
            part.ranges = padded_ranges;
            part.bearings = padded_bearings;
        }
        step_block(batch, first, &part);
    }
    return RELIEF_OK;
}

bool relief_track_batch_estimate(const relief_track_batch *batch, size_t track, relief_estimate *estimate) {
    if (track >= batch->tracks) return false;
    const track_block *block = &batch->blocks[track / LANES];
    int lane = (int)(track % LANES);
    belief current;
    set_single_mode(&current, block->time[lane], read_lane(block, lane));
    if (!current.modes) return false;
    if (current.time < batch->time) relief_belief_predict(&current, &batch->scalar.params, batch->time);
    relief_belief_to_estimate(&current, (relief_reading_use)block->use[lane], estimate);
    return true;
}
