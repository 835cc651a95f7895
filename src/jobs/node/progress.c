/* The state goes out as a String for programs, and as a Marker above the robot for RViz. */
#include "jobs/node/progress.h"

/* Seconds between two markers with the same text. The marker has to follow the robot. */
#define MARKER_PERIOD 0.2

/* Metres from the base up to the text, which clears most robots. */
#define MARKER_HEIGHT 1.5

diagnostic_level relief_node_driving_level(const node_driving *driving) {
    switch (driving->navigation.state) {
    case RELIEF_NAVIGATOR_HALTED:
    case RELIEF_NAVIGATOR_FAILED:
        return LEVEL_ERROR;
    case RELIEF_NAVIGATOR_WAITING:
    case RELIEF_NAVIGATOR_RECOVERING:
        return LEVEL_WARNING;
    default:
        return LEVEL_OK;
    }
}

static void describe_state(const relief_node *node, relief_error *text) {
    const node_driving *driving = node->driving;
    const relief_navigation *navigation = &driving->navigation;
    relief_error_set(text, "%s: %s", relief_navigator_state_name(navigation->state), navigation->reason);
    if (driving->goals.count > 1)
        relief_error_append(text, "; goal %zu of %zu", driving->first_goal + navigation->goal_index + 1,
                            driving->goals.count);
    if (navigation->state == RELIEF_NAVIGATOR_HALTED && *node->odometry.fault.message)
        relief_error_append(text, "; %s", node->odometry.fault.message);
    if (navigation->state == RELIEF_NAVIGATOR_HALTED && node->has_seen_clock && !node->uses_sim_time)
        relief_error_append(text, "; there is a /clock, so this may need --ros-args -p use_sim_time:=true");
    if (!driving->goals.count || relief_participant_has_subscriber(node->participant, OUTPUT_TWIST) ||
        relief_participant_has_subscriber(node->participant, OUTPUT_TWIST_STAMPED))
        return;
    ros_name topic;
    relief_resolve_name(&node->arguments.names, relief_output_topics[OUTPUT_TWIST].name, topic);
    relief_error_append(text, "; nothing listens to %s", topic);
}

static relief_status publish(relief_node *node, output_topic_id topic, relief_error *error) {
    TRY(relief_participant_advertise(node->participant, topic, error));
    relief_participant_publish(node->participant, topic, &node->message);
    return RELIEF_OK;
}

static relief_status show_state(relief_node *node, output_header header, relief_error *error) {
    node_driving *driving = node->driving;
    relief_error text;
    describe_state(node, &text);
    bool has_changed = strcmp(text.message, driving->state_text.message) != 0;
    driving->state_text = text;
    if (has_changed) {
        TRY(relief_encode_string(&node->message, text.message, error));
        TRY(publish(node, OUTPUT_STATE, error));
    }
    if (!has_changed && driving->stepped_at < driving->next_marker_at) return RELIEF_OK;
    driving->next_marker_at = driving->stepped_at + MARKER_PERIOD;
    const double *base = driving->base.position;
    const double place[3] = {base[0], base[1], base[2] + MARKER_HEIGHT};
    TRY(relief_encode_text_marker(&node->message, header, place, text.message, relief_node_driving_level(driving),
                                  error));
    return publish(node, OUTPUT_STATE_MARKER, error);
}

static relief_status show_path(relief_node *node, output_header header, relief_error *error) {
    node_driving *driving = node->driving;
    size_t length = driving->navigator ? relief_navigator_path(driving->navigator, NULL, 0) : 0;
    bool is_shown = length == driving->shown_length && driving->navigation.plans == driving->shown_plans;
    if (is_shown && relief_participant_is_advertised(node->participant, OUTPUT_PATH)) return RELIEF_OK;
    driving->shown_length = length;
    driving->shown_plans = driving->navigation.plans;
    TRY(relief_buffer_resize(&driving->path, length * sizeof(relief_path_pose), error));
    if (length) relief_navigator_path(driving->navigator, driving->path.data, length);
    TRY(relief_encode_path(&node->message, header, driving->path.data, length, driving->base.position[2], error));
    return publish(node, OUTPUT_PATH, error);
}

/* RViz waits for a transform at the stamp, so that of the newest pose is used. */
relief_status relief_node_show_progress(relief_node *node, relief_error *error) {
    const output_header header = {node->driving->base.time, node_odometry_frame(node)};
    TRY(show_state(node, header, error));
    return show_path(node, header, error);
}
