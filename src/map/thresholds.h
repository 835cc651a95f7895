/* The model's thresholds: every number by which the mapper decides something, with its unit and its reason. */
#ifndef RELIEF_MAP_THRESHOLDS_H
#define RELIEF_MAP_THRESHOLDS_H

/* ---- Poses and the window ---- */

/* Metres from the origin. No frame on Earth needs more, and cell numbers stay far from overflowing. */
#define MAX_POSITION 1e9

/* Metres a second. Field robots are slower, so a pose that moves faster has jumped. */
#define MAX_BASE_SPEED 15.0

/* Radians a second. A pose that turns faster than about once a second has jumped. */
#define MAX_BASE_TURN_RATE 6.0

/* Radians. A localiser may correct the attitude by this much at once, and the window is still worth keeping. */
#define MAX_TURN_JUMP 0.5

/* Metres. A base that stays this near one place stands still, since odometry jitters by less. */
#define STILL_DISTANCE 0.03

/* Radians. A base that turns less than this stands still, since its rays then meet the same cells. */
#define STILL_ANGLE (1 * DEGREE)

/* Seconds. After a stop, frames keep their full weight this long, which is enough to average out their noise. */
#define FRESH_SECONDS 2.0

/* A share of a camera's range. The view is this much wider than the frustum, for errors of the mount and attitude. */
#define VIEW_MARGIN 0.12

/* Cells. The base's position is rounded to this, so that a map does not depend on how far away the origin lies. */
#define POSITION_QUANTUM 0x1p-10

/* Tiles off centre. It is over a half, so that a robot on a tile's edge does not slide the window back and forth. */
#define SLIDE_DISTANCE 0.6

/* Metres. Slopes and drops are measured at this scale, so finer maps spread the taps of their wider stencils. */
#define STENCIL_SCALE 0.1

/* Cells between taps. A wider spacing would need a wider border round each layer, for little gain. */
#define MAX_STENCIL_SPACING 4

/* Metres. Thinner voxels would be no thicker than the sensors' noise, and a column would end too low. */
#define MIN_VOXEL_HEIGHT 0.1f

/* ---- Reducing a frame ---- */

/* Metres a unit, when a float image becomes a 16-bit one. A finer unit would be far below any camera's noise. */
#define MIN_FLOAT_DEPTH_UNIT 2.5e-4f

/* Cells that a block of pixels may span at full range. Wider blocks would leave holes, so pixels are then used singly.
 */
#define MAX_BLOCK_SPAN 1.5f

/* Pixels, of a block's eight, that must lie on its nearest surface. Flying pixels and speckle seldom come in threes. */
#define BLOCK_MIN_PIXELS 3

/* Neighbours, of a single pixel's four, that must agree with it. A pixel at a thing's corner still has two. */
#define PIXEL_MIN_NEIGHBOURS 2

/* Sigmas of a camera's constant noise. They span the nearest and the furthest of a block's pixels on one surface. */
#define DEPTH_CONSTANT_SIGMAS 4

/* Sigmas of its quadratic noise. Fewer are needed, since neighbouring pixels share most of it. */
#define DEPTH_QUADRATIC_SIGMAS 2

/* Pixel widths that a surface may recede by within a block. That keeps a wall at 45 degrees whole. */
#define DEPTH_MAX_SLANT 3

/* ---- Aligning a frame with the map ---- */

/* ---- The ground ---- */

/* Cells. With fewer, one outlier would decide a tile's mean height. */
#define MIN_GROUND_CELLS 4

/* ---- Occupancy ---- */

/* ---- Smoothing and filling ---- */

/* ---- Grading. The grader's own thresholds are in terrain/thresholds.h. ---- */

/* A share of the ground's weight. A second height with this much support is the other side of a step, and not noise. */
#define INNER_STEP_SUPPORT 0.3f

/* Metres. Beside a larger step, a small sideways error of the pose would look like an error of height. */
#define REFERENCE_MAX_STEP 0.03f

/* Metres. Frames are aligned only with cells that are known better than the errors that are to be found. */
#define REFERENCE_MAX_SIGMA 0.01f

/* ---- Revisits ---- */

/* A share of the obstacle height. A ray that passes less far under an earlier height may only show drift. */
#define UNDERCUT_DEPTH 0.5f

/* A share of the robot's height. Another floor must be this much nearer to the robot, so that floors do not alternate.
 */
#define OTHER_FLOOR_MARGIN 0.5f

#endif
