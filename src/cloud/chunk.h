/* A cloud is gridded in square chunks. Each has an apron of its neighbours' points around its core. The apron is wider
 * than anything that decides a cell, so no seam shows. */
#ifndef RELIEF_CLOUD_CHUNK_H
#define RELIEF_CLOUD_CHUNK_H

#include <relief/gridder.h>

#include "map/scratch.h"

/* Cells. */
enum { CHUNK_SIDE = 512, APRON = 64, CHUNK_CORE = CHUNK_SIDE - 2 * APRON };

enum { CHUNK_TILES = CHUNK_SIDE / TILE };

/* Whether a cell lies in the core, or within `margin` cells of it. */
static inline bool is_in_core(int column, int row, int margin) {
    return min_int(column, row) >= APRON - margin && max_int(column, row) < APRON + CHUNK_CORE + margin;
}

/* Gives 256ths of a cell. The small term puts a point on an edge into the cell that starts there, however the division
 * rounds. */
static inline int64_t fine_position(double metres, double resolution) {
    return (int64_t)floor(metres / resolution * 256 + 1e-4);
}

typedef struct chunk_point {
    double z;
    uint16_t column, row; /* Its cell in the chunk. */
    uint8_t x, y;         /* Its place within that cell, in 256ths. */
    uint8_t kind;         /* A relief_point_kind. */
    uint8_t unused;
} chunk_point;

/* In the scratch file, a chunk's points lie in runs. Just before each run stands the point_run of the one before it. */
typedef struct point_run {
    uint64_t offset; /* Bytes from the start of the file to the first point. */
    uint64_t count;  /* It is 0 at the end of the list. */
} point_run;

typedef struct chunk {
    point_run last_run;
    uint32_t newest_in_batch; /* The index of its newest unwritten point plus one, or 0 if there is none. */
    uint64_t points;
    int64_t total_height; /* Whole metres, so that the order of the points does not matter. */
    double lowest;
    tile_box box;  /* The tiles that hold its points. */
    bool has_core; /* Some point lies in the core, or near enough to fill a cell there. */
} chunk;

#endif
