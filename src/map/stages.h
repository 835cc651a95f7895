/* A frame's way through the mapper, in order. Each back end turns this list into loops or launches.
 * A STAGE names its loop, the phase that it is timed under, its kernel, and a function that says where it has work.
 * What runs ONCE has a single thread. */
#ifndef RELIEF_MAP_STAGES_H
#define RELIEF_MAP_STAGES_H

#define PLACING(STAGE, ONCE)                                                                                           \
    STAGE(over_tiles, PLACE, release_tile, tiles_if_moved)                                                             \
    ONCE(PLACE, place_sensor)

#define REDUCING_DEPTH(STAGE)                                                                                          \
    STAGE(over_bands, REDUCE, reduce_blocks, spans_in_band)                                                            \
    STAGE(over_bands, REDUCE, emit_sample, slots_in_band)                                                              \
    STAGE(over_loose, REDUCE, link_sample, slots_in_band)                                                              \
    STAGE(over_items, REDUCE, note_camera_rays, camera_ray_spans)

#define REDUCING_CLOUD(STAGE)                                                                                          \
    STAGE(over_bands, REDUCE, clear_range_image, range_image_spans)                                                    \
    STAGE(over_bands, REDUCE, sample_points, point_spans)                                                              \
    STAGE(over_bands, REDUCE, summarise_bearing, range_image_columns)                                                  \
    STAGE(over_items, REDUCE, remember_beams, beam_words)

#define DERIVING(STAGE, measuring)                                                                                     \
    STAGE(over_tiles, DERIVE, spread_change, active_tiles)                                                             \
    STAGE(over_areas, DERIVE, smooth_cell, is_near_change)                                                             \
    STAGE(over_areas, DERIVE, sum_row, is_near_change)                                                                 \
    STAGE(over_areas, DERIVE, fit_slope, is_near_change)                                                               \
    STAGE(over_areas, DERIVE, measuring, is_near_change)                                                               \
    STAGE(over_areas, DERIVE, grade_cell, is_near_change)                                                              \
    STAGE(over_tiles, DERIVE, find_extremes, active_tiles)                                                             \
    STAGE(over_areas, DERIVE, mark_drop, may_hold_drop)                                                                \
    STAGE(over_tiles, DERIVE, finish_tile, active_tiles)

#define MAPPING(STAGE, ONCE)                                                                                           \
    STAGE(over_tiles, ALIGN, find_touched, tiles_in_view)                                                              \
    STAGE(over_cells, ALIGN, summarise_cell, touched_cells)                                                            \
    STAGE(over_tiles, ALIGN, compare_tile, tiles_in_view)                                                              \
    STAGE(over_items, ALIGN, fit_first_plane, residual_spans) \
    STAGE(over_items, ALIGN, fit_second_plane, residual_spans) \
    STAGE(over_items, ALIGN, fit_last_plane, residual_spans) \
    ONCE(ALIGN, align_frame)                                                                                           \
    STAGE(over_tiles, ALIGN, settle_tile, active_tiles)                                                                \
                                                                                                                       \
    STAGE(over_tiles, FUSE, count_disagreement, tiles_in_view)                                                         \
    ONCE(FUSE, learn_noise)                                                                                            \
    STAGE(over_areas, FUSE, fuse_known_ground, is_touched)                                                             \
    STAGE(over_tiles, FUSE, find_tile_level, tiles_in_view)                                                            \
    STAGE(over_items, FUSE, find_nearest_surface, start_spokes)                                                        \
    ONCE(FUSE, find_own_level)                                                                                         \
    STAGE(over_items, FUSE, follow_spoke, all_spokes)                                                                  \
    STAGE(over_tiles, FUSE, cast_vote, active_tiles)                                                                   \
    STAGE(over_tiles, FUSE, find_ground_prior, tiles_in_view)                                                          \
    STAGE(over_cells, FUSE, fuse_cell, slow_path_cells)                                                                \
    STAGE(over_tiles, FUSE, assume_footprint, tiles_under_robot)                                                       \
    STAGE(over_cells, CLEAR, update_column, occupied_cells)                                                            \
    STAGE(over_items, CLEAR, sweep_rays, bearing_spans)                                                                \
    STAGE(over_items, CLEAR, limit_rays, all_bearings)                                                                 \
    STAGE(over_cells, CLEAR, look_through_ground, cells_in_doubt)                                                      \
    STAGE(over_tiles, CLEAR, find_swept_tile, tiles_in_view)                                                           \
    STAGE(over_areas, CLEAR, bound_cell, is_swept)                                                                     \
    STAGE(over_items, CLEAR, clear_ray_table, ray_spans)                                                               \
                                                                                                                       \
    STAGE(over_tiles, DERIVE, join_tile, tiles_if_remembered)                                                          \
    ONCE(DERIVE, close_loop)                                                                                           \
    DERIVING(STAGE, measure_step)

#define EVERY_STAGE(STAGE, ONCE) PLACING(STAGE, ONCE) REDUCING_DEPTH(STAGE) REDUCING_CLOUD(STAGE) MAPPING(STAGE, ONCE)

#endif
