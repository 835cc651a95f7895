/* Reads a recording on a thread of its own, so that a bag is decompressed and decoded while earlier frames are mapped.
 */
#include "jobs/recording/read_ahead.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "jobs/recording/prefetch.h"

enum { SLOTS = 4 }; /* frames that may wait; enough to cover the pause while a chunk is decompressed */

/* The result of one call of the inner recording. */
typedef struct buffered_frame {
    relief_status status;
    relief_error error;
    relief_recording_info info;
    bool is_end; /* the recording has ended or failed, so there is no frame */
    relief_frame frame;
    buffer values; /* a copy of the frame's pixels or points */
} buffered_frame;

typedef struct buffered_source {
    relief_recording recording;
    relief_recording *inner;
    prefetch *prefetch;
    size_t next_frame;
    buffered_frame slots[SLOTS];
} buffered_source;

static relief_status copy_frame(buffered_frame *slot, const relief_frame *frame) {
    TRY(relief_buffer_resize(&slot->values, relief_frame_bytes(frame), &slot->error));
    slot->frame = relief_frame_copy(frame, slot->values.data);
    return RELIEF_OK;
}

static void read_into_slot(size_t number, void *context) {
    buffered_source *source = context;
    buffered_frame *slot = &source->slots[number % SLOTS];
    if (number && source->slots[(number - 1) % SLOTS].is_end) {
        slot->is_end = true;
        return;
    }
    const relief_frame *frame;
    slot->status = source->inner->next(source->inner, &frame, &slot->error);
    if (slot->status == RELIEF_OK && frame) slot->status = copy_frame(slot, frame);
    slot->is_end = slot->status != RELIEF_OK || !frame;
    slot->info = source->inner->info;
}

static relief_status next_frame(relief_recording *recording, const relief_frame **frame, relief_error *error) {
    buffered_source *source = (buffered_source *)recording;
    relief_prefetch_await(source->prefetch, source->next_frame);
    const buffered_frame *slot = &source->slots[source->next_frame % SLOTS];
    if (!slot->is_end) source->next_frame++;
    recording->info = slot->info;
    *frame = slot->is_end ? NULL : &slot->frame;
    return slot->status == RELIEF_OK ? RELIEF_OK : FAIL(error, slot->status, "%s", slot->error.message);
}

static void close_source(relief_recording *recording) {
    buffered_source *source = (buffered_source *)recording;
    relief_prefetch_destroy(source->prefetch);
    source->inner->close(source->inner);
    for (int i = 0; i < SLOTS; i++)
        relief_buffer_free(&source->slots[i].values);
    free(source);
}

relief_status relief_read_ahead(relief_recording **recording, relief_error *error) {
    buffered_source *source = calloc(1, sizeof *source);
    if (!source) return OUT_OF_MEMORY(error);
    source->inner = *recording;
    source->recording = (relief_recording){.info = source->inner->info, .next = next_frame, .close = close_source};
    *recording = &source->recording;
    prefetch_config config = {.threads = 2, .slots = SLOTS, .tasks = SIZE_MAX, .is_sequential = true};
    return relief_prefetch_create(config, read_into_slot, source, &source->prefetch, error);
}
