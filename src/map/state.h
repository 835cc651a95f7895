/* What lasts from frame to frame, and is saved. */
#ifndef RELIEF_MAP_STATE_H
#define RELIEF_MAP_STATE_H

#include "map/body.h"
#include "map/layers.h"
#include "map/model.h"

/* ---- The window ---- */

/* What is known of the returns in one voxel. */
typedef struct voxel_record {
    uint8_t low, high; /* Their extent, in 256ths of the voxel's height. */
    uint8_t hits;      /* Rays that ended in it. */
    uint8_t passes;    /* Rays that went through the extent between those hits. */
    uint8_t misses;    /* Rays that have gone through since the last hit, in MISS_PARTS. */
} voxel_record;

enum { MISS_PARTS = 8 };

/* The voxels over one cell. Bit k of a mask is the voxel that starts k voxel heights above `base`. */
typedef struct voxel_column {
    float base;        /* A raw height near the ground. */
    uint16_t occupied; /* The voxels that have had a return. */
    uint16_t solid;    /* Those whose returns are more than clutter. */
    uint16_t hit;      /* Those that had a return in this frame. */
    int8_t offset[2];  /* Where in the cell the newest returns lay, in 256ths from its centre. */
    voxel_record voxels[COLUMN_VOXELS];
} voxel_column;

/* What a tile's cells look like to kernels/growth/overgrown.h. */
enum { BARE, SHAGGY, GROWN };

/* A square of TILE x TILE cells. */
typedef struct tile {
    uint64_t columns;       /* A bit for each cell that has occupied voxels. */
    uint64_t inherited;     /* A bit for each cell that has GRADE_INHERITED. */
    float level;            /* The mean height of its ground. */
    float highest, deepest; /* Its highest surface, and its lowest upper bound. */
    int ground_cells;       /* How many cells have ground. */
    uint32_t stale_layers;  /* A bit for each public layer that has changed since it was exported. */
    bool used;
    uint8_t cover; /* BARE, SHAGGY or GROWN. */
} tile;

typedef struct window {
    float *cells;  /* Cell (0, 0) of the first layer. */
    int turn[2];   /* Where tile (0, 0) lies in the ring buffers of tiles, columns and patches. */
    int64_t at[2]; /* Where it lies in the odometry frame, in tiles. */
} window;

typedef enum patch_state {
    NO_PATCH,
    EXPORTED,   /* It has left the window, and waits for the survey to take it. */
    REMEMBERED, /* It is from an earlier visit, and shows wherever the window's tile is unknown. */
    JOINED      /* It is from an earlier visit, and has been fused into the window's tile. */
} patch_state;

/* A tile on its way to or from the survey. It holds the exported layers, each at its patch_slot. */
typedef struct patch {
    int64_t at[2];
    uint32_t state;
    float floats[PATCH_FLOATS][TILE_CELLS];
    uint8_t bytes[PATCH_BYTES][TILE_CELLS];
} patch;

/* ---- What holds for the whole map ---- */

enum { MAX_STATES = 10 + 4 * RELIEF_MAX_SENSORS }; /* kernels/align/states.h names them. */

/* To turn a raw height into the odometry's, add `offset`, and subtract `lean` for every metre from `pivot`. */
typedef struct datum {
    double offset;
    float lean[2], pivot[2];
} datum;

/* The variances of the errors that are new in each of a sensor's frames. They are learnt. */
typedef struct pose_jitter {
    double height; /* Square metres. */
    double tilt;   /* Square radians. */
} pose_jitter;

typedef struct drift_filter {
    double estimate[MAX_STATES]; /* What is applied: `mean`, less the calibrations that the frames have not shown. */
    double mean[MAX_STATES];
    double covariance[MAX_STATES][MAX_STATES];
    double slipped;      /* A fading sum of the metres that the odometry has moved the base through its own floor. */
    double travelled;    /* The same for the metres driven. */
    double slip_slack;   /* Metres of such slip since the last frames that were compared with the map. */
    double travel_slack; /* Metres that the robot can truly have risen or sunk in that time. */
    pose_jitter jitters[RELIEF_MAX_SENSORS];
    int states;
} drift_filter;

/* How the ground compares with that of earlier visits. */
enum { RECENT_GAPS = 16 };
typedef struct revisit_gaps {
    float gaps[RECENT_GAPS]; /* Metres, for the last tiles that were compared. It is a ring buffer. */
    uint32_t compared;
    bool doubted; /* The earlier visit may have been to another floor, or in another frame. */
} revisit_gaps;

/* What a sensor's frames have shown of the sensor itself. */
typedef struct sensor_experience {
    float noise_scale[2];    /* The variance of its heights over the model's, near and far. It is 0 before any frame. */
    float clutter;           /* The running mean of its lone returns in a frame. */
    uint32_t nearest_return; /* For a lidar, the nearest that it has ever answered, as a range image's pixel. */
    uint32_t beams[BEAM_BINS / 32]; /* For a lidar, a bit for each elevation that has ever had a return. */
} sensor_experience;

typedef struct global_state {
    datum datum;
    double height_error; /* Metres that the odometry has gained since the first frame. */
    revisit_gaps revisit_gaps;
    drift_filter filter;
    sensor_experience experience[RELIEF_MAX_SENSORS];
} global_state;

/* The pointers lead to the back end's memory. Each has a row in buffers.h. */
typedef struct map_state {
    window window;
    tile *tiles;           /* A ring, so that sliding moves none of them. */
    voxel_column *columns; /* In the same ring, a tile's cells together. */
    patch *patches;        /* In the same ring. */
    global_state *global;
    body_state *bodies;        /* One for each sensor. */
    bool has_remembered_tiles; /* The survey has handed back some of the window's tiles. */
} map_state;

#endif
