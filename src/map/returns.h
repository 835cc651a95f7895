/* The host's part in tracing a frame's returns. */
#ifndef RELIEF_MAP_RETURNS_H
#define RELIEF_MAP_RETURNS_H

#include "map/mapper.h"

/* Call it before each frame. It sets the frame's trace up if one was asked for, and switches it off otherwise. */
relief_status relief_map_begin_trace(relief_map *map, const sensor_model *sensor, const frame_input *input,
                                     relief_error *error);

#endif
