/* Chooses what tells which way is up, and finds the ground by a vote among the planes' normals. */
#include "odometry/level.h"

#include "odometry/thresholds.h"

enum { MOST_VOTERS = 512, CANDIDATES = 12, MEAN_SHIFTS = 2 };

typedef struct voter {
    vector normal;
    double weight;
} voter;

/* The weighted sum of the normals that are like this one. */
static vector sum_alike(const voter *voters, int count, vector normal, int *alike) {
    vector sum = {0, 0, 0};
    *alike = 0;
    for (int i = 0; i < count; i++) {
        bool is_alike = dot(voters[i].normal, normal) > SAME_GROUND;
        sum = plus(sum, scaled(voters[i].normal, is_alike * voters[i].weight));
        *alike += is_alike;
    }
    return sum;
}

vector relief_estimated_up(const odometry_progress *progress) {
    if (progress->level_source == RELIEF_LEVEL_IMU) return scaled(unit_of(progress->motion.mean.gravity), -1);
    if (progress->level_source == RELIEF_LEVEL_GROUND) return unit_of(progress->ground_sum);
    return progress->level_source == RELIEF_LEVEL_BASE ? progress->first_up : unit_axis(2);
}

bool relief_ground_normal(const relief_odometry *self, const sweep_path *path, vector *normal) {
    const matched_points *points = &self->fitter.matched;
    int end = self->fitted.start[self->fitted.slices];
    vector lidar = minus(rigid_compose(path_middle(path), lidar_of(self)).place, self->fitter.origin);
    vector up = relief_estimated_up(&self->progress);
    voter voters[MOST_VOTERS];
    int count = 0;
    for (int k = 0; k < min_int(end, MOST_VOTERS); k++) {
        size_t i = even_share(k, MOST_VOTERS, end);
        vector facing = vector_of(points->normal.x[i], points->normal.y[i], points->normal.z[i]);
        vector ray = minus(vector_of(points->at.x[i], points->at.y[i], points->at.z[i]), lidar);
        facing = scaled(facing, copysign(1, dot(facing, up)));
        if (dot(facing, up) > GROUND_TILT && dot(facing, ray) < 0 && dot(ray, ray) < squared(GROUND_RANGE))
            voters[count++] = (voter){facing, 1 / (double)points->variance[i]};
    }
    if (count < GROUND_POINTS) return false;

    vector best = up;
    int most = 0;
    for (int k = 0; k < CANDIDATES; k++) {
        int alike;
        vector sum = sum_alike(voters, count, voters[k * count / CANDIDATES].normal, &alike);
        if (alike > most) best = unit_of(sum);
        most = max_int(most, alike);
    }
    for (int i = 0; i < MEAN_SHIFTS && most >= GROUND_POINTS; i++)
        best = unit_of(sum_alike(voters, count, best, &most));
    *normal = best;
    return most >= GROUND_POINTS;
}

void relief_level_update(relief_odometry *self, double travelled) {
    odometry_progress *progress = &self->progress;
    if (progress->level_source == RELIEF_LEVEL_GIVEN_POSES) return;
    if (progress->motion.mean.force_unit > 0 && !progress->motion.mean.ignores_imu) {
        progress->level_source = RELIEF_LEVEL_IMU;
        return;
    }
    if (progress->level_source == RELIEF_LEVEL_IMU) progress->level_source = RELIEF_LEVEL_BASE;
    vector normal;
    if (!relief_ground_normal(self, &progress->path, &normal)) return;
    progress->level_source = RELIEF_LEVEL_GROUND;
    progress->ground_sum = plus(progress->ground_sum, scaled(normal, travelled + TRAVEL_PER_SCAN));
}
