#include "map/path.h"

#include "base/pose.h"

/* A Gibbs vector has no value for half a turn. This limit to the cosine of half the angle keeps it finite. */
#define MIN_HALF_ANGLE_COSINE 0.01

/* A jump of the odometry's height is no motion of the robot, and the alignment takes it out of whole frames. */
static void remove_height_jumps(relief_trajectory *trajectory) {
    double jumped = 0;
    for (int i = 1; i < trajectory->count; i++) {
        relief_pose *pose = &trajectory->poses[i];
        pose->position[2] -= jumped;
        vector step = translation_between(pose - 1, pose);
        double driven = MAX_DRIVEN_GRADIENT * sqrt(step.x * step.x + step.y * step.y);
        if (fabs(step.z) <= driven + MAX_BOUNCE_SPEED * (pose->time - pose[-1].time)) continue;
        jumped += step.z;
        pose->position[2] -= step.z;
    }
}

static path_knot knot_at(const sensor_model *sensor, const relief_pose *at_stamp, const relief_pose *pose) {
    rotation turn = rotation_between(at_stamp, pose);
    vector step = rotated(inverse_of(rotation_from(at_stamp->orientation)), translation_between(at_stamp, pose));
    step = plus(step, minus(rotated(turn, sensor->position), sensor->position));
    vector gibbs = scaled(turn.axis, 1 / copysign(fmax(fabs(turn.w), MIN_HALF_ANGLE_COSINE), turn.w));

    rotation to_sensor = inverse_of(sensor->facing);
    path_knot knot = {.seconds = (float)(pose->time - at_stamp->time)};
    store_floats(rotated(to_sensor, gibbs), knot.motion + PATH_TURN);
    store_floats(rotated(to_sensor, step), knot.motion + PATH_SHIFT);
    return knot;
}

void relief_sensor_path(const sensor_model *sensor, const relief_trajectory *trajectory, double stamp,
                        sensor_path *path) {
    relief_trajectory smooth = *trajectory;
    remove_height_jumps(&smooth);
    relief_pose at_stamp;
    relief_pose_at(smooth.poses, (size_t)smooth.count, stamp, &at_stamp);

    int count = 0;
    for (int i = 0; i < smooth.count; i++) {
        path->knots[count] = knot_at(sensor, &at_stamp, &smooth.poses[i]);
        /* Two times may round to the same float. */
        count += count == 0 || path->knots[count].seconds > path->knots[count - 1].seconds;
    }
    path->knot_count = count > 1 ? count : 0;
}
