/* The surface within one cell. */
#ifndef RELIEF_MAP_SURFACE_H
#define RELIEF_MAP_SURFACE_H

/* The height at `u` and `v`, which run from 0 to 1 across the cell. It follows the cell's own plane: blending with its
 * neighbours would turn a kerb into a ramp. */
static inline double height_in_cell(float elevation, const float normal[3], double u, double v, double resolution) {
    double fall = (normal[0] * (u - 0.5) + normal[1] * (v - 0.5)) / normal[2];
    return elevation - fall * resolution;
}

#endif
