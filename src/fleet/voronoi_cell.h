/* The buffered Voronoi cell (Zhou, Wang, Bandyopadhyay and Schwager, 2017), extended to robots that brake. It alone
 * prevents contact; everything else only chooses a preferred velocity.
 *
 * Each robot owns the segment from its position to where it would stop. A line between the segments of two robots
 * bounds the cells of both. A robot keeps its next step, and the braking after that step, inside its own cell. Braking
 * at once always stays inside, so a safe velocity always exists, whatever the other robots choose. */
#ifndef RELIEF_FLEET_VORONOI_CELL_H
#define RELIEF_FLEET_VORONOI_CELL_H

#include "fleet/obstacles.h"
#include "fleet/robot.h"

enum { MAX_HALF_PLANES = 64 }; /* a cell that needs more stays safe, because its `max_move` is shortened instead */

/* Allows the moves for which dot(normal, move) <= offset. The offset is never negative. */
typedef struct half_plane {
    vec2 normal;
    double offset;
} half_plane;

/* The moves, relative to the robot, that lie within all the half-planes and within a circle. */
typedef struct voronoi_cell {
    double max_move; /* metres: the radius of that circle */
    int count;
    half_plane planes[MAX_HALF_PLANES];
} voronoi_cell;

void relief_voronoi_cell_build(voronoi_cell *cell, const body *self, double max_move, neighbours others,
                               const obstacle_grid *obstacles, double dt);

/* Returns the move in the cell that is nearest to `move`. */
vec2 relief_voronoi_cell_project(const voronoi_cell *cell, vec2 move);

/* Returns a velocity near `preferred` that the robot can reach in one step, and that keeps it in its cell. */
vec2 relief_voronoi_safe_velocity(const robot *self, vec2 preferred, neighbours others, const obstacle_grid *obstacles,
                                  double dt);

#endif
