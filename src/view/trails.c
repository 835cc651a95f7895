#include "view/trails.h"

#include <string.h>

enum {
    MAX_POINTS = 1 << 20, /* 24 MB, and about one point for each pixel of a picture */
    MIN_ROWS = 8          /* Even the paths of a huge fleet keep a rough shape. */
};

/* Keeps every second row. The number of rows is odd, so the first and the last stay. */
static void downsample(trails *t) {
    trail_point *points = t->points.data;
    for (size_t row = 2; row < t->rows; row += 2)
        for (size_t i = 0; i < t->robots; i++) {
            trail_point kept = points[row * t->robots + i];
            kept.waited |= points[(row - 1) * t->robots + i].waited;
            points[row / 2 * t->robots + i] = kept;
        }
    t->rows = t->rows / 2 + 1;
    t->steps_per_row *= 2;
}

static relief_status add_row(trails *t, relief_error *error) {
    if (t->rows % 2 && t->rows > MIN_ROWS && t->rows * t->robots > MAX_POINTS) downsample(t);
    size_t row_bytes = t->robots * sizeof(trail_point);
    TRY(relief_buffer_resize(&t->points, (t->rows + 1) * row_bytes, error));
    memset((char *)t->points.data + t->rows * row_bytes, 0, row_bytes);
    t->rows++;
    return RELIEF_OK;
}

relief_status relief_fleet_trails_row(trails *t, uint64_t step, trail_point **row, relief_error *error) {
    if (step == 0) t->steps_per_row = 1;
    if (step == 0 || step > (t->rows - 1) * t->steps_per_row) TRY(add_row(t, error));
    *row = (trail_point *)t->points.data + (t->rows - 1) * t->robots;
    return RELIEF_OK;
}
