/* A ROS bag as a recording. */
#ifndef RELIEF_JOBS_RECORDING_BAG_SOURCE_H
#define RELIEF_JOBS_RECORDING_BAG_SOURCE_H

#include "jobs/recording/source.h"
#include "ros/sync/synchronizer.h"

typedef struct bag_source {
    relief_recording recording;
    bag_reader *bag;
    synchronizer sync;
    double now;        /* seconds: when the newest message was recorded */
    double first_time; /* of the first pose; NaN until the first frame */
    double until;      /* seconds after that at which to stop */
    size_t frames_given;
    bool has_ended;
    relief_error file_damage;    /* what ended the bag early, or empty */
    relief_error message_damage; /* about the first message that could not be decoded */
    size_t damaged_messages;
} bag_source;

/* Opens a bag, and finds its rig. Close the recording even if this fails. */
relief_status relief_open_bag(const char *path, const relief_recording_options *options, relief_recording **recording,
                              relief_error *error);

/* Opens a bag without reading any message. Close its recording even if this fails. */
relief_status relief_bag_source_create(const char *path, const relief_recording_options *options, bag_source **created,
                                       relief_error *error);

/* Passes the next message to the synchronizer, and lends it. `*message` is NULL at the end. Damage does not make this
 * fail, but is remembered for relief_bag_source_check_damage. */
relief_status relief_bag_source_read(bag_source *source, const bag_message **message, relief_error *error);
relief_status relief_bag_source_check_damage(const bag_source *source, relief_error *error);

/* Finds the rig from the messages that have been read so far. */
relief_status relief_bag_source_discover_rig(bag_source *source, const relief_recording_options *options,
                                             relief_error *error);

#endif
