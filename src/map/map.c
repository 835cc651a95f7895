/* Creating and destroying a mapper. */
#include <stdlib.h>

#include "map/attributes.h"
#include "map/buffers.h"
#include "map/memory.h"
#include "map/output.h"
#include "map/window.h"

static relief_status open_backend(const relief_map_config *config, backend **opened, relief_error *error) {
    if (config->compute.backend == RELIEF_BACKEND_CUDA) return relief_cuda_open(config, opened, error);
    return relief_cpu_open(config, opened, error);
}

relief_status relief_map_create(const relief_map_config *config, relief_map **map, relief_error *error) {
    *map = NULL;
    TRY(relief_map_check_config(config, error));
    backend *opened;
    TRY(open_backend(config, &opened, error));
    relief_map *made = calloc(1, sizeof *made);
    if (!made) {
        opened->calls->destroy(opened);
        return OUT_OF_MEMORY(error);
    }
    made->config = *config;
    made->backend = opened;
    made->data.model = relief_map_model(config);
    if (!relief_window_create(made) || !relief_map_create_buffers(made) || !relief_outputs_create(made) ||
        !relief_attributes_create(made)) {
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
    free(map->attributes);
    free(map);
}
