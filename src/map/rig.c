/* Mappers that are made from a rig, and frames of either kind of sensor. */
#include <relief/rig.h>
#include <string.h>

#include "map/mapper.h"

relief_status relief_map_create_for_rig(const relief_rig *rig, relief_map **map, relief_error *error) {
    TRY(relief_map_create(&rig->config, map, error));
    for (int i = 0; i < rig->sensor_count; i++) {
        int index;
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

size_t relief_frame_bytes(const relief_frame *frame) {
    if (frame->image.pixels) return packed_row_bytes(&frame->image) * (size_t)frame->image.height;
    return frame->cloud.count * frame->cloud.point_bytes;
}

relief_frame relief_frame_copy(const relief_frame *frame, void *memory) {
    const relief_depth_image *image = &frame->image;
    relief_frame copy = *frame;
    if (image->pixels) {
        size_t row_bytes = packed_row_bytes(image);
        size_t stride = image->row_bytes ? image->row_bytes : row_bytes;
        for (size_t row = 0; row < (size_t)image->height; row++)
            memcpy((char *)memory + row * row_bytes, (const char *)image->pixels + row * stride, row_bytes);
        copy.image.pixels = memory;
        copy.image.row_bytes = 0;
    } else {
        if (frame->cloud.count) memcpy(memory, frame->cloud.points, relief_frame_bytes(frame));
        copy.cloud.points = memory;
    }
    return copy;
}
