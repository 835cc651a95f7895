/* Tracks the robot's place on the path, and samples the part ahead as the rollouts' reference. */
#include "control/follower.h"

#include "control/window.h"

/* A robot that stands this long within the goal tolerance cannot get closer. At the default period it is one second. */
enum { MAX_STALLED_CYCLES = 20 };

#define ARRIVAL_DISTANCE 0.03    /* Metres before a section's end at which the robot brakes. It rolls about that far. */
#define MIN_REFERENCE_SPEED 0.25 /* Metres a second. A path's speed is 0 at its start, but the robot must set off. */
#define APPROACH_RADII 2 /* Turning radii before a stop. An S-curve needs about that much to remove an offset. */

/* The reference uses only these shares of the robot's limits, which leaves the rest for corrections. */
#define LOAD_TRANSFER_SHARE 0.6
#define DECELERATION_SHARE 0.5

static void begin_section(path_follower *follower, size_t first) {
    const relief_path_pose *poses = follower->poses.data;
    follower->current = first;
    follower->direction = poses[first].direction;
    follower->section_end = first;
    while (follower->section_end + 1 < follower->count && poses[follower->section_end].direction == follower->direction)
        follower->section_end++;
    follower->is_stopping = false;
    follower->stalled_cycles = 0;
    follower->section_cycles = 0;
}

static relief_status check_pose(const relief_path_pose *poses, size_t index, relief_error *error) {
    const relief_path_pose *pose = &poses[index];
    if (!isfinite(pose->x + pose->y + pose->yaw + pose->speed))
        return REFUSE(error, "pose %zu of the path is not finite", index);
    if (isinf(pose->curvature))
        return REFUSE(error, "pose %zu of the path turns on the spot, which a car cannot", index);
    if (pose->speed < 0) return REFUSE(error, "pose %zu of the path has a negative speed; reverse by direction", index);
    if (pose->direction != 1 && pose->direction != -1)
        return REFUSE(error, "pose %zu of the path has direction %d, which must be 1 or -1", index, pose->direction);
    if (index > 0 && hypot(pose->x - poses[index - 1].x, pose->y - poses[index - 1].y) > MAX_DISTANCE)
        return REFUSE(error, "pose %zu of the path is over %g m from the one before", index, MAX_DISTANCE);
    return RELIEF_OK;
}

relief_status relief_follower_set_path(path_follower *follower, const relief_path_pose *poses, size_t count,
                                       relief_error *error) {
    follower->count = 0;
    if (count == 0) return RELIEF_OK;
    for (size_t i = 0; i < count; i++)
        TRY(check_pose(poses, i, error));
    TRY(relief_buffer_resize(&follower->poses, count * sizeof *poses, error));
    relief_path_pose *copy = memcpy(follower->poses.data, poses, count * sizeof *poses);
    copy[0].distance = 0;
    for (size_t i = 1; i < count; i++) {
        double dx = copy[i].x - copy[i - 1].x;
        double dy = copy[i].y - copy[i - 1].y;
        copy[i].distance = copy[i - 1].distance + sqrt(dx * dx + dy * dy);
        copy[i].yaw = copy[i - 1].yaw + remainder(copy[i].yaw - copy[i - 1].yaw, 2 * PI);
    }
    follower->count = count;
    begin_section(follower, 0);
    return RELIEF_OK;
}

/* Metres, in the direction of travel. */
typedef struct track_error {
    double along, left;
} track_error;

static track_error error_from_current_pose(const path_follower *follower, const relief_placement *at) {
    const relief_path_pose *pose = (const relief_path_pose *)follower->poses.data + follower->current;
    float yaw_turns = yaw_to_turns(pose->yaw);
    double c = (double)follower->direction * cosine_of_turns(yaw_turns);
    double s = (double)follower->direction * sine_of_turns(yaw_turns);
    double dx = at->x - pose->x;
    double dy = at->y - pose->y;
    return (track_error){dx * c + dy * s, dy * c - dx * s};
}

/* Moves on to the last pose that the robot has passed, and returns the robot's error from that pose. */
static track_error advance_current_pose(path_follower *follower, const relief_placement *at) {
    const relief_path_pose *poses = follower->poses.data;
    for (;;) {
        size_t i = follower->current;
        track_error error = error_from_current_pose(follower, at);
        if (i == follower->section_end || error.along < poses[i + 1].distance - poses[i].distance) return error;
        follower->current++;
    }
}

follower_phase relief_follower_update(path_follower *follower, const relief_vehicle_state *state, double goal_tolerance,
                                      double *offset) {
    const relief_path_pose *poses = follower->poses.data;
    const relief_path_pose *end = &poses[follower->section_end];
    track_error error = advance_current_pose(follower, &state->at);
    double remaining = end->distance - poses[follower->current].distance - error.along;
    bool is_at_rest = fabs(state->speed) < REST_SPEED;
    follower->stalled_cycles = is_at_rest && remaining < goal_tolerance ? follower->stalled_cycles + 1 : 0;
    follower->is_stopping |= remaining < ARRIVAL_DISTANCE || follower->stalled_cycles > MAX_STALLED_CYCLES;
    if (!follower->is_stopping) {
        *offset = fabs(error.left);
        return FOLLOWER_DRIVING;
    }
    *offset = hypot(state->at.x - end->x, state->at.y - end->y);
    if (!is_at_rest) return FOLLOWER_STOPPING;
    if (follower->section_end + 1 == follower->count) {
        follower->current = follower->section_end;
        return FOLLOWER_FINISHED;
    }
    begin_section(follower, follower->section_end);
    return FOLLOWER_STOPPING;
}

/* Interpolates point `i` between two poses. The square of the speed is linear, as it is at a steady acceleration. */
static void interpolate_point(reference_path *reference, int i, const relief_path_pose *from,
                              const relief_path_pose *to, double distance, const double origin[2],
                              double max_lateral_acceleration) {
    double gap = to->distance - from->distance;
    double share = gap > 0 ? (distance - from->distance) / gap : 0;
    double speed = sqrt(max_double(from->speed * from->speed * (1 - share) + to->speed * to->speed * share, 0));
    if (to->yaw != from->yaw)
        speed = min_double(speed, sqrt(max_lateral_acceleration * gap / fabs(to->yaw - from->yaw)));
    double unwrapped_turns = (from->yaw + share * (to->yaw - from->yaw)) / (2 * PI);
    float yaw_turns = (float)(unwrapped_turns - floor(unwrapped_turns));
    reference->x[i] = bounded_distance(from->x + share * (to->x - from->x) - origin[0]);
    reference->y[i] = bounded_distance(from->y + share * (to->y - from->y) - origin[1]);
    reference->tangent_x[i] = reference->direction * cosine_of_turns(yaw_turns);
    reference->tangent_y[i] = reference->direction * sine_of_turns(yaw_turns);
    reference->speed[i] = (float)clamp_double(speed, MIN_REFERENCE_SPEED, reference->speed_limit);
}

void relief_follower_sample(const path_follower *follower, const relief_control_config *config,
                            const relief_placement *at, const double origin[2], reference_path *reference) {
    const relief_path_pose *poses = follower->poses.data;
    const relief_path_pose *from = &poses[follower->current];
    const relief_path_pose *end = &poses[follower->section_end];
    double speed_limit = follower->direction > 0 ? config->speed.max : config->speed.reverse;
    double along = error_from_current_pose(follower, at).along;
    double start = min_double(from->distance + max_double(along, 0), end->distance);
    double spacing = speed_limit * config->sampling.steps * config->sampling.period / (REFERENCE_POINTS - 1);
    reference->direction = (float)follower->direction;
    reference->speed_limit = (float)speed_limit;
    reference->deceleration = (float)(DECELERATION_SHARE * config->speed.deceleration);
    reference->approach_length = (float)(APPROACH_RADII * config->robot.turning_radius);
    reference->spacing = (float)spacing;
    reference->length = (float)(end->distance - start);
    reference->last_index = (float)floor(min_double((end->distance - start) / spacing, REFERENCE_POINTS - 1));

    double max_lateral_acceleration = LOAD_TRANSFER_SHARE * config->robot.max_load_transfer * GRAVITY *
                                      config->robot.track_width / (2 * config->robot.mass_height);
    for (int i = 0; i <= (int)reference->last_index; i++) {
        double distance = start + i * spacing;
        while (from + 1 < end && from[1].distance <= distance)
            from++;
        const relief_path_pose *to = from < end ? from + 1 : end;
        interpolate_point(reference, i, from, to, distance, origin, max_lateral_acceleration);
    }
}
