/* Priority inheritance with backtracking (PIBT; Okumura and others, 2019), adapted from grids to discs of any size.
 *
 * A robot chooses from a ring of candidate moves. A robot that is in the way of a move inherits the chooser's priority,
 * and must at once choose a move that clears the way. If it has none, the chooser backtracks to its next candidate.
 * The moves are only preferences. The Voronoi cell makes them safe afterwards. */
#ifndef RELIEF_FLEET_PIBT_H
#define RELIEF_FLEET_PIBT_H

#include "fleet/state.h"

enum { MAX_CLOSE_NEIGHBOURS = 24 }; /* more can be this close only if the sizes differ greatly */

typedef struct close_neighbours {
    robot *robots[MAX_CLOSE_NEIGHBOURS];
    int count;
} close_neighbours;

/* The robots that `self` could touch if it and they each made one move. */
close_neighbours relief_pibt_close_neighbours(const relief_fleet *fleet, const robot *self);

static inline bool has_planned(const relief_fleet *fleet, const robot *self) {
    return record_of(fleet, self)->planned_step == current_step(fleet);
}

/* Chooses a move for the robot, and for every robot that it pushes. All of them are appended to the fleet's `planned`,
 * beginning with this one. */
void relief_pibt_plan(relief_fleet *fleet, robot *self);

#endif
