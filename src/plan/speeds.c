/* A route's poses, and the speed at each. */
#include "plan/route.h"
#include "plan/sweep.h"

#define LEAST_GAP 1e-3 /* metres; poses closer than this say nothing more */

static bool add_pose(buffer *poses, const ground *g, stance at, arc onward, double distance, budget *b) {
    relief_path_pose *added = budget_append(b, poses, sizeof *added);
    if (!added) return false;
    *added = (relief_path_pose){.x = at.x + g->origin[0],
                                .y = at.y + g->origin[1],
                                .yaw = wrapped_angle(at.yaw),
                                .curvature = onward.curvature,
                                .distance = distance,
                                .direction = direction_of(onward)};
    return true;
}

static bool lay_poses(const buffer *route, const ground *g, buffer *poses, budget *b) {
    const leg *legs = route->data;
    arc part = {0, 0};
    double distance = 0;
    poses->size = 0;
    for (size_t i = 0, count = leg_count(route); i <= count; i++) {
        int parts = i < count ? poses_along(g, legs[i].arc) : 1;
        if (i < count) part = part_of(legs[i].arc, parts);
        stance at = i < count ? legs[i].from : g->ends[1], stride = move_along(part);
        for (; parts > 0; parts--, at = moved_by(at, stride), distance += fabs(part.length)) {
            size_t laid = poses->size / sizeof(relief_path_pose);
            relief_path_pose *last = laid ? (relief_path_pose *)poses->data + laid - 1 : NULL;
            bool is_repeat = last && distance - last->distance < LEAST_GAP && last->direction == direction_of(part);
            if (is_repeat && i < count)
                last->curvature = part.curvature;
            else {
                if (is_repeat && laid > 1 && last[-1].direction == last->direction) poses->size -= sizeof *last;
                if (!add_pose(poses, g, at, part, distance, b)) return false;
            }
        }
    }
    return true;
}

/* What the ground and the turns on both sides of a pose allow. */
static double speed_limit(const relief_plan_config *config, const relief_path_pose *before, const relief_path_pose *p) {
    if (before->direction != p->direction) return 0;
    double top = p->direction < 0 ? min_double(config->speed.reverse, config->speed.max) : config->speed.max;
    double grade = min_int(p->cost, RELIEF_COST_MAX_GRADED) / (double)RELIEF_COST_MAX_GRADED;
    double speed = top + (min_double(config->speed.rough, top) - top) * grade;
    double curvature = max_double(fabs(before->curvature), fabs(p->curvature));
    return curvature > 0 ? min_double(speed, sqrt(config->speed.lateral_acceleration / curvature)) : speed;
}

static void limit_by(relief_path_pose *p, const relief_path_pose *neighbour, double acceleration) {
    double gap = fabs(p->distance - neighbour->distance);
    p->speed = min_double(p->speed, sqrt(neighbour->speed * neighbour->speed + 2 * acceleration * gap));
}

static void set_speeds(const relief_plan_config *config, double start_speed, relief_path_pose *poses, size_t count) {
    for (size_t i = 0; i < count; i++)
        poses[i].speed = speed_limit(config, &poses[i ? i - 1 : 0], &poses[i]);
    poses[0].speed = min_double(poses[0].speed, max_double(start_speed * poses[0].direction, 0));
    poses[count - 1].speed = 0;
    for (size_t i = 1; i < count; i++)
        limit_by(&poses[i], &poses[i - 1], config->speed.acceleration);
    for (size_t i = count - 1; i > 0; i--)
        limit_by(&poses[i - 1], &poses[i], config->speed.deceleration);
    for (size_t i = 1; i < count; i++) {
        double gap = poses[i].distance - poses[i - 1].distance, mean = 0.5 * (poses[i].speed + poses[i - 1].speed);
        poses[i].time = poses[i - 1].time + (mean > 0 ? gap / mean : 2 * sqrt(gap / config->speed.acceleration));
    }
}

static void place_exactly(relief_path_pose *p, relief_placement at) {
    p->x = at.x, p->y = at.y, p->yaw = remainder(at.yaw, 2 * PI);
}

bool relief_route_to_path(const buffer *route, const ground *g, const relief_plan_request *request, buffer *poses,
                          relief_path *path, budget *b) {
    if (!lay_poses(route, g, poses, b)) return false;
    relief_path_pose *laid = poses->data;
    size_t count = poses->size / sizeof *laid;
    place_exactly(&laid[0], request->start), place_exactly(&laid[count - 1], request->goal);
    const double *size = g->config->robot.footprint;
    for (size_t i = 0; i < count; i++) {
        relief_placement at = {laid[i].x, laid[i].y, laid[i].yaw};
        laid[i].cost = relief_footprint_cost(&g->terrain->cost, size[0], size[1], at);
        path->cusps += i > 0 && laid[i].direction != laid[i - 1].direction;
    }
    set_speeds(g->config, request->start_speed, laid, count);
    path->poses = laid, path->count = count;
    return true;
}
