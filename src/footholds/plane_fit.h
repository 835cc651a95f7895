/* Weighted least-squares planes through cells. x and y count cells, and heights are in metres. */
#ifndef RELIEF_FOOTHOLDS_PLANE_FIT_H
#define RELIEF_FOOTHOLDS_PLANE_FIT_H

#include "base/portable.h"

typedef struct cell_plane {
    double height;  /* at the centre of cell (0, 0) */
    double rise[2]; /* metres a cell, along x and y */
} cell_plane;

static inline double plane_height(const cell_plane *plane, double x, double y) {
    return plane->height + plane->rise[0] * x + plane->rise[1] * y;
}

/* The sums are taken about `first`, which keeps them small. */
typedef struct plane_sums {
    double first[3];
    double weight, x, y, z, xx, xy, yy, xz, yz;
} plane_sums;

static inline void plane_sums_add(plane_sums *sums, double x, double y, double z, double weight) {
    x -= sums->first[0];
    y -= sums->first[1];
    z -= sums->first[2];
    double weighted_x = weight * x;
    double weighted_y = weight * y;
    sums->weight += weight;
    sums->x += weighted_x;
    sums->y += weighted_y;
    sums->z += weight * z;
    sums->xx += weighted_x * x;
    sums->xy += weighted_x * y;
    sums->yy += weighted_y * y;
    sums->xz += weighted_x * z;
    sums->yz += weighted_y * z;
}

/* The plane is level along a principal axis of the cells, if an error of `row_error` metres in their outermost row
 * would explain its slope. */
cell_plane relief_fit_plane(const plane_sums *sums, double row_error);

/* In cells: the width of a straight strip that spreads as little as they do. */
double relief_narrowest_width(const plane_sums *sums);

#endif
