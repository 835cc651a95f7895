/* Joins the bins of a check into objects, and finds those that cannot be parts of the robot.
 *
 * Level ground, a ceiling, a wall that is followed and someone who keeps pace all give steady ranges too. But each of
 * them goes on beyond BODY_REACH, or is joined to the ground, or may stand on it out of sight. One such bin is enough
 * to give its whole object to the world.
 *
 * The objects are the trees of a union-find forest. The order of the threads shapes the trees, but not their members.
 */
#ifndef RELIEF_KERNELS_BODY_SEGMENTS_H
#define RELIEF_KERNELS_BODY_SEGMENTS_H

#include "map/kernels/body/bins.h"

/* ---- The forest. A root's parent is 0, and any other node's has a lower number. ---- */

/* Once the forest is complete, the upper half of a root's word counts the votes of recognise.h. */
enum { WORLD_NODE = 1, FIRST_BIN_NODE = 2, NODE_MASK = 0xFFFF, VOTE_SHIFT = 16 };

KERNEL uint32_t node_of(int bin) { return (uint32_t)bin + FIRST_BIN_NODE; }
KERNEL uint32_t *parent_of(const map_data *d, uint32_t node) { return d->scratch.body_parents + node - FIRST_BIN_NODE; }

KERNEL uint32_t root_of(const map_data *d, uint32_t node) {
    while (node != WORLD_NODE) {
        uint32_t parent = shared_read(parent_of(d, node)) & NODE_MASK;
        if (!parent) break;
        node = parent;
    }
    return node;
}

/* Also shortens the way to the root, for the next search. */
KERNEL uint32_t find_root(const map_data *d, uint32_t node) {
    uint32_t root = root_of(d, node);
    if (root != node) shared_store(parent_of(d, node), root);
    return root;
}

KERNEL void unite(const map_data *d, uint32_t a, uint32_t b) {
    for (;;) {
        a = find_root(d, a);
        b = find_root(d, b);
        if (a == b || band_claim(parent_of(d, max_uint32(a, b)), a < b ? a : b) == 0) return;
    }
}

/* ---- Neighbours ---- */

/* Gives -1 outside the view. A lidar's columns go round in a circle. */
KERNEL int bin_beside(const map_data *d, int bin, int rows, int columns) {
    int row = bin / BODY_SIDE + rows;
    int column = bin % BODY_SIDE + columns;
    if (!d->frame.sensor.is_camera) column &= BODY_SIDE - 1;
    return row >= 0 && row < BODY_SIDE && column >= 0 && column < BODY_SIDE ? row * BODY_SIDE + column : -1;
}

/* A rail beside the track is seen at a grazing angle, so its returns lie far apart along the track. */
KERNEL bool is_one_object(const map_data *d, body_point p, body_point q) {
    body_point gap = {q.x - p.x, q.y - p.y, q.z - p.z};
    float along = along_axis(d->scratch.body->plan.track, gap);
    float limit = 2 * BODY_TOLERANCE(sqrtf(min_float(squared_length(p), squared_length(q))));
    return squared_length(gap) - along * along * (1 - 1 / squared(TRACK_STRETCH)) < limit * limit;
}

KERNEL void join_if_one_object(const map_data *d, int bin, body_point p, int other) {
    uint32_t pixel = other < 0 ? 0 : d->scratch.body->pixels[other];
    if (!pixel) return;
    uint32_t node = body_pixel_range(pixel) < BODY_REACH ? node_of(other) : (uint32_t)WORLD_NODE;
    /* Most neighbours are joined already, and that is quicker to find out. */
    if (root_of(d, node) == root_of(d, node_of(bin))) return;
    if (is_one_object(d, p, return_in_bin(d, other, pixel))) unite(d, node_of(bin), node);
}

/* ---- What lies under a return ---- */

typedef struct bin_step {
    int rows, columns;
} bin_step;

/* The step from bin to bin that leads down most steeply. A sensor may be mounted at any angle. */
KERNEL bin_step step_down(const map_data *d, body_point p) {
    body_point next_row = {0, 1, -p.y / p.z};
    body_point next_column = {1, 0, -p.x / p.z};
    if (!d->frame.sensor.is_camera) {
        float range = sqrtf(squared_length(p));
        body_point upwards = {-p.x * p.z / range, -p.y * p.z / range, (p.x * p.x + p.y * p.y) / range};
        body_point round = {-p.y, p.x, 0};
        next_row = upwards;
        next_column = round;
    }
    float row_rise = along_window(d, 2, next_row);
    float column_rise = along_window(d, 2, next_column);
    bin_step by_rows = {row_rise > 0 ? -1 : 1, 0};
    bin_step by_columns = {0, column_rise > 0 ? -1 : 1};
    return fabsf(row_rise) >= fabsf(column_rise) ? by_rows : by_columns;
}

/* Whether a lidar has beams beyond the next row, which leaves room for a beam that lies on the edge of a row. */
KERNEL bool has_beams_beyond(const map_data *d, int bin, bin_step step) {
    enum { BITS = BEAM_BINS / BODY_SIDE };
    if (d->frame.sensor.is_camera || !step.rows) return false;
    for (int row = bin / BODY_SIDE + 2 * step.rows; row >= 0 && row < BODY_SIDE; row += step.rows)
        if (experience_of(d)->beams[row * BITS / 32] >> (row * BITS % 32) & ((1u << BITS) - 1)) return true;
    return false;
}

/* Whether a point is too near for anything but the robot to stand there. */
KERNEL bool is_on_robot(const map_data *d, body_point p) {
    const float *footprint = d->model.robot.footprint;
    body_point in_base = point_in_base(d, p);
    if (2 * fabsf(in_base.x) < footprint[0] && 2 * fabsf(in_base.y) < footprint[1]) return true;
    if (d->scratch.body->plan.is_circling) return false;
    return squared(along_window(d, 0, p)) + squared(along_window(d, 1, p)) < squared(ATTACHED_DISTANCE);
}

/* Follows the view down from a return to the next. That is either more of the same object, or shows that it hangs
 * free, or hides what it stands on. */
KERNEL bool may_stand_unseen(const map_data *d, int bin, body_point p) {
    const body_scratch *scratch = d->scratch.body;
    bin_step step = step_down(d, p);
    for (int k = 1; k < BODY_SIDE / 2; k++) {
        int below = bin_beside(d, bin, k * step.rows, k * step.columns);
        if (below < 0) break;
        uint32_t pixel = scratch->pixels[below];
        if (!pixel) continue;
        if (is_one_object(d, p, return_in_bin(d, below, pixel))) {
            join_if_one_object(d, bin, p, below);
            return false;
        }
        return pixel > scratch->pixels[bin] && !is_on_robot(d, p);
    }
    /* Beams that pass under it in silence have met no legs. A glossy roof swallows them like that. */
    return !has_beams_beyond(d, bin, step) && !is_on_robot(d, p);
}

/* ---- The stage. As one band, it has a single thread on a CPU. ---- */

KERNEL int checked_bins(const map_data *d) { return d->scratch.body->plan.is_check ? BODY_BINS : 0; }
KERNEL int checked_bins_in_band(const map_data *d, int band) { return band == 0 ? checked_bins(d) : 0; }

KERNEL void segment_body_bin(const map_data *d, int band, int bin) {
    (void)band;
    const body_scratch *scratch = d->scratch.body;
    uint32_t pixel = scratch->pixels[bin];
    if (!pixel || body_pixel_range(pixel) >= BODY_REACH) return;
    body_point p = return_in_bin(d, bin, pixel);
    /* A sensor that looks straight down may see nothing but near ground. */
    bool is_lowest = along_window(d, 2, p) < MIN_OBSTACLE_HEIGHT - float_from_bits(scratch->deepest);
    if (is_lowest || may_stand_unseen(d, bin, p)) unite(d, node_of(bin), WORLD_NODE);

    /* Two rows each way reach the next beam of a sparse lidar. */
    for (int rows = -2; rows <= 2; rows++)
        for (int columns = -1; columns <= 1; columns++) {
            int other = bin_beside(d, bin, rows, columns);
            if (other < 0) continue;
            /* A pair within reach is tested once. */
            if (other < bin || body_pixel_range(scratch->pixels[other]) >= BODY_REACH)
                join_if_one_object(d, bin, p, other);
        }
}

#endif
