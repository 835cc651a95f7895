/* Turns ROS messages into frames for the mapper. As in tf2's MessageFilter, each image or scan waits in a queue until
 * the poses on both sides of its stamp have arrived. Bags and the live node both go through it. */
#ifndef RELIEF_ROS_SYNC_SYNCHRONIZER_H
#define RELIEF_ROS_SYNC_SYNCHRONIZER_H

#include "ros/sync/pose_lookup.h"

enum { MAX_QUEUED_FRAMES = 512 };

typedef struct queued_frame {
    range_message range;
    double arrival; /* seconds, on the caller's clock */
} queued_frame;

typedef struct synchronizer {
    topic_cache topics;
    rig_file given; /* the user's settings */
    pose_history file_poses;
    relief_error file_poses_cut; /* where that file was cut off, or empty */
    discovered_rig rig;
    bool has_rig; /* until the caller sets this, messages only fill `topics` */

    queued_frame *queue[MAX_QUEUED_FRAMES]; /* in the order of their stamps */
    int queued;
    queued_frame *current; /* the frame that relief_sync_next last returned */
    queued_frame *spare;   /* its memory is used for the next message */
    buffer scratch;        /* for decompressing and undistorting */

    bool keeps_imu;     /* the caller uses `imu_samples`, and removes those that it is done with */
    buffer imu_samples; /* of relief_imu_sample, from the rig's IMU topic */

    size_t without_pose;            /* frames that were discarded for lack of a pose */
    size_t dropped;                 /* frames that were discarded because newer ones were ready */
    double last_stamp_without_pose; /* NaN if there was none */
    double latest_pose_stamp;
    double clock_jumped_at; /* when `latest_pose_stamp` last went back, on the caller's clock */
} synchronizer;

typedef enum sync_mode {
    SYNC_ORDERED, /* frames wait a little, in case an older one is still to come */
    SYNC_LIVE,    /* frames leave as soon as they have a pose, and a backlog is dropped */
    SYNC_FLUSH    /* no more messages will come, so nothing waits */
} sync_mode;

/* `sync` must be all zeros. Close it even if this fails. */
relief_status relief_sync_open(synchronizer *sync, const relief_recording_options *options, relief_error *error);
void relief_sync_close(synchronizer *sync);

/* Forgets the frames, the poses and the counts, so that the same messages can be received again. */
void relief_sync_restart(synchronizer *sync);

/* Tells whether messages on the topic are still of use. */
bool relief_sync_needs(const synchronizer *sync, int topic);

/* `now` is in seconds, on any clock that all calls share. A failure means that this one message is damaged. */
relief_status relief_sync_receive(synchronizer *sync, int topic, bytes message, double now, relief_error *error);

/* Returns a frame that is valid until the next call, or NULL if none is ready. */
const relief_frame *relief_sync_next(synchronizer *sync, sync_mode mode, double now);

pose_span relief_sync_pose_span(const synchronizer *sync);

/* Gives the latest pose of the base. It is false if there is none. */
bool relief_sync_latest_pose(const synchronizer *sync, relief_pose *pose);

#endif
