#include <relief/rig.h>

#include "base/error.h"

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

relief_status relief_map_add_frame(relief_map *map, const relief_frame *frame, relief_error *error) {
    if (frame->image.pixels) return relief_map_add_depth(map, frame->sensor, &frame->image, &frame->pose, error);
    TRY(relief_map_reserve_points(map, frame->cloud.count, error));
    return relief_map_add_cloud(map, frame->sensor, &frame->cloud, &frame->pose, error);
}
