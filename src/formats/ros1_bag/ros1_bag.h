/* ROS 1's .bag files as a format of bags. */
#ifndef RELIEF_FORMATS_ROS1_BAG_ROS1_BAG_H
#define RELIEF_FORMATS_ROS1_BAG_ROS1_BAG_H

#include "formats/bag/bag_file.h"

extern const bag_format relief_ros1_format;

#endif
