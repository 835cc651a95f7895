#include <relief/rig.h>

#include "map/mapper.h"

relief_status relief_map_create_for_rig(const relief_rig *rig, relief_map **map, relief_error *error) {
    TRY(relief_map_create(&rig->config, map, error));
    for (int i = 0, index; i < rig->sensor_count; i++) {
        relief_status status = relief_map_add_sensor(*map, &rig->sensors[i].config, &index, error);
        if (status == RELIEF_OK) continue;
        relief_error_prefix(error, "sensor %s", rig->sensors[i].name);
        relief_map_destroy(*map);
        *map = NULL;
        return status;
    }
    return RELIEF_OK;
}

void relief_map_rig(const relief_map *map, relief_rig *rig) {
    *rig = (relief_rig){.config = map->config, .sensor_count = map->frame.sensor_count};
    for (int i = 0; i < rig->sensor_count; i++) rig->sensors[i].config = map->sensors[i].config;
}

relief_status relief_map_add_frame(relief_map *map, const relief_frame *taken, relief_error *error) {
    if (taken->image.pixels) return relief_map_add_depth(map, taken->sensor, &taken->image, &taken->pose, error);
    TRY(relief_map_reserve_points(map, taken->cloud.count, error));
    return relief_map_add_cloud(map, taken->sensor, &taken->cloud, &taken->pose, error);
}
