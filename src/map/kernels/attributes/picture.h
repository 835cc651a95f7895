/* From a picture to an attribute: each cell that the camera can see takes the pixel that it appears in. */
#ifndef RELIEF_KERNELS_ATTRIBUTES_PICTURE_H
#define RELIEF_KERNELS_ATTRIBUTES_PICTURE_H

#include "map/kernels/align/states.h"
#include "map/kernels/attributes/sight.h"
#include "map/kernels/reduce/range_image.h"

/* A picture weighs as many pixels as the cell covers, up to this. So near views outweigh far ones, and it takes several
 * pictures to overturn a class. */
enum { MAX_PICTURE_WEIGHT = 16 };

KERNEL int one_item(const attribute_job *job) {
    (void)job;
    return 1;
}

/* The pose gets the corrections that place_sensor gave the newest frame. */
KERNEL void place_camera(const attribute_job *job, int item) {
    (void)item;
    const picture_description *view = &job->picture;
    const double *states = job->map->state.global->filter.estimate;
    vector untilt = vector_of(states[LEAN + 1] - states[TILT + 1], states[TILT] - states[LEAN], 0);
    rotation attitude = composed(small_rotation(untilt), view->attitude);
    rotation mount = composed(small_rotation(mount_correction(&view->camera, states)), view->camera.facing);
    vector lever = rotated(attitude, view->camera.position);
    camera_placement *camera = job->scratch.camera;
    for (int k = 0; k < 3; k++)
        store_floats(rotated(composed(attitude, mount), unit_axis(k)), camera->axes[k]);
    camera->origin[0] = (float)(view->base.x + lever.x / job->map->model.resolution);
    camera->origin[1] = (float)(view->base.y + lever.y / job->map->model.resolution);
    camera->origin[2] =
        (float)(view->base.z + lever.z - offset_in(states) - states[sensor_state(view->camera.index, MOUNT_HEIGHT)]);
}

/* Takes a place in cells and a raw height, and gives metres in the camera's frame. */
KERNEL void to_camera(const attribute_job *job, float x, float y, float z, float seen[3]) {
    const camera_placement *camera = job->scratch.camera;
    float dx = (x - camera->origin[0]) * job->map->model.resolution;
    float dy = (y - camera->origin[1]) * job->map->model.resolution;
    float dz = z - camera->origin[2];
    UNROLLED for (int k = 0; k < 3; k++) {
        seen[k] = camera->axes[k][0] * dx + camera->axes[k][1] * dy + camera->axes[k][2] * dz;
    }
}

/* Whether a sphere in the camera's frame reaches into the frustum. */
KERNEL bool may_be_in_frustum(const picture_description *view, const float centre[3], float radius) {
    bool may_be = centre[2] + radius > 0 && centre[2] - radius < view->camera.max_range;
    for (int k = 0; k < 2; k++) {
        may_be &= centre[k] - view->ray_high[k] * centre[2] < radius * sqrtf(1 + squared(view->ray_high[k]));
        may_be &= view->ray_low[k] * centre[2] - centre[k] < radius * sqrtf(1 + squared(view->ray_low[k]));
    }
    return may_be;
}

KERNEL void measure_span(const attribute_job *job, int tile_x, int tile_y) {
    const map_data *d = job->map;
    /* Compilers vectorise the least and greatest of integers, and positive floats sort like their bits. */
    uint32_t opaque = 0;
    uint32_t lowest_cell = float_bits(INFINITY);
    uint32_t lowest_ceiling = float_bits(INFINITY);
    for (int y = tile_y * TILE; y < (tile_y + 1) * TILE; y++) {
        ACROSS_TILE for (int x = tile_x * TILE; x < (tile_x + 1) * TILE; x++) {
            cell_heights cell = heights_at(d, x, y);
            float floor = blend(cell.ground > 0, cell.ground, cell.top);
            float ceiling = layer_of(d, CEILING)[cell_index(d, x, y)];
            opaque = max_uint32(opaque, float_bits(max_float(opaque_height(cell), 0)));
            lowest_cell = min_uint32(lowest_cell, float_bits(blend(floor > 0, floor, INFINITY)));
            lowest_ceiling = min_uint32(lowest_ceiling, float_bits(blend(ceiling > 0, ceiling, INFINITY)));
        }
    }
    clear_span span = {float_from_bits(opaque), float_from_bits(lowest_ceiling) - THING_MARGIN, false};
    float lowest = float_from_bits(lowest_cell);
    if (lowest < INFINITY) {
        float half_height = 0.5f * (span.low + GROUND_TOLERANCE - lowest);
        float centre[3];
        to_camera(job, ((float)tile_x + 0.5f) * TILE, ((float)tile_y + 0.5f) * TILE, lowest + half_height, centre);
        float radius = sqrtf(0.5f * squared(TILE * d->model.resolution) + squared(half_height));
        span.is_in_view = may_be_in_frustum(&job->picture, centre, radius);
    }
    job->scratch.spans[tile_y * d->model.tiles + tile_x] = span;
}

KERNEL uint64_t cells_in_view(const attribute_job *job, int tile_x, int tile_y) {
    return job->scratch.spans[tile_y * job->map->model.tiles + tile_x].is_in_view ? UINT64_MAX : 0;
}

/* Gives NULL for a place outside the picture or the camera's range. */
KERNEL const uint8_t *pixel_showing(const picture_description *view, const float seen[3]) {
    const sensor_model *camera = &view->camera;
    if (!(seen[2] > camera->min_range && seen[2] <= camera->max_range)) return NULL;
    float inverse = 1 / seen[2];
    float ray_x = seen[0] * inverse;
    float ray_y = seen[1] * inverse;
    /* Far outside the picture, a distortion polynomial folds back into it. */
    if (!(ray_x * ray_x + ray_y * ray_y <= camera->widest_ray)) return NULL;
    float u;
    float v;
    distort(camera->distortion, ray_x, ray_y, &u, &v);
    float column = camera->fx * u + camera->cx + 0.5f;
    float row = camera->fy * v + camera->cy + 0.5f;
    if (!(column >= 0 && column < (float)camera->width && row >= 0 && row < (float)camera->height)) return NULL;
    const relief_picture *picture = &view->picture;
    return (const uint8_t *)picture->pixels + (size_t)(int)row * picture->row_bytes +
           (size_t)(int)column * picture->pixel_bytes;
}

/* The pixels that a cell covers. Level ground is foreshortened by the camera's height over its distance. */
KERNEL int weight_of_view(const attribute_job *job, float depth, float drop, attribute_level level) {
    const sensor_model *camera = &job->picture.camera;
    float pixels = camera->fx * camera->fy * squared(job->map->model.resolution / depth);
    if (level == ON_GROUND) pixels *= min_float(fabsf(drop) / depth, 1);
    return (int)clamp_float(pixels, 1, MAX_PICTURE_WEIGHT);
}

/* A thing is painted by its top if the camera is above that, and otherwise by its middle. */
KERNEL float painted_height(const attribute_job *job, cell_heights cell, int x, int y) {
    if (cell.ground > cell.top) return cell.cover;
    if (cell.top + THING_MARGIN < job->scratch.camera->origin[2]) return cell.top;
    float foot = cell.ground > 0 ? cell.ground : layer_of(job->map, FLOOR)[cell_index(job->map, x, y)];
    return foot > 0 ? 0.5f * (min_float(foot, cell.top) + cell.top) : cell.top;
}

KERNEL void paint_cell(const attribute_job *job, int tile_x, int tile_y, int place) {
    const map_data *d = job->map;
    const picture_description *view = &job->picture;
    int x = tile_x * TILE + (place & (TILE - 1));
    int y = tile_y * TILE + tile_of(place);
    cell_heights cell = heights_at(d, x, y);
    if (max_float(cell.ground, cell.top) < 0) return;
    float z = painted_height(job, cell, x, y);
    float seen[3];
    to_camera(job, (float)x + 0.5f, (float)y + 0.5f, z, seen);
    const uint8_t *pixel = pixel_showing(view, seen);
    /* Assumed ground lies under the robot. */
    if (!pixel || layer_of(d, ASSUMED)[cell_index(d, x, y)] > 0) return;

    /* The rest of a thing's own top must not hide it, so its ray starts above their margin. */
    attribute_level level = cell.ground > cell.top ? ON_GROUND : ON_THING;
    float lift = level == ON_THING ? THING_MARGIN + GROUND_TOLERANCE : 0;
    if (is_behind_body(&d->model.robot, &view->camera, seen) || !is_in_sight(job, x, y, z + lift)) return;

    int ring = ring_tile(job, tile_x, tile_y);
    int attribute = view->picture.attribute;
    int weight = weight_of_view(job, seen[2], job->scratch.camera->origin[2] - z, level);
    add_record(job, ring, attribute, level, place,
               record_of_value(job->state.models[attribute], pixel, view->picture.format, weight));
    mark_filled(job, ring, level, place);
}

#endif
