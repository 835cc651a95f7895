/* What happens to the returns of any sensor: a span of them is screened and located, and samples join their cells. */
#ifndef RELIEF_KERNELS_REDUCE_RETURNS_H
#define RELIEF_KERNELS_REDUCE_RETURNS_H

#include "map/kernels/atomics.h"

/* A processor's loops like long spans; a GPU's threads like short ones. */
#ifndef RETURN_SPAN
#define RETURN_SPAN 128
#endif

#define KEPT ((int)RELIEF_DROP_COUNT)
#define MAX_HEIGHT_FROM_SENSOR 50.0f /* metres above and below the sensor */

/* In the sensor's frame. Each has a relief_drop as its fate, or is KEPT. */
typedef struct return_span {
    float x[RETURN_SPAN], y[RETURN_SPAN], z[RETURN_SPAN];
    int status[RETURN_SPAN];
} return_span;

KERNEL int status_at_range(const sensor_model *sensor, float range) {
    int status = range > sensor->max_range ? (int)RELIEF_DROP_TOO_FAR : KEPT;
    return range < sensor->min_range ? (int)RELIEF_DROP_TOO_NEAR : status;
}

/* The first cause found is the one that is reported. */
KERNEL int status_unless(int status, bool sound, relief_drop cause) {
    return (status == KEPT) & !sound ? (int)cause : status;
}

KERNEL void mask_body(const map_data *d, return_span *span, int count) {
    for (int box = 0; box < d->model.robot.body_count; box++) {
        /* The base's axes in the sensor's frame, and the box's extent along each. */
        float along[3][3];
        float low[3];
        float high[3];
        UNROLLED for (int k = 0; k < 3; k++) {
            vector axis = rotated(inverse_of(d->frame.sensor.facing), unit_axis(k));
            float origin = (float)dot(d->frame.sensor.position, unit_axis(k));
            along[k][0] = (float)axis.x;
            along[k][1] = (float)axis.y;
            along[k][2] = (float)axis.z;
            low[k] = d->model.robot.body[box].min[k] - origin;
            high[k] = d->model.robot.body[box].max[k] - origin;
        }
        VECTORISED for (int i = 0; i < count; i++) {
            bool outside = false;
            UNROLLED for (int k = 0; k < 3; k++) {
                float at = along[k][0] * span->x[i] + along[k][1] * span->y[i] + along[k][2] * span->z[i];
                outside |= (at < low[k]) | (at > high[k]);
            }
            span->status[i] = status_unless(span->status[i], outside, RELIEF_DROP_BODY);
        }
    }
}

/* From the sensor's frame to the window's; kernels keep a copy, so that it stays in registers. */
typedef struct window_transform {
    float x[4], y[4], rise[3]; /* rows of the transform */
    float x0, y0, x1, y1;      /* the view, in 256ths of a cell */
} window_transform;

KERNEL window_transform window_transform_of(const map_data *d) {
    float fine = 256 / d->model.resolution;
    float tile_side = 256 * TILE;
    window_transform l;
    UNROLLED for (int k = 0; k < 3; k++) {
        l.x[k] = d->scratch.placement->axes[k][0] * fine;
        l.y[k] = d->scratch.placement->axes[k][1] * fine;
        l.rise[k] = d->scratch.placement->axes[k][2];
    }
    l.x[3] = d->scratch.placement->origin[0] * 256;
    l.y[3] = d->scratch.placement->origin[1] * 256;
    l.x0 = (float)d->frame.view.x0 * tile_side;
    l.x1 = (float)d->frame.view.x1 * tile_side;
    l.y0 = (float)d->frame.view.y0 * tile_side;
    l.y1 = (float)d->frame.view.y1 * tile_side;
    return l;
}

/* Gives the place in 256ths of a cell and the height over the eye, or false and zeros for a point out of reach. */
KERNEL bool locate(const window_transform *l, float x, float y, float z, int *fine_x, int *fine_y, float *rise) {
    float u = l->x[0] * x + l->x[1] * y + l->x[2] * z + l->x[3];
    float v = l->y[0] * x + l->y[1] * y + l->y[2] * z + l->y[3];
    float w = l->rise[0] * x + l->rise[1] * y + l->rise[2] * z;
    bool inside = (u >= l->x0) & (u < l->x1) & (v >= l->y0) & (v < l->y1) & (fabsf(w) < MAX_HEIGHT_FROM_SENSOR);
    *fine_x = (int)(inside ? u : 0);
    *fine_y = (int)(inside ? v : 0);
    *rise = inside ? w : 0;
    return inside;
}

KERNEL void add_sample(const map_data *d, uint32_t index, int x, int y, sample s) {
    s.next = band_swap(&d->scratch.sample_lists[cell_index(d, x, y)], index + 1);
    d->scratch.samples[index + 1] = s;
}

/* Sample 0 is never used: it ends every list. */
KERNEL const sample *first_sample(const map_data *d, int cell) {
    return d->scratch.samples + d->scratch.sample_lists[cell];
}
KERNEL const sample *next_sample(const map_data *d, const sample *s) { return d->scratch.samples + s->next; }
KERNEL bool is_sample(const map_data *d, const sample *s) { return s != d->scratch.samples; }

#endif
