/* The parameters that a node is given, on its command line and in files. */
#ifndef RELIEF_ROS_NAMES_PARAMETERS_H
#define RELIEF_ROS_NAMES_PARAMETERS_H

#include "ros/names/names.h"

enum { MAX_ASSIGNMENT_BYTES = 2048, MAX_PARAMETERS = 4096 };

typedef struct ros_parameter {
    char assignment[MAX_ASSIGNMENT_BYTES]; /* "key=value", in which the value is YAML */
    const char *file;                      /* NULL for one from the command line */
    size_t line;
    bool is_shared; /* it was given to all nodes that match a wildcard, so it may be meant for others */
} ros_parameter;

/* `parameters` is a buffer of ros_parameter. */
relief_status relief_add_parameter(buffer *parameters, const ros_parameter *parameter, relief_error *error);

/* Adds those that a --params-file holds for this node. `path` must outlive them. */
relief_status relief_read_parameter_file(const char *path, const ros_names *names, buffer *parameters,
                                         relief_error *error);

#endif
