/* Erases what a part of the robot left on the map before it was recognised. Its boxes are swept back along the route.
 * Rays could not do that alone, since the part hides the places where it has just been. */
#ifndef RELIEF_KERNELS_BODY_TRAIL_H
#define RELIEF_KERNELS_BODY_TRAIL_H

#include "map/kernels/body/bins.h"
#include "map/kernels/ground/kalman.h"
#include "map/kernels/occupancy/surfaces.h"

/* Whether the boxes can have come within `margin` of a place, between pose `i` and the next. All is in metres. */
KERNEL bool is_near_step(const body_plan *plan, int i, float x, float y, float margin) {
    const float *from = plan->trail[i].origin;
    const float *to = plan->trail[i + 1].origin;
    float reach = plan->trail_reach + margin + fabsf(to[0] - from[0]) + fabsf(to[1] - from[1]);
    return squared(x - from[0]) + squared(y - from[1]) < reach * reach;
}

KERNEL uint64_t cells_near_trail(const map_data *d, int tile_x, int tile_y) {
    const body_plan *plan = &d->scratch.body->plan;
    float side = TILE * d->model.resolution;
    for (int i = 0; i + 1 < plan->trail_count; i++)
        if (is_near_step(plan, i, ((float)tile_x + 0.5f) * side, ((float)tile_y + 0.5f) * side, side))
            return UINT64_MAX;
    return 0;
}

/* Whether a line from one point to another meets the box, once that is `margin` wider on each side. */
KERNEL bool crosses_box(const relief_box *box, float margin, const float from[3], const float to[3]) {
    float enters = 0;
    float leaves = 1;
    for (int k = 0; k < 3; k++) {
        float low = box->min[k] - (k < 2 ? margin : 0) - from[k];
        float high = box->max[k] + (k < 2 ? margin : 0) - from[k];
        float run = to[k] - from[k];
        if (low > max_float(run, 0) || high < min_float(run, 0)) return false;
        if (run == 0) continue;
        enters = max_float(enters, min_float(low / run, high / run));
        leaves = min_float(leaves, max_float(low / run, high / run));
    }
    return enters <= leaves;
}

KERNEL void seen_from_base(const trail_pose *pose, body_point place, float in_base[3]) {
    body_point offset = {place.x - pose->origin[0], place.y - pose->origin[1], place.z - pose->origin[2]};
    for (int k = 0; k < 3; k++)
        in_base[k] = along_axis(pose->axes[k], offset);
}

KERNEL bool was_inside_body(const map_data *d, int x, int y, float height) {
    const body_plan *plan = &d->scratch.body->plan;
    float margin = 0.5f * d->model.resolution;
    body_point place = {cell_centre(x) * d->model.resolution, cell_centre(y) * d->model.resolution, height};
    for (int i = 0; i + 1 < plan->trail_count; i++) {
        if (!is_near_step(plan, i, place.x, place.y, 2 * margin)) continue;
        float from[3];
        float to[3];
        seen_from_base(&plan->trail[i], place, from);
        seen_from_base(&plan->trail[i + 1], place, to);
        if (!crosses_box(&plan->bounds, margin, from, to)) continue;
        for (int k = 0; k < plan->box_count; k++)
            if (crosses_box(&plan->boxes[k], margin, from, to)) return true;
    }
    return false;
}

KERNEL void erase_body_trail(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    float ground = layer_of(d, GROUND)[cell];
    if (ground > 0 && was_inside_body(d, x, y, ground)) {
        forget_ground(d, cell);
        mark_changed(d, x, y, CHANGED);
    }
    voxel_column *c = column_at(d, x, y);
    uint16_t occupied = c->occupied;
    for (uint32_t left = occupied; left; left &= left - 1) {
        int k = lowest_bit(left);
        if (was_inside_body(d, x, y, voxel_bottom(d, c, k)) && was_inside_body(d, x, y, voxel_top(d, c, k)))
            free_voxel(c, k);
    }
    if (c->occupied == occupied) return;
    sum_up_column(d, c, x, y);
    if (!c->occupied) shared_clear_bits(d, &tile_at(d, tile_of(x), tile_of(y))->columns, bit_in_tile(x, y));
}

#endif
