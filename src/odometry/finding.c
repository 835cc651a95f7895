/* Predicts, searches and fits, and falls back on wider searches and on the lidar alone. */
#include "odometry/finding.h"

#include "odometry/first_scan.h"
#include "odometry/matrix.h"
#include "odometry/search.h"
#include "odometry/thresholds.h"

enum { LOST_STARTS = 24 }; /* further starts for each scan while lost */

/* Metres by which a typical point may be off, by the prediction of one knot. */
static double doubt_at(const motion_prediction *prediction, int knot) {
    double variance = 0;
    for (int i = 0; i < TWIST; i++) {
        int at = STATES + knot * TWIST + i;
        variance += prediction->covariance[at][at] * (i < 3 ? 1 : TYPICAL_RANGE * TYPICAL_RANGE);
    }
    return sqrt(variance);
}

bool relief_predict_scan(const relief_odometry *self, const motion_state *from, placement *way) {
    relief_filter_predict(from, &self->inputs, self->progress.stamp, self->scan.span, &way->prediction);
    return relief_filter_start_fit(&way->prediction, &way->fit);
}

static float slack_for(const placement *way) {
    return (float)min_double(doubt_at(&way->prediction, knots_of(&way->fit.path) - 1), FIRST_SLACK);
}

/* Takes some points, straightened by the predicted path, into the base's frame at the middle of the sweep. */
static void prepare_search(relief_odometry *self, const sweep_path *path, int wanted) {
    point_set *set = &self->searched;
    relief_points_arrange(self->scan.points, self->scan.count, wanted, self->scan.span, set);
    sweep_path local = relief_path_moved(path, rigid_inverse(path_middle(path)));
    coordinates *placed = &self->fitter.matched.at;
    relief_planes_place(&self->fitter.map, set, &local, vector_of(0, 0, 0), placed);
    timed_point *points = self->straightened;
    int count = 0;
    for (int slice = 0; slice < set->slices; slice++)
        for (int i = set->start[slice]; i < set->start[slice] + set->count[slice]; i++)
            points[count++] = (timed_point){placed->x[i], placed->y[i], placed->z[i], 0};
    relief_points_arrange(points, count, count, (sweep_span){0, 0}, set);
}

/* A lost robot may be anywhere near its last place, so each scan tries other starts. A gyroscope still
 * knows its heading. */
static void search_at_random(relief_odometry *self, const motion_prediction *prediction, place_search *search) {
    uint64_t key = random_key(0, self->progress.scans);
    for (uint32_t i = 0; i < LOST_STARTS; i++) {
        vector shift = vector_of(random_within(key, 3 * i, -1, 1), random_within(key, 3 * i + 1, -1, 1), 0);
        vector turn = vector_of(0, 0, prediction->used_gyroscope ? 0 : PI * random_within(key, 3 * i + 2, -1, 1));
        rigid start = rigid_moved(path_middle(&prediction->path), scaled(shift, LOST_REACH), turn);
        relief_search_from(&self->fitter, &self->searched, start, search);
    }
}

/* Beside the prediction, the base may have made the same step as before, as between key frames, or have stopped. */
static place_search search_for_scan(relief_odometry *self, const motion_prediction *prediction, bool is_wide) {
    const sweep_path *predicted = &prediction->path;
    const odometry_progress *progress = &self->progress;
    rigid last = path_middle(&progress->path);
    rigid starts[] = {path_middle(predicted), rigid_compose(progress->reckoned, progress->step), last};
    place_search search = {0};
    prepare_search(self, predicted, SEARCHED_POINTS);
    for (int i = 0; i < LENGTH(starts); i++)
        relief_search_from(&self->fitter, &self->searched, starts[i], &search);
    if (is_wide) {
        rigid centre = {last.turn, progress->missed ? starts[0].place : starts[1].place};
        relief_search_around(&self->fitter, &self->searched, centre, 0, PI, &search);
        relief_search_around(&self->fitter, &self->searched, starts[0], WIDE_REACH, 0, &search);
    }
    if (progress->is_lost) search_at_random(self, prediction, &search);
    relief_search_along(&self->fitter, &self->searched, minus(starts[1].place, last.place), &search);
    if (!relief_search_is_close(&search)) return search;
    prepare_search(self, predicted, RECOUNTED_POINTS);
    relief_search_recount(&self->fitter, &self->searched, &search);
    return search;
}

/* If the scan was found far from its prediction, the pose or the speed was wrong by that much. */
static void loosen_if_unexpected(placement *way, rigid found, bool is_after_a_break, motion_state *state) {
    const motion_prediction *prediction = &way->prediction;
    double miss[TWIST];
    twist_between(path_middle(&prediction->path), found, miss);
    int knot = STATES + knots_of(&prediction->path) / 2 * TWIST;
    double seconds = max_double(prediction->seconds, SHORTEST_SWEEP);
    way->is_unexpected = false;
    way->is_unbacked = length_of(vector_from(miss + 3)) > 2 * START_ANGLE;
    for (int i = 0; i < TWIST; i++) {
        double leeway = SLACK_AFTER_SEARCH / (i < 3 ? 1 : TYPICAL_RANGE);
        double deviation = sqrt(prediction->covariance[knot + i][knot + i]);
        bool is_far = fabs(miss[i]) > leeway + SURPRISE_SIGMAS * deviation;
        way->is_unexpected |= is_far;
        if (i < 3) way->is_unbacked |= is_far || (is_after_a_break && deviation > VAGUE_PLACE);
    }
    for (int i = 0; i < TWIST && way->is_unexpected; i++) {
        state->covariance[i][i] += miss[i] * miss[i];
        state->covariance[STATE_VELOCITY + i][STATE_VELOCITY + i] += miss[i] * miss[i] / (seconds * seconds);
    }
}

/* Fits from the best place of a search. `way` holds the prediction. */
static void fit_from_search(relief_odometry *self, const motion_state *from, const place_search *search,
                            placement *way) {
    rigid found = best_place(search);
    motion_state loosened = *from;
    way->rival = relief_search_rival(search);
    loosen_if_unexpected(way, found, self->progress.missed > 0, &loosened);
    if (way->is_unexpected && !relief_predict_scan(self, &loosened, way)) return;
    const sweep_path *predicted = &way->prediction.path;
    way->fit.path = relief_path_moved(predicted, rigid_compose(found, rigid_inverse(path_middle(predicted))));
    for (int knot = 0; knot < knots_of(predicted); knot++)
        twist_between(predicted->nodes[knot * SLICES_A_KNOT], way->fit.path.nodes[knot * SLICES_A_KNOT],
                      way->fit.correction + knot * TWIST);
    relief_fit_settle(&self->fitter, &self->fitted, predicted->slices > 1 ? FIRST_SLACK : SLACK_AFTER_SEARCH,
                      &way->fit);
}

static bool was_first_swept(const relief_odometry *self) { return self->first_span.last > self->first_span.first; }

/* Both of the first two sweeps are bent alike by a steady motion, so a rigid fit between them shows that motion. */
static void find_first_speed(relief_odometry *self, placement *way) {
    if (!relief_predict_scan(self, &self->progress.motion, way) || way->prediction.used_given_poses) return;
    place_search search = search_for_scan(self, &way->prediction, true);
    rigid predicted = path_middle(&way->prediction.path);
    relief_fit_start_rigid(&way->fit, best_place(&search));
    twist_between(predicted, best_place(&search), way->fit.correction);
    relief_fit_settle(&self->fitter, &self->searched, SLACK_AFTER_SEARCH, &way->fit);
    double miss[TWIST];
    twist_between(predicted, way->fit.path.nodes[0], miss);
    double seconds = max_double(self->progress.stamp - self->progress.placed_at, SHORTEST_SWEEP);
    motion_mean *mean = &self->first_motion.mean;
    mean->velocity = plus(mean->velocity, scaled(vector_from(miss), 1 / seconds));
    mean->rate = plus(mean->rate, scaled(vector_from(miss + 3), 1 / seconds));
    relief_first_scan_map(self, way);
}

/* `ways` is room for two placements. */
static placement *fit_from(relief_odometry *self, const motion_state *from, placement *ways) {
    const odometry_progress *progress = &self->progress;
    placement *near = &ways[0];
    placement *wide = &ways[1];
    if (!relief_predict_scan(self, from, near)) return near;
    bool needs_wide = progress->missed || (progress->placed == 1 && !was_first_swept(self));
    if (!needs_wide && doubt_at(&near->prediction, 0) < SURE_PREDICTION) {
        relief_fit_settle(&self->fitter, &self->fitted, slack_for(near), &near->fit);
    } else {
        place_search search = search_for_scan(self, &near->prediction, needs_wide);
        fit_from_search(self, from, &search, near);
    }
    bool is_sound = relief_fit_is_sound(&near->fit);
    if (needs_wide || (is_sound && near->fit.quality.score >= USUAL_FIT_SHARE * progress->usual_score)) return near;

    relief_predict_scan(self, from, wide);
    place_search search = search_for_scan(self, &wide->prediction, true);
    fit_from_search(self, from, &search, wide);
    bool is_better = !is_sound || wide->fit.quality.score > CLEARLY_BETTER * near->fit.quality.score;
    if (relief_fit_is_sound(&wide->fit) && is_better) return wide;
    relief_fit_match(&self->fitter, &self->fitted, 0, &near->fit.path);
    return near;
}

/* Whether the scan pulled its path further from the prediction than the prediction's noise allows. */
static bool is_strained(const placement *way) {
    const path_fit *fit = &way->fit;
    if (way->is_unexpected || !relief_fit_is_sound(fit)) return true;
    double strain = 0;
    for (int i = 0; i < fit->unknowns; i++)
        strain += fit->correction[i] * dot_product(fit->prior[i], fit->correction, fit->unknowns);
    return strain > MOST_STRAIN;
}

placement *relief_find_scan(relief_odometry *self) {
    odometry_progress *progress = &self->progress;
    if (progress->placed == 1 && !progress->missed && was_first_swept(self)) find_first_speed(self, self->placements);
    placement *way = fit_from(self, &progress->motion, self->placements);
    if (!way->prediction.used_gyroscope) return way;
    bool was_strained = is_strained(way);
    bool is_poor = IMU_MARGIN * way->fit.quality.score < progress->usual_score;
    if (!was_strained && !is_poor && progress->imu_faults < RECENT_FAULT) return way;

    /* The IMU may have saturated, or have a wrong mount or clock. A scan that holds every direction can do without it.
     */
    motion_state without_imu = progress->motion;
    without_imu.mean.ignores_imu = true;
    relief_filter_reset(&without_imu, STATE_VELOCITY, UNKNOWN_SPEED);
    placement *alone = fit_from(self, &without_imu, self->placements + 2);
    const fit_quality *quality = &alone->fit.quality;
    bool is_better = quality->score >= (was_strained ? 1 : IMU_MARGIN) * way->fit.quality.score;
    if (relief_fit_is_sound(&alone->fit) && !quality->weak_count && is_better) return alone;
    if (way->fit.is_solved) relief_fit_match(&self->fitter, &self->fitted, 0, &way->fit.path);
    return way;
}
