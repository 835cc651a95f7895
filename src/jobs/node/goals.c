/* Goals may come in any frame that /tf knows. The navigator needs them in the odometry frame. */
#include "jobs/node/goals.h"

#include <math.h>

#include "ros/tf/names.h"

/* New goals make the navigator plan afresh. So a goal that drifts is given again only when it has moved by this share
 * of the way that is left, and by more metres than a localiser jitters. */
#define DRIFT_SHARE 0.1
#define LEAST_DRIFT 0.25

static relief_status find_goal_frame(const relief_node *node, relief_pose *frame_in_odometry, relief_error *error) {
    const char *frame = node->driving->goals.frame;
    const char *odometry = node_odometry_frame(node);
    *frame_in_odometry = IDENTITY_POSE;
    if (!*frame || same_name(frame, odometry)) return RELIEF_OK;
    const tf_tree *tree = &node->sync.topics.tree;
    if (relief_tf_lookup_by_name(tree, frame, odometry, 0, TF_LATEST, frame_in_odometry) == POSE_FOUND)
        return RELIEF_OK;
    *frame_in_odometry = node->driving->base;
    if (same_name(frame, node_base_frame(node)) && !isnan(frame_in_odometry->time)) return RELIEF_OK;
    return REFUSE(error, "/tf does not lead from its frame \"%s\" to \"%s\"", frame, odometry);
}

static relief_placement place_goal(const relief_pose *frame_in_odometry, const relief_pose *goal) {
    const double *q = goal->orientation;
    bool has_yaw = q[0] != 0 || q[1] != 0 || q[2] != 0 || q[3] != 0;
    relief_pose given = *goal;
    if (!has_yaw) given.orientation[3] = 1;
    relief_pose placed = relief_pose_compose(frame_in_odometry, &given);
    q = placed.orientation;
    double yaw = atan2(2 * (q[3] * q[2] + q[0] * q[1]), 1 - 2 * (q[1] * q[1] + q[2] * q[2]));
    return (relief_placement){placed.position[0], placed.position[1], has_yaw ? yaw : NAN};
}

static relief_status give_goals(relief_node *node, size_t first, relief_error *error) {
    node_driving *driving = node->driving;
    relief_pose frame_in_odometry;
    TRY(find_goal_frame(node, &frame_in_odometry, error));
    for (size_t i = first; i < driving->goals.count; i++)
        driving->placed[i] = place_goal(&frame_in_odometry, &driving->goals.poses[i]);
    driving->first_goal = first;
    return relief_navigator_set_goals(driving->navigator, driving->placed + first, driving->goals.count - first, error);
}

void relief_node_drop_goals(node_driving *driving) {
    driving->goals.count = 0;
    driving->first_goal = 0;
    driving->are_goals_waiting = false;
    *driving->refusal.message = '\0';
    if (driving->navigator) relief_navigator_cancel(driving->navigator);
}

/* The operator wanted the robot to do something else, so it does not go on to its earlier goal. */
static void refuse_goals(node_driving *driving, const relief_error *cause) {
    relief_node_drop_goals(driving);
    relief_error_set(&driving->refusal, "the goal is refused: %s", cause->message);
}

static void take_goals(relief_node *node, node_input input) {
    node_driving *driving = node->driving;
    bytes message;
    if (!relief_participant_take(node->participant, &node->inputs[input], &message, NULL)) return;
    message_reader reader = message_reader_of(message, WIRE_CDR);
    relief_error cause;
    *driving->refusal.message = '\0';
    if (relief_decode_goals(&reader, input == INPUT_GOALS, &driving->goals, &cause) != RELIEF_OK)
        refuse_goals(driving, &cause);
    else if (!driving->goals.count)
        relief_node_drop_goals(driving);
    driving->are_goals_waiting = driving->goals.count > 0;
    driving->has_had_goal |= driving->are_goals_waiting;
}

/* If a goal and a cancellation arrive together, the robot stops. */
void relief_node_receive_goals(relief_node *node) {
    node_driving *driving = node->driving;
    take_goals(node, INPUT_GOALS);
    take_goals(node, INPUT_GOAL);
    bytes message;
    if (relief_participant_take(node->participant, &node->inputs[INPUT_CANCEL], &message, NULL))
        relief_node_drop_goals(driving);
    if (!driving->are_goals_waiting || !driving->navigator) return;
    driving->are_goals_waiting = false;
    driving->navigation.goal_index = 0;
    relief_error cause;
    if (give_goals(node, 0, &cause) != RELIEF_OK) refuse_goals(driving, &cause);
}

/* A goal in one of the robot's own frames means a place as seen from where the robot stood, and stays there. */
void relief_node_follow_goal_frame(relief_node *node) {
    node_driving *driving = node->driving;
    size_t current = driving->first_goal + driving->navigation.goal_index;
    bool is_under_way = driving->navigation.state == RELIEF_NAVIGATOR_DRIVING && current < driving->goals.count;
    relief_pose frame_in_odometry;
    bool is_fixed_frame = is_world_name(driving->goals.frame) || relief_has_suffix(driving->goals.frame, "utm");
    if (!is_under_way || !is_fixed_frame || find_goal_frame(node, &frame_in_odometry, NULL) != RELIEF_OK) return;
    relief_placement before = driving->placed[current];
    relief_placement now = place_goal(&frame_in_odometry, &driving->goals.poses[current]);
    double drift = hypot(now.x - before.x, now.y - before.y);
    if (drift < fmax(LEAST_DRIFT, DRIFT_SHARE * driving->navigation.remaining)) return;
    driving->navigation.goal_index = 0;
    relief_error cause;
    if (give_goals(node, current, &cause) != RELIEF_OK) refuse_goals(driving, &cause);
}
