/* What the live node keeps between two spins. */
#ifndef RELIEF_JOBS_NODE_STATE_H
#define RELIEF_JOBS_NODE_STATE_H

#include <relief/node.h>

#include "jobs/node/footholds.h"
#include "ros/dds/participant.h"
#include "ros/sync/synchronizer.h"

/* Times are seconds on the monotonic clock. */
struct relief_node {
    const relief_recording_options *options;
    const char *saved_state; /* the file to resume from, or NULL */
    ros_participant *participant;
    buffer subscriptions; /* private to subscriptions.c */
    synchronizer sync;
    relief_mapping *mapping; /* NULL until the rig has been found */
    packer message;          /* memory for the message that is being published */

    /* Rig discovery */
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
    int last_sensor;
    size_t publishers; /* discovered so far */
    size_t missed;     /* sensor messages that DDS dropped before the node took them */
    size_t damaged;
    relief_error last_damage;
    relief_error rig_problem; /* why the map must be wrong, or empty */
    relief_error problem;     /* why no map is coming out, or empty */
};

static inline size_t node_dropped_frames(const relief_node *node) { return node->missed + node->sync.dropped; }

#endif
