/* What a ROS 2 service is called, and how it answers. */
#ifndef RELIEF_ROS_MESSAGES_SERVICE_TYPE_H
#define RELIEF_ROS_MESSAGES_SERVICE_TYPE_H

#include "formats/common/packer.h"
#include "ros/messages/reader.h"

typedef struct service_type {
    const char *name;     /* before it is resolved, such as "~/get_parameters" */
    const char *dds_type; /* without "_Request_" or "_Response_" */
    const char *request_hash, *response_hash;
    /* Reads the request's fields, and appends the response's. A request that turns out to be cut is not answered. */
    void (*answer)(void *context, message_reader *request, packer *response);
} service_type;

#endif
