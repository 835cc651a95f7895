/* Many tracks at once. Usual readings go through vector registers, and the few others through a tracker. */
#include <stdlib.h>

#include "track/tracker.h"

enum { MOST_TRACKS = 1 << 24 };

typedef struct resting_rival {
    gaussian state;
    size_t age;
} resting_rival;

struct relief_track_batch {
    size_t tracks;
    double time; /* of the last sweep */
    track_block *blocks;
    resting_rival *rivals;
    relief_tracker spare;
};

void relief_track_batch_destroy(relief_track_batch *batch) {
    if (batch) free(batch->blocks), free(batch->rivals);
    free(batch);
}

relief_status relief_track_batch_create(const relief_track_config *config, size_t tracks, relief_track_batch **batch,
                                        relief_error *error) {
    relief_tracker spare;
    *batch = NULL;
    TRY(relief_tracker_prepare(&spare, config, error));
    if (config->model != RELIEF_TRACK_EKF) return REFUSE(error, "a batch steps only the model ekf");
    if (tracks < 1 || tracks > MOST_TRACKS)
        return REFUSE(error, "a batch has %zu tracks, but must have from 1 to %d", tracks, MOST_TRACKS);

    size_t blocks = (tracks + LANES - 1) / LANES;
    relief_track_batch *b = malloc(sizeof *b);
    if (!b) return OUT_OF_MEMORY(error);
    *b = (relief_track_batch){.tracks = tracks, .time = -INFINITY, .spare = spare};
    b->blocks = aligned_alloc(_Alignof(track_block), blocks * sizeof *b->blocks);
    b->rivals = calloc(tracks, sizeof *b->rivals);
    if (!b->blocks || !b->rivals) return relief_track_batch_destroy(b), OUT_OF_MEMORY(error);
    memset(b->blocks, 0, blocks * sizeof *b->blocks);
    for (size_t i = 0; i < blocks * LANES; i++)
        b->blocks[i / LANES].time[i % LANES] = NAN;
    *batch = b;
    return RELIEF_OK;
}

static void read_track(const track_block *block, int lane, belief *b) {
    b->time = block->time[lane], b->modes = !isnan(b->time), b->weights[0] = 1, b->given[0] = read_lane(block, lane);
}

static void step_alone(relief_track_batch *batch, size_t track, const relief_reading *reading) {
    track_block *block = &batch->blocks[track / LANES];
    int lane = (int)(track % LANES);
    resting_rival *rival = &batch->rivals[track];
    relief_tracker *t = &batch->spare;
    read_track(block, lane, &t->track);
    t->wild = (size_t)block->wild[lane];
    if (t->wild)
        t->rival.time = t->track.time, t->rival.modes = 1, t->rival.weights[0] = 1, t->rival.given[0] = rival->state,
        t->rival.age = rival->age;

    block->use[lane] = relief_tracker_step(t, reading);
    block->time[lane] = reading->time, block->wild[lane] = (double)t->wild;
    write_lane_if(true, block, lane, t->track.given);
    if (t->wild) *rival = (resting_rival){t->rival.given[0], t->rival.age};
}

static relief_status check_sweep(const relief_track_batch *batch, const relief_sweep *sweep, relief_error *error) {
    relief_reading reading = reading_of(sweep, 0, 0);
    TRY(relief_reading_check(&reading, batch->time, error));
    if (batch->spare.stages->all_sound(sweep, batch->tracks)) return RELIEF_OK;
    for (size_t i = 0; i < batch->tracks; i++) {
        reading = reading_of(sweep, sweep->ranges[i], sweep->bearings[i]);
        if (!isnan(reading.range)) TRY_AT(relief_reading_check(&reading, batch->time, error), error, "track %zu", i);
    }
    return RELIEF_OK;
}

relief_status relief_track_batch_add(relief_track_batch *batch, const relief_sweep *sweep, relief_error *error) {
    TRY(check_sweep(batch, sweep, error));
    batch->time = sweep->time;
    double padded[2][LANES];
    for (size_t first = 0; first < batch->tracks; first += LANES) {
        relief_sweep part = *sweep;
        part.ranges += first, part.bearings += first;
        if (first + LANES > batch->tracks) {
            for (size_t lane = 0; lane < LANES; lane++) {
                bool exists = first + lane < batch->tracks;
                padded[0][lane] = exists ? part.ranges[lane] : NAN, padded[1][lane] = exists ? part.bearings[lane] : 0;
            }
            part.ranges = padded[0], part.bearings = padded[1];
        }
        track_block *block = &batch->blocks[first / LANES];
        bool any_left = batch->spare.stages->step_block(block, &batch->spare.tuning, &part);
        for (int lane = 0; any_left && lane < LANES; lane++) {
            if (block->use[lane] != RELIEF_READING_WILD) continue;
            relief_reading reading = reading_of(sweep, part.ranges[lane], part.bearings[lane]);
            step_alone(batch, first + lane, &reading);
        }
    }
    return RELIEF_OK;
}

bool relief_track_batch_estimate(const relief_track_batch *batch, size_t track, relief_estimate *estimate) {
    if (track >= batch->tracks) return false;
    const track_block *block = &batch->blocks[track / LANES];
    belief b;
    read_track(block, (int)(track % LANES), &b);
    if (!b.modes) return false;
    if (b.time < batch->time) relief_belief_predict(&b, &batch->spare.tuning, batch->time);
    relief_belief_describe(&b, (relief_reading_use)block->use[track % LANES], estimate);
    return true;
}
