#include "view/trails.h"

#include <string.h>

enum { MOST_POINTS = 1 << 20, FEWEST_ROWS = 8 };

/* Keeps every other row. There is an odd number, so the first and the last stay. */
static void thin(trails *t) {
    trail_point *points = t->points.data;
    for (size_t row = 2; row < t->rows; row += 2)
        for (size_t i = 0; i < t->robots; i++) {
            trail_point kept = points[row * t->robots + i];
            kept.waited |= points[(row - 1) * t->robots + i].waited;
            points[row / 2 * t->robots + i] = kept;
        }
    t->rows = t->rows / 2 + 1;
    t->steps_a_row *= 2;
}

relief_status relief_fleet_trails_row(trails *t, uint64_t step, trail_point **row, relief_error *error) {
    if (step == 0) t->steps_a_row = 1;
    if (step == 0 || step > (t->rows - 1) * t->steps_a_row) {
        if (t->rows % 2 && t->rows > FEWEST_ROWS && t->rows * t->robots > MOST_POINTS) thin(t);
        TRY(relief_buffer_resize(&t->points, (t->rows + 1) * t->robots * sizeof **row, error));
        memset((trail_point *)t->points.data + t->rows++ * t->robots, 0, t->robots * sizeof **row);
    }
    *row = (trail_point *)t->points.data + (t->rows - 1) * t->robots;
    return RELIEF_OK;
}
