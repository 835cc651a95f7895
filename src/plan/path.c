/* Samples poses along a route, and gives them a speed profile. */
#include "plan/path.h"

#include "plan/collision.h"

#define MIN_POSE_GAP 1e-3 /* Metres. Closer poses are merged, since a follower could not tell them apart. */

typedef struct pose_sampler {
    const costmap *map;
    buffer *poses;
    plan_budget *budget;
    double distance; /* Metres from the start to the next pose. */
    int direction;   /* In which the robot last drove. A spin keeps it. */
} pose_sampler;

static size_t pose_count(const buffer *poses) { return poses->size / sizeof(relief_path_pose); }

static bool spins(const relief_path_pose *pose) { return isinf(pose->curvature); }

static bool append_pose(pose_sampler *sampler, pose2d pose, arc onward) {
    relief_path_pose *added = budget_append(sampler->budget, sampler->poses, sizeof *added);
    if (!added) return false;
    if (!onward.is_spin) sampler->direction = arc_direction(onward);
    *added = (relief_path_pose){.x = pose.x + sampler->map->origin[0],
                                .y = pose.y + sampler->map->origin[1],
                                .yaw = wrapped_angle(pose.yaw),
                                .curvature = onward.is_spin ? copysign(INFINITY, sampler->direction * onward.curvature)
                                                            : onward.curvature,
                                .distance = sampler->distance,
                                .direction = sampler->direction};
    return true;
}

/* Returns the last pose if the next one would only repeat it, and otherwise NULL. */
static relief_path_pose *repeated_pose(const pose_sampler *sampler, arc onward) {
    size_t count = pose_count(sampler->poses);
    if (count == 0) return NULL;
    relief_path_pose *last = (relief_path_pose *)sampler->poses->data + count - 1;
    if (spins(last)) return NULL;
    bool repeats = sampler->distance - last->distance < MIN_POSE_GAP && last->direction == arc_direction(onward);
    return repeats ? last : NULL;
}

static int first_direction(const buffer *route) {
    const segment *segments = route->data;
    for (size_t i = 0; i < segment_count(route); i++)
        if (!segments[i].arc.is_spin) return arc_direction(segments[i].arc);
    return 1;
}

static bool sample_poses(const buffer *route, const costmap *map, buffer *poses, plan_budget *budget) {
    const segment *segments = route->data;
    pose_sampler sampler = {map, poses, budget, 0, first_direction(route)};
    arc part = {0};
    poses->size = 0;
    for (size_t i = 0; i < segment_count(route); i++) {
        int parts = poses_per_arc(map, segments[i].arc);
        part = arc_part(segments[i].arc, parts);
        pose2d pose = segments[i].from;
        pose2d stride = arc_displacement(part);
        for (int k = 0; k < parts; k++) {
            relief_path_pose *repeated = repeated_pose(&sampler, part);
            if (repeated)
                repeated->curvature = part.curvature;
            else if (!append_pose(&sampler, pose, part))
                return false;
            pose = pose_compose(pose, stride);
            sampler.distance += arc_travel(part);
        }
    }
    /* The goal replaces a pose that it would repeat, unless that pose is the start or a stop. */
    const relief_path_pose *last = repeated_pose(&sampler, part);
    if (last && pose_count(poses) > 1 && last[-1].direction == last->direction && !spins(&last[-1]))
        poses->size -= sizeof *last;
    return append_pose(&sampler, route_end(route, map), part);
}

/* The speed that the ground under a pose and the turns on both sides of it allow. */
static double speed_limit(const relief_plan_config *config, const relief_path_pose *previous,
                          const relief_path_pose *pose) {
    if (previous->direction != pose->direction) return 0;
    double top = pose->direction < 0 ? min_double(config->speed.reverse, config->speed.max) : config->speed.max;
    double roughness = min_int(pose->cost, RELIEF_COST_MAX_GRADED) / (double)RELIEF_COST_MAX_GRADED;
    double speed = top + (min_double(config->speed.rough, top) - top) * roughness;
    double curvature = max_double(fabs(previous->curvature), fabs(pose->curvature));
    return curvature > 0 ? min_double(speed, sqrt(config->speed.lateral_acceleration / curvature)) : speed;
}

static void limit_acceleration(relief_path_pose *pose, const relief_path_pose *neighbour, double acceleration) {
    double gap = fabs(pose->distance - neighbour->distance);
    pose->speed = min_double(pose->speed, sqrt(neighbour->speed * neighbour->speed + 2 * acceleration * gap));
}

/* A forward pass limits the acceleration, and a backward pass limits the braking. */
static void set_speed_profile(const relief_plan_config *config, double start_speed, relief_path_pose *poses,
                              size_t count) {
    for (size_t i = 0; i < count; i++)
        poses[i].speed = speed_limit(config, &poses[i ? i - 1 : 0], &poses[i]);
    poses[0].speed = min_double(poses[0].speed, max_double(start_speed * poses[0].direction, 0));
    poses[count - 1].speed = 0;
    for (size_t i = 1; i < count; i++)
        limit_acceleration(&poses[i], &poses[i - 1], config->speed.acceleration);
    for (size_t i = count - 1; i > 0; i--)
        limit_acceleration(&poses[i - 1], &poses[i], config->speed.deceleration);
    for (size_t i = 1; i < count; i++) {
        double gap = poses[i].distance - poses[i - 1].distance;
        double mean_speed = 0.5 * (poses[i].speed + poses[i - 1].speed);
        double seconds = mean_speed > 0 ? gap / mean_speed : 2 * sqrt(gap / config->speed.acceleration);
        if (spins(&poses[i - 1]))
            seconds = fabs(wrapped_angle(poses[i].yaw - poses[i - 1].yaw)) / config->speed.rotation;
        poses[i].time = poses[i - 1].time + seconds;
    }
}

/* The change to the costmap's frame and back has rounded the two ends. */
static void restore_end(relief_path_pose *pose, relief_placement requested) {
    pose->x = requested.x;
    pose->y = requested.y;
    pose->yaw = remainder(requested.yaw, 2 * PI);
}

bool relief_route_to_path(const buffer *route, const costmap *map, const relief_plan_request *request, buffer *poses,
                          relief_path *path, plan_budget *budget) {
    if (!sample_poses(route, map, poses, budget)) return false;
    relief_path_pose *sampled = poses->data;
    size_t count = pose_count(poses);
    restore_end(&sampled[0], request->start);
    if (goal_is_exact(map)) restore_end(&sampled[count - 1], request->goal);
    for (size_t i = 0; i < count; i++) {
        relief_placement at = {sampled[i].x, sampled[i].y, sampled[i].yaw};
        sampled[i].cost = relief_costmap_footprint_cost(map, at, 0);
        path->cusps += i > 0 && sampled[i].direction != sampled[i - 1].direction;
    }
    set_speed_profile(map->config, request->start_speed, sampled, count);
    path->poses = sampled;
    path->count = count;
    return true;
}
