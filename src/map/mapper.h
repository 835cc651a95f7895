/* The inside of a mapper, on the host. The host checks input, owns the memory and describes each frame to a back end.
 */
#ifndef RELIEF_MAP_MAPPER_H
#define RELIEF_MAP_MAPPER_H

#include "base/error.h"
#include "map/backend.h"

typedef struct map_sensor {
    relief_sensor_config config;
    sensor_model model;
    float ray_low[2]; /* The least x and y of a camera's rays, at z = 1. */
    float ray_high[2];
    uint64_t frames;
} map_sensor;

/* A public layer, in the layout that users see. */
typedef struct output_layer {
    void *working; /* Kernels write this. */
    void *visible; /* The host reads this. On a CPU it is the same memory. */
    bool working_is_current;
    bool visible_is_current;
    bool can_update; /* Only the tiles that have changed need to be written again. */
} output_layer;

typedef struct memory_block {
    void *memory;
    size_t bytes;
    memory_kind kind;
} memory_block;

enum { MAX_BLOCKS = 80 + 2 * RELIEF_LAYER_COUNT + 2 * RELIEF_MAX_SENSORS };

struct relief_map {
    relief_map_config config;
    backend *backend;
    map_data data;
    float *lowest_cells;   /* Where the window's first cell lies when the layers are at the start of their memory. */
    relief_pose pose;      /* The pose of the newest frame. */
    relief_pose rest_pose; /* Where the robot last stopped moving. Its time is on the scale of `seconds`. */
    double seconds;        /* The sum of the times between frames, so it never runs backwards. */
    uint64_t frames;
    uint64_t slides;        /* How often the window has moved or been emptied. */
    uint32_t returns;       /* The pixels or points of the newest frame. */
    uint32_t unread_pixels; /* Those that lie beyond its last whole block. */
    bool was_regraded;      /* It was loaded from a state with other limits, so its survey must be graded again too. */
    int returns_to_trace;   /* Of the next frame, at most. */
    size_t point_capacity;
    map_sensor sensors[RELIEF_MAX_SENSORS];
    output_layer outputs[RELIEF_LAYER_COUNT];
    struct map_attributes *attributes; /* NULL if it has none. */
    memory_block blocks[MAX_BLOCKS];
};

#endif
