/* Judges a scan's fit, and then maps the scan or goes on without it. */
#include "odometry/placing.h"

#include "odometry/finding.h"
#include "odometry/first_scan.h"
#include "odometry/level.h"
#include "odometry/search.h"
#include "odometry/thresholds.h"

/* Whether the upright surfaces that the scan was matched to all lie to one side. */
static bool is_one_sided(const relief_odometry *self) {
    const matched_points *points = &self->fitter.matched;
    vector sum = {0, 0, 0};
    int count = 0;
    for (int i = 0; i < self->fitted.start[self->fitted.slices]; i++) {
        vector bearing = vector_of(points->at.x[i], points->at.y[i], 0);
        if (points->variance[i] == NO_PLANE || squared(points->normal.z[i]) > FACING || dot(bearing, bearing) == 0)
            continue;
        sum = plus(sum, unit_of(bearing));
        count++;
    }
    return length_of(sum) >= ONE_SIDED * count;
}

static relief_scan_outcome judge_fit(const relief_odometry *self, const placement *way) {
    const odometry_progress *progress = &self->progress;
    if (!relief_fit_is_sound(&way->fit)) return RELIEF_SCAN_NO_FIT;
    if (!way->is_unexpected && !way->is_unbacked && !progress->missed) return RELIEF_SCAN_FITTED;
    const fit_quality *quality = &way->fit.quality;

    if (quality->fit < RECOVERY_SHARE * progress->usual_fit) return RELIEF_SCAN_NO_FIT;
    if (quality->agreement < RECOVERY_SHARE * progress->usual_agreement) return RELIEF_SCAN_NO_FIT;
    if (!way->is_unbacked) return RELIEF_SCAN_FITTED;

    /* After a break, the search may have missed the true place. One thing in view cannot rule that out. */
    bool has_moved = !is_same_place(path_middle(&way->fit.path), path_middle(&progress->path));
    bool may_be_a_twin = progress->missed && has_moved && is_one_sided(self);
    if (way->rival <= (progress->missed ? LOST_RIVAL : CLOSE_RIVAL) && !may_be_a_twin) return RELIEF_SCAN_FITTED;
    return way->fit.quality.weak_count ? RELIEF_SCAN_UNCONSTRAINED : RELIEF_SCAN_AMBIGUOUS;
}

static bool is_guess(const motion_state *state) {
    const double(*covariance)[STATES] = state->covariance;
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
    progress->reckoned = path_middle(path);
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
    progress->usual_agreement += rate * (fit->quality.agreement - progress->usual_agreement);
    progress->missed = 0;
    double travelled = move_on(self, &fit->path);

    relief_level_update(self, travelled);
    add_to_map(self, travelled);
}

/* An IMU that was left out for this scan gets another chance, unless that keeps happening. */
static void take_motion(odometry_progress *progress, const motion_state *corrected) {
    bool was_rejected = progress->motion.mean.ignores_imu;
    bool is_too_biased = length_of(corrected->mean.rate_bias) > WORST_GYROSCOPE ||
                         length_of(corrected->mean.force_bias) > WORST_ACCELEROMETER;
    progress->motion = *corrected;
    progress->imu_faults = IMU_FAULT_MEMORY * progress->imu_faults + (float)corrected->mean.ignores_imu;
    progress->motion.mean.ignores_imu = was_rejected || is_too_biased || progress->imu_faults > MOST_IMU_FAULTS;
}

/* What the filter learnt by the wrong clock is forgotten, and so is the IMU's blame. */
static void check_imu_clock(relief_odometry *self, const path_fit *fit) {
    odometry_progress *progress = &self->progress;
    motion_state *motion = &progress->motion;
    if (fit->quality.weak_count) return;
    double middle = progress->stamp + (self->scan.span.first + self->scan.span.last) / 2;
    relief_imu_clock_add(&progress->clock, &self->inputs, middle, path_middle(&fit->path).turn);
    double offset;
    clock_verdict verdict = relief_imu_clock_judge(&progress->clock, &self->inputs, &offset);
    if (verdict == CLOCK_IS_FAR_OFF) motion->mean.ignores_imu = true;
    if (verdict != CLOCK_IS_OFF) return;
    self->inputs.imu_offset = offset;
    progress->clock = (imu_clock){0};
    progress->imu_faults = 0;
    relief_filter_forget_imu(motion);
    relief_filter_find_gravity(motion, &self->inputs, progress->stamp);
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
    progress->usual_fit = progress->usual_score = progress->usual_agreement = 0;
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
    bool is_usable = relief_predict_scan(self, &progress->motion, plain);
    plain->fit.quality = quality;
    progress->reckoned = rigid_compose(progress->reckoned, progress->step);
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
        way->is_unbacked = false;
        way->rival = 0;
    }
    *chosen = &self->placements[1];
    relief_points_arrange(scan->points, scan->count, RELIEF_ODOMETRY_MAX_POINTS, scan->span, &self->mapped);
    relief_points_arrange(scan->points, scan->count, FITTED_POINTS, scan->span, &self->fitted);
    if (scan->count < FEWEST_POINTS)
        return progress->placed ? go_on_without_fit(self, RELIEF_SCAN_TOO_FEW_POINTS, covariance)
                                : RELIEF_SCAN_TOO_FEW_POINTS;
    if (!progress->placed) {
        relief_first_scan_place(self, &self->placements[1]);
        return RELIEF_SCAN_FIRST;
    }

    relief_filter_find_gravity(&progress->motion, &self->inputs, progress->stamp);
    const placement *way = *chosen = relief_find_scan(self);
    relief_scan_outcome outcome = judge_fit(self, way);
    if (outcome != RELIEF_SCAN_FITTED) return go_on_without_fit(self, outcome, covariance);
    motion_state corrected;
    relief_filter_correct(&way->prediction, &way->fit, &corrected, knot_of_stamp(self), covariance);
    bool is_held = way->prediction.used_given_poses && !progress->is_lost;
    if (!is_held && is_guess(&corrected)) return go_on_without_fit(self, RELIEF_SCAN_UNCONSTRAINED, covariance);
    take_motion(progress, &corrected);
    check_imu_clock(self, &way->fit);
    accept_fit(self, &way->fit);
    return RELIEF_SCAN_FITTED;
}
