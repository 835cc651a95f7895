/* Lists the window's occupied voxels. */
#include "map/kernels/voxels.h"

#include <stdlib.h>

#include "map/mapper.h"

typedef void voxel_visitor(const relief_voxel *voxel, void *context);

/* `f` is a copy of the mapper's frame, whose state, ground and columns lie on the host. */
static void visit_cells(const frame *f, double resolution, voxel_visitor *visit, void *context) {
    export_source source = export_source_of(f, &f->window, f->state->datum.offset);
    for (int y = 0; y < f->side; y++)
        for (int x = 0; x < f->side; x++) {
            relief_voxel voxel = {.x = ((double)f->window.at[0] * TILE + x + 0.5) * resolution,
                                  .y = ((double)f->window.at[1] * TILE + y + 0.5) * resolution,
                                  .z = odometry_height(f, &source, plane(f, GROUND)[cell_index(f, x, y)], x, y),
                                  .ground = true};
            if (!isnan(voxel.z)) visit(&voxel, context);
            voxel.ground = false;
            const voxel_column *c = column_at(f, x, y);
            for (uint32_t left = c->solid; left; left &= left - 1) {
                voxel.z = odometry_height(f, &source, voxel_level(f, c, lowest_bit(left)), x, y);
                visit(&voxel, context);
            }
        }
}

relief_status relief_map_voxels(relief_map *map, voxel_visitor *visit, void *context, relief_error *error) {
    const frame *f = &map->frame;
    if (!map->backend->is_device) {
        visit_cells(f, map->config.map.resolution, visit, context);
        return RELIEF_OK;
    }
    _Static_assert(GROUND == 0, "only the first plane is copied");
    size_t ground_bytes = f->plane_cells * sizeof(float), column_bytes = sizeof(voxel_column) * f->side * f->side;
    frame copy = *f;
    copy.state = malloc(sizeof *f->state), copy.window.cells = malloc(ground_bytes),
    copy.column_ring = malloc(column_bytes);
    relief_status status = copy.state && copy.window.cells && copy.column_ring ? RELIEF_OK : OUT_OF_MEMORY(error);
    if (status == RELIEF_OK) {
        map->backend->calls->copy(map->backend, copy.state, f->state, sizeof *f->state);
        map->backend->calls->copy(map->backend, copy.window.cells, f->window.cells, ground_bytes);
        status = relief_map_fetch(map, copy.column_ring, f->column_ring, column_bytes, error);
    }
    if (status == RELIEF_OK) visit_cells(&copy, map->config.map.resolution, visit, context);
    free(copy.state), free(copy.window.cells), free(copy.column_ring);
    return status;
}
