/* Adding sensors to a mapper. */
#include <stdlib.h>

#include "map/attributes.h"
#include "map/buffers.h"
#include "map/camera.h"
#include "map/memory.h"
#include "map/output.h"

enum { DEFAULT_POINT_CAPACITY = 131072 };

relief_status relief_map_reserve_points(relief_map *map, size_t points, relief_error *error) {
    if (points > RELIEF_MAX_POINTS)
        return REFUSE(error, "%zu points are too many: a scan may have %d", points, RELIEF_MAX_POINTS);
    if (points <= map->point_capacity) return RELIEF_OK;
    /* Each point gives at most one sample. Sample 0 ends the lists. */
    if (!relief_map_grow_buffer(map, SAMPLES, points + 1) || !relief_attributes_reserve_points(map, points) ||
        !map->backend->calls->reserve_input(map->backend, points * PACKED_POINT_BYTES))
        return OUT_OF_MEMORY(error);
    map->point_capacity = points;
    return RELIEF_OK;
}

static relief_status prepare_lidar(relief_map *map, sensor_model *model, relief_error *error) {
    model->bands = 1;
    TRY(relief_map_reserve_points(map, DEFAULT_POINT_CAPACITY, error));
    /* An extra column of the range image holds the furthest return of each bearing. */
    if (!relief_map_grow_buffer(map, RANGE_IMAGE, (size_t)RAY_BEARINGS * (LIDAR_IMAGE_ROWS + 1)))
        return OUT_OF_MEMORY(error);
    return RELIEF_OK;
}

/* A buffer that grows loses its contents, so what the other sensors have learnt waits on the host meanwhile. */
static relief_status add_body_state(relief_map *map, relief_error *error) {
    size_t count = (size_t)map->data.model.sensor_count;
    size_t bytes = count * sizeof(body_state);
    body_state *kept = calloc(count + 1, sizeof *kept);
    if (!kept) return OUT_OF_MEMORY(error);
    relief_status status = count ? relief_map_copy(map, kept, map->data.state.bodies, bytes, error) : RELIEF_OK;
    if (status == RELIEF_OK && !relief_map_grow_buffer(map, BODY_STATES, count + 1)) status = OUT_OF_MEMORY(error);
    if (status == RELIEF_OK && count) status = relief_map_copy(map, map->data.state.bodies, kept, bytes, error);
    free(kept);
    return status;
}

/* Some mount must fix which way is up. If the user trusts one, no anchor is needed. Otherwise the first lidar is the
 * best choice, since it sees all round and is usually mounted level. */
static int choose_anchor(const relief_map *map) {
    int anchor = -1;
    for (int i = map->data.model.sensor_count - 1; i >= 0; i--) {
        if (map->sensors[i].config.type == RELIEF_SENSOR_IMAGE) continue;
        if (map->sensors[i].model.mount_sigma == 0) return -1;
        if (!map->sensors[i].model.is_camera || anchor < 0 || map->sensors[anchor].model.is_camera) anchor = i;
    }
    return anchor;
}

static sensor_model common_model(const relief_sensor_config *config, int index) {
    return (sensor_model){.index = index,
                          .is_camera = config->type == RELIEF_SENSOR_DEPTH,
                          .position = vector_from(config->mount),
                          .facing = rotation_from(config->mount + 3),
                          .mount_sigma = config->mount_sigma_deg * DEGREE,
                          .min_range = config->min_range,
                          .max_range = config->max_range,
                          .noise_constant = config->noise.constant,
                          .noise_quadratic = config->noise.quadratic,
                          .noise_angular = (float)(config->noise.angular_deg * DEGREE)};
}

relief_status relief_map_add_sensor(relief_map *map, const relief_sensor_config *config, int *index,
                                    relief_error *error) {
    TRY(relief_sensor_check_config(config, error));
    map_model *model = &map->data.model;
    if (model->sensor_count == RELIEF_MAX_SENSORS)
        return REFUSE(error, "a mapper takes at most %d sensors", RELIEF_MAX_SENSORS);

    map_sensor *added = &map->sensors[model->sensor_count];
    *added = (map_sensor){.config = *config, .model = common_model(config, model->sensor_count)};
    if (added->model.is_camera)
        TRY(relief_camera_prepare(map, added, error));
    else if (config->type == RELIEF_SENSOR_IMAGE)
        relief_camera_prepare_for_pictures(added);
    else
        TRY(prepare_lidar(map, &added->model, error));
    if (!relief_attributes_reserve_pixels(map, (size_t)added->model.width * added->model.height))
        return OUT_OF_MEMORY(error);
    if (!relief_outputs_reserve_inflation(map)) return OUT_OF_MEMORY(error);
    TRY(add_body_state(map, error));
    *index = model->sensor_count++;
    model->anchor = choose_anchor(map);
    if (model->anchor >= 0) model->anchor_sigma = map->sensors[model->anchor].model.mount_sigma;
    return RELIEF_OK;
}
