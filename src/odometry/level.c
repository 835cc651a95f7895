/* Chooses what tells which way is up, and finds the ground by a vote among the planes' normals. */
#include "odometry/level.h"

#include "odometry/thresholds.h"

enum { MOST_VOTERS = 512, CANDIDATES = 12, MEAN_SHIFTS = 2 };

typedef struct voter {
    vector normal; /* towards the lidar */
    double weight;
    double distance; /* metres from the lidar to its plane */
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

/* Lists the planes of the points near the lidar whose normals have more than this cosine with up. */
static int list_voters(const relief_odometry *self, const sweep_path *path, double least_cosine,
                       voter voters[MOST_VOTERS]) {
    const matched_points *points = &self->fitter.matched;
    int end = self->fitted.start[self->fitted.slices];
    vector lidar = minus(rigid_compose(path_middle(path), lidar_of(self)).place, self->fitter.origin);
    vector up = relief_estimated_up(&self->progress);
    int count = 0;
    for (int k = 0; k < min_int(end, MOST_VOTERS); k++) {
        size_t i = even_share(k, MOST_VOTERS, end);
        vector facing = vector_of(points->normal.x[i], points->normal.y[i], points->normal.z[i]);
        vector ray = minus(vector_of(points->at.x[i], points->at.y[i], points->at.z[i]), lidar);
        facing = scaled(facing, -copysign(1, dot(facing, ray)));
        if (dot(facing, up) > least_cosine && dot(facing, ray) < 0 && dot(ray, ray) < squared(GROUND_RANGE))
            voters[count++] = (voter){facing, 1 / (double)points->variance[i], -dot(facing, ray)};
    }
    return count;
}

/* Gives the normal that most voters share, and returns how many do. It returns 0 if they are too few. */
static int find_commonest(const voter *voters, int count, vector *normal) {
    if (count < GROUND_POINTS) return 0;
    int most = 0;
    for (int k = 0; k < CANDIDATES; k++) {
        int alike;
        vector sum = sum_alike(voters, count, voters[k * count / CANDIDATES].normal, &alike);
        if (alike > most) *normal = unit_of(sum);
        most = max_int(most, alike);
    }
    for (int i = 0; i < MEAN_SHIFTS && most >= GROUND_POINTS; i++)
        *normal = unit_of(sum_alike(voters, count, *normal, &most));
    return most >= GROUND_POINTS ? most : 0;
}

bool relief_ground_normal(const relief_odometry *self, const sweep_path *path, vector *normal) {
    voter voters[MOST_VOTERS];
    return find_commonest(voters, list_voters(self, path, GROUND_TILT, voters), normal) > 0;
}

typedef struct surface {
    int points;
    double distance; /* metres from the lidar, on average */
} surface;

/* All voters that face roughly this way. */
static surface surface_facing(const voter *voters, int count, vector way) {
    surface found = {0, 0};
    for (int i = 0; i < count; i++) {
        if (dot(voters[i].normal, way) <= GROUND_TILT) continue;
        found.points++;
        found.distance += voters[i].distance;
    }
    found.distance /= max_int(found.points, 1);
    return found;
}

/* Whether another plane is the likelier ground: a ceiling that is much nearer, or the commonest plane if it is as
 * large and much nearer, or much larger and nearer. A corridor's wall may be the latter too, but it faces another. */
static bool has_rival_ground(const relief_odometry *self, vector up) {
    voter voters[MOST_VOTERS];
    int count = list_voters(self, &self->progress.path, -INFINITY, voters);
    surface ground = surface_facing(voters, count, up);
    surface ceiling = surface_facing(voters, count, scaled(up, -1));
    if (ceiling.points >= GROUND_POINTS && NEARER_CEILING * ceiling.distance < ground.distance) return true;
    vector normal;
    if (!find_commonest(voters, count, &normal)) return false;
    surface rival = surface_facing(voters, count, normal);
    if (rival.points >= ground.points && MUCH_NEARER * rival.distance < ground.distance) return true;
    bool is_faced = surface_facing(voters, count, scaled(normal, -1)).points >= GROUND_POINTS;
    return !is_faced && rival.points > MUCH_LARGER * ground.points && rival.distance < ground.distance;
}

/* A lidar without a mount may be tilted so far that it takes a wall or a ceiling for the ground.
 * Returns 1 if the scan suggests that, -1 if it suggests not, and 0 if it shows nothing, as in tall grass. */
static int doubt_of_scan(const relief_odometry *self, bool sees_ground) {
    const odometry_progress *progress = &self->progress;
    if (progress->level_source == RELIEF_LEVEL_BASE) return 1;
    vector up = relief_estimated_up(progress);
    vector up_in_base = rotated(inverse_of(progress->pose.turn), up);
    double climb = fabs(dot(progress->step.place, up_in_base));
    bool is_steep = climb > max_double(STEEPEST_BASE * length_of(progress->step.place), LEAST_CLIMB);
    if (up_in_base.z < STEEPEST_BASE || is_steep || has_rival_ground(self, up)) return 1;
    return sees_ground ? -1 : 0;
}

static bool has_mount(const relief_odometry *self) {
    rigid lidar = lidar_of(self);
    return length_of(lidar.place) > 0 || length_of(lidar.turn.axis) > 0;
}

bool relief_level_is_doubtful(const relief_odometry *self) {
    const odometry_progress *progress = &self->progress;
    bool lacks_ground = progress->placed && progress->level_source == RELIEF_LEVEL_BASE;
    return !has_mount(self) && (lacks_ground || progress->level_doubt > 0);
}

void relief_level_update(relief_odometry *self, double travelled) {
    odometry_progress *progress = &self->progress;
    if (progress->level_source == RELIEF_LEVEL_GIVEN_POSES) return;
    if (progress->motion.mean.force_unit > 0 && !progress->motion.mean.ignores_imu) {
        progress->level_source = RELIEF_LEVEL_IMU;
        progress->level_doubt = 0;
        return;
    }
    if (progress->level_source == RELIEF_LEVEL_IMU) progress->level_source = RELIEF_LEVEL_BASE;
    vector normal;
    bool sees_ground = relief_ground_normal(self, &progress->path, &normal);
    if (sees_ground) {
        progress->level_source = RELIEF_LEVEL_GROUND;
        progress->ground_sum = plus(progress->ground_sum, scaled(normal, travelled + TRAVEL_PER_SCAN));
    }
    if (!has_mount(self)) progress->level_doubt += doubt_of_scan(self, sees_ground);
}
