/* Decides which of a new cell's returns is its ground, and notices where that was decided wrongly. */
#ifndef RELIEF_KERNELS_GROUND_H
#define RELIEF_KERNELS_GROUND_H

#include "map/kernels/voxels.h"

/* How far `height` lies from what the nearest known cells lead one to expect here; infinite if there are none. */
KERNEL float break_with_neighbours(const frame *f, int x, int y, float height) {
    int cell = cell_index(f, x, y);
    float least = INFINITY, rise_x = plane(f, TREAD_X)[cell] * f->resolution,
          rise_y = plane(f, TREAD_Y)[cell] * f->resolution;
    for (int reach = 1; reach <= 2 && least == INFINITY; reach++) {
        UNROLLED for (int k = 0; k < 9; k++) {
            int dx = (k % 3 - 1) * reach, dy = (k / 3 - 1) * reach;
            float surface = plane(f, SURFACE)[cell + cell_index(f, dx, dy)];
            least = min_float(blend(surface > 0, fabsf(height - surface + rise_over(dx, dy, rise_x, rise_y)), INFINITY),
                              least);
        }
    }
    return least;
}

/* The lowest return is ground if it continues known ground and is seen from above, or lies where the guide expects it.
 * Far under the guide, it is a reflection, and the next one up is tried. Gives 0 for none. */
KERNEL float find_ground(const frame *f, int x, int y, const tile_note *note, float lift) {
    int cell = cell_index(f, x, y);
    cell_gauge gauge = gauge_at(f, cell, lift);
    float deepest = note->guide - note->tolerance - 2 * f->limits.step, lowest = INFINITY, plausible = INFINITY;
    for (const sample *s = first_sample(f, cell); is_sample(f, s); s = next_sample(f, s)) {
        float height = gauged(gauge, s);
        lowest = min_float(height, lowest), plausible = min_float(height >= deepest ? height : INFINITY, plausible);
    }
    float gap = break_with_neighbours(f, x, y, lowest);
    float tangent_at_eye = lowest - plane(f, TREAD_X)[cell] * from_eye(f, 0, cell_centre(x)) -
                           plane(f, TREAD_Y)[cell] * from_eye(f, 1, cell_centre(y));
    if (gap < 0.3f * f->limits.step && tangent_at_eye < eye_height(f)) return lowest;
    if (plausible > note->guide + note->tolerance) return 0;
    if (plausible != lowest) gap = break_with_neighbours(f, x, y, plausible);

    float bound = plane(f, BOUND)[cell];
    bool floats = gap == INFINITY && bound > 0 && plausible > bound + 2 * f->limits.step; /* rays passed under it */
    if (floats) return 0;
    bool surprising = gap == INFINITY ? plausible < note->guide - note->tolerance : gap > 0.5f * f->limits.step;
    float reach = 0.4f * f->limits.step;
    return !surprising || is_supported(f, x, y, plausible - reach, plausible + reach) ? plausible : 0;
}

/* What was taken for ground is a roof, if the robot would fit under it on a surface nearer to its own level. */
KERNEL bool is_roof(const frame *f, int x, int y, float ground, float lowest) {
    return ground - lowest > f->limits.height && ground + lowest > 2 * f->placed->base_height &&
           lowest < eye_height(f) && is_supported(f, x, y, lowest - SUPPORT_REACH, lowest + SUPPORT_REACH);
}

/* A cell that lies under all around it but one, and now shows returns only higher up, came from a reflection. */
KERNEL bool is_lone_pit(const frame *f, int cell, float ground, float seen) {
    if (ground == 0 || seen < ground + thing_height(f)) return false;
    float lowest = INFINITY, rim = INFINITY;
    int known = 0;
    for (int k = 0; k < 9; k++) {
        float surface = plane(f, SURFACE)[cell + cell_index(f, k % 3 - 1, k / 3 - 1)];
        if (k != 4 && surface > 0)
            rim = min_float(max_float(surface, lowest), rim), lowest = min_float(surface, lowest), known++;
    }
    return known >= 4 && ground < rim - 0.5f * thing_height(f) && seen < rim + thing_height(f);
}

#endif
