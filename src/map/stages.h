/* A frame's way through the mapper, in order. Each back end turns this list into loops or launches.
 *
 *   STAGE(loop, phase, kernel, work, READS(...), WRITES(...))
 *   ONCE(phase, kernel, READS(...), WRITES(...))
 *
 * The loop runs the kernel wherever the function `work` says; kernels/all.h describes the loops. What runs ONCE has a
 * single thread. The phase is the name that the stage is timed under.
 *
 * READS and WRITES name layers from layers.h and buffers from buffers.h. A stage may also read what it writes, the
 * model, the frame's description and PLACEMENT. tests/map/test_stages.c holds each stage to that. */
#ifndef RELIEF_MAP_STAGES_H
#define RELIEF_MAP_STAGES_H

#include <stdbool.h>

/* The layers of a cell's Kalman filter. */
#define GROUND_FILTER GROUND, WEIGHT, MISFIT, RIVAL, RIVAL_WEIGHT

/* clang-format off */
#define PLACING(STAGE, ONCE)                                                                                           \
    STAGE(over_tiles, PLACE, release_tile, tiles_if_moved,                                                             \
          READS(GLOBAL_STATE), WRITES(EVERY_LAYER, TILES, VOXEL_COLUMNS, PATCHES))                                     \
    ONCE(PLACE, place_sensor,                                                                                          \
         READS(), WRITES(GLOBAL_STATE, PLACEMENT, COUNTERS, STATISTICS))                                               \
    ONCE(PLACE, plan_body_frame,                                                                                       \
         READS(), WRITES(BODY_STATES, BODY_SCRATCH, PLACEMENT))

#define REDUCING_DEPTH(STAGE)                                                                                          \
    STAGE(over_bands, REDUCE, reduce_blocks, spans_in_band,                                                            \
          READS(BODY_SCRATCH), WRITES(RANGE_IMAGE, SLOTS, SLOT_KEYS, SAMPLES, COUNTERS))                               \
    STAGE(over_bands, REDUCE, emit_sample, slots_in_band,                                                              \
          READS(), WRITES(SAMPLES, SLOTS, SLOT_KEYS, COUNTERS))                                                        \
    STAGE(over_unlinked, REDUCE, link_sample, slots_in_band,                                                           \
          READS(COUNTERS), WRITES(SAMPLES, SAMPLE_LISTS))                                                              \
    STAGE(over_items, REDUCE, note_camera_rays, camera_ray_spans,                                                      \
          READS(RANGE_IMAGE), WRITES(RAY_SLOPES))

#define REDUCING_CLOUD(STAGE)                                                                                          \
    STAGE(over_bands, REDUCE, clear_range_image, range_image_spans,                                                    \
          READS(), WRITES(RANGE_IMAGE))                                                                                \
    STAGE(over_bands, REDUCE, sample_points, point_spans,                                                              \
          READS(BODY_STATES),                                                                                          \
          WRITES(RANGE_IMAGE, RAY_SLOPES, SAMPLES, SAMPLE_LISTS, COUNTERS, STATISTICS, BODY_SCRATCH))                  \
    STAGE(over_bands, REDUCE, summarise_bearing, range_image_columns,                                                  \
          READS(), WRITES(RANGE_IMAGE, STATISTICS))                                                                    \
    STAGE(over_items, REDUCE, remember_beams, beam_words,                                                              \
          READS(), WRITES(GLOBAL_STATE, STATISTICS))

#define MAPPING(STAGE, ONCE)                                                                                           \
    STAGE(over_items, REDUCE, fill_body_bin, watched_bins,                                                             \
          READS(BODY_STATES, RANGE_IMAGE), WRITES(BODY_SCRATCH, BODY_PARENTS))                                         \
    STAGE(over_bands, REDUCE, segment_body_bin, checked_bins_in_band,                                                  \
          READS(GLOBAL_STATE, BODY_SCRATCH), WRITES(BODY_PARENTS))                                                     \
    STAGE(over_items, REDUCE, vote_body_bin, checked_bins,                                                             \
          READS(BODY_STATES, BODY_SCRATCH), WRITES(BODY_PARENTS))                                                      \
    STAGE(over_items, REDUCE, recognise_body_bin, watched_bins,                                                        \
          READS(BODY_PARENTS), WRITES(BODY_STATES, BODY_SCRATCH))                                                      \
    STAGE(over_cells, REDUCE, erase_body_trail, cells_near_trail,                                                      \
          READS(SURFACE, BODY_SCRATCH),                                                                                \
          WRITES(GROUND_FILTER, TOP, CEILING, FLOOR, TILES, VOXEL_COLUMNS, TILE_UPDATES))                              \
                                                                                                                       \
    STAGE(over_tiles, ALIGN, find_touched, tiles_in_view,                                                              \
          READS(SAMPLE_LISTS), WRITES(TILE_UPDATES))                                                                   \
    STAGE(over_cells, ALIGN, summarise_cell, touched_cells,                                                            \
          READS(TREAD_X, TREAD_Y, TILE_UPDATES, SAMPLES, SAMPLE_LISTS),                                                \
          WRITES(MEASURED_HEIGHT, MEASURED_SPREAD, MEASURED_COUNT))                                                    \
    STAGE(over_tiles, ALIGN, compare_tile, tiles_in_view,                                                              \
          READS(WEIGHT, SURFACE, VARIANCE, STEP, TILES, TILE_UPDATES, MEASURED_HEIGHT, MEASURED_SPREAD,                \
                MEASURED_COUNT, GROWTH),                                                                               \
          WRITES(RESIDUALS, STATISTICS))                                                                               \
    STAGE(over_items, ALIGN, fit_first_plane, residual_spans,                                                          \
          READS(RESIDUALS), WRITES(STATISTICS))                                                                        \
    STAGE(over_items, ALIGN, fit_second_plane, residual_spans,                                                         \
          READS(RESIDUALS), WRITES(STATISTICS))                                                                        \
    STAGE(over_items, ALIGN, fit_last_plane, residual_spans,                                                           \
          READS(RESIDUALS), WRITES(STATISTICS))                                                                        \
    ONCE(ALIGN, align_frame,                                                                                           \
         READS(STATISTICS), WRITES(GLOBAL_STATE, PLACEMENT, COUNTERS))                                                 \
    STAGE(over_tiles, ALIGN, settle_tile, active_tiles,                                                                \
          READS(GLOBAL_STATE), WRITES(EVERY_LAYER, TILES, VOXEL_COLUMNS, TILE_UPDATES))                                \
                                                                                                                       \
    STAGE(over_tiles, FUSE, count_disagreement, tiles_in_view,                                                         \
          READS(GROUND, WEIGHT, TILES, TILE_UPDATES, MEASURED_HEIGHT, MEASURED_SPREAD, MEASURED_COUNT, GROWTH),        \
          WRITES(STATISTICS))                                                                                          \
    ONCE(FUSE, learn_noise,                                                                                            \
         READS(STATISTICS), WRITES(GLOBAL_STATE, PLACEMENT))                                                           \
    STAGE(over_areas, FUSE, fuse_known_ground, is_touched,                                                             \
          READS(RIVAL_WEIGHT, EXPECTED, TREAD_X, TREAD_Y, TILE_UPDATES, MEASURED_HEIGHT, MEASURED_SPREAD),             \
          WRITES(GROUND, WEIGHT, MISFIT, MEASURED_COUNT))                                                              \
    STAGE(over_tiles, FUSE, find_tile_level, tiles_in_view,                                                            \
          READS(TOP, FLOOR, TREAD_X, TREAD_Y, TILES, SAMPLES, SAMPLE_LISTS, MEASURED_HEIGHT, MEASURED_SPREAD,          \
                MEASURED_COUNT),                                                                                       \
          WRITES(TILE_UPDATES))                                                                                        \
    STAGE(over_items, FUSE, find_nearest_surface, start_spokes,                                                        \
          READS(TILE_UPDATES), WRITES(STATISTICS))                                                                     \
    STAGE(over_items, FUSE, find_own_level, start_spokes,                                                              \
          READS(TILES), WRITES(STATISTICS))                                                                            \
    STAGE(over_items, FUSE, follow_spoke, all_spokes,                                                                  \
          READS(TILES, TILE_UPDATES, STATISTICS), WRITES(GROUND_REACHES))                                              \
    STAGE(over_tiles, FUSE, cast_vote, active_tiles,                                                                   \
          READS(GROUND_REACHES), WRITES(EVERY_LAYER, TILES, VOXEL_COLUMNS, TILE_UPDATES))                              \
    STAGE(over_tiles, FUSE, find_ground_prior, tiles_in_view,                                                          \
          READS(GROUND_REACHES), WRITES(TILE_UPDATES))                                                                 \
    STAGE(over_cells, FUSE, fuse_cell, slow_path_cells,                                                                \
          READS(BOUND, TOP, CEILING, SURFACE, TREAD_X, TREAD_Y, TILE_UPDATES, SAMPLES, SAMPLE_LISTS, MEASURED_HEIGHT), \
          WRITES(GROUND_FILTER, FLOOR, TILES, VOXEL_COLUMNS, MEASURED_COUNT, COUNTERS, STATISTICS))                    \
    STAGE(over_tiles, FUSE, assume_footprint, tiles_under_robot,                                                       \
          READS(SURFACE), WRITES(ASSUMED, TILE_UPDATES))                                                               \
                                                                                                                       \
    STAGE(over_cells, CLEAR, update_column, occupied_cells,                                                            \
          READS(SURFACE, EXPECTED, FLOOR, GLOBAL_STATE, SAMPLES, SAMPLE_LISTS, RANGE_IMAGE, STATISTICS),               \
          WRITES(GROUND_FILTER, TOP, CEILING, TILES, VOXEL_COLUMNS, TILE_UPDATES, COUNTERS))                           \
    STAGE(over_items, CLEAR, sweep_rays, bearing_spans,                                                                \
          READS(), WRITES(RAY_SLOPES))                                                                                 \
    STAGE(over_items, CLEAR, confirm_rays, all_rings,                                                                  \
          READS(), WRITES(RAY_SLOPES))                                                                                 \
    STAGE(over_items, CLEAR, limit_rays, bearing_groups,                                                               \
          READS(GROUND), WRITES(RAY_SLOPES))                                                                           \
    STAGE(over_tiles, CLEAR, find_swept_tile, tiles_in_view,                                                           \
          READS(TILES, RAY_SLOPES), WRITES(TILE_UPDATES))                                                              \
    STAGE(over_areas, CLEAR, bound_cell, is_swept,                                                                     \
          READS(GROUND, TILE_UPDATES, SAMPLE_LISTS, RAY_SLOPES), WRITES(BOUND, MEASURED_COUNT))                        \
    STAGE(over_tiles, CLEAR, find_cells_in_doubt, tiles_in_view,                                                       \
          READS(MEASURED_COUNT), WRITES(TILE_UPDATES))                                                                 \
    STAGE(over_cells, CLEAR, look_through_ground, cells_in_doubt,                                                      \
          READS(SURFACE, EXPECTED, TREAD_X, TREAD_Y, GLOBAL_STATE, TILES, RANGE_IMAGE, STATISTICS),                    \
          WRITES(GROUND_FILTER, BOUND, TILE_UPDATES, MEASURED_COUNT))                                                  \
    STAGE(over_tiles, CLEAR, find_overgrown_tile, tiles_in_view,                                                       \
          READS(TILES), WRITES(TILE_UPDATES, MEASURED_SPREAD))                                                         \
    STAGE(over_cells, CLEAR, trace_rays, cells_to_trace,                                                               \
          READS(GROUND, TOP, FLOOR, SOIL, TREAD_X, TREAD_Y, TILE_UPDATES, SAMPLES, SAMPLE_LISTS, STATISTICS),          \
          WRITES(MEASURED_SPREAD, MEASURED_COUNT))                                                                     \
    STAGE(over_cells, CLEAR, weigh_rays, overgrown_cells,                                                              \
          READS(TOP, GROWTH, TREAD_X, TREAD_Y, VOXEL_COLUMNS, TILE_UPDATES, SAMPLES, SAMPLE_LISTS, STATISTICS),        \
          WRITES(SOIL, GROWTH_RAYS, MEASURED_SPREAD, MEASURED_COUNT))                                                  \
    STAGE(over_cells, CLEAR, judge_growth, overgrown_cells,                                                            \
          READS(TOP, FLOOR, SURFACE, STEP, ROUGHNESS, SOIL, GROWTH_RAYS),                                              \
          WRITES(GROUND_FILTER, BOUND, GROWTH, TILES, VOXEL_COLUMNS, TILE_UPDATES))                                    \
    STAGE(over_cells, CLEAR, set_growth_apart, overgrown_cells,                                                        \
          READS(GROUND, SURFACE, GROWTH, TILES, VOXEL_COLUMNS), WRITES(TOP, CEILING, FLOOR, TILE_UPDATES))             \
    STAGE(over_items, CLEAR, clear_ray_table, ray_spans,                                                               \
          READS(), WRITES(RAY_SLOPES))                                                                                 \
    ONCE(CLEAR, learn_clutter,                                                                                         \
         READS(STATISTICS), WRITES(GLOBAL_STATE))                                                                      \
                                                                                                                       \
    STAGE(over_tiles, DERIVE, join_tile, tiles_if_remembered,                                                          \
          READS(SURFACE, GLOBAL_STATE),                                                                                \
          WRITES(GROUND, WEIGHT, BOUND, TOP, CEILING, FLOOR, SOIL, GROWTH_RAYS, TILES, VOXEL_COLUMNS, PATCHES,         \
                 TILE_UPDATES, STATISTICS))                                                                            \
    ONCE(DERIVE, close_loop,                                                                                           \
         READS(TILE_UPDATES, STATISTICS), WRITES(GLOBAL_STATE))                                                        \
    STAGE(over_tiles, DERIVE, spread_change, active_tiles,                                                             \
          READS(), WRITES(TILE_UPDATES))                                                                               \
    STAGE(over_areas, DERIVE, smooth_cell, is_near_change,                                                             \
          READS(GROUND, WEIGHT, MISFIT, BOUND, ROW_COUNTS, TREAD_X, TREAD_Y, TILE_UPDATES),                            \
          WRITES(SURFACE, VARIANCE, ASSUMED, SAMPLE_LISTS))                                                            \
    STAGE(over_areas, DERIVE, sum_row, is_near_change,                                                                 \
          READS(SURFACE, TILE_UPDATES), WRITES(ROW_COUNTS, ROW_HEIGHTS, ROW_MOMENTS))                                  \
    STAGE(over_areas, DERIVE, fit_slope, is_near_change,                                                               \
          READS(SURFACE, ROW_COUNTS, ROW_HEIGHTS, ROW_MOMENTS, TILE_UPDATES), WRITES(SLOPE_X, SLOPE_Y, EXPECTED))      \
    STAGE(over_areas, DERIVE, measure_step, is_near_change,                                                            \
          READS(WEIGHT, RIVAL, RIVAL_WEIGHT, TOP, GROWTH, SURFACE, SLOPE_X, SLOPE_Y, TILE_UPDATES),                    \
          WRITES(TREAD_X, TREAD_Y, STEP, ROUGHNESS))                                                                   \
    STAGE(over_areas, DERIVE, grade_cell, is_near_change,                                                              \
          READS(GROUND, BOUND, TOP, CEILING, FLOOR, SURFACE, VARIANCE, SLOPE_X, SLOPE_Y, TREAD_X, TREAD_Y, STEP,       \
                ROUGHNESS, GROWTH, TILE_UPDATES),                                                                      \
          WRITES(GRADE))                                                                                               \
    STAGE(over_cells, DERIVE, grade_stairs, cells_if_climbing,                                                         \
          READS(TOP, BOUND, SURFACE, GROWTH, SLOPE_X, SLOPE_Y, TREAD_X, TREAD_Y, TILE_UPDATES), WRITES(GRADE))         \
    STAGE(over_tiles, DERIVE, find_extremes, active_tiles,                                                             \
          READS(BOUND, SURFACE, TILE_UPDATES), WRITES(TILES))                                                          \
    STAGE(over_areas, DERIVE, mark_drop, may_hold_drop,                                                                \
          READS(BOUND, TOP, SURFACE, STEP, TILES, TILE_UPDATES), WRITES(GRADE))                                        \
    STAGE(over_tiles, DERIVE, finish_tile, active_tiles,                                                               \
          READS(GROUND, TOP, FLOOR, ROUGHNESS, GROWTH, GLOBAL_STATE), WRITES(GRADE, TILES, PATCHES, TILE_UPDATES))
/* clang-format on */

#define EVERY_STAGE(STAGE, ONCE) PLACING(STAGE, ONCE) REDUCING_DEPTH(STAGE) REDUCING_CLOUD(STAGE) MAPPING(STAGE, ONCE)

/* Stages are numbered from 0, in the order of EVERY_STAGE. */
#define COUNT_STAGE(...) +1 /* NOLINT(bugprone-macro-parentheses): each row adds one term to a sum. */
enum {
    FIRST_DEPTH_STAGE = PLACING(COUNT_STAGE, COUNT_STAGE),
    FIRST_CLOUD_STAGE = FIRST_DEPTH_STAGE REDUCING_DEPTH(COUNT_STAGE),
    FIRST_MAPPING_STAGE = FIRST_CLOUD_STAGE REDUCING_CLOUD(COUNT_STAGE),
    STAGE_COUNT = EVERY_STAGE(COUNT_STAGE, COUNT_STAGE)
};

static inline bool stage_applies(int stage, bool is_camera) {
    if (stage < FIRST_DEPTH_STAGE || stage >= FIRST_MAPPING_STAGE) return true;
    return is_camera == (stage < FIRST_CLOUD_STAGE);
}

#endif
