/* Ranks the places that fits from several starts arrive at. */
#include "odometry/search.h"

#include "odometry/thresholds.h"

enum { ROUNDS_A_LEVEL = 3, STARTS_ALONG = 8 };

#define SLACK_IN_VOXELS 0.25 /* about as far as a point can be from the plane of a voxel that holds it */

static void record_place(place_search *search, rigid pose, float score) {
    int at = 0;
    while (at < search->count && !is_same_place(search->places[at].pose, pose))
        at++;
    if (at == KEPT_PLACES) {
        at = search->best == 0;
        for (int i = 0; i < KEPT_PLACES; i++)
            if (i != search->best && search->places[i].score < search->places[at].score) at = i;
    }
    if (at < search->count && score <= search->places[at].score) return;
    search->count = max_int(search->count, at + 1);
    search->places[at].pose = pose;
    search->places[at].score = score;
    if (score > (at > search->best ? CLEARLY_BETTER : 1) * search->places[search->best].score) search->best = at;
}

static void descend(fitter *self, const point_set *points, rigid start, int coarsest_level, place_search *search) {
    path_fit fit;
    relief_fit_start_rigid(&fit, start);
    for (int level = coarsest_level; level >= 0; level--) {
        float slack = (float)(SLACK_IN_VOXELS * FINEST_VOXEL * (1 << level));
        for (int round = 0; round < ROUNDS_A_LEVEL; round++)
            if (relief_fit_round(self, points, level, slack, &fit) < slack / 2) break;
    }
    relief_fit_round(self, points, 0, 0, &fit);
    record_place(search, fit.path.nodes[0], self->map.stages->count_fitting(&self->matched, points->start[1]).score);
}

void relief_search_from(fitter *self, const point_set *points, rigid start, place_search *search) {
    /* In a small room, or in foliage, coarse planes may lead a good start astray. So it is also tried without them. */
    descend(self, points, start, 0, search);
    descend(self, points, start, LEVELS - 1, search);
}

/* 0, 1, -1, 2, -2 and so on. */
static int alternating(int i) { return i % 2 ? (i + 1) / 2 : -i / 2; }

void relief_search_around(fitter *self, const point_set *points, rigid centre, double metres, double radians,
                          place_search *search) {
    int side = 2 * (int)(metres / START_SPACING + 0.5) + 1;
    int turns = 2 * (int)(radians / START_ANGLE + 0.5) + 1;
    for (int i = 1; i < side * side * turns; i++) {
        vector shift = vector_of(alternating(i / turns % side), alternating(i / turns / side), 0);
        vector turn = vector_of(0, 0, START_ANGLE * alternating(i % turns));
        descend(self, points, rigid_moved(centre, scaled(shift, START_SPACING), turn), LEVELS - 1, search);
    }
}

void relief_search_along(fitter *self, const point_set *points, vector direction, place_search *search) {
    if (!(length_of(direction) > 0)) return;
    rigid centre = best_place(search);
    for (int i = 1; i <= STARTS_ALONG; i++) {
        vector shift = scaled(unit_of(direction), FINE_SPACING * alternating(i));
        descend(self, points, rigid_moved(centre, shift, vector_of(0, 0, 0)), 0, search);
    }
}

float relief_search_rival(const place_search *search) {
    float rival = 0;
    for (int i = 0; i < search->count; i++)
        if (!is_same_place(best_place(search), search->places[i].pose))
            rival = max_float(rival, search->places[i].score);
    float best = search->places[search->best].score;
    return best > 0 ? rival / best : 1;
}

bool relief_search_is_close(const place_search *search) { return relief_search_rival(search) > CONTENDER; }

void relief_search_recount(fitter *self, const point_set *points, place_search *search) {
    place_search rough = *search;
    *search = (place_search){0};
    for (int i = 0; i < rough.count; i++)
        if (rough.places[i].score >= CONTENDER * rough.places[rough.best].score)
            descend(self, points, rough.places[i].pose, 0, search);
}
