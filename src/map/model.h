/* What is fixed once a mapper and its sensors are created. No frame changes any of it.
 *
 * Kernels work in window coordinates: x and y count cells from the window's corner. They store "raw" heights, which are
 * metres above a floating datum. The datum keeps them positive, so that zero can mean "nothing here" in every layer. */
#ifndef RELIEF_MAP_MODEL_H
#define RELIEF_MAP_MODEL_H

#include <relief/map.h>

#include "base/rotation.h"
#include "map/thresholds.h"
#include "terrain/terrain.h"

enum {
    TILE = 8, /* Cells along a tile's side, so that its cells fit one 64-bit mask. */
    TILE_CELLS = TILE * TILE,
    CELL_BITS = 11,         /* Bits of a column or row number. */
    COLUMN_VOXELS = 12,     /* Voxels over each cell. */
    RAY_BEARINGS = 256,     /* Columns of the polar table of rays, and of a lidar's range image. */
    RAY_RINGS = 128,        /* Rows of that table, one for each cell of distance. */
    LIDAR_IMAGE_ROWS = 256, /* Rows of a lidar's range image. */
    BEAM_BINS = 1024,       /* A lidar's beams are told apart to this many elevations. */
    SPOKES = 128,           /* Lines along which the ground is followed outwards from the sensor. */
    START_SPOKES = 64,      /* Lines along which the level that they start at is looked for. */
    BANDS = 8,              /* A depth image is cut into this many bands of rows, and each is reduced on its own. */
    BLOCK_WIDTH = 4,        /* A depth image is read in blocks of this many pixels. */
    BLOCK_HEIGHT = 2,
    SLOT_GROUP = 16, /* Voxels in a square of 4 x 4 cells have neighbouring slots in a band's hash table. */
    SLOT_STEP = 17   /* From one slot that is tried to the next. It is a prime, and leads out of the group. */
};

/* Metres. The datum keeps the robot near this raw height. */
#define HOME_HEIGHT 100.0f

/* Loaded heights are checked before voxels are counted from them. */
PORTABLE bool is_raw_height(float height) { return fabsf(height) < 1e6f; }

typedef struct sensor_model {
    int index;
    bool is_camera;
    vector position;      /* Metres, in the base frame. */
    rotation facing;      /* From the sensor's frame to the base's. */
    vector mount_axes[2]; /* The axes of the base that the mount's errors turn about. */
    double mount_sigma;   /* Radians. */
    float min_range, max_range;
    float noise_constant, noise_quadratic, noise_angular;
    int image_columns, image_rows; /* The size of its range image. */

    /* A camera works on blocks of pixels, and each block is one pixel of its range image. */
    bool keeps_centroids;
    int width, height, block_width, block_height;
    int bands;
    int band_rows, band_blocks, slot_count; /* For each band: its rows, its blocks, and its hash table's size. */
    float fx, fy, cx, cy, distortion[5];
    float widest_ray; /* The largest x * x + y * y of any block's ray. */

    /* The blocks' rays, which ray_of_block reads. Without distortion, all rows share one row of the first two. */
    float *ray_x, *ray_y, *row_ray_y;
    int ray_pitch; /* Elements from one row to the next. */
} sensor_model;

typedef struct map_model {
    int side;              /* Cells along the window. */
    int tiles;             /* Tiles along the window. */
    int stride;            /* Cells from one row of a layer to the next. */
    ptrdiff_t layer_cells; /* Cells from one layer to the next. */
    int border_cells;      /* The zeros before a layer's first cell, which stencils may read. */
    int spacing;           /* Cells between the taps of the wider stencils, which keeps their size in metres. */
    float resolution;      /* Metres a cell. */
    float voxel_height;    /* Metres. */
    terrain_limits limits;
    relief_robot robot;
    bool corrects; /* Poses, mounts and stamps may be corrected. */
    bool threaded; /* Updates of shared words must be atomic. */
    int sensor_count;
    int anchor;          /* The sensor whose mount is trusted until the data refutes it, or -1. */
    double anchor_sigma; /* Its mount_sigma. */
} map_model;

/* The model of a mapper that has no sensors yet. */
map_model relief_map_model(const relief_map_config *config);

#endif
