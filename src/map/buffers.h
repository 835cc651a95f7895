/* The table of buffers: every array of the state and the scratch that is not a layer. Allocation follows from it, and
 * stages.h uses its constants to say what each stage reads and writes. */
#ifndef RELIEF_MAP_BUFFERS_H
#define RELIEF_MAP_BUFFERS_H

#include "map/mapper.h"

/* How many elements a buffer has, and how they are arranged. */
typedef enum buffer_shape {
    SINGLE,        /* One struct. */
    PER_TILE,      /* One for each tile, row by row. */
    PER_RING_TILE, /* One for each tile, in the order of ring_index. */
    PER_RING_CELL, /* One for each cell, in the same order, with a tile's cells together. */
    LIKE_LAYER,    /* Indexed by cell_index, with a border of zeros. */
    RAY_TABLE,     /* One for each ring and bearing. */
    SPOKE_TABLE,   /* One for each spoke and each tile along the window. */
    PER_BODY_BIN,  /* One for each bin of body.h. */
    FOR_SENSORS    /* The sensors share it, and each asks for the size that it needs. */
} buffer_shape;

/* Flags. */
enum {
    HOST_VISIBLE = 1, /* The host reads and writes it between frames, also with a GPU. */
    THREAD_ORDER = 2, /* Its layout depends on the order of the threads, although no result does. */
    NO_BORDER = 4     /* It is LIKE_LAYER, but no stencil reads it, so it needs no border. */
};

/* Each row has the buffer's constant, its pointer in map_data, its shape and its flags. */
#define MAP_BUFFERS(BUFFER)                                                                                            \
    BUFFER(GLOBAL_STATE, state.global, SINGLE, 0)                                                                      \
    BUFFER(TILES, state.tiles, PER_RING_TILE, 0)                                                                       \
    BUFFER(VOXEL_COLUMNS, state.columns, PER_RING_CELL, 0)                                                             \
    BUFFER(PATCHES, state.patches, PER_RING_TILE, HOST_VISIBLE)                                                        \
    BUFFER(BODY_STATES, state.bodies, FOR_SENSORS, 0)                                                                  \
    BUFFER(PLACEMENT, scratch.placement, SINGLE, 0)                                                                    \
    BUFFER(COUNTERS, scratch.counters, SINGLE, THREAD_ORDER)                                                           \
    BUFFER(STATISTICS, scratch.statistics, SINGLE, 0)                                                                  \
    BUFFER(GROUND_REACHES, scratch.ground_reaches, SPOKE_TABLE, 0)                                                     \
    BUFFER(TILE_UPDATES, scratch.tile_updates, PER_TILE, 0)                                                            \
    BUFFER(RESIDUALS, scratch.residuals, PER_TILE, THREAD_ORDER)                                                       \
    BUFFER(BODY_SCRATCH, scratch.body, SINGLE, 0)                                                                      \
    BUFFER(BODY_PARENTS, scratch.body_parents, PER_BODY_BIN, THREAD_ORDER)                                             \
    BUFFER(SAMPLE_LISTS, scratch.sample_lists, LIKE_LAYER, THREAD_ORDER)                                               \
    BUFFER(MEASURED_HEIGHT, scratch.measured_height, LIKE_LAYER, NO_BORDER)                                            \
    BUFFER(MEASURED_SPREAD, scratch.measured_spread, LIKE_LAYER, NO_BORDER)                                            \
    BUFFER(MEASURED_COUNT, scratch.measured_count, LIKE_LAYER, NO_BORDER)                                              \
    BUFFER(RAY_SLOPES, scratch.ray_slopes, RAY_TABLE, 0)                                                               \
    BUFFER(SAMPLES, scratch.samples, FOR_SENSORS, THREAD_ORDER)                                                        \
    BUFFER(SLOTS, scratch.slots, FOR_SENSORS, THREAD_ORDER)                                                            \
    BUFFER(SLOT_KEYS, scratch.slot_keys, FOR_SENSORS, THREAD_ORDER)                                                    \
    BUFFER(RANGE_IMAGE, scratch.range_image, FOR_SENSORS, 0)

/* The buffers are numbered after the layers, so that one number names any array. */
#define BUFFER_CONSTANT(constant, member, shape, flags) constant,
typedef enum map_buffer { LAST_LAYER = CELL_LAYER_COUNT - 1, MAP_BUFFERS(BUFFER_CONSTANT) ARRAY_COUNT } map_buffer;

/* A stage that moves whole tiles names this in place of each layer. */
enum { EVERY_LAYER = ARRAY_COUNT };

typedef struct buffer_info {
    const char *name;
    size_t pointer_offset; /* Bytes from the start of map_data. */
    size_t element_bytes;
    buffer_shape shape;
    int flags;
} buffer_info;

const buffer_info *relief_map_buffer_info(map_buffer name);

/* Allocates every buffer whose size follows from the window's. */
bool relief_map_create_buffers(relief_map *map);

/* Makes a buffer that the sensors share hold at least `count` elements. */
bool relief_map_grow_buffer(relief_map *map, map_buffer name, size_t count);

#endif
