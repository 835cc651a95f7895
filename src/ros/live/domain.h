#ifndef RELIEF_ROS_DOMAIN_H
#define RELIEF_ROS_DOMAIN_H

#include <dds/dds.h>

#include "base/error.h"

/* Starts the DDS domain that ROS's environment variables ask for. */
relief_status relief_join_domain(int *number, dds_entity_t *domain, relief_error *error);

#endif
