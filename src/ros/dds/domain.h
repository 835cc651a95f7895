/* Joins the DDS domain that ROS's environment variables ask for. */
#ifndef RELIEF_ROS_DDS_DOMAIN_H
#define RELIEF_ROS_DDS_DOMAIN_H

#include <dds/dds.h>

#include "base/error.h"

/* It follows ROS_DOMAIN_ID, ROS_LOCALHOST_ONLY, ROS_AUTOMATIC_DISCOVERY_RANGE, ROS_STATIC_PEERS and CYCLONEDDS_URI. */
relief_status relief_join_domain(int *domain_id, dds_entity_t *domain, relief_error *error);

#endif
