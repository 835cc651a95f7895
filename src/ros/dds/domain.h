/* Joins the DDS domain that ROS's environment variables ask for. */
#ifndef RELIEF_ROS_DDS_DOMAIN_H
#define RELIEF_ROS_DDS_DOMAIN_H

#include <dds/dds.h>

#include "base/error.h"

/* An instance of Cyclone DDS, with its one participant. */
typedef struct ros_domain {
    int id;
    dds_entity_t instance; /* 0 until it has been joined */
    dds_entity_t participant;
    void *memory; /* which the instance uses */
    bool has_send_queues;
} ros_domain;

/* It follows ROS_DOMAIN_ID, ROS_LOCALHOST_ONLY, ROS_AUTOMATIC_DISCOVERY_RANGE, ROS_STATIC_PEERS and CYCLONEDDS_URI.
 * `domain` must be all zeros. Leave it even if this fails. */
relief_status relief_join_domain(ros_domain *domain, relief_error *error);

/* Joins the same domain through other sockets. It is false if the user's settings for Cyclone do not allow that.
 * Leave `second` before `first`. */
bool relief_join_domain_again(const ros_domain *first, ros_domain *second);

void relief_leave_domain(ros_domain *domain);

#endif
