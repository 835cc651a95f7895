/* Decodes TransformStamped, Odometry and PoseStamped. */
#include "ros/messages/stamped_pose.h"

#include "base/rotation.h"

/* Metres from the origin. Coordinates on Earth, in UTM or Earth-centred, stay well below this. */
#define MAX_DISTANCE 1e8

relief_status relief_decode_pose(message_reader *reader, bool has_child_frame, stamped_pose *decoded,
                                 relief_error *error) {
    message_header(reader, &decoded->header);
    *decoded->child_frame = '\0';
    if (has_child_frame) message_frame_id(reader, decoded->child_frame);
    relief_pose *pose = &decoded->pose;
    pose->time = decoded->header.stamp;
    message_doubles(reader, pose->position, 3);
    message_doubles(reader, pose->orientation, 4);
    TRY(message_check(reader, error));
    if (length_of(vector_from(pose->position)) < MAX_DISTANCE && is_unit_quaternion(pose->orientation))
        return RELIEF_OK;
    return FAIL(error, RELIEF_NO_RESULT, "its position is not usable, or its orientation is not a unit quaternion");
}
