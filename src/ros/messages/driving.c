/* Decodes PoseStamped and Path as goals, and encodes Twist, TwistStamped, Path, String and Marker. */
#include "ros/messages/driving.h"

#include <math.h>

#include "base/portable.h"
#include "ros/messages/marker.h"

/* Metres. This can be read from as far off as shows the whole window. */
#define TEXT_HEIGHT 0.35

/* People type quaternions by hand, with few digits. So any length but zero is made 1. */
static relief_status read_goal(message_reader *reader, ros_header *header, relief_pose *pose, relief_error *error) {
    message_header(reader, header);
    *pose = (relief_pose){0};
    message_doubles(reader, pose->position, LENGTH(pose->position));
    message_doubles(reader, pose->orientation, LENGTH(pose->orientation));
    TRY(message_check(reader, error));
    double *q = pose->orientation;
    double length = hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
    if (!isfinite(length + pose->position[0] + pose->position[1] + pose->position[2]))
        return REFUSE(error, "it holds a number that is not finite");
    for (int k = 0; length > 0 && k < LENGTH(pose->orientation); k++)
        q[k] /= length;
    return RELIEF_OK;
}

relief_status relief_decode_goals(message_reader *reader, bool is_path, goal_list *goals, relief_error *error) {
    ros_header header = {0};
    size_t count = 1;
    goals->count = 0;
    if (is_path) {
        message_header(reader, &header);
        count = message_u32(reader);
        TRY(message_check(reader, error));
    }
    if (count > RELIEF_MAX_GOALS) return REFUSE(error, "it has %zu poses, but may have %d", count, RELIEF_MAX_GOALS);
    stpcpy(goals->frame, header.frame);
    /* A Path may name its frame once, or with each pose. */
    for (size_t i = 0; i < count; i++) {
        TRY(read_goal(reader, &header, &goals->poses[i], error));
        if (!*goals->frame) stpcpy(goals->frame, header.frame);
        if (*header.frame && strcmp(header.frame, goals->frame) != 0)
            return REFUSE(error, "it mixes the frames \"%s\" and \"%s\"", goals->frame, header.frame);
    }
    goals->count = count;
    return RELIEF_OK;
}

relief_status relief_encode_twist(packer *out, const output_header *header, double speed, double yaw_rate,
                                  relief_error *error) {
    const double linear_and_angular[] = {speed, 0, 0, 0, 0, yaw_rate};
    cdr_begin(out);
    if (header) cdr_header(out, *header);
    for (int k = 0; k < LENGTH(linear_and_angular); k++)
        cdr_f64(out, linear_and_angular[k]);
    return cdr_finish(out, error);
}

relief_status relief_encode_path(packer *out, output_header header, const relief_path_pose *poses, size_t count,
                                 double height, relief_error *error) {
    cdr_begin(out);
    cdr_header(out, header);
    cdr_u32(out, count);
    for (size_t i = 0; i < count; i++) {
        cdr_header(out, header);
        cdr_pose(out, &(relief_pose){.position = {poses[i].x, poses[i].y, height},
                                     .orientation = {0, 0, sin(poses[i].yaw / 2), cos(poses[i].yaw / 2)}});
    }
    return cdr_finish(out, error);
}

relief_status relief_encode_string(packer *out, const char *text, relief_error *error) {
    cdr_begin(out);
    cdr_string(out, text);
    return cdr_finish(out, error);
}

/* The fields are those of ROS 2 Humble and later. */
relief_status relief_encode_text_marker(packer *out, output_header header, const double position[3], const char *text,
                                        diagnostic_level level, relief_error *error) {
    static const float colours[][4] = {
        [LEVEL_OK] = {1, 1, 1, 1}, [LEVEL_WARNING] = {1, 0.8F, 0.2F, 1}, [LEVEL_ERROR] = {1, 0.3F, 0.3F, 1}};
    cdr_begin(out);
    cdr_marker_start(out, header,
                     &(marker){.name = "state",
                               .type = MARKER_TEXT,
                               .position = position,
                               .scale = {0, 0, TEXT_HEIGHT},
                               .colour = colours[level]});
    cdr_marker_end(out, text);
    return cdr_finish(out, error);
}
