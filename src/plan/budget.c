/* Enforces a plan's limits on time and memory. */
#include "plan/budget.h"

#include "base/clock.h"

/* The share of the memory limit that is kept between plans. More would let one large search starve the next. */
#define KEPT_SHARE 0.25

void relief_budget_start(plan_budget *budget, double max_seconds, double max_megabytes, relief_error *error) {
    if ((double)budget->allocated_bytes > KEPT_SHARE * 1e6 * max_megabytes) relief_budget_release(budget);
    budget->max_seconds = max_seconds;
    budget->max_megabytes = max_megabytes;
    budget->status = RELIEF_OK;
    budget->error = error;
    budget->deadline = nanoseconds_now() + (uint64_t)(max_seconds * 1e9);
}

void relief_budget_release(plan_budget *budget) {
    for (int i = 0; i < budget->buffer_count; i++)
        relief_buffer_free(budget->buffers[i]);
    budget->buffer_count = 0;
    budget->allocated_bytes = 0;
}

bool relief_budget_has_time(plan_budget *budget) {
    if (budget->status == RELIEF_OK && nanoseconds_now() > budget->deadline)
        budget->status = FAIL(budget->error, RELIEF_NO_RESULT,
                              "the search reached its limit of %g s (search.max_seconds)", budget->max_seconds);
    return budget->status == RELIEF_OK;
}

/* The bytes that relief_buffer_resize will add. It doubles the capacity, unless more than that is needed. */
static size_t expected_growth(size_t capacity, size_t size) {
    if (size < capacity) return 0;
    return size < 2 * capacity ? capacity : size + 1 - capacity;
}

bool relief_budget_resize(plan_budget *budget, buffer *memory, size_t size) {
    size_t old_capacity = memory->room;
    size_t growth = expected_growth(old_capacity, size);
    if (growth && (double)(budget->allocated_bytes + growth) > 1e6 * budget->max_megabytes) {
        budget->status = FAIL(budget->error, RELIEF_NO_RESULT,
                              "the search reached its limit of %g MB (search.max_memory_mb)", budget->max_megabytes);
        return false;
    }
    if (relief_buffer_resize(memory, size, budget->error) != RELIEF_OK) {
        budget->status = RELIEF_NO_MEMORY;
        return false;
    }
    if (old_capacity == 0) budget->buffers[budget->buffer_count++] = memory;
    budget->allocated_bytes += memory->room - old_capacity;
    return true;
}
