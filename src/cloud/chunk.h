/* A cloud is gridded in square chunks. Each has an apron of its neighbours' points that is wider than anything which
 * decides a cell, so no seam shows. */
#ifndef RELIEF_CLOUD_CHUNK_H
#define RELIEF_CLOUD_CHUNK_H

#include <relief/gridder.h>

#include "map/kernels/occupancy/voxels.h"
#define obstacle_height(d) (0.75f * (d)->model.limits.step)
#define STANDING_GAP 0.45f
static inline uint32_t lowest_stack(uint32_t v) {
    uint32_t b = v | v << 1 | v << 2;
    return v & b & ~(b + (b & (0 - b)));
}
#include "map/kernels/revisit/slide.h"
#include "survey/survey.h"

enum { CHUNK_SIDE = 512, APRON = 64, CHUNK_CORE = CHUNK_SIDE - 2 * APRON };
enum { FILL_REACH = 2 };

static inline bool is_in_core(int column, int row, int margin) {
    return min_int(column, row) >= APRON - margin && max_int(column, row) < APRON + CHUNK_CORE + margin;
}

typedef struct chunk_point {
    double z;
    uint16_t column, row;
    uint8_t x, y; /* within the cell, in 256ths */
    uint8_t kind, unused;
} chunk_point;

/* In the scratch file a chunk's points lie in runs. This comes before each, and leads to the one before that. */
typedef struct point_run {
    uint64_t offset, count; /* of the points; a count of 0 is the end */
} point_run;

typedef struct chunk {
    point_run last;
    uint32_t newest; /* in the batch, plus one */
    uint64_t points;
    int64_t total_height; /* in whole metres */
    double lowest;
    tile_box box;
    bool has_core; /* some point is its own, or near enough to fill a cell that is */
} chunk;

typedef struct chunk_cell {
    float floor, lowest; /* raw; what lies under the floor is a reflection */
    float least;         /* height over the ground, along its slope */
    uint32_t voxels;
    height_sum sum;
    bool is_sure; /* some of its points are known to be ground */
} chunk_cell;

/* What the chunks are worked in, one after another. */
typedef struct chunk_bench {
    relief_survey *survey;
    const scratch_file *file;
    chunk_point points[4096];
    uint64_t *dropped;
    backend *cpu;
    map_data data;
    global_state state;
    sensor_placement placement;
    frame_counters counters;
    float *strip, *sheets[4];
    bool has_points[CHUNK_SIDE / TILE][CHUNK_SIDE / TILE];
    chunk_cell *all_cells, *cells; /* the latter and the sheets are indexed like the planes */
    double base;                   /* the height whose raw height is 0 */
} chunk_bench;

relief_status relief_chunk_bench_create(chunk_bench *bench, relief_error *error);
void relief_chunk_bench_destroy(chunk_bench *bench);
relief_status relief_grid_chunk(chunk_bench *bench, const chunk *c, const int64_t at[2], relief_error *error);

/* ground_filter.c: these work on the cells' lowest points. */

/* Gives a floor to each cell that lies far under those around it. False if there is none. */
bool relief_chunk_find_pits(chunk_bench *bench, tile_box box);

/* Writes GROUND and WEIGHT where the lowest point is ground, and not the top of something. */
void relief_chunk_choose_ground(chunk_bench *bench, tile_box box);

#define FOR_CELLS_IN(box, d, cell)                                                                                     \
    for (int row_ = (box).y0 * TILE; row_ < (box).y1 * TILE; row_++)                                                   \
        for (int cell = cell_index(d, (box).x0 * TILE, row_), end_ = cell_index(d, (box).x1 * TILE, row_);             \
             cell < end_; cell++)

#define POINT_WEIGHT (1 / (0.02f * 0.02f))

#endif
