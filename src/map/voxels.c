/* Lists the window's occupied voxels. */
#include "map/kernels/occupancy/voxels.h"

#include <stdlib.h>

#include "map/memory.h"

typedef void voxel_visitor(const relief_voxel *voxel, void *context);

/* The host must be able to read the global state, the ground and the columns of `d`. */
static void visit_cells(const map_data *d, double resolution, voxel_visitor *visit, void *context) {
    const window *w = &d->state.window;
    export_source source = export_source_of(d, w, d->state.global->datum.offset);
    for (int y = 0; y < d->model.side; y++) {
        for (int x = 0; x < d->model.side; x++) {
            relief_voxel voxel = {.x = ((double)w->at[0] * TILE + x + 0.5) * resolution,
                                  .y = ((double)w->at[1] * TILE + y + 0.5) * resolution,
                                  .z = odometry_height(d, &source, layer_of(d, GROUND)[cell_index(d, x, y)], x, y),
                                  .ground = true};
            if (!isnan(voxel.z)) visit(&voxel, context);
            voxel.ground = false;
            const voxel_column *column = column_at(d, x, y);
            for (uint32_t left = column->solid; left; left &= left - 1) {
                voxel.z = odometry_height(d, &source, voxel_top(d, column, lowest_bit(left)), x, y);
                visit(&voxel, context);
            }
        }
    }
}

/* Gives a copy on the host, which the caller frees. It does nothing once `status` holds a failure. */
static void *download(relief_map *map, const void *from, size_t bytes, relief_status *status, relief_error *error) {
    if (*status != RELIEF_OK) return NULL;
    void *copy = malloc(bytes);
    *status = copy ? relief_map_copy(map, copy, from, bytes, error) : OUT_OF_MEMORY(error);
    return copy;
}

relief_status relief_map_voxels(relief_map *map, voxel_visitor *visit, void *context, relief_error *error) {
    const map_data *d = &map->data;
    if (!map->backend->is_device) {
        visit_cells(d, map->config.map.resolution, visit, context);
        return RELIEF_OK;
    }
    _Static_assert(GROUND == 0, "only the first layer is copied");
    size_t ground_bytes = d->model.layer_cells * sizeof(float);
    size_t column_bytes = sizeof(voxel_column) * d->model.side * d->model.side;
    relief_status status = RELIEF_OK;
    map_data copy = *d;
    copy.state.global = download(map, d->state.global, sizeof *d->state.global, &status, error);
    copy.state.window.cells = download(map, d->state.window.cells, ground_bytes, &status, error);
    copy.state.columns = download(map, d->state.columns, column_bytes, &status, error);
    if (status == RELIEF_OK) visit_cells(&copy, map->config.map.resolution, visit, context);
    free(copy.state.global);
    free(copy.state.window.cells);
    free(copy.state.columns);
    return status;
}
