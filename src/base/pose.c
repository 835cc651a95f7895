/* Interpolates between timed poses: linearly in position, and spherically (slerp) in orientation. */
#include "base/pose.h"

relief_pose relief_pose_interpolate(const relief_pose *before, const relief_pose *after, double time) {
    double fraction = after->time != before->time ? (time - before->time) / (after->time - before->time) : 0;
    vector start = vector_from(before->position);
    vector translation = minus(vector_from(after->position), start);
    rotation orientation = rotation_from(before->orientation);
    vector turn = rotation_log(rotation_between(before, after));

    relief_pose pose = {.time = time};
    store_vector(plus(start, scaled(translation, fraction)), pose.position);
    store_rotation(composed(orientation, rotation_exp(scaled(turn, fraction))), pose.orientation);
    return pose;
}

bool relief_pose_at(const relief_pose *poses, size_t count, double time, relief_pose *pose) {
    if (count == 0 || !(time >= poses[0].time && time <= poses[count - 1].time)) return false;
    size_t before = 0;
    size_t after = count - 1;
    while (after - before > 1) {
        size_t middle = before + (after - before) / 2;
        if (poses[middle].time <= time)
            before = middle;
        else
            after = middle;
    }
    *pose = relief_pose_interpolate(&poses[before], &poses[after], time);
    return true;
}
