/* A frame's way through the mapper, in order. Each back end turns this list into loops or launches.
 *
 * A stage gives its domain, the phase that it is timed under, its kernel, and a function that says where it has work.
 *   ONCE    one thread
 *   ITEMS   every item up to count(frame)
 *   BANDED  every item up to count(frame, band), in each band of an image; bands share no memory, and a scan is one
 * band LOOSE   every loose sample up to count(frame, band) TILES   every tile of box(frame) CELLS   the cells that
 * mask(frame, tile) names AREAS   every cell of the tiles that is_chosen(frame, tile); these kernels do not branch
 */
#ifndef RELIEF_MAP_STAGES_H
#define RELIEF_MAP_STAGES_H

#define PLACING(STAGE)                                                                                                 \
    STAGE(TILES, PLACE, release_tile, tiles_if_moved)                                                                  \
    STAGE(ONCE, PLACE, place_sensor, _)

#define REDUCING_DEPTH(STAGE)                                                                                          \
    STAGE(BANDED, REDUCE, reduce_blocks, spans_in_band)                                                                \
    STAGE(BANDED, REDUCE, emit_sample, slots_in_band)                                                                  \
    STAGE(LOOSE, REDUCE, link_sample, slots_in_band)

#define REDUCING_CLOUD(STAGE)                                                                                          \
    STAGE(BANDED, REDUCE, wipe_sight, sight_spans)                                                                     \
    STAGE(BANDED, REDUCE, sample_points, point_spans)                                                                  \
    STAGE(BANDED, REDUCE, note_coverage, sight_rows)

#define MAPPING(STAGE)                                                                                                 \
    STAGE(TILES, ALIGN, find_touched, tiles_in_view)                                                                   \
    STAGE(CELLS, ALIGN, summarise_cell, touched_cells)                                                                 \
    STAGE(TILES, ALIGN, compare_tile, tiles_in_view)                                                                   \
    STAGE(ONCE, ALIGN, align_frame, _)                                                                                 \
    STAGE(TILES, ALIGN, settle_tile, tiles_at_work)                                                                    \
                                                                                                                       \
    STAGE(TILES, FUSE, cast_vote, tiles_at_work)                                                                       \
    STAGE(AREAS, FUSE, fuse_plain_cell, is_touched)                                                                    \
    STAGE(TILES, FUSE, guide_tile, tiles_in_view)                                                                      \
    STAGE(CELLS, FUSE, fuse_cell, unusual_cells)                                                                       \
    STAGE(CELLS, FUSE, cast_plain_ray, plain_cells_in_turn)                                                            \
    STAGE(TILES, FUSE, assume_footprint, tiles_under_robot)                                                            \
                                                                                                                       \
    STAGE(CELLS, CLEAR, clear_column, occupied_cells)                                                                  \
    STAGE(ITEMS, CLEAR, sweep_rays, bearing_spans)                                                                     \
    STAGE(TILES, CLEAR, find_swept_tile, tiles_in_view)                                                                \
    STAGE(AREAS, CLEAR, bound_cell, is_swept)                                                                          \
    STAGE(ITEMS, CLEAR, wipe_rays, ray_spans)                                                                          \
                                                                                                                       \
    STAGE(TILES, DERIVE, spread_change, tiles_at_work)                                                                 \
    STAGE(AREAS, DERIVE, smooth_cell, is_near_change)                                                                  \
    STAGE(AREAS, DERIVE, sum_row, is_near_change)                                                                      \
    STAGE(AREAS, DERIVE, fit_slope, is_near_change)                                                                    \
    STAGE(AREAS, DERIVE, measure_relief, is_near_change)                                                               \
    STAGE(AREAS, DERIVE, grade_cell, is_near_change)                                                                   \
    STAGE(TILES, DERIVE, find_extremes, tiles_at_work)                                                                 \
    STAGE(AREAS, DERIVE, mark_drop, may_hold_drop)                                                                     \
    STAGE(TILES, DERIVE, finish_tile, tiles_at_work)

#define DEPTH_FRAME(STAGE) PLACING(STAGE) REDUCING_DEPTH(STAGE) MAPPING(STAGE)
#define CLOUD_FRAME(STAGE) PLACING(STAGE) REDUCING_CLOUD(STAGE) MAPPING(STAGE)
#define EVERY_STAGE(STAGE) PLACING(STAGE) REDUCING_DEPTH(STAGE) REDUCING_CLOUD(STAGE) MAPPING(STAGE)

#endif
