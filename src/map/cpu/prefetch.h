/* Asks for a cell's memory shortly before its kernel runs. Chosen cells are scattered over more layers than a
 * processor can follow by itself, and stages.h says which layers those are. */
#ifndef RELIEF_MAP_CPU_PREFETCH_H
#define RELIEF_MAP_CPU_PREFETCH_H

#include "map/buffers.h"
#include "map/kernels/reduce/returns.h"

/* A bit for each layer and buffer. A stage's set is known to the compiler, which leaves out the tests below. */
typedef uint64_t array_set;
_Static_assert(EVERY_LAYER < 64, "an array_set has a bit for each array");

#define FULLY_UNROLLED _Pragma("GCC unroll 64")

PORTABLE array_set set_of_arrays(const int *arrays, int count) {
    array_set set = 0;
    FULLY_UNROLLED for (int i = 0; i < count; i++) { set |= (array_set)1 << arrays[i]; }
    return set;
}

PORTABLE bool has_array(array_set set, int array) { return set >> array & 1; }

PORTABLE void prefetch_cell(const map_data *d, array_set arrays, int x, int y) {
    int cell = cell_index(d, x, y);
    FULLY_UNROLLED for (int layer = 0; layer < CELL_LAYER_COUNT; layer++) {
        if (has_array(arrays, layer)) __builtin_prefetch(layer_of(d, layer) + cell);
    }
    if (has_array(arrays, MEASURED_HEIGHT)) __builtin_prefetch(d->scratch.measured_height + cell);
    if (has_array(arrays, MEASURED_SPREAD)) __builtin_prefetch(d->scratch.measured_spread + cell);
    if (has_array(arrays, MEASURED_COUNT)) __builtin_prefetch(d->scratch.measured_count + cell);
    if (has_array(arrays, SAMPLE_LISTS)) __builtin_prefetch(d->scratch.sample_lists + cell);
    if (has_array(arrays, VOXEL_COLUMNS)) prefetch_bytes(column_at(d, x, y), sizeof(voxel_column));
}

/* This reads the head of the cell's list, so it comes some time after prefetch_cell. */
PORTABLE void prefetch_first_sample(const map_data *d, array_set arrays, int x, int y) {
    if (has_array(arrays, SAMPLE_LISTS)) __builtin_prefetch(first_sample(d, cell_index(d, x, y)));
}

#endif
