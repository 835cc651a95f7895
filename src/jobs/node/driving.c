/* Asks the navigator for a command at a steady rate, and publishes it in the type that the robot listens to. */
#include "jobs/node/driving.h"

#include <math.h>
#include <stdlib.h>

#include "jobs/node/goals.h"
#include "jobs/node/inputs.h"
#include "jobs/node/progress.h"
#include "ros/tf/names.h"

/* Seconds by which /clock may fall short of a step's time through rounding. */
#define CLOCK_TOLERANCE 1e-4

/* Seconds for which a node that ends waits to hear that the robot has its last command. */
#define STOP_TIMEOUT 1.0

static const output_topic_id COMMAND_TOPICS[] = {OUTPUT_TWIST, OUTPUT_TWIST_STAMPED};
enum { COMMAND_TOPIC_COUNT = sizeof COMMAND_TOPICS / sizeof *COMMAND_TOPICS };

relief_status relief_node_enable_driving(relief_node *node, relief_error *error) {
    if (node->options->stands_still || *node->sync.given.poses)
        return REFUSE(error, "a node that drives needs live poses, so it takes neither --still nor a file of poses");
    node->driving = calloc(1, sizeof *node->driving);
    if (!node->driving) return OUT_OF_MEMORY(error);
    node->driving->config = relief_navigator_default_config();
    node->driving->base = IDENTITY_POSE;
    node->driving->base.time = NAN;
    return relief_read_navigator_config(node->options, &node->driving->config, error);
}

relief_status relief_node_start_navigator(relief_node *node, relief_error *error) {
    if (!node->driving) return RELIEF_OK;
    return relief_navigator_create(&node->driving->config, relief_mapping_map(node->mapping),
                                   relief_mapping_survey(node->mapping), &node->driving->navigator, error);
}

/* The navigator halts by itself if the poses that it refuses are the only ones. */
void relief_node_drive_by_pose(relief_node *node, const relief_pose *base) {
    if (!node->driving || !node->driving->navigator) return;
    if (relief_navigator_add_odometry(node->driving->navigator, base, NULL) == RELIEF_OK) node->driving->base = *base;
}

relief_status relief_node_drive_by_frame(relief_node *node, const relief_frame *frame, relief_error *error) {
    if (!node->driving || *node->rig_problem.message) return RELIEF_OK;
    return relief_navigator_add_frame(node->driving->navigator, frame, error);
}

/* ---- Commands ---- */

relief_status relief_node_match_listener(relief_node *node, const endpoint_info *subscriber, relief_error *error) {
    for (int i = 0; node->driving && i < COMMAND_TOPIC_COUNT; i++) {
        const output_topic *row = &relief_output_topics[COMMAND_TOPICS[i]];
        ros_name topic;
        relief_resolve_name(&node->arguments.names, row->name, topic);
        if (same_name(subscriber->topic, topic) && same_name(subscriber->type, row->dds_type))
            TRY(relief_participant_advertise(node->participant, COMMAND_TOPICS[i], error));
    }
    return RELIEF_OK;
}

static relief_status publish_command(relief_node *node, double speed, double yaw_rate, relief_error *error) {
    if (!relief_participant_is_advertised(node->participant, OUTPUT_TWIST_STAMPED))
        TRY(relief_participant_advertise(node->participant, OUTPUT_TWIST, error));
    const output_header header = {relief_node_time(node), node_base_frame(node)};
    for (int i = 0; i < COMMAND_TOPIC_COUNT; i++) {
        bool is_stamped = COMMAND_TOPICS[i] == OUTPUT_TWIST_STAMPED;
        TRY(relief_encode_twist(&node->message, is_stamped ? &header : NULL, speed, yaw_rate, error));
        relief_participant_publish(node->participant, COMMAND_TOPICS[i], &node->message);
    }
    return RELIEF_OK;
}

void relief_node_stop_robot(relief_node *node) {
    node_driving *driving = node->driving;
    if (!driving || !driving->has_had_goal) return;
    relief_node_drop_goals(driving);
    driving->has_had_goal = false;
    publish_command(node, 0, 0, NULL);
    for (int i = 0; i < COMMAND_TOPIC_COUNT; i++)
        relief_participant_flush(node->participant, COMMAND_TOPICS[i], STOP_TIMEOUT);
    driving->navigation =
        (relief_navigation){.state = RELIEF_NAVIGATOR_IDLE, .reason = "the node has stopped the robot"};
    relief_node_show_progress(node, NULL);
}

void relief_node_end_driving(relief_node *node) {
    if (!node->driving) return;
    relief_node_stop_robot(node);
    relief_navigator_destroy(node->driving->navigator);
    relief_buffer_free(&node->driving->path);
    free(node->driving);
    node->driving = NULL;
}

/* ---- The steps ---- */

/* When /clock stands still, the navigator must still be asked, so that it notices. A period is added, so that its own
 * limit has surely passed. */
double relief_node_time_to_command(const relief_node *node) {
    const node_driving *driving = node->driving;
    if (!driving) return INFINITY;
    double longest_pause = driving->config.navigation.odometry_timeout + driving->config.control.sampling.period;
    double due_at = node->uses_sim_time ? driving->stepped_at + longest_pause : driving->next_step_time;
    return fmax(due_at - monotonic_seconds(), 0);
}

/* The steps keep to a grid, so that delays do not add up. The grid starts anew after a gap, or a jump back. */
static bool advance_schedule(relief_node *node) {
    node_driving *driving = node->driving;
    double period = driving->config.control.sampling.period;
    double time = node->uses_sim_time ? node->sim_time : monotonic_seconds();
    double lateness = time - driving->next_step_time + CLOCK_TOLERANCE;
    bool has_jumped_back = lateness < -period;
    if (lateness >= 0 && lateness < period)
        driving->next_step_time += period;
    else if (lateness >= period || has_jumped_back)
        driving->next_step_time = time + period;
    else
        return relief_node_time_to_command(node) == 0;
    return true;
}

static void stand(relief_navigation *navigation, relief_navigator_state state, const char *what, const char *cause) {
    navigation->speed = 0;
    navigation->yaw_rate = 0;
    navigation->state = state;
    relief_error reason;
    relief_error_set(&reason, "%s%s", what, cause);
    relief_printable(reason.message, strlen(reason.message), navigation->reason, sizeof navigation->reason);
}

/* A failure of the navigator is a stop with its reason. The node goes on mapping, and can take another goal. */
static void ask_navigator(relief_node *node) {
    node_driving *driving = node->driving;
    relief_navigation *navigation = &driving->navigation;
    double time = relief_node_time(node);
    relief_navigator_state standing = driving->goals.count ? RELIEF_NAVIGATOR_HALTED : RELIEF_NAVIGATOR_IDLE;
    if (isnan(time))
        stand(navigation, standing, "use_sim_time is set, but no time has come on ",
              node->inputs[INPUT_CLOCK].publisher.topic);
    else if (!driving->navigator)
        stand(navigation, standing, *node->problem.message ? "there is no map: " : "starting", node->problem.message);
    else
        relief_navigate(driving->navigator, time, navigation, NULL);
    if (*node->rig_problem.message) stand(navigation, standing, "the map is wrong: ", node->rig_problem.message);
    if (*driving->refusal.message) stand(navigation, RELIEF_NAVIGATOR_FAILED, driving->refusal.message, "");
}

relief_status relief_node_drive(relief_node *node, relief_error *error) {
    node_driving *driving = node->driving;
    if (!driving) return RELIEF_OK;
    relief_node_receive_goals(node);
    if (!advance_schedule(node)) return RELIEF_OK;
    ask_navigator(node);
    driving->stepped_at = monotonic_seconds();
    if (driving->has_had_goal)
        TRY(publish_command(node, driving->navigation.speed, driving->navigation.yaw_rate, error));
    TRY(relief_node_show_progress(node, error));
    relief_node_follow_goal_frame(node);
    return RELIEF_OK;
}
