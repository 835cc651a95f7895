#include <relief/rig.h>
#include <string.h>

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
    *rig = (relief_rig){.config = map->config, .sensor_count = map->data.model.sensor_count};
    for (int i = 0; i < rig->sensor_count; i++)
        rig->sensors[i].config = map->sensors[i].config;
}

static size_t packed_row_bytes(const relief_depth_image *image) {
    return (size_t)image->width * (image->format == RELIEF_DEPTH_F32 ? sizeof(float) : sizeof(uint16_t));
}

size_t relief_frame_bytes(const relief_frame *lent) {
    if (lent->image.pixels) return packed_row_bytes(&lent->image) * (size_t)lent->image.height;
    return lent->cloud.count * lent->cloud.point_bytes;
}

relief_frame relief_frame_copy(const relief_frame *lent, void *memory) {
    const relief_depth_image *image = &lent->image;
    relief_frame copy = *lent;
    if (image->pixels) {
        size_t packed = packed_row_bytes(image), stride = image->row_bytes ? image->row_bytes : packed;
        for (size_t row = 0; row < (size_t)image->height; row++)
            memcpy((char *)memory + row * packed, (const char *)image->pixels + row * stride, packed);
        copy.image.pixels = memory, copy.image.row_bytes = 0;
    } else {
        if (lent->cloud.count) memcpy(memory, lent->cloud.points, relief_frame_bytes(lent));
        copy.cloud.points = memory;
    }
    return copy;
}
