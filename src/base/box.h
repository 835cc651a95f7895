/* Which cells of a grid a turned rectangle touches, row by row. Everything is in cells. */
#ifndef RELIEF_BASE_BOX_H
#define RELIEF_BASE_BOX_H

#include "base/portable.h"

/* What lies between two opposite sides. In a row whose middle is `dy` above the centre it spans lean * dy +- half. */
typedef struct box_band {
    double lean, half;
} box_band;

typedef struct oriented_box {
    double x, y;
    double reach_x, reach_y; /* from the centre to the furthest corner */
    box_band along, across;
} oriented_box;

/* The band within `half` of the centre along the unit vector (c, s). One that lies along the rows bounds no row. */
static inline box_band band_of(double c, double s, double half) {
    if (fabs(c) < 1e-9) return (box_band){0, INFINITY};
    double per_c = 1 / c;
    return (box_band){-s * per_c, (half + 0.5 * fabs(s)) * fabs(per_c)};
}

/* Its length lies along the unit vector (c, s). */
static inline oriented_box box_at(double x, double y, double c, double s, double half_length, double half_width) {
    return (oriented_box){x,
                          y,
                          half_length * fabs(c) + half_width * fabs(s),
                          half_length * fabs(s) + half_width * fabs(c),
                          band_of(c, s, half_length),
                          band_of(-s, c, half_width)};
}

static inline bool box_is_within(const oriented_box *b, int width, int height) {
    return b->x - b->reach_x >= 0 && b->x + b->reach_x < width && b->y - b->reach_y >= 0 && b->y + b->reach_y < height;
}

/* Where the box begins and ends in one of the rows from y - reach_y to y + reach_y. */
static inline void box_span(const oriented_box *b, int row, double *first, double *last) {
    double dy = row + 0.5 - b->y, along = b->along.lean * dy, across = b->across.lean * dy;
    *first = b->x + max_double(max_double(along - b->along.half, across - b->across.half), -b->reach_x);
    *last = b->x + min_double(min_double(along + b->along.half, across + b->across.half), b->reach_x);
}

#endif
