/* Detects deadlocks, which the public API calls jams, and resolves them. It tries PIBT first, and then a swap. */
#ifndef RELIEF_FLEET_DEADLOCK_H
#define RELIEF_FLEET_DEADLOCK_H

#include "fleet/state.h"

relief_status relief_deadlock_create(deadlock_state *state, size_t robots, relief_error *error);
void relief_deadlock_free(deadlock_state *state);

/* A step can skip relief_deadlock_resolve unless this is true for some robot. */
static inline bool may_be_deadlocked(const robot *self) { return self->stall_time >= 1 || self->role != SWAP_NONE; }

/* Replaces the `command` of each robot that is deadlocked, and of the robots that are in its way. */
relief_status relief_deadlock_resolve(relief_fleet *fleet, relief_error *error);

#endif
