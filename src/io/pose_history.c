#include "base/rotation.h"
#include "io/poses.h"

#define LONGEST_GAP 2.0   /* seconds that are interpolated over while the robot moves */
#define KEPT_SECONDS 15.0 /* at least; a pose that is older still means that the clock has jumped back */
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

static double distance_between(const relief_pose *a, const relief_pose *b) {
    return length_of(minus(vector_from(a->position), vector_from(b->position)));
}

bool relief_poses_differ(const relief_pose *a, const relief_pose *b) {
    rotation turn = composed(inverse_of(rotation_from(a->orientation)), rotation_from(b->orientation));
    return distance_between(a, b) > 1e-6 || length_of(turn.axis) > 1e-7;
}

/* How many of the poses are not after `time`. */
static size_t count_until(const pose_history *history, double time) {
    const relief_pose *poses = history->poses.data;
    size_t low = 0, high = pose_count(history);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (poses[middle].time <= time) low = middle + 1;
        else high = middle;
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

relief_status relief_poses_add(pose_history *history, const relief_pose *pose, relief_error *error) {
    const relief_pose *newest = newest_pose(history);
    if (newest) history->has_moved = history->has_moved || relief_poses_differ(newest, pose);
    else history->first_time = pose->time;
    if (newest && pose->time < newest->time - KEPT_SECONDS) history->poses.size = 0;

    size_t place = count_until(history, pose->time), later = pose_count(history) - place;
    if (place && ((relief_pose *)history->poses.data)[place - 1].time == pose->time) return RELIEF_OK;
    TRY(relief_buffer_resize(&history->poses, history->poses.size + sizeof *pose, error));
    relief_pose *poses = history->poses.data;
    memmove(poses + place + 1, poses + place, later * sizeof *pose);
    poses[place] = *pose;
    forget_old(history);
    return RELIEF_OK;
}

pose_answer relief_poses_at(const pose_history *history, double time, relief_pose *pose) {
    const relief_pose *poses = history->poses.data;
    size_t count = pose_count(history), after = count_until(history, time);
    if (!count || time > poses[count - 1].time) return POSE_NOT_YET;
    if (!relief_pose_at(poses, count, time, pose)) return POSE_NEVER;
    if (after == count) return POSE_FOUND;
    const relief_pose *before = &poses[after - 1];
    bool in_gap = before[1].time - before->time > LONGEST_GAP && distance_between(before, before + 1) > 0.02 &&
                  fmin(time - before->time, before[1].time - time) > 0.01;
    return in_gap ? POSE_NEVER : POSE_FOUND;
}
