/* Finds where a few points fit the map, by fitting them from coarse planes to fine ones from each of several starts. */
#ifndef RELIEF_ODOMETRY_SEARCH_H
#define RELIEF_ODOMETRY_SEARCH_H

#include "odometry/path_fit.h"
#include "odometry/thresholds.h"

enum { KEPT_PLACES = 8 };

/* All zeros is a search that has tried nothing. */
typedef struct place_search {
    int count;
    struct {
        rigid pose;
        float score;
    } places[KEPT_PLACES]; /* distinct ones; the first is the best */
} place_search;

static inline bool is_same_place(rigid a, rigid b) {
    return length_of(minus(a.place, b.place)) + TYPICAL_RANGE * length_of(turn_between(a.turn, b.turn)) < OTHER_PLACE;
}

/* Try the likeliest starts first: a later one must be clearly better to win. The points are of one instant. */
void relief_search_from(fitter *self, const point_set *points, rigid start, place_search *search);

/* Tries starts up to `metres` from the centre along x and y, each turned about z by up to `radians`. The centre itself
 * is left to the caller. */
void relief_search_around(fitter *self, const point_set *points, rigid centre, double metres, double radians,
                          place_search *search);

/* The score of the best other place, as a share of the best one's. */
float relief_search_rival(const place_search *search);

#endif
