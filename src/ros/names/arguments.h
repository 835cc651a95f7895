/* What follows --ros-args on a command line. */
#ifndef RELIEF_ROS_NAMES_ARGUMENTS_H
#define RELIEF_ROS_NAMES_ARGUMENTS_H

#include "ros/names/parameters.h"

typedef struct ros_arguments {
    ros_names names;
    buffer parameters; /* of ros_parameter, in the order given */
} ros_arguments;

/* The words must outlive the result. Free it even if this fails. */
relief_status relief_read_ros_arguments(const char *const *words, size_t count, ros_arguments *arguments,
                                        relief_error *error);
void relief_ros_arguments_free(ros_arguments *arguments);

#endif
