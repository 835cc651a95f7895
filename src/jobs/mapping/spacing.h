/* The size of cell that a cloud's points can fill, found in one pass and in fixed memory. */
#ifndef RELIEF_JOBS_MAPPING_SPACING_H
#define RELIEF_JOBS_MAPPING_SPACING_H

#include <relief/gridder.h>

enum { CELL_SIZES = 10, SKETCH_BITS = 12 };

/* For each size, a HyperLogLog sketch of the cells that hold a point. */
typedef struct spacing {
    int count;
    double sizes[CELL_SIZES], points;
    uint8_t sketches[CELL_SIZES][1 << SKETCH_BITS];
} spacing;

void relief_spacing_start(spacing *s, double finest);
void relief_spacing_add(spacing *s, const relief_point *point);

/* The finest size at which about three cells in four hold a point. `span` is the cloud's longer side, in metres. */
double relief_spacing_choose(const spacing *s, double span);

#endif
