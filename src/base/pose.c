#include "base/pose.h"

relief_pose relief_pose_interpolate(const relief_pose *before, const relief_pose *after, double time) {
    double share = after->time != before->time ? (time - before->time) / (after->time - before->time) : 0;
    vector start = vector_from(before->position), move = minus(vector_from(after->position), start);
    rotation facing = rotation_from(before->orientation);
    vector turn = rotation_log(rotation_between(before, after));

    relief_pose pose = {.time = time};
    store_vector(plus(start, scaled(move, share)), pose.position);
    store_rotation(composed(facing, rotation_exp(scaled(turn, share))), pose.orientation);
    return pose;
}

bool relief_pose_at(const relief_pose *poses, size_t count, double time, relief_pose *pose) {
    if (count == 0 || !(time >= poses[0].time && time <= poses[count - 1].time)) return false;
    size_t before = 0, after = count - 1;
    while (after - before > 1) {
        size_t middle = before + (after - before) / 2;
        *(poses[middle].time <= time ? &before : &after) = middle;
    }
    *pose = relief_pose_interpolate(&poses[before], &poses[after], time);
    return true;
}
