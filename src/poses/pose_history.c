/* Keeps poses in time order, and decides at which times they can be trusted. */
#include "poses/pose_history.h"

#include "base/pose.h"

/* Poses that are closer than this differ only by rounding. */
#define ROUNDING_METRES 1e-6
#define ROUNDING_RADIANS 2e-7

/* Seconds between the poses of a frame's trajectory. That follows a base that shakes at up to 10 Hz. */
#define TRAJECTORY_STEP 0.01

/* Seconds by which a trajectory reaches beyond the frame's own times. The mapper shifts stamps by at most this. */
#define TRAJECTORY_MARGIN 0.06

/* Poses that are closer than this show the same place, given the noise of odometry. */
#define SAME_PLACE_METRES 0.2
#define SAME_PLACE_RADIANS (5 * DEGREE)

#define KEPT_SECONDS 15.0      /* of poses, at least; a pose that is older still means that the clock has jumped back */
#define REORDERING_SECONDS 0.5 /* by which a network may deliver a pose after a newer one */
#define JUMP_SECONDS 0.05      /* from a jump, within which a pose is not used; stamps may be off by as much */
enum { MAX_KEPT_POSES = 1 << 15 }; /* bounds the memory when poses come very fast */

/* A robot's path across a longer gap is unknown, unless the robot stood still or the time is at the gap's edge. */
#define MAX_GAP_SECONDS 2.0
#define STANDING_METRES 0.02
#define STANDING_RADIANS DEGREE
#define GAP_EDGE_SECONDS 0.01

/* No ground robot moves beyond these limits, so a pose that does is a jump of the odometry. */
#define MAX_SPEED 50.0           /* m/s */
#define MAX_ACCELERATION 10.0    /* m/s^2 */
#define MAX_TURN_RATE 10.0       /* rad/s */
#define SPEED_NOISE 3.0          /* m/s, in a speed that is measured between two poses */
#define TURN_NOISE (30 * DEGREE) /* radians between two poses, however close in time */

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

static double horizontal_distance(const double a[3], const double b[3]) { return hypot(a[0] - b[0], a[1] - b[1]); }

static bool differ_by(const relief_pose *a, const relief_pose *b, double metres, double radians) {
    return metres_between(a, b) > metres || angle_between(a, b) > radians;
}

bool relief_poses_differ(const relief_pose *a, const relief_pose *b) {
    return differ_by(a, b, ROUNDING_METRES, ROUNDING_RADIANS);
}

/* Counts the poses that are not later than `time`, by binary search. */
static size_t count_until(const pose_history *history, double time) {
    const relief_pose *poses = history->poses.data;
    size_t low = 0;
    size_t high = pose_count(history);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (poses[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Old poses are removed only when they are more than half of all, so that the rest is seldom moved. */
static void forget_old_poses(pose_history *history) {
    size_t count = pose_count(history);
    size_t old = count_until(history, newest_pose(history)->time - KEPT_SECONDS);
    if (count == MAX_KEPT_POSES) old = count / 2 + 1;
    if (old <= count / 2) return;
    history->poses.size -= (old - 1) * sizeof(relief_pose);
    memmove(history->poses.data, (relief_pose *)history->poses.data + old - 1, history->poses.size);
}

/* A late pose that does not fit the history comes from a new run, such as a bag that is played again. */
static bool has_clock_jumped_back(const pose_history *history, const relief_pose *pose) {
    double lateness = newest_pose(history)->time - pose->time;
    if (lateness < REORDERING_SECONDS) return false;
    if (lateness > KEPT_SECONDS) return true;
    relief_pose known;
    if (!relief_pose_at(history->poses.data, pose_count(history), pose->time, &known)) return true;
    return differ_by(&known, pose, SAME_PLACE_METRES, SAME_PLACE_RADIANS);
}

relief_status relief_poses_add(pose_history *history, const relief_pose *pose, relief_error *error) {
    const relief_pose *newest = newest_pose(history);
    if (newest) {
        history->has_moved = history->has_moved || relief_poses_differ(newest, pose);
        history->has_travelled |= horizontal_distance(history->first_position, pose->position) > 2 * SAME_PLACE_METRES;
        if (has_clock_jumped_back(history, pose)) history->poses.size = 0;
    } else {
        history->first_time = pose->time;
        memcpy(history->first_position, pose->position, sizeof pose->position);
    }

    size_t index = count_until(history, pose->time);
    size_t later = pose_count(history) - index;
    const relief_pose *known = history->poses.data;
    if (known && index && known[index - 1].time == pose->time) return RELIEF_OK;
    TRY(relief_buffer_resize(&history->poses, history->poses.size + sizeof *pose, error));
    relief_pose *poses = history->poses.data;
    memmove(poses + index + 1, poses + index, later * sizeof *pose);
    poses[index] = *pose;
    forget_old_poses(history);
    return RELIEF_OK;
}

/* Tells whether no robot could have reached a pose from the one before. Height is left out, because the mapper itself
 * corrects jumps in height. */
static bool is_jump(const relief_pose *poses, size_t index) {
    const relief_pose *from = &poses[index - 1];
    const relief_pose *to = &poses[index];
    double seconds = to->time - from->time;
    double max_speed = MAX_SPEED;
    if (index > 1) {
        const relief_pose *earlier = &poses[index - 2];
        double earlier_speed = horizontal_distance(earlier->position, from->position) / (from->time - earlier->time);
        max_speed = fmin(max_speed, 2 * earlier_speed + SPEED_NOISE + MAX_ACCELERATION * seconds);
    }
    return horizontal_distance(from->position, to->position) > SAME_PLACE_METRES + max_speed * seconds ||
           angle_between(from, to) > TURN_NOISE + MAX_TURN_RATE * seconds;
}

static bool is_near_jump(const pose_history *history, double time) {
    const relief_pose *poses = history->poses.data;
    for (size_t i = count_until(history, time - JUMP_SECONDS); i < pose_count(history); i++) {
        if (i && is_jump(poses, i)) return true;
        if (poses[i].time >= time + JUMP_SECONDS) break;
    }
    return false;
}

static bool is_in_gap(const relief_pose *before, const relief_pose *after, double time) {
    return after->time - before->time > MAX_GAP_SECONDS &&
           differ_by(before, after, STANDING_METRES, STANDING_RADIANS) &&
           fmin(time - before->time, after->time - time) > GAP_EDGE_SECONDS;
}

pose_status relief_poses_at(const pose_history *history, double time, relief_pose *pose) {
    const relief_pose *poses = history->poses.data;
    size_t count = pose_count(history);
    if (!count || time > poses[count - 1].time) return POSE_NOT_YET;
    if (!relief_pose_at(poses, count, time, pose) || is_near_jump(history, time)) return POSE_NEVER;
    size_t next = count_until(history, time);
    if (next < count && is_in_gap(&poses[next - 1], &poses[next], time)) return POSE_NEVER;
    return POSE_FOUND;
}

/* Widens `first` and `last` to hold the times of a scan's points. Readers give them as floats, in seconds. */
static void find_point_times(const relief_cloud *cloud, float *first, float *last) {
    if (cloud->time.format == RELIEF_TIME_NONE) return;
    for (size_t i = 0; i < cloud->count; i++) {
        float seconds;
        memcpy(&seconds, (const char *)cloud->points + i * cloud->point_bytes + cloud->time.offset, sizeof seconds);
        *first = min_float(seconds, *first);
        *last = max_float(seconds, *last);
    }
}

/* A program that hands the scan to relief_map_add_cloud deskews by one pose, `seconds` from the stamp. */
static void set_other_pose(relief_frame *frame, double seconds) {
    const relief_trajectory *trajectory = &frame->trajectory;
    if (frame->cloud.time.format == RELIEF_TIME_NONE) return;
    const relief_pose *first = &trajectory->poses[0];
    const relief_pose *last = &trajectory->poses[trajectory->count - 1];
    double time = clamp_double(frame->pose.time + seconds, first->time, last->time);
    if (time == frame->pose.time) time = time == first->time ? last->time : first->time;
    relief_pose_at(trajectory->poses, (size_t)trajectory->count, time, &frame->cloud.time.other_pose);
}

pose_status relief_find_trajectory(pose_finder *find, const void *context, bool may_wait, relief_frame *frame) {
    float first = 0;
    float last = 0;
    find_point_times(&frame->cloud, &first, &last);
    double before = TRAJECTORY_MARGIN - first;
    double after = TRAJECTORY_MARGIN + last;
    /* One pose lies at the stamp, and rounding up may add one on each side. */
    double step = fmax(TRAJECTORY_STEP, (before + after) / (RELIEF_MAX_TRAJECTORY_POSES - 3));
    int wanted_before = (int)ceil(before / step);
    int end = wanted_before + 1 + (int)ceil(after / step);

    /* The search goes outwards from the stamp, so that the trajectory stops short of any jump or gap. */
    relief_pose *poses = frame->trajectory.poses;
    poses[wanted_before] = frame->pose;
    for (int i = wanted_before + 1; i < end; i++) {
        pose_status answer = find(context, frame->pose.time + (i - wanted_before) * step, &poses[i]);
        if (answer == POSE_NOT_YET && may_wait) return POSE_NOT_YET;
        if (answer != POSE_FOUND || poses[i].time <= poses[i - 1].time) end = i;
    }
    int start = 0;
    for (int i = wanted_before - 1; i >= start; i--) {
        pose_status answer = find(context, frame->pose.time + (i - wanted_before) * step, &poses[i]);
        if (answer != POSE_FOUND || poses[i].time >= poses[i + 1].time) start = i + 1;
    }
    memmove(poses, poses + start, (size_t)(end - start) * sizeof *poses);
    frame->trajectory.count = end - start > 1 ? end - start : 0;
    if (frame->trajectory.count == 0) frame->cloud.time.format = RELIEF_TIME_NONE;
    set_other_pose(frame, last >= -first ? last : first);
    return POSE_FOUND;
}
