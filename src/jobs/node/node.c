/* The live node's loop: receive messages, map the frames that are ready, drive, publish, and look for more of the rig.
 */
#include <math.h>
#include <relief/node.h>
#include <stdlib.h>

#include "jobs/node/arguments.h"
#include "jobs/node/diagnostics.h"
#include "jobs/node/driving.h"
#include "jobs/node/inputs.h"
#include "jobs/node/live_view.h"
#include "jobs/node/odometry.h"
#include "jobs/node/parameters.h"
#include "jobs/node/saving.h"
#include "jobs/node/subscriptions.h"
#include "jobs/recording/source.h"
#include "ros/discovery/discover.h"
#include "ros/messages/encode.h"

/* Seconds that a spin waits for a message. The caller sees a signal at least this often. */
#define SPIN_TIMEOUT 0.1

/* Seconds between two attempts at rig discovery. Once the node is mapping, a further sensor is in no hurry. */
#define DISCOVERY_PERIOD 0.1
#define IDLE_DISCOVERY_PERIOD 1.0

/* Seconds for which a rig must stay valid before it is used, since DDS finds a robot's topics one by one. */
#define DISCOVERY_SETTLING_TIME 0.5

/* Seconds between two maps that nobody subscribes to. They are only kept for a subscriber who joins late. */
#define UNSUBSCRIBED_PERIOD 1.0

static relief_status start(relief_node *node, const relief_node_options *options, relief_error *error) {
    TRY(relief_node_read_arguments(node, options, error));
    node->notes = node->argument_notes;
    TRY(relief_node_prepare_odometry(node, error));
    TRY(relief_node_footholds_open(&node->footholds, node->options, error));
    if (options->drives) TRY(relief_node_enable_driving(node, error));
    TRY(relief_participant_create(&node->arguments.names, &node->participant, error));
    node->joined_at = monotonic_seconds();
    node->started_at = node->joined_at;
    TRY(relief_node_open_inputs(node, error));
    TRY(relief_node_start_diagnostics(node, error));
    return relief_node_offer_parameters(node, error);
}

relief_status relief_node_start(const relief_node_options *options, relief_node **created, relief_error *error) {
    *created = NULL;
    relief_node *node = calloc(1, sizeof *node);
    if (!node) return OUT_OF_MEMORY(error);
    node->saved_state = options->saved_state;
    node->candidate_valid_since = INFINITY;
    node->sim_time = NAN;
    relief_status status = start(node, options, error);
    if (status == RELIEF_OK)
        *created = node;
    else
        relief_node_destroy(node);
    return status;
}

relief_status relief_node_create(const relief_recording_options *options, const char *saved_state,
                                 relief_node **created, relief_error *error) {
    const relief_node_options all = {.recording = options ? *options : NO_OPTIONS, .saved_state = saved_state};
    return relief_node_start(&all, created, error);
}

void relief_node_destroy(relief_node *node) {
    if (!node) return;
    relief_node_end_driving(node);
    relief_participant_destroy(node->participant);
    relief_autosave_destroy(node->autosave);
    relief_mapping_destroy(node->mapping);
    relief_scan_tracker_close(&node->odometry.tracker);
    relief_sync_close(&node->sync);
    relief_node_footholds_close(&node->footholds);
    relief_node_free_arguments(node);
    relief_buffer_free(&node->parameters);
    relief_buffer_free(&node->subscriptions);
    relief_buffer_free(&node->message.data);
    free(node);
}

static relief_status start_mapping(relief_node *node, const relief_rig *rig, relief_error *error) {
    TRY(node->saved_state ? relief_mapping_resume(node->saved_state, rig, &node->mapping, error)
                          : relief_mapping_create(rig, &node->mapping, error));
    TRY(relief_node_start_navigator(node, error));
    return relief_node_start_saving(node, error);
}

/* Starts the map with the candidate's sensors, or adds those that the map lacks. */
static relief_status add_sensors_to_map(relief_node *node, relief_error *error) {
    const relief_rig *rig = &node->candidate.file.rig;
    if (!node->mapping) return start_mapping(node, rig, error);
    for (int i = rig_sensor_count(&node->sync.rig); i < rig->sensor_count; i++) {
        int sensor;
        TRY(relief_mapping_add_sensor(node->mapping, rig->sensors[i].name, &rig->sensors[i].config, &sensor, error));
    }
    return RELIEF_OK;
}

static void update_notes(relief_node *node) {
    node->notes = node->argument_notes;
    relief_add_note(&node->notes, "%s%s", node->odometry.notes.message, node->candidate.notes.text);
    const rig_file *file = &node->candidate.file;
    for (int i = 0; i < file->rig.sensor_count; i++)
        relief_add_note(&node->notes, "%s is mapped as sensor \"%s\"\n", file->sensors[i].topic,
                        file->rig.sensors[i].name);
}

static relief_status use_candidate(relief_node *node, relief_error *error) {
    TRY(add_sensors_to_map(node, error));
    relief_mapping_set_robot(node->mapping, &node->candidate.file.robot);
    node->sync.rig = node->candidate;
    node->sync.has_rig = true;
    update_notes(node);
    return relief_node_start_odometry(node, error);
}

static relief_status discover_candidate(relief_node *node) {
    const synchronizer *sync = &node->sync;
    if (!sync->has_rig)
        return relief_discover_rig(&sync->topics, &sync->given, node->options, &node->candidate,
                                   &node->discovery_error);
    node->candidate = sync->rig;
    return relief_discover_new_sensors(&sync->topics, &node->candidate, &node->discovery_error);
}

/* Discovery goes on while the node maps, so a sensor whose driver starts later joins the rig then. */
static relief_status update_rig(relief_node *node, double now, relief_error *error) {
    TRY(relief_node_review_odometry(node, now, error));
    if (now < node->next_discovery_at) return RELIEF_OK;
    bool is_valid = relief_node_has_looked_around(node, now) && discover_candidate(node) == RELIEF_OK;
    if (is_valid) *node->discovery_error.message = '\0';
    bool has_new_sensor = is_valid && rig_sensor_count(&node->candidate) > rig_sensor_count(&node->sync.rig);
    node->candidate_valid_since = has_new_sensor ? fmin(node->candidate_valid_since, now) : INFINITY;
    bool is_idle = node->sync.has_rig && !has_new_sensor;
    /* A topic that cannot be read may appear at any time, and must be named then. */
    if (is_idle && is_valid) update_notes(node);
    node->next_discovery_at = now + (is_idle ? IDLE_DISCOVERY_PERIOD : DISCOVERY_PERIOD);
    if (now - node->candidate_valid_since < DISCOVERY_SETTLING_TIME) return RELIEF_OK;

    node->candidate_valid_since = INFINITY;
    if (!node->sync.has_rig) node->started_at = now;
    return use_candidate(node, error);
}

static output_header map_header(const relief_node *node, const relief_pose *pose) {
    const ros_settings *names = &node->sync.rig.file.ros;
    bool stands_still = node->sync.rig.pose_source == STANDING_STILL;
    return (output_header){pose->time, stands_still ? names->base_frame : names->odometry_frame};
}

static relief_status publish_map(relief_node *node, output_topic_id topic, const relief_pose *pose, double now,
                                 relief_error *error) {
    bool is_recent = now - node->published_at[topic] < UNSUBSCRIBED_PERIOD;
    if (is_recent && !relief_participant_has_subscriber(node->participant, topic)) return RELIEF_OK;
    relief_map *map = relief_mapping_map(node->mapping);
    output_header header = map_header(node, pose);
    if (topic == OUTPUT_GRID_MAP)
        TRY(relief_encode_grid_map(&node->message, map, header, error));
    else
        TRY(relief_encode_occupancy(&node->message, map, header, pose->position[2], error));
    relief_participant_publish(node->participant, topic, &node->message);
    node->published_at[topic] = now;
    return RELIEF_OK;
}

static relief_status map_frame(relief_node *node, const relief_frame *frame, double now, relief_error *error) {
    if (relief_mapping_holds(node->mapping, frame)) {
        node->held_at = now;
        return RELIEF_OK;
    }
    const relief_sensor_totals *totals = &relief_mapping_sum_up(node->mapping)->sensors[frame->sensor];
    uint64_t used_before = totals->used;
    TRY(relief_mapping_add(node->mapping, frame, error));
    if (totals->used > used_before) node->used_at = now;
    node->sensor_mapped_at[frame->sensor] = now;
    if (frame->picture.pixels) return RELIEF_OK; /* It shows no new obstacle, so it does not keep the map fresh. */
    node->mapped_at = now;
    node->last_sensor = frame->sensor;
    return relief_node_drive_by_frame(node, frame, error);
}

/* It beats only while the map is fresh and right, so that Nav2 stops when it is not. */
static relief_status publish_heartbeat(relief_node *node, double stamp, double now, relief_error *error) {
    bool is_sound = node->used_at == now && !*node->rig_problem.message && relief_node_silent_sensor(node, now) < 0;
    if (!is_sound) return RELIEF_OK;
    TRY(relief_encode_heartbeat(&node->message, (output_header){stamp, node_base_frame(node)}, error));
    relief_participant_publish(node->participant, OUTPUT_HEARTBEAT, &node->message);
    return RELIEF_OK;
}

/* The node goes on mapping, since live frames cannot be given again. Later frames may also clear the rig. */
static void check_rig(relief_node *node) {
    if (node->options->trusts_rig) return;
    if (relief_mapping_check_rig(node->mapping, node->options->stands_still, &node->rig_problem) == RELIEF_OK)
        *node->rig_problem.message = '\0';
}

/* The map is published once, after all frames that are ready. A command that is due waits for neither. */
static relief_status map_ready_frames(relief_node *node, double now, relief_error *error) {
    const relief_frame *frame;
    TRY(relief_node_next_frame(node, now, &frame, error));
    relief_pose last_pose = {0};
    double last_arrival = NAN;
    while (frame) {
        TRY(map_frame(node, frame, now, error));
        /* A picture may come long after its stamp, so what it paints goes out with the next other frame. */
        if (!frame->picture.pixels) {
            last_pose = relief_frame_base_pose(frame);
            last_arrival = node->sync.current->arrival;
        }
        TRY(relief_node_next_frame(node, now, &frame, error));
        if (frame && relief_node_time_to_command(node) == 0) TRY(relief_node_drive(node, error));
    }
    if (isnan(last_arrival)) return RELIEF_OK;
    TRY(publish_heartbeat(node, last_pose.time, now, error));
    TRY(relief_node_drive(node, error));
    TRY(publish_map(node, OUTPUT_OCCUPANCY, &last_pose, now, error));
    TRY(publish_map(node, OUTPUT_GRID_MAP, &last_pose, now, error));
    node->delay = monotonic_seconds() - last_arrival;
    check_rig(node);
    return relief_node_footholds_publish(&node->footholds, node->participant, relief_mapping_map(node->mapping),
                                         map_header(node, &last_pose), now, error);
}

static relief_status spin(relief_node *node, relief_error *error) {
    relief_participant_wait(node->participant, fmin(SPIN_TIMEOUT, relief_node_time_to_command(node)));
    double now = monotonic_seconds();
    TRY(relief_node_receive(node, now, error));
    TRY(map_ready_frames(node, now, error));
    TRY(relief_node_drive(node, error));
    relief_node_save_if_due(node, now);
    TRY(update_rig(node, now, error));
    TRY(relief_participant_serve(node->participant, error));
    TRY(relief_participant_update_graph(node->participant, error));
    TRY(relief_node_update_diagnostics(node, now, error));
    relief_node_update_view(node);
    return RELIEF_OK;
}

relief_status relief_node_spin(relief_node *node, relief_error *error) {
    relief_status status = spin(node, error);
    if (status != RELIEF_OK) relief_node_stop_robot(node);
    return status;
}

relief_node_info relief_node_describe(const relief_node *node) {
    return (relief_node_info){.mapping = node->mapping,
                              .problem = node->problem.message,
                              .rig_problem = node->rig_problem.message,
                              .notes = node->notes.text,
                              .dropped = node_dropped_frames(node),
                              .without_pose = node->sync.without_pose,
                              .damaged = node->damaged,
                              .delay = node->delay,
                              .save_problem = node->save_problem.message,
                              .driving = node->driving ? node->driving->state_text.message : "",
                              .navigator = node->driving ? node->driving->navigator : NULL,
                              .navigation = node->driving ? &node->driving->navigation : NULL};
}
