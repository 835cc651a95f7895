/* Fits a sweep's path to the map, by Gauss-Newton steps on the points' distances to their planes.
 * The unknowns are twists at a few knots, which are spread evenly over the sweep. Between them the correction is
 * linear in time, so the sweep is straightened as it is fitted. A scan of one instant has one knot. */
#ifndef RELIEF_ODOMETRY_PATH_FIT_H
#define RELIEF_ODOMETRY_PATH_FIT_H

#include "odometry/plane_map.h"

enum {
    KNOTS = 5, /* a trot bends a quarter of a sweep by less than a milliradian */
    SLICES_A_KNOT = SLICES / (KNOTS - 1),
    UNKNOWNS = KNOTS * TWIST
};

typedef struct fit_quality {
    float fit, overlap, agreement, rms; /* as in registration_result */
    float score;                        /* for ranking places: see fit_counts */
    int weak_count;
    double weak[TWIST][TWIST]; /* twists about the middle of the path */
    double dual[TWIST][TWIST]; /* times a twist, each gives how much of its weak direction that holds */
} fit_quality;

typedef struct path_fit {
    sweep_path path;
    int unknowns;
    double prior[UNKNOWNS][UNKNOWNS];  /* the inverse covariance of the knots before the scan */
    double correction[UNKNOWNS];       /* how far the knots have moved from where the prior has them */
    double factor[UNKNOWNS][UNKNOWNS]; /* the Cholesky factor of their inverse covariance after it */
    bool is_solved;
    fit_quality quality;
} path_fit;

/* The map, and room to work in. */
typedef struct fitter {
    plane_map map;
    matched_points matched;
    vector origin; /* of the matched points */
} fitter;

static inline int knots_of(const sweep_path *path) { return path->slices == 1 ? 1 : KNOTS; }

/* Starts a fit of one instant, with a prior that only keeps a free direction from running away. */
void relief_fit_start_rigid(path_fit *fit, rigid pose);

/* Fills `matched` with the points along the path, and their planes in `finest_level` or above. */
void relief_fit_match(fitter *self, const point_set *points, int finest_level, const sweep_path *path);

/* Matches the points, and takes steps. Returns how far it moved them, in metres. */
double relief_fit_round(fitter *self, const point_set *points, int finest_level, float slack, path_fit *fit);

/* Takes rounds with less and less slack until the path settles, and judges the result. It takes nothing from the
 * points along weak directions, where they hold only noise. */
void relief_fit_settle(fitter *self, const point_set *points, float slack, path_fit *fit);

/* Whether the points lie on the map's surfaces, in every direction that they show. */
bool relief_fit_is_sound(const path_fit *fit);

#endif
