/* Reads a source on a thread of its own, so that a bag is unpacked and decoded while earlier frames are mapped. */
#include <stdlib.h>

#include "base/buffer.h"
#include "jobs/recording/prefetch.h"
#include "jobs/recording/source.h"

enum { SLOTS = 4 };

typedef struct held_frame {
    relief_status status;
    relief_error error;
    relief_recording_info info;
    bool is_last; /* and holds no frame */
    relief_frame frame;
    buffer values;
} held_frame;

typedef struct reader {
    source base;
    source *inner;
    prefetch *prefetch;
    size_t next;
    held_frame slots[SLOTS];
} reader;

static relief_status hold(held_frame *slot, const relief_frame *frame) {
    TRY(relief_buffer_resize(&slot->values, relief_frame_bytes(frame), &slot->error));
    slot->frame = relief_frame_copy(frame, slot->values.data);
    return RELIEF_OK;
}

static void read_one(size_t number, void *context) {
    reader *r = context;
    held_frame *slot = &r->slots[number % SLOTS];
    if (number && r->slots[(number - 1) % SLOTS].is_last) {
        slot->is_last = true;
        return;
    }
    const relief_frame *frame;
    slot->status = r->inner->next(r->inner, &frame, &slot->error);
    if (slot->status == RELIEF_OK && frame) slot->status = hold(slot, frame);
    slot->is_last = slot->status != RELIEF_OK || !frame, slot->info = r->inner->info;
}

static relief_status next_frame(source *self, const relief_frame **frame, relief_error *error) {
    reader *r = (reader *)self;
    relief_prefetch_await(r->prefetch, r->next);
    const held_frame *slot = &r->slots[r->next % SLOTS];
    r->next += !slot->is_last;
    self->info = slot->info, *frame = slot->is_last ? NULL : &slot->frame;
    return slot->status == RELIEF_OK ? RELIEF_OK : FAIL(error, slot->status, "%s", slot->error.message);
}

static void close_reader(source *self) {
    reader *r = (reader *)self;
    relief_prefetch_destroy(r->prefetch);
    r->inner->close(r->inner);
    for (int i = 0; i < SLOTS; i++)
        relief_buffer_free(&r->slots[i].values);
    free(r);
}

relief_status relief_read_ahead(source **opened, relief_error *error) {
    reader *r = calloc(1, sizeof *r);
    if (!r) return OUT_OF_MEMORY(error);
    r->inner = *opened, r->base = (source){r->inner->info, next_frame, close_reader}, *opened = &r->base;
    prefetch_plan plan = {.threads = 2, .slots = SLOTS, .jobs = SIZE_MAX, .in_turn = true};
    return relief_prefetch_create(plan, read_one, r, &r->prefetch, error);
}
