#include "map/attribute_input.h"

#include "base/pose.h"
#include "map/attributes.h"
#include "map/frame.h"
#include "map/output.h"

static relief_status check_format(const relief_attribute *attribute, relief_value_format format, relief_error *error) {
    if (!relief_format_bytes(format))
        return REFUSE(error, "the values for layer %s have no known format", attribute->name);
    bool is_colour = format == RELIEF_FORMAT_RGB8 || format == RELIEF_FORMAT_BGR8;
    if (attribute->type != RELIEF_ATTRIBUTE_COLOUR && is_colour)
        return REFUSE(error, "layer %s takes one number for each point or pixel, but was given colours",
                      attribute->name);
    if (attribute->type == RELIEF_ATTRIBUTE_COLOUR && !is_colour && format != RELIEF_FORMAT_U8)
        return REFUSE(error, "layer %s takes colours or shades of 8 bits, but was given other numbers",
                      attribute->name);
    return RELIEF_OK;
}

/* ---- A device gets each value as a float, or as red, green, blue and a spare byte ---- */

static relief_value_format packed_format(relief_attribute_type type) {
    return type == RELIEF_ATTRIBUTE_COLOUR ? RELIEF_FORMAT_RGB8 : RELIEF_FORMAT_F32;
}

static void pack_values(relief_attribute_type type, relief_field from, size_t count, uint8_t *packed) {
    for (size_t i = 0; i < count; i++) {
        const uint8_t *value = (const uint8_t *)from.values + i * from.stride;
        uint32_t word =
            type == RELIEF_ATTRIBUTE_COLOUR ? colour_at(value, from.format) : float_bits(number_at(value, from.format));
        memcpy(packed + i * ATTRIBUTE_VALUE_BYTES, &word, sizeof word);
    }
}

static void upload_values(relief_map *map, size_t bytes) {
    map->backend->calls->copy(map->backend, map->attributes->device_values, map->attributes->staged_values, bytes);
}

/* ---- Fields ---- */

relief_status relief_check_fields(const relief_attribute_config *config, const relief_field *fields,
                                  relief_field checked[RELIEF_MAX_ATTRIBUTES], relief_error *error) {
    for (int i = 0; i < RELIEF_MAX_ATTRIBUTES; i++) {
        checked[i] = i < config->count ? fields[i] : (relief_field){0};
        if (!checked[i].values) continue;
        TRY(check_format(&config->list[i], fields[i].format, error));
        size_t value_bytes = relief_format_bytes(fields[i].format);
        if (!checked[i].stride) checked[i].stride = value_bytes;
        if (checked[i].stride < value_bytes)
            return REFUSE(error, "the values for layer %s overlap: their stride is too short", config->list[i].name);
    }
    return RELIEF_OK;
}

static relief_status upload_fields(relief_map *map, size_t points, relief_error *error) {
    attribute_job *job = &map->attributes->job;
    TRY(map->backend->calls->finish(map->backend, error));
    size_t bytes = 0;
    for (int i = 0; i < job->state.count; i++) {
        if (!job->fields[i].values) continue;
        relief_attribute_type type = job->state.models[i].type;
        pack_values(type, job->fields[i], points, map->attributes->staged_values + bytes);
        job->fields[i] =
            (relief_field){map->attributes->device_values + bytes, ATTRIBUTE_VALUE_BYTES, packed_format(type)};
        bytes += points * ATTRIBUTE_VALUE_BYTES;
    }
    upload_values(map, bytes);
    return RELIEF_OK;
}

relief_status relief_add_fields(relief_map *map, const relief_cloud *cloud, const relief_field *checked,
                                relief_error *error) {
    bool has_values = false;
    for (int i = 0; i < RELIEF_MAX_ATTRIBUTES; i++)
        has_values |= checked[i].values != NULL;
    if (!has_values || !cloud->count) return RELIEF_OK;
    memcpy(map->attributes->job.fields, checked, sizeof map->attributes->job.fields);
    if (map->backend->is_device && !cloud->on_device) TRY(upload_fields(map, cloud->count, error));
    relief_attributes_run_in(map, ADD_POINTS, map->data.frame.view);
    return map->backend->calls->failure(map->backend, error);
}

/* ---- Pictures ---- */

/* It fills in the strides. */
static relief_status check_picture(const relief_map *map, const sensor_model *camera, relief_picture *picture,
                                   relief_error *error) {
    const relief_attribute_config *config = &map->config.attributes;
    if (picture->attribute < 0 || picture->attribute >= config->count)
        return REFUSE(error, "the picture is of attribute %d, but the mapper has no such attribute",
                      picture->attribute);
    TRY(check_format(&config->list[picture->attribute], picture->format, error));
    if (picture->width != camera->width || picture->height != camera->height)
        return REFUSE(error, "the picture is %d x %d pixels, but the camera's are %d x %d", picture->width,
                      picture->height, camera->width, camera->height);
    size_t value_bytes = relief_format_bytes(picture->format);
    if (!picture->pixel_bytes) picture->pixel_bytes = value_bytes;
    if (!picture->row_bytes) picture->row_bytes = picture->pixel_bytes * picture->width;
    if (!picture->pixels || picture->pixel_bytes < value_bytes ||
        picture->row_bytes / picture->width < picture->pixel_bytes)
        return REFUSE(error, "the picture's pixels are missing, or its pixel_bytes or row_bytes is too short");
    return RELIEF_OK;
}

static relief_status upload_picture(relief_map *map, relief_picture *picture, relief_error *error) {
    TRY(map->backend->calls->finish(map->backend, error));
    relief_attribute_type type = map->config.attributes.list[picture->attribute].type;
    size_t row_bytes = (size_t)picture->width * ATTRIBUTE_VALUE_BYTES;
    for (size_t row = 0; row < (size_t)picture->height; row++) {
        relief_field pixels = {(const uint8_t *)picture->pixels + row * picture->row_bytes, picture->pixel_bytes,
                               picture->format};
        pack_values(type, pixels, (size_t)picture->width, map->attributes->staged_values + row * row_bytes);
    }
    upload_values(map, row_bytes * picture->height);
    picture->pixels = map->attributes->device_values;
    picture->pixel_bytes = ATTRIBUTE_VALUE_BYTES;
    picture->row_bytes = row_bytes;
    picture->format = packed_format(type);
    return RELIEF_OK;
}

static int tile_in_window(const map_model *model, double cells) {
    return (int)fmin(fmax(cells / TILE, 0), model->tiles);
}

/* The tiles that hold the frustum. The margin allows for the corrections to the pose, and for rounding along a ray. */
static tile_box tiles_in_reach(const map_model *model, const picture_description *view) {
    rotation facing = composed(view->attitude, view->camera.facing);
    vector origin = plus(view->base, scaled(rotated(view->attitude, view->camera.position), 1 / model->resolution));
    double range = view->camera.max_range / model->resolution;
    vector low = origin;
    vector high = origin;
    for (int corner = 0; corner < 4; corner++) {
        vector ray = vector_of(corner & 1 ? view->ray_low[0] : view->ray_high[0],
                               corner & 2 ? view->ray_low[1] : view->ray_high[1], 1);
        vector end = plus(origin, scaled(rotated(facing, ray), range));
        low = vector_of(min_double(end.x, low.x), min_double(end.y, low.y), 0);
        high = vector_of(max_double(end.x, high.x), max_double(end.y, high.y), 0);
    }
    double margin = VIEW_MARGIN * range + TILE;
    return (tile_box){tile_in_window(model, low.x - margin), tile_in_window(model, low.y - margin),
                      tile_in_window(model, high.x + margin + TILE), tile_in_window(model, high.y + margin + TILE)};
}

relief_status relief_add_picture(relief_map *map, const map_sensor *camera, const relief_picture *picture,
                                 const relief_pose *pose, const relief_pose *base, relief_error *error) {
    relief_picture checked = *picture;
    TRY(check_picture(map, &camera->model, &checked, error));
    if (!map->frames || relief_map_has_jumped(map, base)) return RELIEF_OK;
    if (map->backend->is_device && !picture->on_device) TRY(upload_picture(map, &checked, error));

    double cells[2];
    for (int axis = 0; axis < 2; axis++)
        cells[axis] = quantise(pose->position[axis] / map->config.map.resolution, POSITION_QUANTUM) -
                      (double)map->data.state.window.at[axis] * TILE;
    picture_description *view = &map->attributes->job.picture;
    *view = (picture_description){.picture = checked,
                                  .camera = camera->model,
                                  .ray_low = {camera->ray_low[0], camera->ray_low[1]},
                                  .ray_high = {camera->ray_high[0], camera->ray_high[1]},
                                  .base = vector_of(cells[0], cells[1], pose->position[2]),
                                  .attitude = rotation_from(pose->orientation)};
    relief_attributes_run_in(map, ADD_PICTURE, tiles_in_reach(&map->data.model, view));
    relief_outputs_expire_attributes(map);
    return map->backend->calls->failure(map->backend, error);
}
