/* Adding sensors, and reporting their corrected mounts. */
#include <stdlib.h>

#include "map/kernels/align/drift_filter.h"
#include "map/kernels/reduce/range_image.h"
#include "map/mapper.h"

#define WIDEST_BLOCK 1.5f /* cells that a block may span at the camera's full range */

enum { DEFAULT_POINT_ROOM = 131072, UNDISTORT_ROUNDS = 20 };

/* Newton's method, with derivatives by differences. False where the lens model folds over and gives no ray. */
static bool undistort(const float k[5], float seen_x, float seen_y, float *x, float *y) {
    const float nudge = 1e-3f;
    *x = seen_x, *y = seen_y;
    for (int round = 0; round < UNDISTORT_ROUNDS; round++) {
        float u, v, ux, vx, uy, vy;
        distort(k, *x, *y, &u, &v);
        float miss_u = seen_x - u, miss_v = seen_y - v;
        distort(k, *x + nudge, *y, &ux, &vx);
        distort(k, *x, *y + nudge, &uy, &vy);
        ux -= u, vx -= v, uy -= u, vy -= v;
        float determinant = ux * vy - uy * vx;
        if (!(determinant > 0 && ux > 0)) return false;
        if (fabsf(miss_u) + fabsf(miss_v) < 1e-5f) return true;
        *x += nudge * (vy * miss_u - uy * miss_v) / determinant,
            *y += nudge * (ux * miss_v - vx * miss_u) / determinant;
    }
    return false;
}

/* `rays` takes every block's x, then every block's y. A block without a ray gets NaN, and its pixels are dropped. */
static void trace_rays(sensor *camera, float *rays, size_t blocks) {
    sensor_model *m = &camera->model;
    for (int row = 0, i = 0; row < m->image_rows; row++)
        for (int column = 0; column < m->image_columns; column++, i++) {
            float u = ((float)column + 0.5f) * (float)m->block_width - 0.5f, ray[2];
            float v = ((float)row + 0.5f) * (float)m->block_height - 0.5f;
            if (!undistort(m->distortion, (u - m->cx) / m->fx, (v - m->cy) / m->fy, &ray[0], &ray[1]))
                ray[0] = ray[1] = NAN;
            rays[i] = ray[0], rays[blocks + i] = ray[1];
            m->widest_ray = max_float(ray[0] * ray[0] + ray[1] * ray[1], m->widest_ray);
            for (int k = 0; k < 2; k++)
                camera->ray_low[k] = min_float(ray[k], camera->ray_low[k]),
                camera->ray_high[k] = max_float(ray[k], camera->ray_high[k]);
        }
}

static bool reserve_samples(relief_map *map, size_t count) {
    return relief_map_reserve(map, &map->data.scratch.samples, (count + 1) * sizeof(sample), WORKING_MEMORY);
}

/* The centroid reducer needs all of a voxel's pixels in one table, so it has one band. */
static bool reserve_bands(relief_map *map, sensor_model *m) {
    m->bands = m->keeps_centroids ? 1 : BANDS;
    m->band_rows = divide_up(m->image_rows, m->bands), m->band_blocks = m->band_rows * m->image_columns;
    for (m->slot_bits = 1; 1 << m->slot_bits <= m->band_blocks + m->band_blocks / 8;)
        m->slot_bits++;
    size_t blocks = (size_t)m->bands * m->band_blocks, slots = (size_t)m->bands << m->slot_bits;
    return reserve_samples(map, 2 * blocks) &&
           relief_map_reserve(map, &map->data.scratch.slots, slots * sizeof(voxel_slot), WORKING_MEMORY) &&
           relief_map_reserve(map, &map->data.scratch.slot_keys, slots * sizeof(uint32_t), WORKING_MEMORY) &&
           relief_map_reserve(map, &map->data.scratch.slots_taken, blocks * sizeof(uint32_t), WORKING_MEMORY);
}

static relief_status prepare_camera(relief_map *map, sensor *camera, relief_error *error) {
    const relief_sensor_config *c = &camera->config;
    sensor_model *m = &camera->model;
    bool coarse = BLOCK_WIDTH * c->max_range > WIDEST_BLOCK * c->intrinsics.fx * map->data.model.resolution ||
                  c->width < BLOCK_WIDTH;
    m->keeps_centroids = c->reducer == RELIEF_REDUCER_CENTROID;
    m->width = c->width, m->height = c->height;
    m->block_width = coarse ? 1 : BLOCK_WIDTH, m->block_height = coarse ? 1 : BLOCK_HEIGHT;
    m->image_columns = m->width / m->block_width, m->image_rows = m->height / m->block_height;
    m->fx = c->intrinsics.fx, m->fy = c->intrinsics.fy, m->cx = c->intrinsics.cx, m->cy = c->intrinsics.cy;
    memcpy(m->distortion, c->distortion, sizeof m->distortion);

    map_data *d = &map->data;
    size_t blocks = (size_t)m->image_columns * m->image_rows, pixels = (size_t)m->width * m->height;
    if (!reserve_bands(map, m) ||
        !relief_map_reserve(map, &d->scratch.range_image, blocks * sizeof *d->scratch.range_image, WORKING_MEMORY) ||
        !map->backend->calls->reserve_input(map->backend, pixels * sizeof(float)))
        return OUT_OF_MEMORY(error);

    size_t bytes = 2 * blocks * sizeof(float);
    float *rays = malloc(bytes);
    relief_status status;
    if (rays && relief_map_reserve(map, &m->ray_x, bytes, WORKING_MEMORY)) {
        m->ray_y = m->ray_x + blocks;
        trace_rays(camera, rays, blocks);
        status = relief_map_fetch(map, m->ray_x, rays, bytes, error);
    } else
        status = OUT_OF_MEMORY(error);
    free(rays);
    return status;
}

static relief_status prepare_lidar(relief_map *map, sensor_model *m, relief_error *error) {
    m->image_columns = m->image_rows = LIDAR_IMAGE_SIZE, m->bands = 1;
    TRY(relief_map_reserve_points(map, DEFAULT_POINT_ROOM, error));
    if (!relief_map_reserve(map, &map->data.scratch.range_image,
                            sizeof(uint32_t[LIDAR_IMAGE_SIZE + 1][LIDAR_IMAGE_SIZE]), WORKING_MEMORY) ||
        !relief_map_reserve(map, &m->rows_sampled, sizeof(uint32_t[LIDAR_IMAGE_SIZE]), WORKING_MEMORY))
        return OUT_OF_MEMORY(error);
    return RELIEF_OK;
}

/* Some mount must fix which way is up. One that the user trusts does; else a lidar's is the best bet, since it sees
 * all round and is bolted flat. */
static int choose_anchor(const relief_map *map) {
    int anchor = 0;
    for (int i = map->data.model.sensor_count - 1; i >= 0; i--) {
        if (map->sensors[i].model.mount_sigma == 0) return -1;
        if (!map->sensors[i].model.is_camera) anchor = i;
    }
    return anchor;
}

relief_status relief_map_add_sensor(relief_map *map, const relief_sensor_config *config, int *index,
                                    relief_error *error) {
    TRY(relief_sensor_check_config(config, error));
    map_data *d = &map->data;
    if (d->model.sensor_count == RELIEF_MAX_SENSORS)
        return REFUSE(error, "a mapper takes at most %d sensors", RELIEF_MAX_SENSORS);

    sensor *added = &map->sensors[d->model.sensor_count];
    *added = (sensor){.config = *config,
                      .model = {.index = d->model.sensor_count,
                                .is_camera = config->type == RELIEF_SENSOR_DEPTH,
                                .position = vector_from(config->mount),
                                .facing = rotation_from(config->mount + 3),
                                .mount_sigma = config->mount_sigma_deg * DEGREE,
                                .min_range = config->min_range,
                                .max_range = config->max_range,
                                .noise_constant = config->noise.constant,
                                .noise_quadratic = config->noise.quadratic,
                                .noise_angular = (float)(config->noise.angular_deg * DEGREE)}};
    TRY(added->model.is_camera ? prepare_camera(map, added, error) : prepare_lidar(map, &added->model, error));
    *index = d->model.sensor_count++;
    d->model.anchor = choose_anchor(map);
    return RELIEF_OK;
}

relief_status relief_map_reserve_points(relief_map *map, size_t points, relief_error *error) {
    if (points > RELIEF_MAX_POINTS)
        return REFUSE(error, "%zu points are too many: a scan may have %d", points, RELIEF_MAX_POINTS);
    if (points <= map->point_room) return RELIEF_OK;
    if (!reserve_samples(map, points) || !map->backend->calls->reserve_input(map->backend, points * PACKED_POINT_BYTES))
        return OUT_OF_MEMORY(error);
    map->point_room = points;
    return RELIEF_OK;
}

relief_status relief_map_mount(relief_map *map, int index, relief_mount_estimate *estimate, relief_error *error) {
    if (index < 0 || index >= map->data.model.sensor_count) return REFUSE(error, "there is no sensor %d", index);
    double states[MAX_STATES];
    TRY(relief_map_fetch(map, states, map->data.state.global->filter.estimate, sizeof states, error));
    const sensor_model *model = &map->sensors[index].model;
    vector correction = mount_correction(model, states);
    store_vector(model->position, estimate->mount);
    store_rotation(composed(small_rotation(correction), model->facing), estimate->mount + 3);
    store_vector(scaled(correction, 1 / DEGREE), estimate->rotation_deg);
    return RELIEF_OK;
}
