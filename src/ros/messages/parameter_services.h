/* The services through which `ros2 param` reads a node's parameters. None can be changed. */
#ifndef RELIEF_ROS_MESSAGES_PARAMETER_SERVICES_H
#define RELIEF_ROS_MESSAGES_PARAMETER_SERVICES_H

#include "ros/messages/service_type.h"

/* The numbers are those of rcl_interfaces. */
typedef enum parameter_type {
    PARAMETER_NOT_SET = 0,
    PARAMETER_BOOL = 1,
    PARAMETER_INTEGER = 2,
    PARAMETER_DOUBLE = 3,
    PARAMETER_STRING = 4,
    PARAMETER_DOUBLE_ARRAY = 8
} parameter_type;

enum { MAX_PARAMETER_NUMBERS = 16 };

typedef struct node_parameter {
    char name[MAX_NAME_BYTES];
    parameter_type type;
    double numbers[MAX_PARAMETER_NUMBERS];
    int count;
    const char *text; /* of a string */
    const char *help, *unit;
} node_parameter;

/* The context of each service. `list` gives a buffer of node_parameter, with the values of the moment. */
typedef struct parameter_source {
    const buffer *(*list)(void *owner);
    void *owner;
} parameter_source;

enum { PARAMETER_SERVICE_COUNT = 6 };
extern const service_type relief_parameter_services[PARAMETER_SERVICE_COUNT];

#endif
