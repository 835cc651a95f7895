/* What has been heard so far, in a bag or on the network: each topic's first sound message, and all recent poses. */
#ifndef RELIEF_ROS_CATALOG_H
#define RELIEF_ROS_CATALOG_H

#include "ros/transforms.h"

typedef struct heard_topic {
    char name[LONGEST_NAME];
    message_kind kind;
    wire_format format;
    bool is_read; /* a sound message has given the fields below */
    ros_header header;
    char child[LONGEST_NAME], encoding[32];
    int width, height;          /* of a depth image; 0 for any other */
    uint64_t returns, readings; /* pixels or points, and those of them that hold a range */
    camera_info camera;
    float depth_units;
    pose_history poses;
} heard_topic;

typedef struct catalog {
    buffer topics; /* of heard_topic, numbered in the order added */
    frame_tree tree;
    range_frame sample;
    const char *own_tf; /* if one /tf of several robots' was chosen, its name; else NULL */
} catalog;

static inline int topic_count(const catalog *c) { return (int)(c->topics.size / sizeof(heard_topic)); }
static inline heard_topic *topic_at(const catalog *c, int topic) { return (heard_topic *)c->topics.data + topic; }

void relief_catalog_free(catalog *c);
relief_status relief_catalog_add(catalog *c, const char *name, const char *type, wire_format format,
                                 relief_error *error);

/* -1 if there is none of a kind that Relief reads. A slash at the start is optional. */
int relief_catalog_find(const catalog *c, const char *name);

/* Whether the topic is in the namespace of another robot than the chosen one. */
bool relief_catalog_is_foreign(const catalog *c, const heard_topic *t);

/* Whether another message would tell it anything. */
bool relief_catalog_wants(const catalog *c, int topic);
relief_status relief_catalog_hear(catalog *c, int topic, bytes message, relief_error *error);

/* For reading a bag again from its start. The tree keeps its links. */
void relief_catalog_forget_poses(catalog *c);

#endif
