/* Turns the base's poses around a frame into the sensor's own path, which the kernels interpolate. */
#ifndef RELIEF_MAP_PATH_H
#define RELIEF_MAP_PATH_H

#include "map/scratch.h"

/* The trajectory must have been checked, and must include the time `stamp`. */
void relief_sensor_path(const sensor_model *sensor, const relief_trajectory *trajectory, double stamp,
                        sensor_path *path);

#endif
