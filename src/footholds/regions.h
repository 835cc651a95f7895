/* Splits the cells into planar regions, by region growing. */
#ifndef RELIEF_FOOTHOLDS_REGIONS_H
#define RELIEF_FOOTHOLDS_REGIONS_H

#include "footholds/cells.h"
#include "footholds/plane_fit.h"

typedef struct planar_region {
    cell_plane plane;
    double centre[2]; /* cells */
    double roughness; /* metres */
    int cell_count;
} planar_region;

/* Labels the cells, and fills `regions` with a planar_region for each label from 1 up. A region's cells are joined by
 * their sides, and each lies within the tolerance of its plane. */
relief_status relief_grow_regions(foothold_cells *cells, const relief_footholds_config *config, buffer *regions,
                                  relief_error *error);

#endif
