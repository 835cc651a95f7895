#ifndef RELIEF_JOBS_NODE_NODE_H
#define RELIEF_JOBS_NODE_NODE_H

#include <relief/node.h>

#include "ros/feed.h"
#include "ros/live/bus.h"

typedef struct subscription {
    inlet in;
    int topic; /* in the catalog */
} subscription;

/* Times are seconds of the monotonic clock. */
struct relief_node {
    const relief_recording_options *options;
    const char *saved_state;
    bus *bus;
    buffer subscriptions;
    feed feed;
    wiring trial;
    relief_mapping *mapping;
    packer message;

    double started, next_trial, wirable_since, next_report, sent_at[SENT_KINDS];
    double heard_at, mapped_at, useful_at, damaged_at; /* a sensor's message; a frame; one that added to the map */
    size_t missed, damaged, offers;
    double delay;
    int last_sensor;
    relief_error unwired, damage, problem, notes;
};

/* Brings `problem` up to date, and publishes it with the counts. */
relief_status relief_node_report(relief_node *node, double now, relief_error *error);

#endif
