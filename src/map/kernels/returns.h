/* What happens to the returns of any sensor: a span of them is screened and located, and samples join their cells. */
#ifndef RELIEF_KERNELS_RETURNS_H
#define RELIEF_KERNELS_RETURNS_H

#include "map/kernels/atomics.h"

/* A processor's loops like long spans; a GPU's threads like short ones. */
#ifndef RETURN_SPAN
#define RETURN_SPAN 128
#endif

#define KEPT ((int)RELIEF_DROP_COUNT)
#define HEIGHT_REACH 50.0f /* metres above and below the sensor */

/* In the sensor's frame. Each has a relief_drop as its fate, or is KEPT. */
typedef struct return_span {
    float x[RETURN_SPAN], y[RETURN_SPAN], z[RETURN_SPAN];
    int fate[RETURN_SPAN];
} return_span;

KERNEL int fate_at_range(const sensor_model *sensor, float range) {
    int fate = range > sensor->max_range ? (int)RELIEF_DROP_TOO_FAR : KEPT;
    return range < sensor->min_range ? (int)RELIEF_DROP_TOO_NEAR : fate;
}

/* The first cause found is the one that is reported. */
KERNEL int fate_unless(int fate, bool sound, relief_drop cause) { return (fate == KEPT) & !sound ? (int)cause : fate; }

KERNEL void mask_body(const frame *f, return_span *span, int count) {
    for (int box = 0; box < f->robot.body_count; box++) {
        /* The base's axes in the sensor's frame, and the box's extent along each. */
        float along[3][3], low[3], high[3];
        UNROLLED for (int k = 0; k < 3; k++) {
            vector axis = rotated(inverse_of(f->sensor.facing), unit_axis(k));
            float origin = (float)dot(f->sensor.position, unit_axis(k));
            along[k][0] = (float)axis.x, along[k][1] = (float)axis.y, along[k][2] = (float)axis.z;
            low[k] = f->robot.body[box].min[k] - origin, high[k] = f->robot.body[box].max[k] - origin;
        }
        VECTORISED for (int i = 0; i < count; i++) {
            bool outside = false;
            UNROLLED for (int k = 0; k < 3; k++) {
                float at = along[k][0] * span->x[i] + along[k][1] * span->y[i] + along[k][2] * span->z[i];
                outside |= (at < low[k]) | (at > high[k]);
            }
            span->fate[i] = fate_unless(span->fate[i], outside, RELIEF_DROP_BODY);
        }
    }
}

/* From the sensor's frame to the window's; kernels keep a copy, so that it stays in registers. */
typedef struct locator {
    float x[4], y[4], rise[3]; /* rows of the transform */
    float x0, y0, x1, y1;      /* the view, in 256ths of a cell */
} locator;

KERNEL locator locator_of(const frame *f) {
    float fine = 256 / f->resolution, tile_side = 256 * TILE;
    locator l;
    UNROLLED for (int k = 0; k < 3; k++) l.x[k] = f->placed->axes[k][0] * fine, l.y[k] = f->placed->axes[k][1] * fine,
                                         l.rise[k] = f->placed->axes[k][2];
    l.x[3] = f->placed->eye[0] * 256, l.y[3] = f->placed->eye[1] * 256;
    l.x0 = (float)f->view.x0 * tile_side, l.x1 = (float)f->view.x1 * tile_side;
    l.y0 = (float)f->view.y0 * tile_side, l.y1 = (float)f->view.y1 * tile_side;
    return l;
}

/* Gives the place in 256ths of a cell and the height over the eye, or false and zeros for a point out of reach. */
KERNEL bool locate(const locator *l, float x, float y, float z, int *fine_x, int *fine_y, float *rise) {
    float u = l->x[0] * x + l->x[1] * y + l->x[2] * z + l->x[3];
    float v = l->y[0] * x + l->y[1] * y + l->y[2] * z + l->y[3];
    float w = l->rise[0] * x + l->rise[1] * y + l->rise[2] * z;
    bool inside = (u >= l->x0) & (u < l->x1) & (v >= l->y0) & (v < l->y1) & (fabsf(w) < HEIGHT_REACH);
    *fine_x = (int)(inside ? u : 0), *fine_y = (int)(inside ? v : 0), *rise = inside ? w : 0;
    return inside;
}

KERNEL void add_sample(const frame *f, uint32_t index, int x, int y, sample s) {
    s.next = band_swap(&f->heads[cell_index(f, x, y)], index + 1);
    f->samples[index + 1] = s;
}

/* Sample 0 is never used: it ends every list. */
KERNEL const sample *first_sample(const frame *f, int cell) { return f->samples + f->heads[cell]; }
KERNEL const sample *next_sample(const frame *f, const sample *s) { return f->samples + s->next; }
KERNEL bool is_sample(const frame *f, const sample *s) { return s != f->samples; }

#endif
