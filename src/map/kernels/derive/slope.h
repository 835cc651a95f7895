/* A least-squares plane through the 7 x 7 cells around each one. Its sums are taken along rows, then up and down.
 * That is wide enough for a step at the robot's limit not to count as a slope past it. */
#ifndef RELIEF_KERNELS_DERIVE_SLOPE_H
#define RELIEF_KERNELS_DERIVE_SLOPE_H

#include "map/kernels/data.h"

enum { FIT_REACH = 3 };
#define FIT_RIDGE 0.6f /* keeps the fit level in any direction that its cells barely span */

/* The outer cells count half, so that a step barely tilts the plane at the edge of its reach. */
KERNEL int fit_weight(int offset) { return offset * offset < FIT_REACH * FIT_REACH ? 2 : 1; }

/* ROW_COUNTS packs three small sums: [x : 12, signed | x * x : 10 | 1 : 10]. */
KERNEL int packed_count(int x) { return fit_weight(x) * (x * (1 << 20) + (x * x << 10) + 1); }

KERNEL void sum_row(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y), counts = 0;
    float heights = 0, moments = 0;
    UNROLLED for (int k = -FIT_REACH; k <= FIT_REACH; k++) {
        float surface = layer_of(d, SURFACE)[cell + k * d->model.spacing],
              height = surface > 0 ? surface - HOME_HEIGHT : 0;
        counts += surface > 0 ? packed_count(k) : 0;
        heights += (float)fit_weight(k) * height, moments += (float)(fit_weight(k) * k) * height;
    }
    word_layer_of(d, ROW_COUNTS)[cell] = (uint32_t)counts;
    layer_of(d, ROW_HEIGHTS)[cell] = heights, layer_of(d, ROW_MOMENTS)[cell] = moments;
}

KERNEL void fit_slope(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y), counts = 0, odd_counts = 0, yy_count = 0;
    float z = 0, xz = 0, yz = 0;
    UNROLLED for (int k = -FIT_REACH; k <= FIT_REACH; k++) {
        int row = cell + k * d->model.spacing * d->model.stride, packed = (int)word_layer_of(d, ROW_COUNTS)[row],
            w = fit_weight(k);
        counts += w * packed, odd_counts += w * k * (packed & ~0xFFC00), yy_count += w * k * k * (packed & 0x3FF);
        z += (float)w * layer_of(d, ROW_HEIGHTS)[row], yz += (float)(w * k) * layer_of(d, ROW_HEIGHTS)[row];
        xz += (float)w * layer_of(d, ROW_MOMENTS)[row];
    }
    /* Without its corners the square is nearly round, and reaches as far in every direction. */
    UNROLLED for (int corner = 0; corner < 4; corner++) {
        int i = corner % 2 ? FIT_REACH : -FIT_REACH, k = corner / 2 ? FIT_REACH : -FIT_REACH;
        float surface = layer_of(d, SURFACE)[cell + cell_index(d, i, k) * d->model.spacing],
              height = blend(surface > 0, surface - HOME_HEIGHT, 0);
        int known = -(surface > 0), packed = packed_count(i);
        counts -= known & packed, odd_counts -= known & k * (packed & ~0xFFC00), yy_count -= known & k * k;
        z -= height, xz -= (float)i * height, yz -= (float)k * height;
    }
    int xy_count = (odd_counts + (1 << 19)) >> 20;
    float each = 1 / max_float((float)(counts & 0x3FF), 1);
    float sx = (float)(counts >> 20), sy = (float)(odd_counts - xy_count * (1 << 20));
    float xx = (float)(counts >> 10 & 0x3FF) - sx * sx * each, yy = (float)yy_count - sy * sy * each;
    float xy = (float)xy_count - sx * sy * each;
    xz -= sx * z * each, yz -= sy * z * each;

    /* The ridge fades out as the cells spread in both directions, so that it does not flatten a well-seen slope. */
    float narrowest = (xx * yy - xy * xy) / (xx + yy + 1e-3f), ridge = max_float(FIT_RIDGE * (12 - narrowest), 0);
    xx += ridge, yy += ridge;
    float scale = 1 / ((xx * yy - xy * xy) * d->model.resolution * (float)d->model.spacing);
    float slope_x = (yy * xz - xy * yz) * scale, slope_y = (xx * yz - xy * xz) * scale;
    layer_of(d, SLOPE_X)[cell] = slope_x, layer_of(d, SLOPE_Y)[cell] = slope_y;
    float level = (z - (slope_x * sx + slope_y * sy) * (d->model.resolution * (float)d->model.spacing)) * each;
    layer_of(d, EXPECTED)[cell] = blend(each < 0.25f, HOME_HEIGHT + level, 0);
}

#endif
