/* None of these subscriptions is latched, so a node that starts again never takes up an old goal. */
#include "jobs/node/inputs.h"

#include <stdio.h>

#include "ros/tf/names.h"

// clang-format off
static const struct {
    const char *name, *dds_type, *type_hash;
} INPUTS[INPUT_COUNT] = {
    [INPUT_CLOCK] = {"/clock", "rosgraph_msgs::msg::dds_::Clock_",
                     "692f7a66e93a3c83e71765d033b60349ba68023a8c689a79e48078bcb5c58564"},
    [INPUT_GOAL] = {"goal_pose", "geometry_msgs::msg::dds_::PoseStamped_",
                    "10f3786d7d40fd2b54367835614bff85d4ad3b5dab62bf8bca0cc232d73b4cd8"},
    [INPUT_GOALS] = {"goal_poses", "nav_msgs::msg::dds_::Path_",
                     "1957a5bb3cee5da65c4e52e52b65a93df227efce4c20f8458b36e73066ca334b"},
    [INPUT_CANCEL] = {"cancel_goal", "std_msgs::msg::dds_::Empty_",
                      "20b625256f32d5dbc0d04fee44f43c41e51c70d3502f84b4a08e7a9c26a96312"},
};
// clang-format on

enum { QUEUE_DEPTH = 1 }; /* Each message replaces the one before it. */

relief_status relief_node_open_inputs(relief_node *node, relief_error *error) {
    for (int i = 0; i < INPUT_COUNT; i++) {
        endpoint_info *expected = &node->inputs[i].publisher;
        relief_resolve_name(&node->arguments.names, INPUTS[i].name, expected->topic);
        snprintf(expected->type, sizeof expected->type, "%s", INPUTS[i].dds_type);
        snprintf(expected->user_data, sizeof expected->user_data, "typehash=RIHS01_%s;", INPUTS[i].type_hash);
        expected->delivery = i == INPUT_CLOCK ? DELIVERY_BEST_EFFORT : DELIVERY_RELIABLE;
        bool is_needed = i == INPUT_CLOCK ? node->uses_sim_time : node->driving != NULL;
        if (is_needed) TRY(relief_participant_subscribe(node->participant, &node->inputs[i], QUEUE_DEPTH, error));
    }
    return RELIEF_OK;
}

/* A reliable subscription would never hear a best-effort publisher, and nothing would say so. */
static relief_status lower_delivery(relief_node *node, ros_subscription *input, relief_error *error) {
    if (!is_subscribed(input) || input->publisher.delivery == DELIVERY_BEST_EFFORT) return RELIEF_OK;
    relief_participant_unsubscribe(node->participant, input);
    input->publisher.delivery = DELIVERY_BEST_EFFORT;
    return relief_participant_subscribe(node->participant, input, QUEUE_DEPTH, error);
}

relief_status relief_node_match_input(relief_node *node, const endpoint_info *publisher, bool *is_input,
                                      relief_error *error) {
    *is_input = false;
    for (int i = 0; i < INPUT_COUNT; i++) {
        if (!same_name(node->inputs[i].publisher.topic, publisher->topic)) continue;
        *is_input = true;
        if (i == INPUT_CLOCK) node->has_seen_clock = true;
        if (publisher->delivery == DELIVERY_BEST_EFFORT) TRY(lower_delivery(node, &node->inputs[i], error));
    }
    return RELIEF_OK;
}

void relief_node_read_clock(relief_node *node) {
    bytes message;
    if (!node->uses_sim_time || !relief_participant_take(node->participant, &node->inputs[INPUT_CLOCK], &message, NULL))
        return;
    message_reader reader = message_reader_of(message, WIRE_CDR);
    double time = message_time(&reader);
    if (!reader.rest.cut) node->sim_time = time;
}

double relief_node_time(const relief_node *node) {
    if (node->uses_sim_time) return node->sim_time;
    struct timespec clock;
    clock_gettime(CLOCK_REALTIME, &clock);
    return (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
}
