/* Choosing the size of cell that a cloud's points can fill, in one pass and in fixed memory. */
#ifndef RELIEF_JOBS_MAPPING_CELL_SIZE_H
#define RELIEF_JOBS_MAPPING_CELL_SIZE_H

#include <relief/gridder.h>

enum {
    MAX_CELL_SIZES = 10,
    SKETCH_BITS = 12, /* 4096 registers count cells to within about 2% */
};

/* For each candidate size, a HyperLogLog sketch counts the cells that hold a point. */
typedef struct cell_size_estimator {
    int size_count;
    double sizes[MAX_CELL_SIZES]; /* metres, rising */
    double points;
    uint8_t sketches[MAX_CELL_SIZES][1 << SKETCH_BITS];
} cell_size_estimator;

void relief_cell_size_start(cell_size_estimator *estimator, double min_size);
void relief_cell_size_add(cell_size_estimator *estimator, const relief_point *point);

/* Gives the smallest size at which about three cells in four hold a point. `span` is the cloud's longer side, in
 * metres. */
double relief_cell_size_choose(const cell_size_estimator *estimator, double span);

#endif
