/* The stages of each of the attributes' tasks, in order. Each back end turns this list into loops or launches.
 * They keep the rules of the mapper's own stages, and a mapper without attributes runs none of them.
 *
 *   ITEMS(task, kernel, count)   runs kernel(job, item) for each number under count(job).
 *   TILES(task, kernel)          runs kernel(job, tile_x, tile_y) for each tile in the job's box.
 *   CELLS(task, kernel, mask)    runs kernel(job, tile_x, tile_y, place) for the cells that mask(job, tile_x, tile_y)
 *                                chooses in each of those tiles. */
#ifndef RELIEF_KERNELS_ATTRIBUTES_STAGES_H
#define RELIEF_KERNELS_ATTRIBUTES_STAGES_H

#include "map/kernels/attributes/fill.h"
#include "map/kernels/attributes/picture.h"
#include "map/kernels/attributes/points.h"

/* clang-format off */
#define ATTRIBUTE_STAGES(ITEMS, TILES, CELLS)                                                                          \
    TILES(FOLLOW_FRAME, release_records)                                                                               \
    TILES(FOLLOW_FRAME, settle_records)                                                                                \
    ITEMS(ADD_POINTS, link_points, spans_of_scan)                                                                      \
    CELLS(ADD_POINTS, fuse_points, cells_with_points)                                                                  \
    CELLS(ADD_POINTS, fill_records, filled_cells_near_points)                                                          \
    ITEMS(ADD_PICTURE, place_camera, one_item)                                                                         \
    TILES(ADD_PICTURE, measure_span)                                                                                   \
    CELLS(ADD_PICTURE, paint_cell, cells_in_view)                                                                      \
    CELLS(READ_ATTRIBUTE, read_attribute, every_cell)                                                                  \
    CELLS(RAISE_COSTS, raise_cell_cost, cells_with_records)                                                            \
    TILES(READ_TILES, read_records)
/* clang-format on */

/* A frame's report counts the time of these with its last phase. */
PORTABLE bool is_part_of_frame(attribute_task task) { return task == FOLLOW_FRAME || task == ADD_POINTS; }

#endif
