/* Registers one set of points against others from a rough guess, with the odometry's own map, search and fit.
 * Only creation allocates. The target frame's z axis should point roughly up. Coordinates are metres. */
#ifndef RELIEF_ODOMETRY_REGISTRATION_H
#define RELIEF_ODOMETRY_REGISTRATION_H

#include <relief/base.h>

typedef struct registration registration;

relief_status relief_registration_create(relief_simd simd, registration **made, relief_error *error);
void relief_registration_destroy(registration *self);

/* Empties the target. */
void relief_registration_clear(registration *self);

/* Adds points to the target, which may span 200 m. `pose` takes them into the target frame; its time is not read.
 * `lidar_mount` is the lidar's pose in the points' own frame, and keeps one ring of returns from passing for a surface.
 * It is NULL for points that were seen from many places. */
void relief_registration_add_target(registration *self, const float (*points)[3], size_t count, const relief_pose *pose,
                                    const double lidar_mount[7]);

/* How far off the guess may be. With zeros there is one start, which reaches about a metre and ten degrees. The time
 * grows with the number of starts: one for every 1.5 m along x and y, times one for every 20 degrees. */
typedef struct registration_reach {
    double metres;  /* along x and y; at most 15 count */
    double radians; /* about z */
} registration_reach;

typedef struct registration_result {
    relief_pose pose; /* takes the points into the target frame */
    bool is_fitted;   /* it passes the odometry's own test of a fit. A loop should ask for more */
    float fit;        /* the share of the points within 15 cm of a surface of the target */
    float overlap;    /* the share that have a surface near by */
    float agreement;  /* of the points whose surfaces face a direction, the share that fit, in the worst direction */
    float rms;        /* metres, of the points that fit */
    float rival;      /* the score of the best other place that the search found, as a share of this one's */
    int weak_count;   /* directions that the points leave free; they stay as guessed, and have next to no information */

    /* The inverse covariance of x, y, z and a rotation vector about the pose's position, along the target's axes. */
    double information[6][6];
} registration_result;

/* It uses an even share of at most 2,048 of the points. */
registration_result relief_registration_align(registration *self, const float (*points)[3], size_t count,
                                              const relief_pose *guess, registration_reach reach);

#endif
