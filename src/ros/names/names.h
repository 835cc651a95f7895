/* A node's name, its namespace and its remapping rules, which together turn a topic's name into a full one. */
#ifndef RELIEF_ROS_NAMES_NAMES_H
#define RELIEF_ROS_NAMES_NAMES_H

#include <string.h>

#include "formats/bag/bag.h"

#define DEFAULT_NODE_NAME "relief"

typedef char ros_name[MAX_NAME_BYTES];

/* A name that is too long is cut. ROS allows no such name, so it then matches no topic. */
static inline void append_to_name(ros_name name, const char *text) {
    size_t used = strlen(name);
    size_t room = sizeof(ros_name) - 1 - used;
    size_t length = strlen(text) < room ? strlen(text) : room;
    memcpy(name + used, text, length);
    name[used + length] = '\0';
}

typedef struct remap_rule {
    ros_name from, to; /* as the user wrote them */
} remap_rule;

typedef struct ros_names {
    ros_name space; /* such as "/rover"; empty for the root */
    ros_name node;
    buffer rules; /* of remap_rule; the first that matches is used */
} ros_names;

static const ros_names DEFAULT_NAMES = {.node = DEFAULT_NODE_NAME};

/* In the node /rover/relief, "odom" becomes /rover/odom, "~/path" becomes /rover/relief/path, and "/tf" stays. */
void relief_expand_name(const ros_names *names, const char *name, ros_name expanded);

/* Expands the name, and then applies the rules. `name` and `resolved` may be the same memory. */
void relief_resolve_name(const ros_names *names, const char *name, ros_name resolved);

/* Tells whether a rule changes the name. */
bool relief_is_remapped(const ros_names *names, const char *name);

/* Tells whether a full name lies in the namespace, at any depth. */
bool relief_is_in_namespace(const char *name, const char *space);

#endif
