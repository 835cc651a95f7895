/* Describes a frame to the back end, and runs it. */
#ifndef RELIEF_MAP_FRAME_H
#define RELIEF_MAP_FRAME_H

#include "map/mapper.h"

/* The input and the pose must have been checked. */
relief_status relief_map_run_frame(relief_map *map, int sensor_index, const frame_input *input, const relief_pose *pose,
                                   bool on_device, relief_error *error);

/* Whether a frame with this pose would drop the window. */
bool relief_map_has_jumped(const relief_map *map, const relief_pose *pose);

#endif
