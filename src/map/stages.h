/* A frame's way through the mapper, in order. Each back end turns this list into loops or launches.
 *
 *   ONCE(phase, kernel)             one thread
 *   ITEMS(phase, kernel, count)     every item from 0 up to count(frame)
 *   TILES(phase, kernel, box)       every tile of box(frame)
 *   CELLS(phase, kernel, mask)      the cells in view that mask(frame, tile) names
 *   AREAS(phase, kernel, is_chosen) every cell of the tiles that is_chosen(frame, tile); these kernels do not branch
 */
#ifndef RELIEF_MAP_STAGES_H
#define RELIEF_MAP_STAGES_H

#define PLACING(ONCE, ITEMS, TILES, CELLS, AREAS)                                                                      \
    TILES(PLACE, release_tile, tiles_if_moved)                                                                         \
    ONCE(PLACE, place_sensor)

#define REDUCING_DEPTH(ONCE, ITEMS, TILES, CELLS, AREAS)                                                               \
    ITEMS(REDUCE, narrow_pixels, float_pixel_spans)                                                                    \
    ITEMS(REDUCE, reduce_blocks, block_spans)                                                                          \
    ITEMS(REDUCE, emit_sample, slots_in_use)

#define REDUCING_CLOUD(ONCE, ITEMS, TILES, CELLS, AREAS)                                                               \
    ITEMS(REDUCE, wipe_sight, sight_spans)                                                                             \
    ITEMS(REDUCE, sample_points, point_spans)                                                                          \
    ITEMS(REDUCE, note_coverage, sight_rows)

#define MAPPING(ONCE, ITEMS, TILES, CELLS, AREAS)                                                                      \
    TILES(ALIGN, compare_tile, tiles_in_view)                                                                          \
    ONCE(ALIGN, align_frame)                                                                                           \
    TILES(ALIGN, settle_tile, tiles_at_work)                                                                           \
                                                                                                                       \
    TILES(FUSE, cast_vote, tiles_at_work)                                                                              \
    TILES(FUSE, guide_tile, tiles_in_view)                                                                             \
    CELLS(FUSE, fuse_cell, touched_cells)                                                                              \
    TILES(FUSE, assume_footprint, tiles_under_robot)                                                                   \
                                                                                                                       \
    CELLS(CLEAR, clear_column, occupied_cells)                                                                         \
    ITEMS(CLEAR, sweep_rays, bearing_spans)                                                                            \
    TILES(CLEAR, find_swept_tile, tiles_in_view)                                                                       \
    AREAS(CLEAR, bound_cell, is_swept)                                                                                 \
    ITEMS(CLEAR, wipe_rays, ray_spans)                                                                                 \
                                                                                                                       \
    TILES(DERIVE, spread_change, tiles_at_work)                                                                        \
    AREAS(DERIVE, smooth_cell, is_near_change)                                                                         \
    AREAS(DERIVE, sum_row, is_near_change)                                                                             \
    AREAS(DERIVE, fit_slope, is_near_change)                                                                           \
    AREAS(DERIVE, measure_relief, is_near_change)                                                                      \
    AREAS(DERIVE, grade_cell, is_near_change)                                                                          \
    TILES(DERIVE, finish_tile, tiles_at_work)

#define EVERY_STAGE(...) PLACING(__VA_ARGS__) REDUCING_DEPTH(__VA_ARGS__) REDUCING_CLOUD(__VA_ARGS__) MAPPING(__VA_ARGS__)
#define DEPTH_FRAME(STAGE) PLACING(STAGE, STAGE, STAGE, STAGE, STAGE) REDUCING_DEPTH(STAGE, STAGE, STAGE, STAGE, STAGE) MAPPING(STAGE, STAGE, STAGE, STAGE, STAGE)
#define CLOUD_FRAME(STAGE) PLACING(STAGE, STAGE, STAGE, STAGE, STAGE) REDUCING_CLOUD(STAGE, STAGE, STAGE, STAGE, STAGE) MAPPING(STAGE, STAGE, STAGE, STAGE, STAGE)

#endif
