/* A frame's pose, from whichever source the wiring chose. */
#include "base/rotation.h"
#include "formats/cloud/points.h"
#include "ros/feed.h"

static const pose_history *history_of(const feed *f) {
    return f->wiring.motion == FROM_FILE ? &f->file_poses : &topic_at(&f->catalog, f->wiring.pose_topic)->poses;
}

static pose_answer look_up(const feed *f, const char *frame, const char *reference, double time, lookup how,
                           relief_pose *pose) {
    const frame_tree *tree = &f->catalog.tree;
    return relief_tree_look_up(tree, relief_tree_find(tree, frame), relief_tree_find(tree, reference), time, how, pose);
}

static pose_answer base_at(const void *context, double time, relief_pose *pose) {
    const feed *f = context;
    const ros_settings *names = &f->wiring.file.ros;
    if (f->wiring.motion == STANDING_STILL) return *pose = NO_MOVE, pose->time = time, POSE_FOUND;
    if (f->wiring.motion == FROM_TREE)
        return look_up(f, names->base_frame, names->odometry_frame, time, AT_THE_TIME, pose);
    pose_answer answer = relief_poses_at(history_of(f), time, pose);
    if (answer != POSE_FOUND || f->wiring.motion == FROM_FILE) return answer;

    /* The odometry may be of another part of the robot than the base. */
    const char *child = topic_at(&f->catalog, f->wiring.pose_topic)->child;
    relief_pose base;
    if (strcmp(child, names->base_frame) != 0 &&
        look_up(f, names->base_frame, child, time, NEWEST, &base) == POSE_FOUND)
        *pose = relief_pose_compose(pose, &base);
    return POSE_FOUND;
}

void relief_feed_pose_times(const feed *f, double *first, double *newest) {
    *first = *newest = NAN;
    if (!f->is_wired || f->wiring.motion == STANDING_STILL) return;
    if (f->wiring.motion == FROM_TREE) {
        tree_way way = relief_way_to_the_base(&f->catalog, &f->wiring);
        *first = way.first, *newest = way.newest;
    } else if (pose_count(history_of(f)))
        *first = history_of(f)->first_time, *newest = newest_pose(history_of(f))->time;
}

/* Where the frame of the message's own numbers is on the robot. */
static pose_answer find_view(const feed *f, const range_frame *range, relief_pose *view) {
    const ros_settings *names = &f->wiring.file.ros;
    const wired_sensor *wired = &f->wiring.sensors[range->frame.sensor];
    const char *name = wired->is_moved ? range->header.frame : f->wiring.file.sensors[range->frame.sensor].frame;
    if (!wired->is_moved && !wired->follows_tree) return POSE_FOUND;
    if (strcmp(name, names->base_frame) == 0) return *view = NO_MOVE, POSE_FOUND;
    if (strcmp(name, names->odometry_frame) == 0) return *view = relief_pose_invert(&range->frame.pose), POSE_FOUND;
    pose_answer answer = look_up(f, name, names->base_frame, range->header.stamp, UNLESS_STEADY, view);
    if (answer == POSE_FOUND && wired->looks_along_x) *view = relief_pose_compose(view, &OPTICAL_FRAME);
    return answer;
}

/* A driver marks a missing return with zeros, and those must not become a point. */
static void move_points(range_frame *range, const relief_pose *by) {
    rotation turn = rotation_from(by->orientation);
    vector origin = vector_from(range->origin), shift = vector_from(by->position);
    packed_point *points = range->data.data;
    for (size_t i = 0; i < range->frame.cloud.count; i++) {
        vector point = plus(origin, vector_of(points[i][0], points[i][1], points[i][2]));
        point = dot(point, point) > 0 ? plus(rotated(turn, point), shift) : vector_of(NAN, NAN, NAN);
        points[i][0] = (float)point.x, points[i][1] = (float)point.y, points[i][2] = (float)point.z;
    }
}

pose_answer relief_feed_place(const feed *f, range_frame *range, bool awaits_sweep) {
    relief_frame *frame = &range->frame;
    const double *m = f->wiring.file.rig.sensors[frame->sensor].config.mount;
    relief_pose mount = {0, {m[0], m[1], m[2]}, {m[3], m[4], m[5], m[6]}}, view = mount;
    /* Points in the world's frame have been deskewed already. */
    if (f->wiring.sensors[frame->sensor].is_in_world) frame->cloud.time.format = RELIEF_TIME_NONE;

    pose_answer answer = base_at(f, range->header.stamp, &frame->pose);
    if (answer == POSE_FOUND) answer = find_view(f, range, &view);
    if (answer == POSE_FOUND) answer = relief_find_sweep(base_at, f, awaits_sweep, frame);
    if (answer != POSE_FOUND || (!relief_poses_differ(&mount, &view) && length_of(vector_from(range->origin)) == 0))
        return answer;

    /* The mapper's mounts are fixed. For a camera that has turned, the base is taken to have turned with it. */
    relief_pose unmount = relief_pose_invert(&mount);
    if (frame->image.pixels) {
        view = relief_pose_compose(&view, &unmount), frame->pose = relief_pose_compose(&frame->pose, &view);
    } else {
        view = relief_pose_compose(&unmount, &view), move_points(range, &view);
    }
    return POSE_FOUND;
}
