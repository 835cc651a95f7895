/* What the live node keeps between two spins. */
#ifndef RELIEF_JOBS_NODE_STATE_H
#define RELIEF_JOBS_NODE_STATE_H

#include <relief/node.h>

#include "base/clock.h"
#include "jobs/node/driving_state.h"
#include "jobs/node/footholds.h"
#include "jobs/node/odometry_state.h"
#include "ros/dds/participant.h"
#include "ros/messages/parameter_services.h"
#include "ros/names/arguments.h"
#include "ros/names/scope.h"
#include "ros/sync/synchronizer.h"

typedef enum node_input { INPUT_CLOCK, INPUT_GOAL, INPUT_GOALS, INPUT_CANCEL, INPUT_COUNT } node_input;

/* Times are seconds on the monotonic clock. */
struct relief_node {
    const relief_recording_options *options; /* with the ROS parameters among its settings */
    const char *saved_state;                 /* the file to resume from, or NULL */
    ros_participant *participant;
    buffer subscriptions; /* private to subscriptions.c */
    synchronizer sync;
    relief_mapping *mapping; /* NULL until the rig has been found */
    packer message;          /* memory for the message that is being published */
    node_driving *driving;   /* NULL unless it drives */
    relief_view *view;       /* lent; NULL for none */

    node_odometry odometry;

    /* What the user gave */
    relief_recording_options own_options;
    buffer settings; /* of char *, each owned */
    ros_arguments arguments;
    rig_notes argument_notes;
    parameter_source parameter_source;
    buffer parameters; /* of node_parameter; filled for each request */

    /* Topics that are read by name */
    ros_subscription inputs[INPUT_COUNT];
    bool uses_sim_time;
    bool has_seen_clock; /* someone publishes /clock */
    double sim_time;     /* the last from /clock, or NaN */

    /* Rig discovery */
    topic_scope scope;
    double joined_at;       /* when the node came onto the network */
    ros_name outside_topic; /* a sensor or a source of poses that was passed over for its namespace, or empty */
    discovered_rig candidate;
    relief_error discovery_error; /* why the last attempt failed */
    rig_notes notes;
    double next_discovery_at;
    double candidate_valid_since; /* infinite unless the candidate has more sensors than the rig in use */

    /* Publishing */
    double published_at[OUTPUT_TOPIC_COUNT];
    node_footholds footholds;
    double next_diagnostics_at;
    double delay; /* seconds from the last frame's arrival until its map was published */

    /* Saving as it goes */
    const char *autosave_path; /* NULL if it does not */
    relief_autosave *autosave;
    double next_save_at;
    relief_error save_problem; /* why the last update failed, or empty */

    /* What the diagnostics are made from */
    double started_at;  /* when the node started, and later when it began to map */
    double received_at; /* the last message of a sensor */
    double mapped_at;   /* the last frame that reached the mapper */
    double used_at;     /* the last frame of which the mapper used a return */
    double held_at;     /* the last frame that the resumed state held already */
    double damaged_at;
    double sensor_mapped_at[RELIEF_MAX_SENSORS];
    int last_sensor;
    size_t publishers; /* discovered so far */
    size_t missed;     /* sensor messages that DDS dropped before the node took them */
    size_t damaged;
    relief_error last_damage;
    relief_error rig_problem; /* why the map must be wrong, or empty */
    relief_error problem;     /* why no map is coming out, or empty */
};

static inline double monotonic_seconds(void) { return 1e-9 * (double)nanoseconds_now(); }

static inline const char *node_odometry_frame(const relief_node *node) {
    return *node->sync.rig.file.ros.odometry_frame ? node->sync.rig.file.ros.odometry_frame : "odom";
}

static inline const char *node_base_frame(const relief_node *node) {
    return *node->sync.rig.file.ros.base_frame ? node->sync.rig.file.ros.base_frame : "base_link";
}

static inline size_t node_dropped_frames(const relief_node *node) { return node->missed + node->sync.dropped; }

#endif
