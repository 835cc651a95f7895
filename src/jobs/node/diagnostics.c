/* Works out why no map is coming out, and publishes the reason. */
#include "jobs/node/diagnostics.h"

#include <math.h>

#include "base/portable.h"
#include "jobs/mapping/drops.h"
#include "jobs/node/inputs.h"
#include "jobs/node/odometry.h"
#include "jobs/node/progress.h"
#include "ros/tf/names.h"

/* Seconds without a map that count as a problem. A sensor at 1 Hz stays just below this. */
#define SILENCE_TIMEOUT 1.2

/* Seconds between two messages. Aggregators expect at least one a second. */
#define DIAGNOSTICS_PERIOD 0.5

static const cached_topic *find_silent_sensor_topic(const topic_cache *topics) {
    for (int i = 0; i < topic_count(topics); i++) {
        const cached_topic *topic = topic_at(topics, i);
        if (is_range_kind(topic->kind) && !topic->has_message) return topic;
    }
    return NULL;
}

static void explain_missing_rig(const relief_node *node, relief_error *reason) {
    const cached_topic *silent = find_silent_sensor_topic(&node->sync.topics);
    if (!node->publishers)
        relief_error_set(reason, "nothing is published in ROS domain %d; check ROS_DOMAIN_ID and ROS_LOCALHOST_ONLY",
                         relief_participant_domain_id(node->participant));
    else if (silent && !rig_sensor_count(&node->candidate))
        relief_error_set(reason,
                         "%s has a publisher, but no message has arrived whole with data in it; large ones need a "
                         "larger net.core.rmem_max",
                         silent->name);
    else
        *reason = node->discovery_error;
    if (*node->outside_topic)
        relief_error_append(reason, ". %s lies outside the namespace %s; ros.topics or ros.pose_topic can name it",
                            node->outside_topic, node->arguments.names.space);
}

static void explain_unused_returns(const relief_node *node, relief_error *reason) {
    relief_frame_report report = {0};
    relief_map_report(relief_mapping_map(node->mapping), &report, NULL);
    uint64_t dropped[RELIEF_DROP_COUNT];
    for (int k = 0; k < RELIEF_DROP_COUNT; k++)
        dropped[k] = report.dropped[k];
    relief_drop cause = main_drop_cause(dropped);
    relief_error_set(reason, "no return is used: %u of the %u on %s %s", report.dropped[cause], report.returns,
                     node->sync.rig.file.sensors[node->last_sensor].topic, relief_drop_label(cause).meaning);
}

static void explain_missing_poses(const synchronizer *sync, relief_error *reason) {
    double stamp = sync->queued ? sync->queue[sync->queued - 1]->range.header.stamp : sync->last_stamp_without_pose;
    relief_error_set(reason, "the frames have no pose: their stamps are at %.3f s, and the newest pose is of %.3f s",
                     stamp, relief_sync_pose_span(sync).latest);
}

static void explain_missing_frames(const discovered_rig *rig, relief_error *reason) {
    relief_error_set(reason, "no frame has arrived on");
    for (int i = 0; i < rig_sensor_count(rig); i++)
        relief_error_append(reason, " %s", rig->file.sensors[i].topic);
}

/* The furthest stage that a frame has recently reached shows where frames get stuck. */
static void explain(const relief_node *node, double now, relief_error *reason) {
    if (now - node->damaged_at < SILENCE_TIMEOUT)
        *reason = node->last_damage;
    else if (!node->sync.has_rig)
        explain_missing_rig(node, reason);
    else if (now - node->mapped_at < SILENCE_TIMEOUT)
        explain_unused_returns(node, reason);
    else if (now - node->held_at < SILENCE_TIMEOUT)
        relief_error_set(reason, "the resumed state holds these frames already, so they add nothing");
    else if (now - node->received_at < SILENCE_TIMEOUT)
        explain_missing_poses(&node->sync, reason);
    else
        explain_missing_frames(&node->sync.rig, reason);
    if (now - node->received_at < SILENCE_TIMEOUT) relief_node_explain_odometry(node, now, reason);
}

int relief_node_silent_sensor(const relief_node *node, double now) {
    for (int i = 0; i < rig_sensor_count(&node->sync.rig); i++)
        if (node->sensor_mapped_at[i] > 0 && now - node->sensor_mapped_at[i] > SILENCE_TIMEOUT) return i;
    return -1;
}

/* A window that is too small is no error, since the map is right as far as it goes. */
static void describe_progress(const relief_node *node, relief_error *progress) {
    relief_error_set(progress, "%s", node->used_at > node->started_at ? "mapping" : "starting");
    relief_node_describe_odometry(node, progress);
    for (int i = 0; node->mapping && i < relief_mapping_rig(node->mapping)->sensor_count; i++) {
        double size = relief_mapping_size_to_hold(node->mapping, i);
        if (size == 0) continue;
        relief_error_append(progress, "; most returns on %s fall outside the window, and map.size %.0f would hold them",
                            node->sync.rig.file.sensors[i].topic, size);
    }
}

/* Aggregators read /diagnostics, or each robot's own topic of that name. A node in a namespace serves both. */
relief_status relief_node_start_diagnostics(relief_node *node, relief_error *error) {
    ros_name shared;
    ros_name own;
    relief_resolve_name(&node->arguments.names, relief_output_topics[OUTPUT_DIAGNOSTICS].name, shared);
    relief_resolve_name(&node->arguments.names, relief_output_topics[OUTPUT_ROBOT_DIAGNOSTICS].name, own);
    if (same_name(shared, own)) return RELIEF_OK;
    return relief_participant_advertise(node->participant, OUTPUT_ROBOT_DIAGNOSTICS, error);
}

/* A node that drives adds a second status. */
static relief_status publish_statuses(relief_node *node, diagnostic_status map, relief_error *error) {
    const node_driving *driving = node->driving;
    const diagnostic_value values[] = {{"remaining_m", driving ? round(100 * driving->navigation.remaining) / 100 : 0},
                                       {"lag_ms", driving ? round(1000 * driving->navigation.lag) : 0}};
    diagnostic_status statuses[2] = {map};
    if (driving)
        statuses[1] = (diagnostic_status){relief_node_driving_level(driving), "drive", driving->state_text.message,
                                          values, LENGTH(values)};
    ros_name name;
    relief_expand_name(&node->arguments.names, "~", name);
    TRY(relief_encode_diagnostics(&node->message, relief_node_time(node), without_leading_slash(name), statuses,
                                  driving ? 2 : 1, error));
    relief_participant_publish(node->participant, OUTPUT_DIAGNOSTICS, &node->message);
    relief_participant_publish(node->participant, OUTPUT_ROBOT_DIAGNOSTICS, &node->message);
    return RELIEF_OK;
}

static relief_status publish_status(relief_node *node, double now, relief_error *error) {
    double frames = node->mapping ? (double)relief_mapping_sum_up(node->mapping)->frames : 0;
    const diagnostic_value values[] = {{"frames", frames},
                                       {"dropped", (double)node_dropped_frames(node)},
                                       {"without_pose", (double)node->sync.without_pose},
                                       {"damaged", (double)node->damaged},
                                       {"delay_ms", round(1e5 * node->delay) / 100}};
    relief_error text = *node->problem.message ? node->problem : node->rig_problem;
    if (*node->problem.message && *node->rig_problem.message)
        relief_error_append(&text, "; %s", node->rig_problem.message);
    int silent = relief_node_silent_sensor(node, now);
    if (!*text.message && silent >= 0)
        relief_error_set(&text, "the frames on %s have stopped, so its part of the map grows old",
                         node->sync.rig.file.sensors[silent].topic);
    bool is_ok = !*text.message && !*node->save_problem.message;
    if (is_ok) describe_progress(node, &text);
    if (*node->save_problem.message)
        relief_error_append(&text, "%snot saved: %s", *text.message ? "; " : "", node->save_problem.message);
    diagnostic_status map = {is_ok ? LEVEL_OK : LEVEL_ERROR, "map", text.message, values, LENGTH(values)};
    return publish_statuses(node, map, error);
}

relief_status relief_node_update_diagnostics(relief_node *node, double now, relief_error *error) {
    bool was_ok = !*node->problem.message;
    *node->problem.message = '\0';
    if (now - fmax(node->used_at, node->started_at) > SILENCE_TIMEOUT) explain(node, now, &node->problem);
    bool is_ok = !*node->problem.message;
    if (now < node->next_diagnostics_at && is_ok == was_ok) return RELIEF_OK;
    node->next_diagnostics_at = now + DIAGNOSTICS_PERIOD;
    return publish_status(node, now, error);
}
