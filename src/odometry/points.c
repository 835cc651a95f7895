/* Sorts points into the slices of their sweep, and reads poses from its path. */
#include "odometry/points.h"

rigid relief_path_at(const sweep_path *path, double share) {
    double along = share * path->slices;
    int slice = clamp_int((int)along, 0, path->slices - 1);
    return rigid_interpolate(path->nodes[slice], path->nodes[slice + 1], along - slice);
}

sweep_path relief_path_moved(const sweep_path *path, rigid by) {
    sweep_path moved = {.slices = path->slices};
    for (int i = 0; i <= path->slices; i++)
        moved.nodes[i] = rigid_compose(by, path->nodes[i]);
    return moved;
}

void relief_points_arrange(const timed_point *points, int count, int wanted, sweep_span span, point_set *set) {
    bool is_swept = span.last > span.first;
    float slices_a_second = is_swept ? (float)(SLICES / (span.last - span.first)) : 0;
    float first = (float)span.first;
    set->slices = is_swept ? SLICES : 1;
    set->total = min_int(count, wanted);

    int chosen[RELIEF_ODOMETRY_MAX_POINTS];
    int total = set->total;
    int counts[SLICES] = {0};
    for (int i = 0; i < total; i++) {
        chosen[i] = (int)even_share(i, total, count);
        counts[min_int((int)((points[chosen[i]].time - first) * slices_a_second), SLICES - 1)]++;
    }

    int next[SLICES] = {0};
    set->start[0] = 0;
    for (int slice = 0; slice < set->slices; slice++) {
        next[slice] = set->start[slice];
        set->count[slice] = counts[slice];
        set->start[slice + 1] = next[slice] + divide_up(counts[slice], POINT_LANES) * POINT_LANES;
        for (int i = next[slice] + counts[slice]; i < set->start[slice + 1]; i++)
            set->at.x[i] = set->at.y[i] = set->at.z[i] = set->phase[i] = 0;
    }

    float phase_sums[SLICES] = {0};
    for (int i = 0; i < total; i++) {
        timed_point point = points[chosen[i]];
        float along = (point.time - first) * slices_a_second;
        int slice = min_int((int)along, SLICES - 1);
        int to = next[slice]++;
        set->at.x[to] = point.x;
        set->at.y[to] = point.y;
        set->at.z[to] = point.z;
        set->phase[to] = along - (float)slice;
        phase_sums[slice] += set->phase[to];
    }
    for (int slice = 0; slice < set->slices; slice++)
        set->mean_phase[slice] = phase_sums[slice] / (float)max_int(counts[slice], 1);
}
