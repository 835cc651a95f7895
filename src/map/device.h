/* What another part of the library needs to read a mapper's layers on the GPU. */
#ifndef RELIEF_MAP_DEVICE_H
#define RELIEF_MAP_DEVICE_H

#include <relief/map.h>

bool relief_map_is_on_device(const relief_map *map);

/* Waits for all the work that the mapper has queued, and reports any failure of it. */
relief_status relief_map_finish(relief_map *map, relief_error *error);

#endif
