/* Decodes sensor_msgs/Imu. */
#ifndef RELIEF_ROS_MESSAGES_IMU_H
#define RELIEF_ROS_MESSAGES_IMU_H

#include <relief/odometry.h>

#include "ros/messages/reader.h"

/* A whole message that lacks the turn rate or the acceleration gives RELIEF_NO_RESULT. */
relief_status relief_decode_imu(message_reader *reader, ros_header *header, relief_imu_sample *sample,
                                relief_error *error);

#endif
