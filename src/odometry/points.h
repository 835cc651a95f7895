/* A thinned scan, laid out for the vector units, and the path along which it was measured. */
#ifndef RELIEF_ODOMETRY_POINTS_H
#define RELIEF_ODOMETRY_POINTS_H

#include <relief/odometry.h>

#include "base/random.h"
#include "odometry/rigid.h"

enum {
    POINT_LANES = 16, /* sums are kept in this many lanes on every vector unit, so that they round alike */
    SLICES = 16,      /* equal parts of a sweep's time */
    POINT_ROOM = RELIEF_ODOMETRY_MAX_POINTS + (SLICES + 1) * POINT_LANES
};

typedef struct timed_point {
    float x, y, z;
    float time; /* seconds after the stamp */
} timed_point;

/* Seconds after the stamp. They are both 0 for a scan that was taken at one instant. */
typedef struct sweep_span {
    double first, last;
} sweep_span;

typedef struct coordinates {
    _Alignas(64) float x[POINT_ROOM];
    float y[POINT_ROOM], z[POINT_ROOM];
} coordinates;

/* Points in the body's frame, grouped by slice. Each slice is padded with zeros to whole vectors. */
typedef struct point_set {
    coordinates at;
    float phase[POINT_ROOM]; /* how far through its slice a point was measured, from 0 to 1 */
    int slices;              /* SLICES, or 1 for an instant */
    int start[SLICES + 1];
    int count[SLICES];
    float mean_phase[SLICES];
    int total;
} point_set;

/* The body's poses at the borders of the slices. For an instant there are two, which are the same. */
typedef struct sweep_path {
    int slices;
    rigid nodes[SLICES + 1];
} sweep_path;

static inline sweep_path path_at_rest(rigid pose) { return (sweep_path){.slices = 1, .nodes = {pose, pose}}; }
static inline rigid path_middle(const sweep_path *path) { return path->nodes[path->slices / 2]; }

/* How far through the sweep the stamp lies, from 0 to 1. */
static inline double share_of_stamp(sweep_span span) {
    return span.last > span.first ? -span.first / (span.last - span.first) : 0;
}

rigid relief_path_at(const sweep_path *path, double share);

/* The same path in another frame. */
sweep_path relief_path_moved(const sweep_path *path, rigid by);

/* The index of the i-th of `wanted` items that are spread evenly among `count`. The steps between them vary, or they
 * would fall in step with a lidar's beams. */
static inline size_t even_share(size_t i, size_t wanted, size_t count) {
    if (wanted >= count) return i;
    double step = (double)count / (double)wanted;
    size_t first = (size_t)((double)i * step);
    size_t end = (size_t)((double)(i + 1) * step);
    return first + random_below(0, (uint32_t)i, (uint32_t)(end - first));
}

/* Fills the set with an even share of at most `wanted` points. */
void relief_points_arrange(const timed_point *points, int count, int wanted, sweep_span span, point_set *set);

#endif
