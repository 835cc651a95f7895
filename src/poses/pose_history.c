#include "poses/pose_history.h"
#include "base/pose.h"

#define LONGEST_GAP 2.0   /* seconds that are interpolated over while the robot moves */
#define KEPT_SECONDS 15.0 /* at least; a pose that is older still means that the clock has jumped back */
#define LATEST_POSE 0.5   /* seconds by which a pose may follow a newer one, and still tell of another place */
#define SAME_PLACE 0.2    /* metres */
#define SWEEP_SECONDS 0.1 /* over which the motion for deskewing is measured */
enum { MOST_KEPT = 1 << 15 };

relief_pose relief_pose_compose(const relief_pose *outer, const relief_pose *inner) {
    rotation turn = rotation_from(outer->orientation);
    relief_pose pose = {.time = outer->time};
    store_vector(plus(vector_from(outer->position), rotated(turn, vector_from(inner->position))), pose.position);
    store_rotation(composed(turn, rotation_from(inner->orientation)), pose.orientation);
    return pose;
}

relief_pose relief_pose_invert(const relief_pose *pose) {
    rotation back = inverse_of(rotation_from(pose->orientation));
    relief_pose inverse = {.time = pose->time};
    store_vector(scaled(rotated(back, vector_from(pose->position)), -1), inverse.position);
    store_rotation(back, inverse.orientation);
    return inverse;
}

static double level_distance(const double a[3], const double b[3]) { return hypot(a[0] - b[0], a[1] - b[1]); }

bool relief_poses_differ(const relief_pose *a, const relief_pose *b) {
    return metres_between(a, b) > 1e-6 || angle_between(a, b) > 2e-7;
}

/* How many of the poses are not after `time`. */
static size_t count_until(const pose_history *history, double time) {
    const relief_pose *poses = history->poses.data;
    size_t low = 0, high = pose_count(history);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (poses[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Only once half of them are old, so that moving the rest costs little. */
static void forget_old(pose_history *history) {
    size_t count = pose_count(history), old = count_until(history, newest_pose(history)->time - KEPT_SECONDS);
    if (count == MOST_KEPT) old = count / 2 + 1;
    if (old <= count / 2) return;
    history->poses.size -= (old - 1) * sizeof(relief_pose);
    memmove(history->poses.data, (relief_pose *)history->poses.data + old - 1, history->poses.size);
}

static bool has_clock_jumped_back(const pose_history *history, const relief_pose *pose) {
    double lateness = newest_pose(history)->time - pose->time;
    relief_pose then;
    if (lateness < LATEST_POSE) return false;
    return lateness > KEPT_SECONDS || !relief_pose_at(history->poses.data, pose_count(history), pose->time, &then) ||
           metres_between(&then, pose) > SAME_PLACE || angle_between(&then, pose) > 5 * DEGREE;
}

relief_status relief_poses_add(pose_history *history, const relief_pose *pose, relief_error *error) {
    const relief_pose *newest = newest_pose(history);
    if (newest) {
        history->has_moved = history->has_moved || relief_poses_differ(newest, pose);
        history->has_travelled |= level_distance(history->first_position, pose->position) > 2 * SAME_PLACE;
        if (has_clock_jumped_back(history, pose)) history->poses.size = 0;
    } else
        history->first_time = pose->time, memcpy(history->first_position, pose->position, sizeof pose->position);

    size_t place = count_until(history, pose->time), later = pose_count(history) - place;
    const relief_pose *known = history->poses.data;
    if (known && place && known[place - 1].time == pose->time) return RELIEF_OK;
    TRY(relief_buffer_resize(&history->poses, history->poses.size + sizeof *pose, error));
    relief_pose *poses = history->poses.data;
    memmove(poses + place + 1, poses + place, later * sizeof *pose);
    poses[place] = *pose;
    forget_old(history);
    return RELIEF_OK;
}

/* Whether no robot could have come to this pose from the one before. The mapper itself takes out jumps in height. */
static bool is_jump(const relief_pose *poses, size_t to) {
    enum { TOP_SPEED = 50, TOP_ACCELERATION = 10, SPEED_NOISE = 3, TOP_TURN_RATE = 10 }; /* in m, radians and s */
    const relief_pose *from = &poses[to - 1];
    double seconds = from[1].time - from->time, speed = TOP_SPEED;
    if (to > 1) {
        double before = level_distance(from[-1].position, from->position) / (from->time - from[-1].time);
        speed = fmin(speed, 2 * before + SPEED_NOISE + TOP_ACCELERATION * seconds);
    }
    return level_distance(from->position, from[1].position) > SAME_PLACE + speed * seconds ||
           angle_between(from, from + 1) > 30 * DEGREE + TOP_TURN_RATE * seconds;
}

/* Within half a sweep, so that no jump lies between the two poses that deskew a scan. */
static bool is_near_jump(const pose_history *history, double time) {
    const relief_pose *poses = history->poses.data;
    for (size_t to = count_until(history, time - SWEEP_SECONDS / 2); to < pose_count(history); to++) {
        if (to && is_jump(poses, to)) return true;
        if (poses[to].time >= time + SWEEP_SECONDS / 2) break;
    }
    return false;
}

pose_answer relief_poses_at(const pose_history *history, double time, relief_pose *pose) {
    const relief_pose *poses = history->poses.data;
    size_t count = pose_count(history), after = count_until(history, time);
    if (!count || time > poses[count - 1].time) return POSE_NOT_YET;
    if (!relief_pose_at(poses, count, time, pose) || is_near_jump(history, time)) return POSE_NEVER;
    if (after == count) return POSE_FOUND;
    const relief_pose *before = &poses[after - 1];
    bool in_gap = before[1].time - before->time > LONGEST_GAP &&
                  (metres_between(before, before + 1) > 0.02 || angle_between(before, before + 1) > DEGREE) &&
                  fmin(time - before->time, before[1].time - time) > 0.01;
    return in_gap ? POSE_NEVER : POSE_FOUND;
}

pose_answer relief_find_sweep(pose_finder *find, const void *context, bool may_wait, relief_frame *frame) {
    if (frame->cloud.time.format == RELIEF_TIME_NONE) return POSE_FOUND;
    relief_pose *other = &frame->cloud.time.other_pose;
    pose_answer later = find(context, frame->pose.time + SWEEP_SECONDS, other);
    if (later == POSE_NOT_YET && may_wait) return POSE_NOT_YET;
    if (later != POSE_FOUND && find(context, frame->pose.time - SWEEP_SECONDS, other) != POSE_FOUND)
        frame->cloud.time.format = RELIEF_TIME_NONE;
    return POSE_FOUND;
}
