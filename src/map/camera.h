/* Prepares a depth camera: how its image is cut up, the ray of each block of pixels, and its memory. */
#ifndef RELIEF_MAP_CAMERA_H
#define RELIEF_MAP_CAMERA_H

#include "map/mapper.h"

relief_status relief_camera_prepare(relief_map *map, map_sensor *camera, relief_error *error);

/* A camera without depth needs only its lens, and how far out its rays go. */
void relief_camera_prepare_for_pictures(map_sensor *camera);

#endif
