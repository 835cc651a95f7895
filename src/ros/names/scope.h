/* Decides which of a network's topics belong to the node's own robot. */
#ifndef RELIEF_ROS_NAMES_SCOPE_H
#define RELIEF_ROS_NAMES_SCOPE_H

#include "ros/messages/kinds.h"
#include "ros/names/names.h"

/* Start with `names` set and the rest zero. */
typedef struct topic_scope {
    const ros_names *names;
    buffer named;       /* of ros_name: the topics that the user asked for */
    buffer robots;      /* private to scope.c: the namespaces that hold a robot */
    uint64_t own_roles; /* a bit for each sort of input that the node's namespace has */
} topic_scope;

void relief_scope_free(topic_scope *scope);

/* A topic that the user named is the robot's own, wherever it lies. */
relief_status relief_scope_name(topic_scope *scope, const char *topic, relief_error *error);

/* Call this for each publisher that is found, and with KIND_OTHER for each subscriber. */
relief_status relief_scope_see(topic_scope *scope, const char *topic, message_kind kind, relief_error *error);

typedef enum topic_standing {
    TOPIC_OWN,
    TOPIC_FALLBACK, /* it lies outside the namespace, which has nothing of its sort so far */
    TOPIC_DOUBTFUL, /* it lies outside, and is not to be taken up unless it is in use already */
    TOPIC_FOREIGN   /* it is another robot's, or a rule has put another topic in its place */
} topic_standing;

topic_standing relief_scope_judge(const topic_scope *scope, const char *topic, message_kind kind);

#endif
