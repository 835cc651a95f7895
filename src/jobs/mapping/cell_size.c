/* Estimates how many cells of each size a cloud's points occupy, and chooses a size from that. */
#include "jobs/mapping/cell_size.h"

#include "base/portable.h"

enum {
    REGISTERS = 1 << SKETCH_BITS,
    MIN_CELLS_ACROSS = 16, /* a small cloud keeps at least this many cells along its longer side */
};

/* The share of the covered ground whose cells must hold a point. */
#define MIN_COVERAGE 0.75

/* Points that fall at random reach that coverage when an occupied cell holds this many of them on average. */
#define MIN_POINTS_A_CELL 1.85

/* In cells. The large part makes every coordinate positive, so that a cast rounds down. The small part keeps points
 * that lie exactly on a cell's edge on one side of it. */
#define CELL_OFFSET (0x1p36 + 1e-3)

/* HyperLogLog's correction of bias, and the estimate below which it counts the empty registers instead. */
#define HYPERLOGLOG_ALPHA 0.7213
#define LINEAR_COUNTING_LIMIT (2.5 * REGISTERS)

void relief_cell_size_start(cell_size_estimator *estimator, double min_size) {
    static const double round_sizes[MAX_CELL_SIZES - 1] = {0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10};
    *estimator = (cell_size_estimator){.size_count = 1, .sizes = {min_size}};
    for (int i = 0; i < LENGTH(round_sizes); i++)
        if (round_sizes[i] > min_size) estimator->sizes[estimator->size_count++] = round_sizes[i];
}

static uint64_t hash_of_cell(const relief_point *point, double size) {
    uint64_t column = (uint64_t)(int64_t)(point->position[0] / size + CELL_OFFSET);
    uint64_t row = (uint64_t)(int64_t)(point->position[1] / size + CELL_OFFSET);
    uint64_t hash = column * 0x9E3779B97F4A7C15u + row;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93u;
    return (hash ^ hash >> 32) * 0xD6E8FEB86659FD93u;
}

void relief_cell_size_add(cell_size_estimator *estimator, const relief_point *point) {
    estimator->points++;
    for (int i = 0; i < estimator->size_count; i++) {
        uint64_t hash = hash_of_cell(point, estimator->sizes[i]);
        uint8_t *max_rank = &estimator->sketches[i][hash >> (64 - SKETCH_BITS)];
        *max_rank = (uint8_t)max_int(*max_rank, __builtin_clzll(hash << SKETCH_BITS | 1) + 1);
    }
}

static double occupied_cells(const cell_size_estimator *estimator, int candidate) {
    const uint8_t *sketch = estimator->sketches[candidate];
    double sum = 0;
    double empty_registers = 0;
    for (int i = 0; i < REGISTERS; i++) {
        sum += ldexp(1, -sketch[i]);
        empty_registers += !sketch[i];
    }
    double estimate = HYPERLOGLOG_ALPHA * REGISTERS * REGISTERS / sum;
    if (estimate < LINEAR_COUNTING_LIMIT && empty_registers) return REGISTERS * log(REGISTERS / empty_registers);
    return estimate;
}

/* Points on a regular grid can fill the cells with one point each. They are recognised by covering nearly as much
 * ground at this size as at twice the size. The largest size always counts as filled. */
static bool is_filled(const cell_size_estimator *estimator, int candidate) {
    const double *sizes = estimator->sizes;
    double cells = occupied_cells(estimator, candidate);
    int coarser = candidate;
    while (coarser < estimator->size_count && sizes[coarser] < 2 * sizes[candidate])
        coarser++;
    if (estimator->points >= MIN_POINTS_A_CELL * cells || coarser == estimator->size_count) return true;
    return cells * pow(sizes[candidate] / sizes[coarser], 2) >= MIN_COVERAGE * occupied_cells(estimator, coarser);
}

double relief_cell_size_choose(const cell_size_estimator *estimator, double span) {
    int candidate = 0;
    while (!is_filled(estimator, candidate) && MIN_CELLS_ACROSS * estimator->sizes[candidate + 1] <= span)
        candidate++;
    return estimator->sizes[candidate];
}
