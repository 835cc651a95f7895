/* Every number by which terrain is smoothed and graded, with its unit and its reason.
 * STEP_MARGIN, which pictures of the cost share, is in base/cost.h. */
#ifndef RELIEF_TERRAIN_THRESHOLDS_H
#define RELIEF_TERRAIN_THRESHOLDS_H

/* ---- Smoothing and filling ---- */

/* Variances. A pair of cells that predicts the cell between them worse than 3 sigmas lies on another surface.
 */
#define SMOOTH_GATE 9.0f

/* Metres. Real ground is never quite a plane, so no pair predicts a cell better than this. */
#define SMOOTH_MIN_SIGMA 0.0012f

/* Metres between a pair's heights, beyond what the slope explains. More is an edge, which must stay sharp. */
#define SMOOTH_MAX_EDGE 0.01f

/* Metres, the same across a hole. It is looser, since the slope there is less well known. */
#define HOLE_MAX_EDGE 0.05f

/* Variances between the two rims of a hole. It is tighter, since a rim that lies lower may be the wall of a trench. */
#define HOLE_GATE 5.0f

/* Metres. A hole whose upper bound lies further than noise under the filled height is a real one, and stays open. */
#define HOLE_MAX_DEPTH 0.005f

/* Unknown cells among 7 x 3. A trench that could hold a wheel leaves at least twice as many. */
#define MAX_PINHOLE_CELLS 3

/* Metres of uncertainty that a filled cell gets, for the stone that may lie there unseen. */
#define HOLE_SIGMA 0.005f

/* ---- Slope ---- */

/* Metres. Slopes and drops are measured at this scale, so finer maps spread the taps of their wider stencils. */
#define STENCIL_SCALE 0.1

/* Metres. Over two wider cells a drivable slope rises by more than a stair's step, and 7 taps span more than a robot.
 */
#define MAX_FINE_CELL 0.2f

/* Taps on each side of a cell. Over 7 x 7 taps, a step at the robot's limit does not count as a slope past it. */
#define SLOPE_REACH 3

/* Weighted square taps. Cells that spread less than this in some direction say too little about the slope along it. */
#define SLOPE_MIN_SPREAD 12

/* A factor on the missing spread. It is added as a ridge term, which keeps the plane level in such a direction. */
#define SLOPE_RIDGE 0.6f

/* Weighted taps. One inner tap weighs this much, and the plane needs more before it predicts a height. */
#define PLANE_MIN_WEIGHT 4

/* ---- Cost ---- */

/* Metres that the ground under a thing may lie lower than it seems, if it was not measured there. */
#define FLOOR_ERROR 0.1f

/* The square of a share of a limit. Under a fifth of every limit, the robot is hardly slowed and the cell is open. */
#define OPEN_GROUND_LOAD 0.04f

/* The load of the tallest growth that the robot may push through. It costs half of the scale, so bare ground wins. */
#define TALLEST_GRASS_LOAD 0.3f

/* A share of the step limit. A bound is padded for noise, and the ground lies some way under even the lowest ray. */
#define DROP_STEP_SHARE 0.8f

/* A share of that step, allowed on top of the steepest slope, since a steep slope is seldom smooth. */
#define DROP_STEP_ON_SLOPE 0.4f

/* Rings of taps, at 1, 2, 4 and 8 taps' distance. They reach the rim across the shadow that it casts. */
#define DROP_RINGS 4

/* ---- Stairs ---- */

/* Metres between two cells of one tread. A slope of 12 degrees rises by more in a cell of 10 cm, along x or y. */
#define TREAD_EVENNESS 0.015f

/* Centimetres. A lower riser is lost in the noise, and makes no flight too steep to drive. */
#define MIN_RISER 6

/* Centimetres. It is well over the risers of any building. */
#define MAX_RISER 30

/* A share of the level taps near by that must lie on the flight's treads. The rest may be noise, or hold risers. */
#define MIN_REGULAR_SHARE 0.8f

/* Centimetres by which a tread may miss its height in a regular flight. Building codes allow about half of that. */
#define RISER_TOLERANCE 2

/* Taps on each side of a cell. They reach two treads up or down. */
#define STAIR_REACH 6

/* Taps. A tread with fewer level ones near by is too small for a foot. */
#define MIN_TREAD_TAPS 6

/* The load of a flight at the robot's limits. It costs half of the scale, so a ramp wins. */
#define STEEPEST_STAIR_LOAD 0.5f

#endif
