/* Turns ROS messages into frames. Each image or scan waits in a queue until the poses on both sides of it have come. */
#ifndef RELIEF_ROS_FEED_H
#define RELIEF_ROS_FEED_H

#include "ros/wiring.h"

enum { MOST_WAITING = 512 };

typedef struct waiting_frame {
    range_frame range;
    double arrival;
} waiting_frame;

typedef struct feed {
    catalog catalog;
    rig_file given;
    wiring wiring;
    bool is_wired;
    pose_history file_poses;

    waiting_frame *queue[MOST_WAITING]; /* in the order of their stamps */
    int waiting;
    waiting_frame *lent, *spare;
    buffer spare_pixels;
    size_t without_pose, dropped;     /* frames; the second for being old when their turn came */
    double unplaced_stamp;            /* of the newest frame that got no pose */
    double pose_time, turned_back_at; /* the newest pose's stamp; when that last fell, on the clock of `now` */
} feed;

/* `f` starts as all zeros. It needs closing even if this fails. */
relief_status relief_feed_open(feed *f, const relief_recording_options *options, relief_error *error);
void relief_feed_close(feed *f);

bool relief_feed_wants(const feed *f, int topic);

/* `now` is in seconds, on any clock that the calls share. A failure means that this one message is damaged. */
relief_status relief_feed_hear(feed *f, int topic, bytes message, double now, relief_error *error);

typedef enum feed_pace {
    IN_ORDER, /* frames wait a little, in case an older one is still to come */
    AT_ONCE,  /* they do not, and those that pile up are dropped */
    FLUSHING  /* no more messages will come */
} feed_pace;

/* Lends a frame until the next call, or gives NULL if none is ready. */
const relief_frame *relief_feed_next(feed *f, feed_pace pace, double now);

/* Of the base's poses: the first that was heard and the newest. NaN for none. */
void relief_feed_pose_times(const feed *f, double *first, double *newest);

/* Gives a frame its pose, and brings its points into the sensor's own frame. */
pose_answer relief_feed_place(const feed *f, range_frame *range, bool awaits_sweep);

#endif
