/* Creating and destroying a mapper. */
#include <stdlib.h>

#include "map/mapper.h"

#define STENCIL_CELL 0.1 /* metres; finer maps spread their wider stencils to keep to this scale */

map_data relief_map_data_for(const relief_map_config *config) {
    const relief_robot *robot = &config->robot;
    int tiles = (int)ceil(config->map.size / config->map.resolution / TILE - 1e-6);
    return (map_data){
        .model = {
            .side = tiles * TILE,
            .tiles = tiles,
            .spacing = clamp_int((int)(STENCIL_CELL / config->map.resolution + 1e-6), 1, 4),
            .resolution = (float)config->map.resolution,
            .voxel_height = max_float(0.1f, 2 * robot->height / COLUMN_VOXELS),
            .limits = {robot->height, robot->max_step, (float)tan(robot->max_slope_deg * DEGREE), robot->max_roughness},
            .robot = *robot,
            .threaded = config->compute.threads > 1,
        }};
}

relief_status relief_map_create(const relief_map_config *config, relief_map **map, relief_error *error) {
    *map = NULL;
    TRY(relief_map_check_config(config, error));
    backend *opened;
    TRY((config->compute.backend == RELIEF_BACKEND_CUDA ? relief_cuda_open : relief_cpu_open)(config, &opened, error));
    relief_map *made = calloc(1, sizeof *made);
    if (!made) {
        opened->calls->destroy(opened);
        return OUT_OF_MEMORY(error);
    }
    made->config = *config, made->backend = opened, made->data = relief_map_data_for(config);

    map_data *d = &made->data;
    if (!relief_map_reserve(made, &d->scratch.placement, sizeof *d->scratch.placement, WORKING_MEMORY) ||
        !relief_map_reserve(made, &d->scratch.counters, sizeof *d->scratch.counters, WORKING_MEMORY) ||
        !relief_map_reserve(made, &d->state.global, sizeof *d->state.global, WORKING_MEMORY) ||
        !relief_map_reserve(made, &d->scratch.ray_slopes, sizeof(uint32_t[RAY_RINGS][RAY_BEARINGS]), WORKING_MEMORY) ||
        !relief_window_create(made) || !relief_layers_create(made)) {
        relief_map_destroy(made);
        return OUT_OF_MEMORY(error);
    }
    *map = made;
    return RELIEF_OK;
}

void relief_map_destroy(relief_map *map) {
    if (!map) return;
    relief_map_release_all(map);
    map->backend->calls->destroy(map->backend);
    free(map);
}
