/* What lasts for one frame, and is not saved: the host's description of the frame, and the stages' working memory. */
#ifndef RELIEF_MAP_SCRATCH_H
#define RELIEF_MAP_SCRATCH_H

#include "map/frame_trace.h"
#include "map/state.h"

typedef struct tile_box {
    int x0, y0, x1, y1; /* The ends x1 and y1 are excluded. */
} tile_box;

typedef struct height_plane {
    float height, x, y; /* The height at some origin, and the gradient. */
} height_plane;

/* ---- What the host says of the frame ---- */

enum { PATH_TURN = 0, PATH_SHIFT = 3, PATH_COMPONENTS = 6 };

/* The sensor's pose at some time, in its own frame at the stamp. The turn is a Gibbs vector, which is the axis times
 * the tangent of half the angle, since that needs no trigonometry. The shift is in metres. */
typedef struct path_knot {
    float seconds; /* Since the stamp. */
    float motion[PATH_COMPONENTS];
} path_knot;

typedef struct sensor_path {
    int knot_count; /* It is 0, or at least 2. */
    path_knot knots[RELIEF_MAX_TRAJECTORY_POSES];
} sensor_path;

typedef struct frame_input {
    const uint8_t *data;
    size_t stride; /* Bytes from one row or point to the next. */
    int count;     /* The number of points. */
    bool is_float_image;
    float depth_scale;
    size_t xyz_offsets[3], time_offset;
    relief_time_format time_format;
    double time_scale, time_shift;
    sensor_path path;
} frame_input;

/* How the odometry says that the base has moved since the last frame. */
typedef struct frame_motion {
    vector step;
    double angle, seconds;
    float freshness;  /* It is 1 in motion, and fades at rest, since the same view repeats the same errors. */
    bool first;       /* This is the first frame of any sensor. */
    bool restart;     /* The pose has jumped, so the window is emptied. */
    bool height_jump; /* Only its height has jumped. */
} frame_motion;

typedef struct frame_description {
    sensor_model sensor;
    frame_input input;
    uint64_t number; /* How many frames this sensor has given before. */
    vector base;     /* Cells, cells, and metres of the odometry's height. */
    rotation attitude;
    frame_motion motion;
    window window_before; /* Where the window lay before this frame. */
    bool slid;
    tile_box view; /* The tiles that the sensor can reach. */
    int ray_rings; /* The rings of the table of rays that the sensor can reach. */
    frame_trace trace;
} frame_description;

/* ---- Working memory. A frame leaves it zeroed where the next one relies on that. ---- */

/* A lidar's point, or a camera's pixels in one voxel. The samples of a cell form a list. */
typedef struct sample {
    float z;
    uint32_t next;
    uint16_t returns;
    uint8_t x, y; /* The place within the cell, in 256ths. */
} sample;

typedef struct voxel_slot {
    uint64_t heights, places; /* Packed sums, which reduce/voxel_filter.h describes. */
} voxel_slot;

/* How far the frame lies above the map, at a place given in metres from the sensor. */
typedef struct tile_residual {
    float x, y, residual;
    float variance; /* It is infinite if the tile has nothing to compare. */
    float novelty;  /* The share of the tile's information that this frame brings. */
    int cells;      /* How many of its cells the frame touches. */
} tile_residual;

/* What each round of the plane's fit sums over the residuals. R stands for the residual. */
enum { FIT_ROUNDS = 3 };
enum {
    SUM_TILES,
    SUM_SCALE,
    SUM_WEIGHT,
    SUM_X,
    SUM_Y,
    SUM_R,
    SUM_XX,
    SUM_XY,
    SUM_YY,
    SUM_XR,
    SUM_YR,
    SUM_CELLS,
    SUM_NOVELTY,
    FIT_SUMS
};

enum { CHANGED = 1 };

/* Once a cell is fused, its measured_count is this if rays have gone under its ground, and 0 otherwise. */
#define IN_DOUBT (-1.0f)

/* What the current frame has found out about a tile. */
typedef struct tile_update {
    uint64_t touched;   /* A bit for each cell that has samples. */
    uint64_t slow_path; /* The touched cells that hold more than known ground. */
    uint64_t in_doubt;  /* The cells whose ground may have gone. */
    float level;        /* The height of the lowest surface that this frame shows, or 0. */
    float vote;         /* The height that the tile suggests for the ground nearby. */
    int vote_weight;
    float prior, tolerance; /* Where new ground is expected, and how far above that it may lie. */
    uint32_t changes;       /* CHANGED, or 0. */
    float gap;              /* How far its ground lies above that of an earlier visit. */
    bool swept, derive, has_gap;
    uint8_t cover; /* The most growth in and around it, if rays are weighed here. Otherwise BARE. */
} tile_update;

/* Where a spoke expects the ground at some distance from the sensor. All are raw heights. */
typedef struct ground_reach {
    float level; /* The last ground that it found. */
    float lowest, highest;
} ground_reach;

/* What the stages find out about the frame as a whole. */
typedef struct frame_statistics {
    int64_t fit_sums[FIT_ROUNDS][FIT_SUMS];
    uint64_t gap_rows; /* A bit for each row of tiles in which one has a gap, by the row's number modulo 64. */
    uint32_t residual_count;
    uint32_t seconds_before_stamp; /* A float's bits: how long before the stamp a scan's first point was taken. */
    uint32_t seconds_after_stamp;  /* The same for its last point. */

    uint32_t rays;                    /* A lidar's returns. */
    uint32_t filled_pixels;           /* The pixels of its range image that they fill. */
    uint32_t beam_bins;               /* The elevations that they lie at. */
    uint32_t has_beam[BEAM_BINS + 1]; /* 1 for each of those. The last takes the invalid points. */
    uint32_t nearest_return;          /* As a pixel of the range image. */
    uint32_t lone_returns;            /* Those near the sensor that look like clutter. */
    uint32_t compared_cells[2];       /* Cells of known ground that were measured again: near and far. */
    uint32_t agreeing_cells[2];       /* Those of them that agree to within a sigma. */
    float nearest_surfaces[START_SPOKES];
    float own_level; /* The raw height of the ground that the robot stands on. */
} frame_statistics;

typedef enum phase { PLACE, REDUCE, ALIGN, FUSE, CLEAR, DERIVE, PHASE_COUNT } phase;

/* Distances are counted in bins that follow a float's bits: four to each doubling, from half a metre to 2 km. */
enum { REACH_BINS = 48, REACH_BIN_SHIFT = 21, FIRST_REACH_BIN = 126 << 2 };

PORTABLE int reach_bin_of(float metres) {
    return clamp_int((int)(float_bits(metres) >> REACH_BIN_SHIFT) - FIRST_REACH_BIN, 0, REACH_BINS - 1);
}
PORTABLE float end_of_reach_bin(int bin) {
    return float_from_bits((uint32_t)(bin + 1 + FIRST_REACH_BIN) << REACH_BIN_SHIFT);
}

/* Counters for one band of an image or the window, in cache lines of their own. */
typedef struct band_counters {
    uint32_t dropped[RELIEF_DROP_COUNT], slots;
    uint32_t padding[15 - RELIEF_DROP_COUNT];
    uint32_t reaches[REACH_BINS]; /* Some of the returns, by their distance from the base along x or y. */
} band_counters;

typedef struct frame_counters {
    band_counters bands[BANDS];
    bool aligned;
    double tilt_error[2];
    int phases_begun;
    uint64_t phase_began[PHASE_COUNT + 1]; /* Nanoseconds. */
} frame_counters;

/* Only the stages that run once change this. */
typedef struct sensor_placement {
    float axes[3][3];        /* The sensor's x, y and z axes in the window's frame, row by row. */
    float origin[3];         /* Cells, cells, and the raw height before `correction`. */
    float base_height;       /* The raw height of the base, after `correction`. */
    height_plane correction; /* To take off this frame's samples. Its origin is the sensor. */
    float slip_slack;        /* Metres by which the odometry's height may have jumped. */
    float time_offset;       /* Seconds to add to the frame's times. */
    float noise_scale[2];    /* A copy of the sensor's, which loops can keep in registers. */
    tile_box active;         /* The tiles that this frame may change. */
    bool relevelling;
    height_plane relevel; /* To take off the whole window. Its origin is the datum's pivot. */
} sensor_placement;

/* The pointers lead to the back end's memory. Each has a row in buffers.h. */
typedef struct map_scratch {
    sensor_placement *placement;
    frame_counters *counters;
    frame_statistics *statistics;
    ground_reach *ground_reaches; /* For each spoke, at each tile of distance. */
    tile_update *tile_updates;
    tile_residual *residuals;
    body_scratch *body;
    uint32_t *body_parents; /* For each bin of the body. kernels/body/segments.h describes them. */

    /* These are indexed like the layers. After fusing, kernels/growth/trace.h borrows the last two. */
    uint32_t *sample_lists; /* The first of each cell's samples. */
    float *measured_height; /* The mean of a cell's samples, or the lowest if they spread too far. */
    float *measured_spread; /* How far they stray from their mean. */
    float *measured_count;  /* What they are worth, in independent returns. It is 0 once they are fused. */

    uint32_t *ray_slopes; /* For each ring and bearing, the steepest ray that passes there. */

    /* These are sized for the largest sensor. */
    sample *samples;
    voxel_slot *slots; /* A hash table for each band. */
    uint32_t *slot_keys;
    uint32_t *range_image;
} map_scratch;

#endif
