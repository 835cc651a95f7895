/* The mapper's host side: it checks input, owns the memory, and describes each frame to a back end. */
#ifndef RELIEF_MAP_MAPPER_H
#define RELIEF_MAP_MAPPER_H

#include "base/error.h"
#include "map/backend.h"

#define FURTHEST_POSITION 1e9 /* metres */

typedef struct sensor {
    relief_sensor_config config;
    sensor_model model;
    float ray_low[2], ray_high[2]; /* a camera's outermost rays, at z = 1 */
    uint64_t frames;
} sensor;

typedef struct layer_copy {
    void *working, *visible; /* the same on a CPU */
    bool working_is_current, visible_is_current;
    bool in_place; /* the window has not moved since it was written */
} layer_copy;

typedef struct block {
    void *memory;
    size_t bytes;
    memory_kind kind;
} block;

enum { MAX_BLOCKS = 32 + 2 * RELIEF_LAYER_COUNT + 2 * RELIEF_MAX_SENSORS };

struct relief_map {
    relief_map_config config;
    backend *backend;
    map_data data;
    float *home;            /* where the window's first cell lies when the planes are centred in their memory */
    relief_pose pose, rest; /* the newest, and where the robot last came to rest */
    double seconds;         /* from frame to frame, added up; it never runs backwards */
    tile_box recent_views[2];
    uint64_t frames, slides;         /* a dropped window counts as a slide */
    uint32_t returns, unread_pixels; /* of the newest frame; the latter lie beyond its last whole block */
    size_t point_room;
    sensor sensors[RELIEF_MAX_SENSORS];
    layer_copy layers[RELIEF_LAYER_COUNT];
    uint8_t *lethal_distances;
    block blocks[MAX_BLOCKS];
};

/* map.c */
map_data relief_map_data_for(const relief_map_config *config);

/* memory.c */

/* Makes the pointer at `address` refer to at least `bytes`. Memory that had to be taken is zeroed.
 * On failure the pointer is left as it was. */
bool relief_map_reserve(relief_map *map, void *address, size_t bytes, memory_kind kind);
void relief_map_release_all(relief_map *map);

/* Copies working memory to the host, and waits for it. */
relief_status relief_map_fetch(relief_map *map, void *to, const void *from, size_t bytes, relief_error *error);

/* window.c */
size_t relief_window_lay_out(map_data *d); /* gives the cells of margin that the first plane needs before it */
bool relief_window_create(relief_map *map);
void relief_window_place(map_data *d, int64_t tile_x, int64_t tile_y);
void relief_window_follow(relief_map *map, const double position[3]);

/* layers.c */
bool relief_layers_create(relief_map *map);
size_t relief_layer_bytes(const relief_map *map, relief_layer layer);
void relief_layers_expire(relief_map *map); /* where the newest frame has changed them */
void relief_layers_forget(relief_map *map); /* everywhere */

#endif
