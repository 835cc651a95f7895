/* What the attributes' kernels are handed. They read the window's heights, and change only the memory below. */
#ifndef RELIEF_KERNELS_ATTRIBUTES_JOB_H
#define RELIEF_KERNELS_ATTRIBUTES_JOB_H

#include "map/kernels/attributes/values.h"
#include "map/kernels/data.h"

/* One attribute in one tile. A tile's attributes lie one after another. */
typedef struct attribute_tile {
    attribute_record records[ATTRIBUTE_LEVELS][TILE_CELLS];
} attribute_tile;

/* The masks have a bit for each cell of a tile. */
typedef struct attribute_marks {
    uint64_t filled[ATTRIBUTE_LEVELS]; /* The cells that may have a record. */
    uint64_t touched;                  /* Those with points of this frame. */
    bool replaces_stored; /* The survey's records are of another floor, so even an empty tile goes there. */
} attribute_marks;

/* Describes the records that are on their way to or from the survey. */
typedef struct attribute_patch {
    int64_t at[2];
    uint64_t things; /* The cells whose remembered thing has not been seen to be gone. */
    uint32_t state;  /* NO_PATCH, EXPORTED or REMEMBERED. */
} attribute_patch;

/* What lasts from frame to frame. All four arrays are in the order of ring_index. */
typedef struct attribute_state {
    int count;
    attribute_model models[RELIEF_MAX_ATTRIBUTES];
    attribute_tile *tiles; /* What this visit has seen. */
    attribute_marks *marks;
    attribute_tile *patch_tiles; /* The host can use these two. */
    attribute_patch *patches;
} attribute_state;

/* The raw heights between which a ray crosses a tile freely. */
typedef struct clear_span {
    float low, high;
    bool is_in_view;
} clear_span;

typedef struct camera_placement {
    float axes[3][3]; /* The camera's x, y and z axes in the window's frame, row by row. */
    float origin[3];  /* Cells, cells, and a raw height. */
} camera_placement;

typedef struct attribute_scratch {
    uint32_t *first_points; /* For each cell and level, the start of its list of points. A frame leaves it zeroed. */
    uint32_t *next_points;  /* For each point. */
    clear_span *spans;      /* For each tile, row by row. */
    camera_placement *camera;
} attribute_scratch;

typedef struct picture_description {
    relief_picture picture; /* Its strides are given. */
    sensor_model camera;
    float ray_low[2], ray_high[2]; /* The least and greatest x and y of the camera's rays, at z = 1. */
    vector base;                   /* Cells, cells, and metres of the odometry's height. */
    rotation attitude;
} picture_description;

typedef struct attribute_readout {
    int attribute;
    bool is_confidence;
    void *out;
    uint8_t *costs, *reasons; /* The exported layers that classes raise. */
} attribute_readout;

/* stages.h lists each task's stages. */
typedef enum attribute_task {
    FOLLOW_FRAME,
    ADD_POINTS,
    ADD_PICTURE,
    READ_ATTRIBUTE,
    RAISE_COSTS,
    READ_TILES
} attribute_task;

typedef struct attribute_job {
    const map_data *map; /* The back end sets this. */
    attribute_state state;
    attribute_scratch scratch;
    attribute_task task;
    tile_box box; /* The tiles that its stages run over. */
    relief_field fields[RELIEF_MAX_ATTRIBUTES];
    picture_description picture;
    attribute_readout readout;

    /* For a device: where the job is put on its way there, and where it then lies. */
    struct attribute_job *staged, *on_device;
} attribute_job;

PORTABLE int ring_tile(const attribute_job *job, int tile_x, int tile_y) {
    return ring_index(job->map, &job->map->state.window, tile_x, tile_y);
}

PORTABLE attribute_marks *marks_at(const attribute_job *job, int tile_x, int tile_y) {
    return job->state.marks + ring_tile(job, tile_x, tile_y);
}

#endif
