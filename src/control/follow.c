/* Keeps the robot's place on the path, and lays out what is ahead for the rollouts. */
#include "control/controller.h"

enum { HALTED_CYCLES = 20 };
#define CLOSE_ENOUGH 0.03 /* metres short of a stretch's end at which it brakes */
#define CREEP 0.25        /* metres a second: a path's speed is 0 where it starts, and the robot must still set off */
#define CORNERING 0.6     /* the share of its load transfer that it plans to turn with */
#define EASING 0.5        /* the share of its deceleration that it plans to stop with */

static void begin_stretch(path_follower *f, size_t first) {
    const relief_path_pose *poses = f->poses.data;
    f->cursor = f->end = first, f->direction = poses[first].direction;
    while (f->end + 1 < f->count && poses[f->end].direction == f->direction)
        f->end++;
    f->is_ending = false, f->halted_cycles = 0, f->cycles = 0;
}

static relief_status check_pose(const relief_path_pose *pose, size_t index, relief_error *error) {
    if (!isfinite(pose->x + pose->y + pose->yaw + pose->speed))
        return REFUSE(error, "pose %zu of the path is not finite", index);
    if (pose->speed < 0) return REFUSE(error, "pose %zu of the path has a negative speed; reverse by direction", index);
    if (pose->direction != 1 && pose->direction != -1)
        return REFUSE(error, "pose %zu of the path has direction %d, which must be 1 or -1", index, pose->direction);
    if (index > 0 && hypot(pose->x - pose[-1].x, pose->y - pose[-1].y) > FAR_AWAY)
        return REFUSE(error, "pose %zu of the path is over %g m from the one before", index, FAR_AWAY);
    return RELIEF_OK;
}

relief_status relief_follow_path(path_follower *f, const relief_path_pose *poses, size_t count, relief_error *error) {
    f->count = 0;
    if (count == 0) return RELIEF_OK;
    for (size_t i = 0; i < count; i++)
        TRY(check_pose(&poses[i], i, error));
    TRY(relief_buffer_resize(&f->poses, count * sizeof *poses, error));
    relief_path_pose *own = memcpy(f->poses.data, poses, count * sizeof *poses);
    own[0].distance = 0;
    for (size_t i = 1; i < count; i++) {
        double dx = own[i].x - own[i - 1].x, dy = own[i].y - own[i - 1].y;
        own[i].distance = own[i - 1].distance + sqrt(dx * dx + dy * dy);
        own[i].yaw = own[i - 1].yaw + remainder(own[i].yaw - own[i - 1].yaw, 2 * PI); /* unwound, to interpolate */
    }
    f->count = count;
    begin_stretch(f, 0);
    return RELIEF_OK;
}

/* How far the robot is past a pose, and to its left, as the stretch runs. */
static void seen_from(const path_follower *f, size_t index, const relief_placement *at, double *past, double *left) {
    const relief_path_pose *pose = (const relief_path_pose *)f->poses.data + index;
    float turns = turns_of(pose->yaw);
    double c = (double)f->direction * cosine_of_turns(turns), s = (double)f->direction * sine_of_turns(turns);
    *past = (at->x - pose->x) * c + (at->y - pose->y) * s, *left = (at->y - pose->y) * c - (at->x - pose->x) * s;
}

follow_phase relief_follow(path_follower *f, const relief_vehicle_state *state, double tolerance, double *offset) {
    const relief_path_pose *poses = f->poses.data;
    double past, left;
    for (;; f->cursor++) {
        seen_from(f, f->cursor, &state->at, &past, &left);
        if (f->cursor == f->end || past < poses[f->cursor + 1].distance - poses[f->cursor].distance) break;
    }
    double remaining = poses[f->end].distance - poses[f->cursor].distance - past;
    bool at_rest = fabs(state->speed) < AT_REST;
    f->halted_cycles = at_rest && remaining < tolerance ? f->halted_cycles + 1 : 0;
    f->is_ending |= remaining < CLOSE_ENOUGH || f->halted_cycles > HALTED_CYCLES;
    *offset = f->is_ending ? hypot(state->at.x - poses[f->end].x, state->at.y - poses[f->end].y) : fabs(left);
    if (!f->is_ending) return FOLLOWING;
    if (!at_rest) return STOPPING;
    if (f->end + 1 == f->count) return f->cursor = f->end, FINISHED;
    begin_stretch(f, f->end);
    return STOPPING;
}

/* Between poses, the square of the speed changes evenly, as it does at a steady acceleration. */
static void add_point(route_table *route, int i, const relief_path_pose *from, const relief_path_pose *to,
                      double distance, const double origin[2], double most_sideways) {
    double span = to->distance - from->distance, share = span > 0 ? (distance - from->distance) / span : 0;
    double yaw = (from->yaw + share * (to->yaw - from->yaw)) / (2 * PI);
    double speed = sqrt(max_double(from->speed * from->speed * (1 - share) + to->speed * to->speed * share, 0));
    if (to->yaw != from->yaw) speed = min_double(speed, sqrt(most_sideways * span / fabs(to->yaw - from->yaw)));
    float turns = (float)(yaw - floor(yaw));
    route->x[i] = nearby(from->x + share * (to->x - from->x) - origin[0]);
    route->y[i] = nearby(from->y + share * (to->y - from->y) - origin[1]);
    route->along_x[i] = route->direction * cosine_of_turns(turns);
    route->along_y[i] = route->direction * sine_of_turns(turns);
    route->speed[i] = (float)clamp_double(speed, CREEP, route->speed_limit);
}

void relief_follow_route(const path_follower *f, const relief_control_config *config, const relief_placement *at,
                         const double origin[2], route_table *route) {
    const relief_path_pose *from = (const relief_path_pose *)f->poses.data + f->cursor,
                           *end = from + (f->end - f->cursor);
    double past, left, limit = f->direction > 0 ? config->speed.max : config->speed.reverse;
    seen_from(f, f->cursor, at, &past, &left);
    double start = min_double(from->distance + max_double(past, 0), end->distance);
    double spacing = limit * config->sampling.steps * config->sampling.period / (ROUTE_POINTS - 1);
    route->direction = (float)f->direction, route->speed_limit = (float)limit;
    route->easing = (float)(EASING * config->speed.deceleration);
    route->finish = (float)(2 * config->robot.turning_radius);
    route->spacing = (float)spacing, route->length = (float)(end->distance - start);
    route->last = (float)floor(min_double((end->distance - start) / spacing, ROUTE_POINTS - 1));
    double most_sideways = CORNERING * config->robot.max_load_transfer * GRAVITY * config->robot.track_width /
                           (2 * config->robot.mass_height);
    for (int i = 0; i <= (int)route->last; i++) {
        double distance = start + i * spacing;
        while (from + 1 < end && from[1].distance <= distance)
            from++;
        add_point(route, i, from, from < end ? from + 1 : end, distance, origin, most_sideways);
    }
}
