/* The buffered Voronoi cell, which alone is what keeps robots from contact.
 *
 * A robot owns the segment from where it is to where it would stop. A line between two robots' segments bounds
 * both their cells, and each keeps its next step and the braking after it inside its own. Braking at once always does,
 * so there is always a safe velocity, whatever the others choose. */
#ifndef RELIEF_FLEET_CELL_H
#define RELIEF_FLEET_CELL_H

#include "fleet/obstacles.h"
#include "fleet/robot.h"

enum { MOST_SIDES = 64 };

/* Allows the moves for which dot(outward, move) <= room. Room is never negative. */
typedef struct cell_side {
    vec outward;
    double room;
} cell_side;

typedef struct cell {
    double reach; /* the longest move allowed; sides that do not fit shorten it */
    int count;
    cell_side sides[MOST_SIDES];
} cell;

void relief_fleet_cell_bound(cell *c, const body *self, double reach, neighbours others, const obstacles *o, double dt);

/* The move in the cell that is nearest to `move`. */
vec relief_fleet_cell_project(const cell *c, vec move);

/* A velocity near `wish` that the robot can reach, and that keeps it in its cell. */
vec relief_fleet_cell_steer(const robot *r, vec wish, neighbours others, const obstacles *o, double dt);

#endif
