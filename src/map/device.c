#include "map/device.h"

#include "map/mapper.h"

bool relief_map_is_on_device(const relief_map *map) { return map->backend->is_device; }

relief_status relief_map_finish(relief_map *map, relief_error *error) {
    return map->backend->calls->finish(map->backend, error);
}
