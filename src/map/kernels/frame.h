/* Everything that a kernel can see.
 *
 * Kernels work in window coordinates: x and y count cells from the window's corner. Heights are "raw": metres above a
 * floating datum that keeps them positive, so that zero means "nothing here" in every plane. */
#ifndef RELIEF_KERNELS_FRAME_H
#define RELIEF_KERNELS_FRAME_H

#include <relief/map.h>

#include "base/rotation.h"

#ifdef __CUDACC__
#define KERNEL static __device__ __forceinline__
#else
#define KERNEL PORTABLE
#endif

enum {
    TILE = 8, /* cells along a tile's side: its cells fit one 64-bit mask */
    TILE_CELLS = TILE * TILE,
    CELL_BITS = 11,         /* of a column or row number */
    LEAST_GROUND_CELLS = 4, /* that give a tile a level */
    COLUMN_VOXELS = 32,
    RAY_BEARINGS = 256,
    RAY_RINGS = 128,
    LIDAR_SIGHT = 256, /* rows and columns of a lidar's range image */
    BANDS = 8,         /* of an image's rows, each reduced on its own */
    BLOCK_WIDTH = 4,
    BLOCK_HEIGHT = 2,
    MAX_STATES = 7 + 3 * RELIEF_MAX_SENSORS
};

#define RAW_HOME 100.0f /* the robot stays near this raw height */

/* ---- The window ---- */

typedef enum plane_name {
    /* What has been measured. */
    GROUND,       /* the Kalman filter's height */
    WEIGHT,       /* and the inverse of its variance */
    RIVAL,        /* a second height, from returns that disagree with the first */
    RIVAL_WEIGHT, /* and the inverse of its variance */
    BOUND,        /* the lowest ray that has passed over a cell without ground */
    TOP,          /* of what stands in the cell */
    CEILING,      /* the lowest thing that hangs over it */
    /* What follows from that. */
    SURFACE, /* the ground, smoothed and filled */
    VARIANCE,
    ROW_COUNTS, /* partial sums for the plane fit */
    ROW_HEIGHTS,
    ROW_MOMENTS,
    SLOPE_X, /* the fitted plane's gradient */
    SLOPE_Y,
    EXPECTED, /* and its height, where it has enough cells */
    TREAD_X,  /* the gradient with steps left out */
    TREAD_Y,
    STEP,
    ROUGHNESS,
    GRADE, /* cost | reason << 8 | the flags below */
    PLANE_COUNT
} plane_name;

enum { GRADE_KNOWN = 1 << 16, GRADE_FILLED = 1 << 17, GRADE_FIRM = 1 << 18 /* flat and well known */ };

/* The voxels over one cell. Bit k of a mask is the voxel that starts k voxel heights above `base`. */
typedef struct voxel_column {
    float base;
    uint32_t occupied, solid;        /* a voxel is solid once a second return has confirmed it */
    uint32_t hit;                    /* in this frame */
    uint32_t last_hit;               /* the clock, when something was last seen in the robot's way */
    uint16_t dwell;                  /* milliseconds that it had been there by then */
    bool arrived, worn;              /* it came onto known ground; a part of it has since gone missing */
    uint8_t height[COLUMN_VOXELS];   /* of the returns, in 256ths of a voxel */
    uint8_t evidence[COLUMN_VOXELS]; /* left for rays to wear away */
} voxel_column;

typedef struct tile {
    uint64_t columns;       /* the cells that have occupied voxels */
    float level;            /* the mean height of its ground */
    float highest, deepest; /* of its surface, and of its bounds */
    int ground_cells;       /* that `level` is the mean of */
    uint32_t stale_layers;  /* that have changed here since they were exported */
    uint32_t vacated_at;    /* the clock, when something tall last left a cell hereabouts; 0 for never */
    bool used;
} tile;

typedef struct window {
    float *cells;  /* cell (0, 0) of the first plane */
    int turn[2];   /* where tile (0, 0) lies in the ring of tiles and columns */
    int64_t at[2]; /* and where it lies in the odometry frame, in tiles */
} window;

typedef struct tile_box {
    int x0, y0, x1, y1; /* the ends are excluded */
} tile_box;

typedef enum patch_state {
    NO_PATCH,
    EXPORTED,   /* for the survey to take */
    REMEMBERED, /* from an earlier visit; it shows through wherever the window's tile is unknown */
    JOINED      /* and has since been fused into that tile */
} patch_state;

/* A tile on its way to or from the survey. After its float layers comes the ground, which may lie under a thing. */
enum { FLOAT_LAYERS = RELIEF_LAYER_FILLED, STORED_LAYERS = RELIEF_LAYER_INFLATED_COST, PATCH_GROUND = FLOAT_LAYERS };
typedef struct patch {
    int64_t at[2];
    uint32_t state;
    float floats[FLOAT_LAYERS + 1][TILE_CELLS];
    uint8_t bytes[STORED_LAYERS - FLOAT_LAYERS][TILE_CELLS];
} patch;

/* ---- Scratch space, which every frame leaves zeroed where that matters ---- */

/* A lidar's point, or a camera's pixels in one voxel. The samples of a cell form a list. */
typedef struct sample {
    float z;
    uint32_t next;
    uint16_t returns;
    uint8_t x, y; /* within the cell, in 256ths */
} sample;

typedef struct voxel_slot {
    uint64_t heights, places; /* packed sums: see reduce.h */
} voxel_slot;

/* How far the frame lies above the map, at a place given in metres from the sensor. */
typedef struct tie {
    float x, y, residual, weight;
} tie;

#define NO_NOVELTY (-1.0f) /* the tile was not compared */
enum { CHANGED = 1, VACATED = 2 };

/* What the current frame has found out about a tile. */
typedef struct tile_note {
    uint64_t touched; /* the cells that have samples */
    uint64_t unusual; /* those that hold more than known ground */
    tie tie;
    float lowest;  /* the median of the touched cells' lowest returns */
    float novelty; /* the share of the tile's knowledge that this frame brings */
    float vote;    /* for the height of the ground hereabouts */
    int vote_weight;
    float guide, tolerance; /* where new ground is expected, and how far above that it may lie */
    uint32_t changes;       /* CHANGED and VACATED */
    float gap;              /* how far its ground lies above that of an earlier visit */
    bool swept, derive, has_gap;
} tile_note;

/* ---- What kernels carry from one stage or frame to the next ---- */

typedef struct height_plane {
    float height, x, y; /* at some origin, and its gradient */
} height_plane;

/* Turns raw heights into the odometry's: add `offset`, and take off `lean` for every metre from `pivot`. */
typedef struct datum {
    double offset;
    float lean[2], pivot[2];
} datum;

/* How a sensor's frames tilt against the map in ways that no state explains. All are running means. */
typedef struct wobble {
    double variance;
    double power, echo, last[2]; /* a surprise times itself, and times the one before; and the newest */
} wobble;

typedef struct drift_filter {
    double estimate[MAX_STATES]; /* what is applied: `mean`, but with the anchor's mount taken as right */
    double mean[MAX_STATES], covariance[MAX_STATES][MAX_STATES];
    double rise_slack, travel_slack, tilt_slack; /* the most that the odometry's errors can have changed */
    double slipped, travelled; /* metres, fading: the odometry's travel along the base's upright axis, and in all */
    wobble wobbles[RELIEF_MAX_SENSORS];
    int states;
    bool anchor_doubted[2];
} drift_filter;

typedef enum phase { PLACE, REDUCE, ALIGN, FUSE, CLEAR, DERIVE, PHASE_COUNT } phase;

/* Counters for one band of an image or the window, in a cache line of their own. */
typedef struct band_tally {
    uint32_t dropped[RELIEF_DROP_COUNT], slots;
    uint32_t padding[15 - RELIEF_DROP_COUNT];
} band_tally;

typedef struct frame_tally {
    band_tally bands[BANDS];
    bool aligned;
    double height_error, tilt_error[2];
    int phases_begun;
    uint64_t phase_began[PHASE_COUNT + 1]; /* nanoseconds */
} frame_tally;

/* Only the stages that run once change this. */
typedef struct placement {
    float axes[3][3];        /* the sensor's x, y and z in the window's frame, row by row */
    float eye[3];            /* the sensor's origin: cells, cells, raw height before `correction` */
    float base_height;       /* raw, after `correction` */
    height_plane correction; /* to take off this frame's samples; its origin is the eye */
    float height_slack;      /* the most that the odometry's height can be off */
    tile_box work;
    bool relevelling;
} placement;

/* How the ground compares with that of earlier visits. */
enum { RECENT_GAPS = 16 };
typedef struct recollection {
    float gaps[RECENT_GAPS]; /* of the last tiles compared, as a ring */
    uint32_t compared;
    bool doubted; /* the earlier visit may have been to another floor, or in another frame */
} recollection;

typedef struct frame_state {
    frame_tally tally;
    char padding[64];
    placement placed;
    height_plane relevel; /* to take off the whole window; its origin is the pivot */
    recollection recollection;
    datum datum;
    drift_filter filter;
} frame_state;

/* ---- What the host says ---- */

typedef struct terrain_limits {
    float height, step, gradient, roughness;
} terrain_limits;

typedef struct sensor_model {
    int index;
    bool is_camera;
    vector position; /* in the base frame */
    rotation facing;
    vector mount_axes[2]; /* of the base, that the mount's errors turn about */
    double mount_sigma;
    float min_range, max_range, noise_constant, noise_quadratic, noise_angular;
    int sight_width, sight_height;
    uint32_t *rows_sampled; /* lidar: the rows of its range image that ever had a return */

    /* Cameras work on blocks of pixels, which are also the pixels of their range image. */
    bool keeps_centroids;
    int width, height, block_width, block_height;
    int bands, band_rows, band_blocks, slot_bits; /* the last three are for each band */
    float fx, fy, cx, cy, distortion[5];
    float widest_ray;     /* the largest x * x + y * y */
    float *ray_x, *ray_y; /* of each block, at z = 1 */
} sensor_model;

typedef struct frame_input {
    const uint8_t *data;
    size_t stride; /* bytes of a row or a point */
    int count;     /* of points */
    bool is_float_image;
    float depth_scale;
    size_t xyz_offsets[3], time_offset;
    relief_time_format time_format;
    double time_scale, time_shift;
    float spin[3], velocity[3]; /* of the lidar, in its own frame */
} frame_input;

/* How the odometry says that the base has moved since the last frame. */
typedef struct frame_motion {
    vector step;
    double angle, seconds;
    float freshness;  /* 1 while it moves; it fades while it stands, since the same view repeats the same errors */
    bool first;       /* of all frames */
    bool restart;     /* the window is to be emptied */
    bool height_jump; /* and that is because of the height alone */
} frame_motion;

typedef struct frame {
    /* Fixed when the mapper is created. */
    int side, tiles, stride; /* cells along the window, tiles along it, cells from row to row */
    ptrdiff_t plane_cells;
    int spacing; /* cells between the taps of the wider stencils, which keeps their size in metres */
    float resolution, voxel_height;
    terrain_limits limits;
    relief_robot robot;
    bool threaded; /* so that updates of shared words must be atomic */
    frame_state *state;
    placement *placed; /* in the state, or a copy that a loop can keep in registers */
    tile *tile_ring;
    voxel_column *column_ring;
    tile_note *notes;
    tie *ties;
    patch *patch_ring;
    uint32_t *heads;                 /* of each cell's list of samples */
    float *seen_height, *seen_reach; /* the mean of a cell's samples and how far they stray; if too far, the lowest */
    float *seen_share;               /* what they are worth, in independent returns; 0 once they are fused */
    uint32_t *descent;               /* [ring][bearing]: the steepest ray that passes there */

    /* Sized for the largest sensor. */
    sample *samples;
    voxel_slot *slots; /* a hash table for each band */
    uint32_t *slot_keys, *slots_taken;
    uint32_t *sight; /* a range image; see sight.h */

    /* New with every frame. */
    window window, window_before;
    bool slid;
    bool recalling;  /* the survey has handed back some of the window's tiles */
    tile_box view;   /* the tiles that the sensor can reach */
    tile_box recent; /* and those that any could in the last second or two */
    int rings;       /* of `descent` that it can reach */
    vector base;     /* cells, cells, and metres of the odometry's height */
    rotation attitude;
    frame_motion motion;
    uint32_t clock;           /* milliseconds; it wraps, and starts at 1 */
    int sensor_count, anchor; /* the anchor's mount is trusted until the data refutes it; -1 for none */
    uint64_t turn;            /* how many frames this sensor has given before */
    sensor_model sensor;
    frame_input input;
} frame;

/* ---- Finding things ---- */

PORTABLE int cell_index(const frame *f, int x, int y) { return y * f->stride + x; }
PORTABLE float *plane_in(const frame *f, const window *w, int name) { return w->cells + name * f->plane_cells; }
PORTABLE float *plane(const frame *f, plane_name name) { return plane_in(f, &f->window, name); }
PORTABLE uint32_t *word_plane(const frame *f, plane_name name) { return (uint32_t *)plane(f, name); }

PORTABLE int ring_index(const frame *f, const window *w, int tile_x, int tile_y) {
    int x = tile_x + w->turn[0], y = tile_y + w->turn[1];
    return (y < f->tiles ? y : y - f->tiles) * f->tiles + (x < f->tiles ? x : x - f->tiles);
}

PORTABLE tile *tile_at(const frame *f, int tile_x, int tile_y) {
    return f->tile_ring + ring_index(f, &f->window, tile_x, tile_y);
}

PORTABLE patch *patch_in(const frame *f, const window *w, int tile_x, int tile_y) {
    return f->patch_ring + ring_index(f, w, tile_x, tile_y);
}

PORTABLE int tile_of(int cell) { return cell >> 3; }
PORTABLE int place_in_tile(int x, int y) { return (y & (TILE - 1)) * TILE + (x & (TILE - 1)); }
PORTABLE uint64_t bit_in_tile(int x, int y) { return (uint64_t)1 << place_in_tile(x, y); }
PORTABLE tile_note *note_at(const frame *f, int tile_x, int tile_y) { return f->notes + tile_y * f->tiles + tile_x; }

PORTABLE voxel_column *column_at(const frame *f, int x, int y) {
    return f->column_ring + ring_index(f, &f->window, tile_of(x), tile_of(y)) * TILE_CELLS + place_in_tile(x, y);
}

/* The box grown by `reach` tiles each way, as far as the window goes. */
PORTABLE tile_box box_grown(const frame *f, tile_box box, int reach) {
    tile_box grown = {max_int(box.x0 - reach, 0), max_int(box.y0 - reach, 0), min_int(box.x1 + reach, f->tiles),
                      min_int(box.y1 + reach, f->tiles)};
    return grown;
}

PORTABLE bool is_within(tile_box box, int x, int y) { return x >= box.x0 && x < box.x1 && y >= box.y0 && y < box.y1; }

PORTABLE tile_box box_around(tile_box a, tile_box b) {
    tile_box both = {min_int(a.x0, b.x0), min_int(a.y0, b.y0), max_int(a.x1, b.x1), max_int(a.y1, b.y1)};
    return both;
}

PORTABLE tile_box tiles_around(const frame *f, int tile_x, int tile_y, int reach) {
    tile_box one = {tile_x, tile_y, tile_x + 1, tile_y + 1};
    return box_grown(f, one, reach);
}

PORTABLE tile_box whole_window(const frame *f) { return tiles_around(f, 0, 0, f->tiles); }

/* The least height that counts as a thing standing on the ground, and not as the ground's own unevenness. */
PORTABLE float thing_height(const frame *f) { return 0.75f * f->limits.step; }

/* For an offset that is known when compiling: it then costs no multiplication by 0 or 1. */
PORTABLE float rise_over(int dx, int dy, float rise_x, float rise_y) {
    return !dx ? (float)dy * rise_y : !dy ? (float)dx * rise_x : (float)dx * rise_x + (float)dy * rise_y;
}

PORTABLE float height_on(height_plane p, float x, float y) { return p.height + p.x * x + p.y * y; }

#endif
