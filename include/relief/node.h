/* A live ROS 2 node that needs no ROS: it finds its sensors, maps them, publishes the map, and may drive.
 * These calls are in librelief-io. One thread at a time may use a node, and a process may have one in each domain. */
#ifndef RELIEF_NODE_H
#define RELIEF_NODE_H

#include <relief/io.h>
#include <relief/view.h>

typedef struct relief_node relief_node;

/* All zeros is a node named /relief that only maps. What the pointers lead to must outlive the node. */
typedef struct relief_node_options {
    relief_recording_options recording; /* the settings */
    const char *saved_state;            /* a file to go on from, or NULL */
    bool drives;                        /* it takes goals, and publishes commands on cmd_vel */
    const char *const *ros_arguments;   /* the words after --ros-args, such as "-r" and "__ns:=/rover" */
    size_t ros_argument_count;
} relief_node_options;

/* RELIEF_UNAVAILABLE if the library was built without Cyclone DDS. */
RELIEF_API relief_status relief_node_start(const relief_node_options *options, relief_node **node, relief_error *error);

/* The same, for a node that only maps. `options` and `saved_state` may be NULL. */
RELIEF_API relief_status relief_node_create(const relief_recording_options *options, const char *saved_state,
                                            relief_node **node, relief_error *error);
RELIEF_API void relief_node_destroy(relief_node *node);

/* Drops the goals and publishes a stop, if the node has been giving commands. It waits up to a second for the robot to
 * receive it. Call it before any pause in the spins. relief_node_destroy and a spin that fails do so themselves. */
RELIEF_API void relief_node_stop_robot(relief_node *node);

/* Call it before the first spin. Once a frame has been mapped, the node then keeps `path` up to date with a
 * relief_autosave, every five seconds. `path` must outlive the node. */
RELIEF_API void relief_node_autosave(relief_node *node, const char *path);

/* Writes the newest frames to that file too, and closes it. This is quick however large the map is. */
RELIEF_API relief_status relief_node_end_autosave(relief_node *node, relief_error *error);

/* From now on each spin updates `view`, which must outlive the last spin. NULL ends that. */
RELIEF_API void relief_node_show(relief_node *node, relief_view *view);

/* Waits up to a tenth of a second for messages, maps the frames that are ready, and publishes what is due.
 * Call it in a loop. */
RELIEF_API relief_status relief_node_spin(relief_node *node, relief_error *error);

typedef struct relief_node_info {
    relief_mapping *mapping; /* lent; NULL until the rig has been found */
    const char *problem;     /* why no map is coming out; empty while one is */
    const char *rig_problem; /* why the map must be wrong, from relief_mapping_check_rig; or empty */
    const char *notes;       /* a line for each topic that is mapped or left out */
    size_t dropped;          /* frames, because newer ones were waiting */
    size_t without_pose, damaged;
    double delay; /* seconds from taking the newest mapped frame off the network to having published its map */
    const char *save_problem;            /* why the autosave is behind; empty while it is not */
    const char *driving;                 /* the state and its reason, such as "waiting: ..."; empty unless it drives */
    relief_navigator *navigator;         /* lent; NULL unless it drives and the rig has been found */
    const relief_navigation *navigation; /* lent: the last command; NULL unless it drives */
} relief_node_info;

RELIEF_API relief_node_info relief_node_describe(const relief_node *node);

#endif
