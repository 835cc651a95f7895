#include "plan/budget.h"

#include "base/clock.h"

void relief_budget_start(budget *b, double seconds, double megabytes, relief_error *error) {
    /* What one large search left behind must not starve the next. */
    if ((double)b->held > 0.25e6 * megabytes) relief_budget_release(b);
    b->seconds = seconds, b->megabytes = megabytes, b->status = RELIEF_OK, b->error = error;
    b->deadline = nanoseconds_now() + (uint64_t)(seconds * 1e9);
}

void relief_budget_release(budget *b) {
    while (b->buffer_count)
        relief_buffer_free(b->buffers[--b->buffer_count]);
    b->held = 0;
}

bool relief_budget_has_time(budget *b) {
    if (b->status == RELIEF_OK && nanoseconds_now() > b->deadline)
        b->status =
            FAIL(b->error, RELIEF_NO_RESULT, "the search reached its limit of %g s (search.max_seconds)", b->seconds);
    return b->status == RELIEF_OK;
}

bool relief_budget_resize(budget *b, buffer *memory, size_t size) {
    size_t before = memory->room, growth = size < before ? 0 : size < 2 * before ? before : size + 1 - before;
    if (growth && (double)(b->held + growth) > 1e6 * b->megabytes) {
        b->status = FAIL(b->error, RELIEF_NO_RESULT, "the search reached its limit of %g MB (search.max_memory_mb)",
                         b->megabytes);
        return false;
    }
    if (relief_buffer_resize(memory, size, b->error) != RELIEF_OK) return b->status = RELIEF_NO_MEMORY, false;
    if (before == 0) b->buffers[b->buffer_count++] = memory;
    b->held += memory->room - before;
    return true;
}
