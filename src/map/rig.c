/* Mappers that are made from a rig, and frames of either kind of sensor. */
#include <relief/attributes.h>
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

static size_t packed_field_bytes(const relief_field *field, size_t count) {
    return field->values ? count * relief_format_bytes(field->format) : 0;
}

/* Returns the end of what it wrote. */
static char *pack_field(relief_field field, size_t count, char *to) {
    size_t value_bytes = relief_format_bytes(field.format);
    if (!field.stride || field.stride == value_bytes) return mempcpy(to, field.values, count * value_bytes);
    for (size_t i = 0; i < count; i++)
        to = mempcpy(to, (const char *)field.values + i * field.stride, value_bytes);
    return to;
}

static size_t pixel_bytes_of(const relief_picture *picture) {
    return picture->pixel_bytes ? picture->pixel_bytes : relief_format_bytes(picture->format);
}

static relief_picture copy_picture(relief_picture picture, char *memory) {
    size_t stride = picture.row_bytes ? picture.row_bytes : pixel_bytes_of(&picture) * picture.width;
    char *to = memory;
    for (size_t row = 0; row < (size_t)picture.height; row++)
        to =
            pack_field((relief_field){(const char *)picture.pixels + row * stride, picture.pixel_bytes, picture.format},
                       (size_t)picture.width, to);
    picture.pixels = memory;
    picture.pixel_bytes = 0;
    picture.row_bytes = 0;
    return picture;
}

size_t relief_frame_bytes(const relief_frame *frame) {
    const relief_picture *picture = &frame->picture;
    if (picture->pixels) return relief_format_bytes(picture->format) * picture->width * picture->height;
    if (frame->image.pixels) return packed_row_bytes(&frame->image) * (size_t)frame->image.height;
    size_t bytes = frame->cloud.count * frame->cloud.point_bytes;
    for (int i = 0; i < RELIEF_MAX_ATTRIBUTES; i++)
        bytes += packed_field_bytes(&frame->cloud.fields[i], frame->cloud.count);
    return bytes;
}

relief_frame relief_frame_copy(const relief_frame *frame, void *memory) {
    const relief_depth_image *image = &frame->image;
    relief_frame copy = *frame;
    if (frame->picture.pixels) {
        copy.picture = copy_picture(frame->picture, memory);
    } else if (image->pixels) {
        size_t row_bytes = packed_row_bytes(image);
        size_t stride = image->row_bytes ? image->row_bytes : row_bytes;
        for (size_t row = 0; row < (size_t)image->height; row++)
            memcpy((char *)memory + row * row_bytes, (const char *)image->pixels + row * stride, row_bytes);
        copy.image.pixels = memory;
        copy.image.row_bytes = 0;
    } else {
        const relief_cloud *cloud = &frame->cloud;
        copy.cloud.points = memory;
        if (!cloud->count) return copy;
        char *to = mempcpy(memory, cloud->points, cloud->count * cloud->point_bytes);
        for (int i = 0; i < RELIEF_MAX_ATTRIBUTES; i++) {
            if (!cloud->fields[i].values) continue;
            copy.cloud.fields[i] = (relief_field){.values = to, .format = cloud->fields[i].format};
            to = pack_field(cloud->fields[i], cloud->count, to);
        }
    }
    return copy;
}
