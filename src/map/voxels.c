/* Lists the window's occupied voxels. */
#include "map/kernels/occupancy/voxels.h"

#include <stdlib.h>

#include "map/mapper.h"

typedef void voxel_visitor(const relief_voxel *voxel, void *context);

/* `f` is a copy of the mapper's frame, whose state, ground and columns lie on the host. */
static void visit_cells(const map_data *d, double resolution, voxel_visitor *visit, void *context) {
    export_source source = export_source_of(d, &d->state.window, d->state.global->datum.offset);
    for (int y = 0; y < d->model.side; y++)
        for (int x = 0; x < d->model.side; x++) {
            relief_voxel voxel = {.x = ((double)d->state.window.at[0] * TILE + x + 0.5) * resolution,
                                  .y = ((double)d->state.window.at[1] * TILE + y + 0.5) * resolution,
                                  .z = odometry_height(d, &source, layer_of(d, GROUND)[cell_index(d, x, y)], x, y),
                                  .ground = true};
            if (!isnan(voxel.z)) visit(&voxel, context);
            voxel.ground = false;
            const voxel_column *c = column_at(d, x, y);
            for (uint32_t left = c->solid; left; left &= left - 1) {
                voxel.z = odometry_height(d, &source, voxel_level(d, c, lowest_bit(left)), x, y);
                visit(&voxel, context);
            }
        }
}

relief_status relief_map_voxels(relief_map *map, voxel_visitor *visit, void *context, relief_error *error) {
    const map_data *d = &map->data;
    if (!map->backend->is_device) {
        visit_cells(d, map->config.map.resolution, visit, context);
        return RELIEF_OK;
    }
    _Static_assert(GROUND == 0, "only the first plane is copied");
    size_t ground_bytes = d->model.layer_cells * sizeof(float),
           column_bytes = sizeof(voxel_column) * d->model.side * d->model.side;
    map_data copy = *d;
    copy.state.global = malloc(sizeof *d->state.global), copy.state.window.cells = malloc(ground_bytes),
    copy.state.columns = malloc(column_bytes);
    relief_status status =
        copy.state.global && copy.state.window.cells && copy.state.columns ? RELIEF_OK : OUT_OF_MEMORY(error);
    if (status == RELIEF_OK) {
        map->backend->calls->copy(map->backend, copy.state.global, d->state.global, sizeof *d->state.global);
        map->backend->calls->copy(map->backend, copy.state.window.cells, d->state.window.cells, ground_bytes);
        status = relief_map_fetch(map, copy.state.columns, d->state.columns, column_bytes, error);
    }
    if (status == RELIEF_OK) visit_cells(&copy, map->config.map.resolution, visit, context);
    free(copy.state.global), free(copy.state.window.cells), free(copy.state.columns);
    return status;
}
