/* The odometry's public calls: they check what comes in, and describe what came out. */
#include <stdlib.h>

#include "base/error.h"
#include "odometry/level.h"
#include "odometry/matrix.h"
#include "odometry/placing.h"
#include "odometry/thresholds.h"

#define LATEST_TIME 1e11 /* seconds; a larger time is in another unit, and a double cannot split a sweep at it */

relief_odometry_config relief_odometry_default_config(void) {
    return (relief_odometry_config){.lidar = {.mount = {[6] = 1}, .min_range = 0.3f, .max_range = FURTHEST_RETURN},
                                    .imu = {.mount = {[6] = 1}}};
}

relief_label relief_scan_outcome_label(relief_scan_outcome outcome) {
    static const relief_label labels[RELIEF_SCAN_OUTCOME_COUNT] = {
        [RELIEF_SCAN_FIRST] = {"first", "started the map"},
        [RELIEF_SCAN_FITTED] = {"fitted", "fits the scans before it"},
        [RELIEF_SCAN_CARRIED] = {"carried", "could not be fitted, and was placed by the given poses"},
        [RELIEF_SCAN_TOO_FEW_POINTS] = {"too_few_points", "has too few returns in range"},
        [RELIEF_SCAN_NO_FIT] = {"no_fit", "does not fit the scans before it"},
        [RELIEF_SCAN_AMBIGUOUS] = {"ambiguous", "fits about as well in several places"},
        [RELIEF_SCAN_UNCONSTRAINED] = {"unconstrained", "leaves a direction free, as in a bare corridor or field"}};
    return (unsigned)outcome < RELIEF_SCAN_OUTCOME_COUNT ? labels[outcome] : (relief_label){"", ""};
}

static relief_status check_mount(const double mount[7], const char *sensor, relief_error *error) {
    if (!(length_of(vector_from(mount)) <= FURTHEST_MOUNT))
        return REFUSE(error, "the %s's mount must lie within %g m of the base", sensor, FURTHEST_MOUNT);
    if (!is_unit_quaternion(mount + 3)) return REFUSE(error, "the %s's mount has no unit quaternion", sensor);
    return RELIEF_OK;
}

static relief_status check_config(const relief_odometry_config *config, relief_error *error) {
    TRY(check_mount(config->lidar.mount, "lidar", error));
    TRY(check_mount(config->imu.mount, "IMU", error));
    if (!(fabs(config->imu.time_offset) <= RELIEF_MAX_IMU_OFFSET))
        return REFUSE(error, "the IMU's time_offset must be within %g s", RELIEF_MAX_IMU_OFFSET);
    if (!(config->lidar.min_range >= 0 && config->lidar.max_range > config->lidar.min_range))
        return REFUSE(error, "the lidar's min_range must be at least 0, and less than its max_range");
    if (config->body_count < 0 || config->body_count > RELIEF_MAX_BODY_BOXES)
        return REFUSE(error, "body_count must be from 0 to %d", RELIEF_MAX_BODY_BOXES);
    return RELIEF_OK;
}

relief_status relief_odometry_create(const relief_odometry_config *config, relief_odometry **odometry,
                                     relief_error *error) {
    *odometry = NULL;
    TRY(check_config(config, error));
    relief_odometry *self = aligned_alloc(_Alignof(relief_odometry), sizeof *self);
    if (!self) return OUT_OF_MEMORY(error);
    relief_status status = relief_planes_start(&self->fitter.map, config->simd, error);
    if (status != RELIEF_OK) {
        free(self);
        return status;
    }
    self->config = *config;
    self->progress =
        (odometry_progress){.pose = rigid_identity(), .first_up = {0, 0, 1}, .to_odometry = rigid_identity()};
    self->inputs.imu.count = 0;
    self->inputs.given.count = 0;
    self->inputs.imu_mount = rigid_of_mount(config->imu.mount);
    self->inputs.imu_offset = config->imu.time_offset;
    self->inputs.without_jumps = rigid_identity();
    self->thinner.spacing = 0;
    *odometry = self;
    return RELIEF_OK;
}

void relief_odometry_destroy(relief_odometry *odometry) { free(odometry); }

relief_status relief_odometry_add_imu(relief_odometry *odometry, const relief_imu_sample *sample, relief_error *error) {
    history_entry entry = {sample->time,
                           .reading = {vector_from(sample->angular_velocity), vector_from(sample->acceleration)}};
    if (!(fabs(sample->time) < LATEST_TIME)) return REFUSE(error, "the IMU sample's time is not a number of seconds");
    if (!(length_of(entry.reading.rate) < FASTEST_TURN))
        return REFUSE(error, "the IMU sample's angular velocity must be under %g rad/s", FASTEST_TURN);
    if (!(length_of(entry.reading.force) < HARDEST_SHOCK))
        return REFUSE(error, "the IMU sample's acceleration must be under %g m/s^2", HARDEST_SHOCK);
    TRY_AT(relief_inputs_add(&odometry->inputs.imu, &entry, error), error, "the IMU sample");
    return RELIEF_OK;
}

relief_status relief_odometry_add_pose(relief_odometry *odometry, const relief_pose *pose, relief_error *error) {
    if (!(fabs(pose->time) < LATEST_TIME) || !(length_of(vector_from(pose->position)) < FURTHEST_POSITION))
        return REFUSE(error, "the pose's time or position is not a usable number");
    if (!is_unit_quaternion(pose->orientation)) return REFUSE(error, "the pose's orientation is not a unit quaternion");
    motion_inputs *inputs = &odometry->inputs;
    history_entry entry = {pose->time, .pose = rigid_compose(inputs->without_jumps, rigid_of_pose(pose))};
    rigid undo;
    if (odometry->progress.placed && relief_inputs_find_jump(&inputs->given, entry.time, entry.pose, &undo)) {
        inputs->without_jumps = rigid_compose(undo, inputs->without_jumps);
        entry.pose = rigid_compose(undo, entry.pose);
    }
    TRY_AT(relief_inputs_add(&inputs->given, &entry, error), error, "the pose");
    return RELIEF_OK;
}

/* Tips the odometry frame about the base, so that its z axis nears the estimate of up. */
static void keep_level(odometry_progress *progress, double seconds) {
    vector tilt = turn_log(turn_onto(rotated(progress->to_odometry.turn, relief_estimated_up(progress)), unit_axis(2)));
    double most = LEVELLING_RATE * seconds;
    if (length_of(tilt) > most) tilt = scaled(unit_of(tilt), most);
    rigid base = rigid_compose(progress->to_odometry, progress->pose);
    progress->to_odometry = rigid_compose(rigid_moved(base, vector_of(0, 0, 0), tilt), rigid_inverse(progress->pose));
}

/* Rotates each row as two vectors, and transposes. Done twice, that takes a covariance to other axes. */
static void turn_rows(rotation by, double matrix[TWIST][TWIST]) {
    double turned[TWIST][TWIST];
    for (int i = 0; i < TWIST; i++)
        for (int j = 0; j < TWIST; j += 3)
            store_vector(rotated(by, vector_from(matrix[i] + j)), turned[i] + j);
    for (int i = 0; i < TWIST; i++)
        for (int j = 0; j < TWIST; j++)
            matrix[i][j] = turned[j][i];
}

static void describe_motion(const relief_odometry *self, relief_odometry_result *result) {
    const odometry_progress *progress = &self->progress;
    const motion_mean *mean = &progress->motion.mean;
    vector rate = rotated(inverse_of(mean->pose.turn), mean->rate);
    vector imu_velocity = rotated(inverse_of(mean->pose.turn), mean->velocity);
    store_vector(rate, result->angular_velocity);
    store_vector(minus(imu_velocity, cross(rate, self->inputs.imu_mount.place)), result->velocity);

    turn_rows(progress->to_odometry.turn, result->covariance);
    turn_rows(progress->to_odometry.turn, result->covariance);

    sweep_span span = self->scan.span;
    if (span.last == span.first) return;
    result->trajectory.count = SLICES + 1;
    for (int node = 0; node <= SLICES; node++) {
        double time = progress->stamp + (span.first + (span.last - span.first) * node / SLICES);
        result->trajectory.poses[node] =
            pose_of_rigid(rigid_compose(progress->to_odometry, progress->path.nodes[node]), time);
    }
}

static void describe_fit(const relief_odometry *self, const placement *way, relief_odometry_result *result) {
    const fit_quality *quality = &way->fit.quality;
    result->points = self->fitted.total;
    result->fit = quality->fit;
    result->rms = quality->rms;
    result->overlap = quality->overlap;
    result->weak_count = quality->weak_count;
    for (int k = 0; k < quality->weak_count; k++) {
        const double *weak = quality->weak[k];
        double scale = 1 / sqrt(dot_product(weak, weak, TWIST));
        for (int i = 0; i < TWIST; i += 3)
            store_vector(rotated(self->progress.to_odometry.turn, scaled(vector_from(weak + i), scale)),
                         result->weak_directions[k] + i);
    }
    const motion_mean *mean = &self->progress.motion.mean;
    result->used_given_poses = way->prediction.used_given_poses;
    result->imu.is_used = way->prediction.used_gyroscope;
    result->imu.is_rejected = mean->ignores_imu;
    result->imu.time_offset = self->inputs.imu_offset;
    result->imu.is_in_g = mean->force_unit > 1;
    store_vector(mean->rate_bias, result->imu.gyroscope_bias);
    store_vector(mean->force_bias, result->imu.accelerometer_bias);
}

relief_status relief_odometry_add_scan(relief_odometry *odometry, const relief_cloud *cloud, double stamp,
                                       relief_odometry_result *result, relief_error *error) {
    odometry_progress *progress = &odometry->progress;
    if (!(fabs(stamp) < LATEST_TIME)) return REFUSE(error, "the scan's stamp is not a number of seconds");
    if (progress->scans && stamp <= progress->stamp)
        return REFUSE(error, "the scan's stamp of %.6f s is not later than the last one's", stamp);
    TRY(relief_thin_scan(&odometry->thinner, &odometry->config, cloud, &odometry->scan, error));
    double seconds = stamp - progress->stamp;
    progress->stamp = stamp;
    progress->scans++;

    memset(result, 0, sizeof *result);
    const placement *way;
    result->outcome = relief_place_newest_scan(odometry, &way, result->covariance);
    result->is_placed = result->outcome <= RELIEF_SCAN_CARRIED;
    progress->placed += result->is_placed;
    if (odometry->config.keep_level && result->outcome == RELIEF_SCAN_FITTED) keep_level(progress, seconds);
    if (result->is_placed) describe_motion(odometry, result);
    describe_fit(odometry, way, result);
    result->is_lost = progress->is_lost;
    result->pose = pose_of_rigid(rigid_compose(progress->to_odometry, progress->pose), progress->placed_at);
    result->level_source = progress->level_source;
    result->is_level_doubtful = relief_level_is_doubtful(odometry);
    store_vector(rotated(progress->to_odometry.turn, relief_estimated_up(progress)), result->up);
    result->scans = progress->scans;
    result->left_out = progress->scans - progress->placed;
    return RELIEF_OK;
}

size_t relief_odometry_points(relief_odometry *odometry, float (*points)[3], size_t capacity) {
    const odometry_progress *progress = &odometry->progress;
    if (!progress->placed || progress->placed_at != progress->stamp) return 0;
    const point_set *set = &odometry->mapped;
    coordinates *placed = &odometry->fitter.matched.at;
    sweep_path local = relief_path_moved(&progress->path, rigid_inverse(progress->pose));
    relief_planes_place(&odometry->fitter.map, set, &local, vector_of(0, 0, 0), placed);

    size_t count = capacity < (size_t)set->total ? capacity : (size_t)set->total;
    int slice = 0;
    int passed = 0; /* points in the slices before */
    for (size_t k = 0; k < count; k++) {
        int chosen = (int)even_share(k, count, set->total);
        while (chosen >= passed + set->count[slice])
            passed += set->count[slice++];
        int i = set->start[slice] + chosen - passed;
        points[k][0] = placed->x[i];
        points[k][1] = placed->y[i];
        points[k][2] = placed->z[i];
    }
    return count;
}
