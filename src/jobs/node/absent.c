/* The node's functions in a build without Cyclone DDS. */
#include <relief/node.h>

#include "base/error.h"

static relief_status unavailable(relief_error *error) {
    return FAIL(error, RELIEF_UNAVAILABLE,
                "this build has no ROS 2 node: install Cyclone DDS 0.10 or 11 (cyclonedds-dev), and build again");
}

relief_status relief_node_create(const relief_recording_options *options, const char *saved_state, relief_node **node,
                                 relief_error *error) {
    (void)options;
    (void)saved_state;
    *node = NULL;
    return unavailable(error);
}

relief_status relief_node_start(const relief_node_options *options, relief_node **node, relief_error *error) {
    return relief_node_create(&options->recording, options->saved_state, node, error);
}

void relief_node_stop_robot(relief_node *node) { (void)node; }

relief_status relief_node_spin(relief_node *node, relief_error *error) {
    (void)node;
    return unavailable(error);
}

void relief_node_autosave(relief_node *node, const char *path) {
    (void)node;
    (void)path;
}

relief_status relief_node_end_autosave(relief_node *node, relief_error *error) {
    (void)node;
    return unavailable(error);
}

void relief_node_show(relief_node *node, relief_view *view) {
    (void)node;
    (void)view;
}

void relief_node_destroy(relief_node *node) { (void)node; }

relief_node_info relief_node_describe(const relief_node *node) {
    (void)node;
    return (relief_node_info){.problem = "", .rig_problem = "", .notes = "", .save_problem = "", .driving = ""};
}
