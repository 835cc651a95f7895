/* Describes NumPy's points to the library: where they lie if it can read them there, and else as a packed copy. */
#ifndef RELIEF_PYTHON_POINTS_H
#define RELIEF_PYTHON_POINTS_H

#include <relief/map.h>

/* Floats or doubles in the machine's byte order, at any alignment. */
typedef struct strided_numbers {
    const char *first;
    ptrdiff_t row_step, column_step; /* bytes; they may be 0 or negative */
    bool are_doubles;
} strided_numbers;

typedef struct point_arrays {
    size_t count;
    strided_numbers xyz;
    strided_numbers times;   /* seconds after the frame's time; `first` is NULL without them */
    const char *begin, *end; /* of the memory around `xyz` that may be read */
} point_arrays;

/* `*copy` is NULL, or memory for the caller to free after the frame. False if there is no memory. */
bool relief_python_cloud(const point_arrays *arrays, relief_cloud *cloud, void **copy);

#endif
