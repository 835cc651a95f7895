#ifndef RELIEF_JOBS_RECORDING_BAG_SOURCE_H
#define RELIEF_JOBS_RECORDING_BAG_SOURCE_H

#include "jobs/recording/source.h"
#include "ros/discovery/discover.h"
#include "ros/sync/synchronizer.h"

typedef struct bag_source {
    source base;
    bag_reader *bag;
    synchronizer sync;
    double now; /* when the newest message was recorded */
    double first_time, until;
    size_t frames, damaged_messages;
    bool has_ended;
    relief_error damage, first_damaged; /* what ended the bag early; the first message that could not be decoded */
} bag_source;

/* Opens the bag without reading any message. Close it even if this fails. */
relief_status relief_bag_source_create(const char *path, const relief_recording_options *options, bag_source **made,
                                       relief_error *error);

/* Passes the next message to the feed, and lends it; NULL at the end. Damage is remembered, and does not fail. */
relief_status relief_bag_source_read(bag_source *s, const bag_message **message, relief_error *error);
relief_status relief_bag_source_damage(const bag_source *s, relief_error *error);
relief_status relief_bag_source_wire(bag_source *s, const relief_recording_options *options, relief_error *error);

#endif
