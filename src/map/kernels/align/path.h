/* Where the sensor was at times near its frame's stamp. */
#ifndef RELIEF_KERNELS_ALIGN_PATH_H
#define RELIEF_KERNELS_ALIGN_PATH_H

#include "map/kernels/data.h"

/* The segment that holds a time. The first and last segments go on without end. */
KERNEL int segment_at(const sensor_path *path, float seconds) {
    int segment = 0;
    while (segment + 2 < path->knot_count && seconds >= path->knots[segment + 1].seconds)
        segment++;
    return segment;
}

KERNEL float rate_in_segment(const path_knot *start, int component) {
    return (start[1].motion[component] - start->motion[component]) / (start[1].seconds - start->seconds);
}

/* `part` is PATH_TURN or PATH_SHIFT. A path without knots stands still. */
KERNEL vector path_at(const sensor_path *path, int part, float seconds) {
    if (path->knot_count == 0) return vector_of(0, 0, 0);
    const path_knot *start = path->knots + segment_at(path, seconds);
    double values[3];
    for (int k = 0; k < 3; k++)
        values[k] = start->motion[part + k] + (seconds - start->seconds) * rate_in_segment(start, part + k);
    return vector_from(values);
}

/* The mean angular velocity between two times, in the sensor's frame. */
KERNEL vector turn_rate_between(const sensor_path *path, float from, float to) {
    return scaled(minus(path_at(path, PATH_TURN, to), path_at(path, PATH_TURN, from)), 2 / (to - from));
}

#endif
