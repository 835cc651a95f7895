/* Levels the first scan, and maps it. */
#include "odometry/first_scan.h"

#include "odometry/level.h"
#include "odometry/thresholds.h"

/* Maps the first scan along its predicted path, moved so that the base has its first pose at the stamp. */
void relief_first_scan_map(relief_odometry *self, placement *first) {
    odometry_progress *progress = &self->progress;
    motion_prediction *prediction = &first->prediction;
    relief_filter_predict(&self->first_motion, &self->inputs, progress->placed_at, self->first_span, prediction);
    if (!relief_filter_start_fit(prediction, &first->fit)) {
        prediction->mean.velocity = prediction->mean.rate = vector_of(0, 0, 0);
        for (int node = 0; node <= prediction->path.slices; node++)
            prediction->path.nodes[node] = progress->pose;
    }
    rigid predicted = relief_path_at(&prediction->path, share_of_stamp(self->first_span));
    progress->path = relief_path_moved(&prediction->path, rigid_compose(progress->pose, rigid_inverse(predicted)));
    progress->reckoned = path_middle(&progress->path);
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
    self->progress.first_up = rotated(pose.turn, unit_axis(2));
    relief_filter_start(&self->first_motion, pose, self->progress.stamp + self->first_span.first);
    relief_filter_find_gravity(&self->first_motion, &self->inputs, self->progress.stamp + self->first_span.last);
    relief_first_scan_map(self, first);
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

void relief_first_scan_place(relief_odometry *self, placement *first) {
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
    if (!relief_ground_normal(self, &progress->path, &normal)) return;
    progress->level_source = RELIEF_LEVEL_GROUND;
    progress->ground_sum = scaled(unit_axis(2), TRAVEL_PER_SCAN);
    start_at(self, levelled(normal), first);
}
