/* Finds the grid cells that a rotated rectangle touches, row by row. All lengths are in cells. */
#ifndef RELIEF_BASE_BOX_H
#define RELIEF_BASE_BOX_H

#include "base/portable.h"

/* A slab whose normal has a smaller x than this lies along the rows. Dividing by that x would only add noise. */
#define BOX_MIN_NORMAL_X 1e-9

/* The strip between two opposite sides of a box. Take a row whose middle is `dy` above the box's centre. In that row
 * the slab covers x = slope * dy +- half_span, measured from the centre. */
typedef struct box_slab {
    double slope;
    double half_span;
} box_slab;

typedef struct oriented_box {
    double x, y;             /* the centre */
    double reach_x, reach_y; /* half the size of its axis-aligned bounding box */
    box_slab along, across;
} oriented_box;

/* The slab of points within `half_size` of the centre, measured along a unit normal. */
static inline box_slab box_slab_of(double normal_x, double normal_y, double half_size) {
    if (fabs(normal_x) < BOX_MIN_NORMAL_X) return (box_slab){0, INFINITY};
    double inverse_x = 1 / normal_x;
    return (box_slab){-normal_y * inverse_x, (half_size + 0.5 * fabs(normal_y)) * fabs(inverse_x)};
}

/* A box centred on (x, y), whose length lies along the direction with this cosine and sine. */
static inline oriented_box box_at(double x, double y, double cosine, double sine, double half_length,
                                  double half_width) {
    return (oriented_box){x,
                          y,
                          half_length * fabs(cosine) + half_width * fabs(sine),
                          half_length * fabs(sine) + half_width * fabs(cosine),
                          box_slab_of(cosine, sine, half_length),
                          box_slab_of(-sine, cosine, half_width)};
}

/* True if the whole box lies inside a grid of this size. */
static inline bool box_is_within(const oriented_box *box, int width, int height) {
    return box->x - box->reach_x >= 0 && box->x + box->reach_x < width && box->y - box->reach_y >= 0 &&
           box->y + box->reach_y < height;
}

/* Gives the x at which the box begins and ends in a row. The row must lie between y - reach_y and y + reach_y. */
static inline void box_span(const oriented_box *box, int row, double *first, double *last) {
    double dy = row + 0.5 - box->y;
    double along = box->along.slope * dy;
    double across = box->across.slope * dy;
    double left = max_double(along - box->along.half_span, across - box->across.half_span);
    double right = min_double(along + box->along.half_span, across + box->across.half_span);
    *first = box->x + max_double(left, -box->reach_x);
    *last = box->x + min_double(right, box->reach_x);
}

#endif
