/* Starts the map, fits each later scan from the prediction or from a search, and judges the result. */
#include "odometry/placing.h"

#include "odometry/ground.h"
#include "odometry/search.h"
#include "odometry/thresholds.h"

#define WIDE_REACH 3.0 /* metres: a first step on a motorway */

static rigid lidar_of(const relief_odometry *self) { return rigid_of_mount(self->config.lidar.mount); }

vector relief_estimated_up(const odometry_progress *progress) {
    if (progress->level_source == RELIEF_LEVEL_IMU) return scaled(unit_of(progress->motion.mean.gravity), -1);
    return progress->level_source == RELIEF_LEVEL_GROUND ? unit_of(progress->ground_sum) : unit_axis(2);
}

/* Reads the ground from the points that were matched last. */
static bool see_ground(const relief_odometry *self, const sweep_path *path, vector *normal) {
    vector lidar = minus(rigid_compose(path_middle(path), lidar_of(self)).place, self->fitter.origin);
    return relief_ground_normal(&self->fitter.matched, self->fitted.start[self->fitted.slices], lidar,
                                relief_estimated_up(&self->progress), normal);
}

/* ---- The first scan ---- */

/* Maps the first scan along its predicted path, moved so that the base has its first pose at the stamp. */
static void map_first_scan(relief_odometry *self, placement *first) {
    odometry_progress *progress = &self->progress;
    motion_prediction *prediction = &first->prediction;
    relief_filter_predict(&self->first_motion, &self->inputs, progress->placed_at, self->first_span, prediction);
    rigid predicted = relief_path_at(&prediction->path, share_of_stamp(self->first_span));
    progress->path = relief_path_moved(&prediction->path, rigid_compose(progress->pose, rigid_inverse(predicted)));
    progress->motion = self->first_motion;
    progress->motion.mean = prediction->mean;
    progress->motion.mean.pose = progress->path.nodes[progress->path.slices];

    /* The map's frame is only as sure as this sweep is straight. */
    double seconds = self->first_span.last - self->first_span.first;
    relief_filter_reset(&progress->motion, STATE_PLACE, seconds * FIRST_SWEEP_SPEED);
    relief_filter_reset(&progress->motion, STATE_TURN, seconds * FIRST_SWEEP_SPEED / TYPICAL_RANGE);
    rigid lidar = lidar_of(self);
    relief_planes_clear(&self->fitter.map);
    relief_planes_add(&self->fitter.map, &self->first_points, &progress->path, &lidar, 0);
}

static void start_at(relief_odometry *self, rigid pose, placement *first) {
    self->progress.pose = pose;
    relief_filter_start(&self->first_motion, pose, self->progress.stamp + self->first_span.first);
    relief_filter_find_gravity(&self->first_motion, &self->inputs, self->progress.stamp + self->first_span.last);
    map_first_scan(self, first);
}

/* The attitude that makes `up`, in the base frame, point along z, and leaves the base heading along x. */
static rigid levelled(vector up) {
    rotation tilt = turn_onto(up, unit_axis(2));
    vector ahead = rotated(tilt, unit_axis(0));
    ahead.z = 0;
    if (dot(ahead, ahead) < 1e-6) return (rigid){.turn = tilt};
    double w = 1 + unit_of(ahead).x;
    rotation heading = w > 1e-9 ? normalised(vector_of(0, 0, -unit_of(ahead).y), w) : normalised(unit_axis(2), 0);
    return (rigid){.turn = chained(heading, tilt)};
}

static void place_first_scan(relief_odometry *self, placement *first) {
    odometry_progress *progress = &self->progress;
    self->first_span = self->scan.span;
    relief_points_arrange(self->scan.points, self->scan.count, RELIEF_ODOMETRY_MAX_POINTS, self->scan.span,
                          &self->first_points);
    progress->placed_at = progress->stamp;
    progress->step = rigid_identity();
    rigid given;
    if (relief_inputs_pose(&self->inputs.given, progress->stamp, &given)) {
        progress->level_source = RELIEF_LEVEL_GIVEN_POSES;
        start_at(self, given, first);
        return;
    }
    start_at(self, rigid_identity(), first);
    if (progress->motion.mean.force_unit > 0) {
        progress->level_source = RELIEF_LEVEL_IMU;
        start_at(self, levelled(relief_estimated_up(progress)), first);
        return;
    }
    vector normal;
    relief_fit_match(&self->fitter, &self->fitted, 0, &progress->path);
    if (!see_ground(self, &progress->path, &normal)) return;
    progress->level_source = RELIEF_LEVEL_GROUND;
    progress->ground_sum = scaled(unit_axis(2), TRAVEL_PER_SCAN);
    start_at(self, levelled(normal), first);
}

/* ---- Fitting a later scan ---- */

/* Metres by which a typical point may be off, by the prediction of one knot. */
static double doubt_at(const motion_prediction *prediction, int knot) {
    double variance = 0;
    for (int i = 0; i < TWIST; i++) {
        int at = STATES + knot * TWIST + i;
        variance += prediction->covariance[at][at] * (i < 3 ? 1 : TYPICAL_RANGE * TYPICAL_RANGE);
    }
    return sqrt(variance);
}

static bool predict(const relief_odometry *self, const motion_state *from, placement *way) {
    relief_filter_predict(from, &self->inputs, self->progress.stamp, self->scan.span, &way->prediction);
    return relief_filter_start_fit(&way->prediction, &way->fit);
}

static float slack_for(const placement *way) {
    return (float)min_double(doubt_at(&way->prediction, knots_of(&way->fit.path) - 1), FIRST_SLACK);
}

/* Takes a few points, straightened by the predicted path, into the base's frame at the middle of the sweep. */
static void prepare_search(relief_odometry *self, const sweep_path *path) {
    point_set *set = &self->searched;
    relief_points_arrange(self->scan.points, self->scan.count, (int)SEARCHED_POINTS, self->scan.span, set);
    sweep_path local = relief_path_moved(path, rigid_inverse(path_middle(path)));
    coordinates *placed = &self->fitter.matched.at;
    relief_planes_place(&self->fitter.map, set, &local, vector_of(0, 0, 0), placed);
    timed_point points[RELIEF_ODOMETRY_MAX_POINTS / 8];
    int count = 0;
    for (int slice = 0; slice < set->slices; slice++)
        for (int i = set->start[slice]; i < set->start[slice] + set->count[slice]; i++)
            points[count++] = (timed_point){placed->x[i], placed->y[i], placed->z[i], 0};
    relief_points_arrange(points, count, count, (sweep_span){0, 0}, set);
}

/* Beside the prediction, the base may have made the same step as before, as between key frames, or have stopped. */
static place_search search_for_scan(relief_odometry *self, const sweep_path *predicted, bool is_wide) {
    const odometry_progress *progress = &self->progress;
    rigid last = path_middle(&progress->path);
    rigid starts[] = {path_middle(predicted), rigid_compose(last, progress->step), last};
    place_search search = {0};
    prepare_search(self, predicted);
    for (int i = 0; i < LENGTH(starts); i++)
        relief_search_from(&self->fitter, &self->searched, starts[i], &search);
    if (is_wide) {
        rigid centre = {last.turn, starts[!progress->is_lost].place};
        relief_search_around(&self->fitter, &self->searched, centre, 0, PI, &search);
        relief_search_around(&self->fitter, &self->searched, starts[0], WIDE_REACH, 0, &search);
    }
    return search;
}

/* If the scan was found far from its prediction, the pose or the speed was wrong by that much. */
static bool loosen_if_unexpected(const motion_prediction *prediction, rigid found, motion_state *state) {
    double miss[TWIST];
    twist_between(path_middle(&prediction->path), found, miss);
    int knot = STATES + knots_of(&prediction->path) / 2 * TWIST;
    double seconds = max_double(prediction->seconds, SHORTEST_SWEEP);
    bool is_unexpected = false;
    for (int i = 0; i < TWIST; i++) {
        double leeway = SLACK_AFTER_SEARCH / (i < 3 ? 1 : TYPICAL_RANGE);
        is_unexpected |= fabs(miss[i]) > leeway + SURPRISE_SIGMAS * sqrt(prediction->covariance[knot + i][knot + i]);
    }
    for (int i = 0; i < TWIST && is_unexpected; i++) {
        state->covariance[i][i] += miss[i] * miss[i];
        state->covariance[STATE_VELOCITY + i][STATE_VELOCITY + i] += miss[i] * miss[i] / (seconds * seconds);
    }
    return is_unexpected;
}

/* Fits from the best place of a search. `way` holds the prediction. */
static void fit_from_search(relief_odometry *self, const place_search *search, placement *way) {
    rigid found = search->places[0].pose;
    motion_state loosened = self->progress.motion;
    way->rival = relief_search_rival(search);
    way->is_unexpected = loosen_if_unexpected(&way->prediction, found, &loosened);
    if (way->is_unexpected && !predict(self, &loosened, way)) return;
    const sweep_path *predicted = &way->prediction.path;
    way->fit.path = relief_path_moved(predicted, rigid_compose(found, rigid_inverse(path_middle(predicted))));
    for (int knot = 0; knot < knots_of(predicted); knot++)
        twist_between(predicted->nodes[knot * SLICES_A_KNOT], way->fit.path.nodes[knot * SLICES_A_KNOT],
                      way->fit.correction + knot * TWIST);
    relief_fit_settle(&self->fitter, &self->fitted, predicted->slices > 1 ? FIRST_SLACK : SLACK_AFTER_SEARCH,
                      &way->fit);
}

/* Both of the first two sweeps are bent alike by a steady motion, so a rigid fit between them shows that motion. */
static void find_first_speed(relief_odometry *self, placement *way) {
    if (!predict(self, &self->progress.motion, way) || way->prediction.used_given_poses) return;
    place_search search = search_for_scan(self, &way->prediction.path, true);
    double miss[TWIST];
    twist_between(path_middle(&way->prediction.path), search.places[0].pose, miss);
    double seconds = max_double(self->progress.stamp - self->progress.placed_at, SHORTEST_SWEEP);
    motion_mean *mean = &self->first_motion.mean;
    mean->velocity = plus(mean->velocity, scaled(vector_from(miss), 1 / seconds));
    mean->rate = plus(mean->rate, scaled(vector_from(miss + 3), 1 / seconds));
    map_first_scan(self, way);
}

static placement *fit_scan(relief_odometry *self) {
    odometry_progress *progress = &self->progress;
    placement *near = &self->placements[0];
    placement *wide = &self->placements[1];
    bool is_second = progress->placed == 1 && !progress->missed;
    bool was_swept = self->first_span.last > self->first_span.first;
    if (is_second && was_swept) find_first_speed(self, near);

    if (!predict(self, &progress->motion, near)) return near;
    bool needs_wide = progress->missed || (is_second && !was_swept);
    if (!needs_wide && doubt_at(&near->prediction, 0) < SURE_PREDICTION) {
        relief_fit_settle(&self->fitter, &self->fitted, slack_for(near), &near->fit);
    } else {
        place_search search = search_for_scan(self, &near->prediction.path, needs_wide);
        fit_from_search(self, &search, near);
    }
    bool is_sound = relief_fit_is_sound(&near->fit);
    if (needs_wide || (is_sound && near->fit.quality.score >= USUAL_FIT_SHARE * progress->usual_score)) return near;

    predict(self, &progress->motion, wide);
    place_search search = search_for_scan(self, &wide->prediction.path, true);
    fit_from_search(self, &search, wide);
    bool is_better = !is_sound || wide->fit.quality.score > CLEARLY_BETTER * near->fit.quality.score;
    if (relief_fit_is_sound(&wide->fit) && is_better) return wide;
    relief_fit_match(&self->fitter, &self->fitted, 0, &near->fit.path);
    return near;
}

/* ---- Judging it ---- */

static relief_scan_outcome judge_fit(const odometry_progress *progress, const placement *way) {
    if (!relief_fit_is_sound(&way->fit)) return RELIEF_SCAN_NO_FIT;
    if (!way->is_unexpected && !progress->missed) return RELIEF_SCAN_FITTED;
    if (way->fit.quality.fit < RECOVERY_SHARE * progress->usual_fit) return RELIEF_SCAN_NO_FIT;
    bool has_no_prior = way->is_unexpected || doubt_at(&way->prediction, 0) > START_SPACING;
    if (!has_no_prior || way->rival <= CLOSE_RIVAL) return RELIEF_SCAN_FITTED;
    return way->fit.quality.weak_count ? RELIEF_SCAN_UNCONSTRAINED : RELIEF_SCAN_AMBIGUOUS;
}

static bool is_guess(double covariance[TWIST][TWIST]) {
    return !(covariance[0][0] + covariance[1][1] + covariance[2][2] < GUESS_DISTANCE * GUESS_DISTANCE &&
             covariance[3][3] + covariance[4][4] + covariance[5][5] < GUESS_ANGLE * GUESS_ANGLE);
}

static int knot_of_stamp(const relief_odometry *self) {
    return (int)(share_of_stamp(self->scan.span) * (KNOTS - 1) + 0.5);
}

/* Returns the metres travelled since the last placed scan. */
static double move_on(relief_odometry *self, const sweep_path *path) {
    odometry_progress *progress = &self->progress;
    progress->step = rigid_between(path_middle(&progress->path), path_middle(path));
    progress->path = *path;
    progress->pose = relief_path_at(path, share_of_stamp(self->scan.span));
    progress->placed_at = progress->stamp;
    progress->is_lost = false;
    return length_of(progress->step.place);
}

static void add_to_map(relief_odometry *self, double travelled) {
    rigid lidar = lidar_of(self);
    relief_planes_add(&self->fitter.map, &self->mapped, &self->progress.path, &lidar, travelled);
}

static void accept_fit(relief_odometry *self, const path_fit *fit) {
    odometry_progress *progress = &self->progress;
    float rate = progress->usual_fit > 0 ? USUAL_FIT_RATE : 1;
    progress->usual_fit += rate * (fit->quality.fit - progress->usual_fit);
    progress->usual_score += rate * (fit->quality.score - progress->usual_score);
    progress->missed = 0;
    double travelled = move_on(self, &fit->path);

    vector normal;
    if (progress->level_source != RELIEF_LEVEL_GIVEN_POSES && progress->motion.mean.force_unit > 0)
        progress->level_source = RELIEF_LEVEL_IMU;
    if (progress->level_source <= RELIEF_LEVEL_GROUND && see_ground(self, &fit->path, &normal)) {
        progress->level_source = RELIEF_LEVEL_GROUND;
        progress->ground_sum = plus(progress->ground_sum, scaled(normal, travelled + TRAVEL_PER_SCAN));
    }
    add_to_map(self, travelled);
}

/* Goes on by the given poses. If scans keep missing the map, they start a new one. */
static void carry(relief_odometry *self, const motion_prediction *prediction, double covariance[TWIST][TWIST]) {
    odometry_progress *progress = &self->progress;
    for (int i = 0; i < TWIST; i++)
        memcpy(covariance[i], prediction->covariance[i], sizeof covariance[i]);
    move_on(self, &prediction->path);
    if (progress->missed < CARRIED_SCANS || self->scan.count < FEWEST_POINTS) return;
    relief_planes_clear(&self->fitter.map);
    add_to_map(self, 0);
    relief_filter_reset(&progress->motion, STATE_PLACE, 0);
    relief_filter_reset(&progress->motion, STATE_TURN, 0);
    progress->missed = 0;
    progress->usual_fit = progress->usual_score = 0;
}

/* Stops coasting, and waits at the last placed pose. A gyroscope still knows the attitude. */
static void become_lost(odometry_progress *progress, bool knows_attitude) {
    motion_state *motion = &progress->motion;
    progress->is_lost = true;
    motion->mean.time = progress->stamp;
    motion->mean.pose.place = progress->pose.place;
    motion->mean.velocity = motion->mean.rate = vector_of(0, 0, 0);
    relief_filter_reset(motion, STATE_PLACE, WIDE_REACH);
    relief_filter_reset(motion, STATE_VELOCITY, UNKNOWN_SPEED);
    relief_filter_reset(motion, STATE_RATE, UNKNOWN_RATE);
    if (knows_attitude) return;
    motion->mean.pose.turn = progress->pose.turn;
    relief_filter_reset(motion, STATE_TURN, 1);
}

static relief_scan_outcome go_on_without_fit(relief_odometry *self, relief_scan_outcome outcome,
                                             double covariance[TWIST][TWIST]) {
    odometry_progress *progress = &self->progress;
    placement *plain = &self->placements[1];
    fit_quality quality = plain->fit.quality;
    bool is_usable = predict(self, &progress->motion, plain);
    plain->fit.quality = quality;
    progress->missed = min_int(progress->missed + 1, CARRIED_SCANS);
    if (is_usable) relief_filter_coast(&plain->prediction, &progress->motion);
    if (is_usable && plain->prediction.used_given_poses && !progress->is_lost) {
        carry(self, &plain->prediction, covariance);
        return RELIEF_SCAN_CARRIED;
    }
    if (!is_usable || progress->stamp - progress->placed_at >= LOST_AFTER)
        become_lost(progress, is_usable && plain->prediction.used_gyroscope);
    return outcome;
}

relief_scan_outcome relief_place_newest_scan(relief_odometry *self, const placement **chosen,
                                             double covariance[TWIST][TWIST]) {
    odometry_progress *progress = &self->progress;
    const thinned_scan *scan = &self->scan;
    for (int i = 0; i < LENGTH(self->placements); i++) {
        placement *way = &self->placements[i];
        way->fit.quality = (fit_quality){0};
        way->is_unexpected = way->prediction.used_gyroscope = way->prediction.used_given_poses = false;
        way->rival = 0;
    }
    *chosen = &self->placements[1];
    relief_points_arrange(scan->points, scan->count, RELIEF_ODOMETRY_MAX_POINTS, scan->span, &self->mapped);
    relief_points_arrange(scan->points, scan->count, (int)FITTED_POINTS, scan->span, &self->fitted);
    if (scan->count < FEWEST_POINTS)
        return progress->placed ? go_on_without_fit(self, RELIEF_SCAN_TOO_FEW_POINTS, covariance)
                                : RELIEF_SCAN_TOO_FEW_POINTS;
    if (!progress->placed) {
        place_first_scan(self, &self->placements[1]);
        return RELIEF_SCAN_FIRST;
    }

    relief_filter_find_gravity(&progress->motion, &self->inputs, progress->stamp);
    const placement *way = *chosen = fit_scan(self);
    relief_scan_outcome outcome = judge_fit(progress, way);
    if (outcome != RELIEF_SCAN_FITTED) return go_on_without_fit(self, outcome, covariance);
    motion_state corrected;
    relief_filter_correct(&way->prediction, &way->fit, &corrected, knot_of_stamp(self), covariance);
    bool is_held = way->prediction.used_given_poses && !progress->is_lost;
    if (!is_held && is_guess(covariance)) return go_on_without_fit(self, RELIEF_SCAN_UNCONSTRAINED, covariance);
    progress->motion = corrected;
    accept_fit(self, &way->fit);
    return RELIEF_SCAN_FITTED;
}
