/* The server's side of ROS 2 services. */
#ifndef RELIEF_ROS_DDS_SERVICE_H
#define RELIEF_ROS_DDS_SERVICE_H

#include "ros/dds/endpoints.h"
#include "ros/messages/service_type.h"

/* All zeros is an empty list. */
typedef struct ros_services {
    buffer list;                     /* private to service.c */
    dds_entity_t participant_reader; /* of DDS's own discovery */
    packer response, datagram;
} ros_services;

void relief_services_free(ros_services *services);

/* `name` is the full one. */
relief_status relief_services_add(ros_services *services, ros_endpoints *endpoints, dds_entity_t waitset,
                                  const char *name, const service_type *type, void *context, relief_error *error);

/* Answers one request of each service at most, so that a busy client cannot hold up the node. */
relief_status relief_services_answer(ros_services *services, relief_error *error);

#endif
