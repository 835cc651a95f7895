/* The swap operation, as in Push and Swap (Luna and Bekris, 2011). It serves robots that must change places in a
 * passage that is too narrow for it. The leader backs into one branch of the nearest junction behind it. The robots
 * that blocked it follow, and take the other branch. Then the leader enters the passage again, ahead of them. */
#ifndef RELIEF_FLEET_SWAP_H
#define RELIEF_FLEET_SWAP_H

#include "fleet/state.h"

/* Begins a swap between `leader` and those of the `pushed` robots that are in its lane. Does nothing if they have room
 * to pass, or if there is no junction nearby. */
relief_status relief_swap_begin(relief_fleet *fleet, robot *leader, robot *const *pushed, size_t count,
                                relief_error *error);

/* Moves a robot that is part of a swap on to its next role, when that is due. */
void relief_swap_advance(relief_fleet *fleet, robot *self);

#endif
