/* Finds where a few points fit the map, by fitting them from coarse planes to fine ones from each of several starts. */
#ifndef RELIEF_ODOMETRY_SEARCH_H
#define RELIEF_ODOMETRY_SEARCH_H

#include "odometry/path_fit.h"
#include "odometry/thresholds.h"

enum { KEPT_PLACES = 8 };

/* All zeros is a search that has tried nothing. */
typedef struct place_search {
    int count, best;
    struct {
        rigid pose;
        float score;
    } places[KEPT_PLACES]; /* distinct ones, in the order in which they were found */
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

/* Tries close starts along a line through the best place so far. In a row of trees the coarse planes hold the other
 * directions, while only fine ones, which draw in from near by, show the place along the row. */
void relief_search_along(fitter *self, const point_set *points, vector direction, place_search *search);

/* Whether another place scores so well that a few points cannot rank the two. */
bool relief_search_is_close(const place_search *search);

/* Fits and ranks such places again, with more points. */
void relief_search_recount(fitter *self, const point_set *points, place_search *search);

static inline rigid best_place(const place_search *search) { return search->places[search->best].pose; }

/* The score of the best other place, as a share of the best one's. */
float relief_search_rival(const place_search *search);

#endif
