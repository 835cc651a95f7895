/* The memory of a mapper's attributes, and the way to their kernels. A mapper that has none has no such struct. */
#ifndef RELIEF_MAP_ATTRIBUTES_H
#define RELIEF_MAP_ATTRIBUTES_H

#include <relief/attributes.h>

#include "map/kernels/attributes/job.h"
#include "map/mapper.h"

enum { ATTRIBUTE_VALUE_BYTES = 4 }; /* In an exported layer, and on the way to a device. */

typedef struct map_attributes {
    attribute_job job; /* Its state and scratch last. The rest is filled in for each task. */
    attribute_model host_models[RELIEF_MAX_ATTRIBUTES]; /* The job's, but with tables that the host can read. */
    bool raises_costs;                                  /* Some class has a cost. */

    /* The exported layers, one after another. On a CPU both are the same memory. */
    int layer_count;
    relief_attribute_layer layers[RELIEF_MAX_ATTRIBUTE_LAYERS];
    uint8_t *working, *visible;
    uint32_t current_layers; /* A bit for each that is up to date in `visible`. */

    /* For a device: where values from the host are packed, and where they go. */
    uint8_t *staged_values, *device_values;

    /* For each attribute of the state that was loaded, its place here. The survey's arrays are in that order. */
    int loaded_count;
    int loaded_places[RELIEF_MAX_ATTRIBUTES];
} map_attributes;

/* These do nothing for a mapper without attributes. */
bool relief_attributes_create(relief_map *map);
bool relief_attributes_reserve_points(relief_map *map, size_t points);
bool relief_attributes_reserve_pixels(relief_map *map, size_t pixels);

/* Queues a task over the whole window, or over a box of it. */
void relief_attributes_run(relief_map *map, attribute_task task);
void relief_attributes_run_in(relief_map *map, attribute_task task, tile_box box);

/* Gives NULL if the mapper has no such layer. */
const relief_attribute_layer *relief_attributes_find_layer(const relief_map *map, const char *name);

#endif
