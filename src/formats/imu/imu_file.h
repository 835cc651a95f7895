/* An IMU's samples as text: rows of "time wx wy wz ax ay az". */
#ifndef RELIEF_FORMATS_IMU_IMU_FILE_H
#define RELIEF_FORMATS_IMU_IMU_FILE_H

#include <relief/odometry.h>

#include "base/buffer.h"

/* Fills `samples` with at least one relief_imu_sample, in rising time. `cut` is as for relief_text_open_log. */
relief_status relief_read_imu_file(const char *path, buffer *samples, relief_error *cut, relief_error *error);

#endif
