/* The height scan that a learnt walking policy observes: a grid of heights about the base, turned with its yaw.
 * Any thread may call these. They allocate nothing. */
#ifndef RELIEF_HEIGHT_SCAN_H
#define RELIEF_HEIGHT_SCAN_H

#include <relief/grid.h>

/* Both have 17 x 11 points, 0.1 m apart. They differ in order, yaw, sampling and scale. */
typedef enum relief_scan_convention {
    RELIEF_SCAN_ISAAC_LAB, /* the observation height_scan of its velocity task */
    RELIEF_SCAN_LEGGED_GYM /* the last 187 observations of LeggedRobot */
} relief_scan_convention;

typedef enum relief_scan_order {
    RELIEF_SCAN_X_FASTEST, /* point (i, j) is at j * points[0] + i: Isaac Lab's ordering "xy" */
    RELIEF_SCAN_Y_FASTEST  /* point (i, j) is at i * points[1] + j: legged_gym, and Isaac Lab's "yx" */
} relief_scan_order;

/* These differ only while the base has both roll and pitch. */
typedef enum relief_scan_yaw {
    RELIEF_SCAN_HEADING, /* the direction of the base's x axis, as by Isaac Lab's yaw_quat */
    RELIEF_SCAN_TWIST    /* the quaternion without its x and y, as by legged_gym's quat_apply_yaw */
} relief_scan_yaw;

/* A point's value is `scale * clamp(base's z - offset - elevation, -clip, clip)`, so higher ground gives less.
 * Where two defaults are given, the first is Isaac Lab's and the second is legged_gym's. */
typedef struct relief_height_scan_config {
    int points[2];           /* along the base's x and y, each from the lowest up. Default 17, 11 */
    float spacing[2];        /* metres between points, along x and y. Default 0.1, 0.1 */
    float centre[2];         /* metres forward and left from the base to the grid's centre. Default 0, 0 */
    relief_scan_order order; /* default RELIEF_SCAN_X_FASTEST; RELIEF_SCAN_Y_FASTEST */
    relief_scan_yaw yaw;     /* default RELIEF_SCAN_HEADING; RELIEF_SCAN_TWIST */
    /* Metres: legged_gym's horizontal_scale. The elevation is the lowest of three nodes of a lattice this wide: the one
     * before the point in the odometry's x and y, and the next along each. With 0 it is that of the cell under the
     * point. Default 0; 0.1 */
    float lattice;
    float offset;  /* metres. Default 0.5 */
    float clip;    /* metres. Default 1 */
    float scale;   /* default 1; 5 */
    float unknown; /* the value where the ground is unknown. Default NaN: -clip * scale, which looks like a wall */
} relief_height_scan_config;

RELIEF_API relief_height_scan_config relief_height_scan_default_config(relief_scan_convention convention);
RELIEF_API const relief_setting *relief_height_scan_settings(void);

/* Scans an elevation layer, of a mapper or of a snapshot, from the base's pose in the odometry frame.
 * `values` and `known` get points[0] * points[1] entries. `known` is 1 where the map has a height, or else 0; it may be
 * NULL. */
RELIEF_API relief_status relief_height_scan(const relief_height_scan_config *config, const relief_grid *elevation,
                                            const relief_pose *base, float *values, uint8_t *known,
                                            relief_error *error);

#endif
