/* Every number by which a whole cloud is sorted into ground and things, with its unit and its reason.
 * The others are the mapper's. None depends on the robot. */
#ifndef RELIEF_CLOUD_THRESHOLDS_H
#define RELIEF_CLOUD_THRESHOLDS_H

/* Metres above or below zero. No survey of the ground reaches further, so such a point is a placeholder. */
#define CLOUD_MAX_HEIGHT 1e5

/* Metres under a chunk's mean height. Its datum lies no lower, so that one stray point costs the floats no precision.
 */
#define CLOUD_MAX_DATUM_DEPTH 900.0

/* Metres over a chunk's datum. Up to here a float resolves a quarter of a millimetre, and higher points are dropped. */
#define CLOUD_MAX_RAW_HEIGHT 4000.0f

/* Metres. A cloud does not say how noisy it is, and this is usual for a survey lidar. */
#define CLOUD_POINT_SIGMA 0.02f

/* Points in a cell. They share the scan's errors, so more of them make its height no better. */
#define CLOUD_MAX_INDEPENDENT_POINTS 64

/* Metres over a cell's lowest point. It takes in the ground's noise, and leaves a low thing out. */
#define CLOUD_GROUND_BAND MAX_GROUND_GATE

/* Cells each way that a pit is compared with. They reach past a neighbour that is a reflection too. */
#define PIT_REACH 2

/* Known cells within that reach. Fewer do not show that the ground goes on around the pit. */
#define PIT_MIN_NEIGHBOURS 5

/* A factor on the steepest slope's fall over that reach. It covers the diagonal, so that no slope looks like a pit. */
#define PIT_SLOPE_FACTOR 1.5f

/* Cells each way. The morphological filter's squares grow through these, and the last removes things as wide as a van.
 */
#define OPENING_REACHES 1, 2, 3, 4, 6, 8, 12, 16

#endif
