/* The memory that chunks are worked in, one after another.
 * It holds a mapper's layers, so that src/terrain grades them and the mapper's export hands them to the survey. */
#ifndef RELIEF_CLOUD_WORKSPACE_H
#define RELIEF_CLOUD_WORKSPACE_H

#include "cloud/chunk.h"
#include "cloud/thresholds.h"
#include "survey/survey.h"

#define POINT_WEIGHT (1 / (CLOUD_POINT_SIGMA * CLOUD_POINT_SIGMA))

typedef struct chunk_cell {
    float floor;        /* A raw height. Points under it are reflections. */
    float lowest;       /* The raw height of the lowest point that may be ground. */
    float least_height; /* The least height of such a point over the ground's tangent plane. */
    int64_t
        height_sum; /* The ground points' heights over the least, as integers, so that their order does not matter. */
    uint32_t height_count;
    bool is_classified; /* The file says that some of its points are ground. */
    bool has_things;    /* Its voxel column is not empty. */
} chunk_cell;

enum { FILTER_ARRAYS = 4, READ_POINTS = 4096 };

typedef struct workspace {
    relief_survey *survey;
    const scratch_file *file;
    uint64_t *dropped; /* It counts points for each relief_drop. */
    chunk_point points[READ_POINTS];

    backend *cpu;
    map_data data;
    global_state global;
    double datum; /* The height whose raw height is 0. */
    bool has_points[CHUNK_TILES][CHUNK_TILES];

    /* These are indexed like the layers. */
    chunk_cell *cells;
    voxel_column *columns; /* In these, the ground lies at HOME_HEIGHT. */
    float *weight;         /* The inverse of the ground's variance. */
    float *filter_arrays[FILTER_ARRAYS];

    float *layer_memory;
    chunk_cell *cell_memory;
} workspace;

/* The caller sets `survey`, `file` and `dropped`, and zeroes the rest. Destroy it even if this fails. */
relief_status relief_workspace_create(workspace *w, relief_error *error);
void relief_workspace_destroy(workspace *w);

/* Smooths and grades the ground, wherever the chunk's points can have changed it. */
relief_status relief_workspace_grade(workspace *w, const chunk *c, relief_error *error);

/* Hands the core's tiles to the survey, and clears the workspace for the next chunk. */
relief_status relief_workspace_finish(workspace *w, const chunk *c, relief_error *error);

/* Runs the next statement for the index of each cell in a box of tiles. */
#define FOR_CELLS_IN(box, d, cell)                                                                                     \
    for (int row_ = (box).y0 * TILE; row_ < (box).y1 * TILE; row_++)                                                   \
        for (int cell = cell_index(d, (box).x0 * TILE, row_), end_ = cell_index(d, (box).x1 * TILE, row_);             \
             cell < end_; cell++)

#endif
