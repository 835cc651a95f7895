/* What a rig says of the odometry. */
#ifndef RELIEF_FORMATS_RIG_READ_RIG_H
#define RELIEF_FORMATS_RIG_READ_RIG_H

#include <relief/odometry.h>

#include "formats/rig/rig_file.h"

relief_odometry_config relief_rig_odometry_config(const rig_file *file, const relief_sensor_config *lidar,
                                                  bool is_live);

#endif
