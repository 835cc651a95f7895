#include "map/attributes.h"

#include <stdlib.h>
#include <strings.h>

#include "map/memory.h"

enum { TABLE_BYTES = RELIEF_MAX_CLASS_ID + 1 };

/* On a CPU the two pointers get the same memory. */
static bool reserve_pair(relief_map *map, uint8_t **working, uint8_t **visible, size_t bytes) {
    if (!relief_map_reserve(map, working, bytes, WORKING_MEMORY)) return false;
    if (map->backend->is_device) return relief_map_reserve(map, visible, bytes, VISIBLE_MEMORY);
    *visible = *working;
    return true;
}

static bool create_cost_tables(relief_map *map) {
    const relief_attribute_config *config = &map->config.attributes;
    map_attributes *attributes = map->attributes;
    size_t bytes = 0;
    for (int i = 0; i < config->count; i++)
        bytes += config->list[i].type == RELIEF_ATTRIBUTE_CLASS ? TABLE_BYTES : 0;
    if (!bytes) return true;
    uint8_t *working = NULL;
    uint8_t *visible = NULL;
    if (!reserve_pair(map, &working, &visible, bytes)) return false;

    size_t offset = 0;
    for (int i = 0; i < config->count; i++) {
        if (config->list[i].type != RELIEF_ATTRIBUTE_CLASS) continue;
        attributes->job.state.models[i].costs = working + offset;
        attributes->host_models[i].costs = visible + offset;
        for (const relief_class *c = config->classes; c < config->classes + config->class_count; c++) {
            if (c->attribute != i) continue;
            visible[offset + c->id] = (uint8_t)(c->is_ignored ? IGNORED_CLASS : c->cost);
            attributes->raises_costs |= c->cost > 0;
        }
        offset += TABLE_BYTES;
    }
    if (map->backend->is_device) map->backend->calls->copy(map->backend, working, visible, bytes);
    return true;
}

static bool create_buffers(relief_map *map) {
    map_attributes *attributes = map->attributes;
    attribute_job *job = &attributes->job;
    size_t tiles = (size_t)map->data.model.tiles * map->data.model.tiles;
    size_t cells = tiles * TILE_CELLS;
    size_t record_bytes = tiles * job->state.count * sizeof(attribute_tile);
    size_t job_bytes = map->backend->is_device ? sizeof *job : 0;
    return relief_map_reserve(map, &job->state.tiles, record_bytes, WORKING_MEMORY) &&
           relief_map_reserve(map, &job->state.marks, tiles * sizeof(attribute_marks), WORKING_MEMORY) &&
           relief_map_reserve(map, &job->state.patch_tiles, record_bytes, VISIBLE_MEMORY) &&
           relief_map_reserve(map, &job->state.patches, tiles * sizeof(attribute_patch), VISIBLE_MEMORY) &&
           relief_map_reserve(map, &job->scratch.first_points, cells * ATTRIBUTE_LEVELS * sizeof(uint32_t),
                              WORKING_MEMORY) &&
           relief_map_reserve(map, &job->scratch.spans, tiles * sizeof(clear_span), WORKING_MEMORY) &&
           relief_map_reserve(map, &job->scratch.camera, sizeof(camera_placement), WORKING_MEMORY) &&
           relief_map_reserve(map, &job->staged, job_bytes, VISIBLE_MEMORY) &&
           relief_map_reserve(map, &job->on_device, job_bytes, WORKING_MEMORY) &&
           reserve_pair(map, &attributes->working, &attributes->visible,
                        cells * attributes->layer_count * ATTRIBUTE_VALUE_BYTES);
}

bool relief_attributes_create(relief_map *map) {
    const relief_attribute_config *config = &map->config.attributes;
    if (!config->count) return true;
    map_attributes *attributes = calloc(1, sizeof *attributes);
    if (!attributes) return false;
    map->attributes = attributes;
    attributes->layer_count = relief_attribute_layers(config, attributes->layers);
    attributes->job.state.count = config->count;
    for (int i = 0; i < config->count; i++) {
        attributes->job.state.models[i].type = config->list[i].type;
        attributes->host_models[i].type = config->list[i].type;
    }
    return create_buffers(map) && create_cost_tables(map);
}

/* A CPU reads the values where they lie. */
static bool reserve_values(relief_map *map, size_t count) {
    map_attributes *attributes = map->attributes;
    return !map->backend->is_device ||
           reserve_pair(map, &attributes->device_values, &attributes->staged_values, count * ATTRIBUTE_VALUE_BYTES);
}

bool relief_attributes_reserve_points(relief_map *map, size_t points) {
    if (!map->attributes) return true;
    attribute_job *job = &map->attributes->job;
    return relief_map_reserve(map, &job->scratch.next_points, (points + 1) * sizeof(uint32_t), WORKING_MEMORY) &&
           reserve_values(map, points * job->state.count);
}

bool relief_attributes_reserve_pixels(relief_map *map, size_t pixels) {
    return !map->attributes || reserve_values(map, pixels);
}

void relief_attributes_run_in(relief_map *map, attribute_task task, tile_box box) {
    attribute_job *job = &map->attributes->job;
    job->task = task;
    job->box = box;
    map->backend->calls->run_attributes(map->backend, &map->data, job);
}

void relief_attributes_run(relief_map *map, attribute_task task) {
    relief_attributes_run_in(map, task, whole_window(&map->data));
}

const relief_attribute_layer *relief_attributes_find_layer(const relief_map *map, const char *name) {
    for (int i = 0; map->attributes && i < map->attributes->layer_count; i++)
        if (strcasecmp(map->attributes->layers[i].name, name) == 0) return &map->attributes->layers[i];
    return NULL;
}

const relief_attribute_config *relief_map_attributes(const relief_map *map) { return &map->config.attributes; }

relief_grid relief_map_attribute(relief_map *map, const char *name) {
    const relief_attribute_layer *layer = relief_attributes_find_layer(map, name);
    if (!layer) return (relief_grid){0};
    map_attributes *attributes = map->attributes;
    int side = map->data.model.side;
    size_t bytes = (size_t)side * side * ATTRIBUTE_VALUE_BYTES;
    size_t number = (size_t)(layer - attributes->layers);
    uint8_t *working = attributes->working + number * bytes;
    uint8_t *visible = attributes->visible + number * bytes;
    if (!(attributes->current_layers >> number & 1)) {
        attributes->job.readout =
            (attribute_readout){.attribute = layer->attribute, .is_confidence = layer->is_confidence, .out = working};
        relief_attributes_run(map, READ_ATTRIBUTE);
        if (visible != working && relief_map_copy(map, visible, working, bytes, NULL) != RELIEF_OK)
            return (relief_grid){0};
        attributes->current_layers |= 1u << number;
    }
    const int64_t *corner = map->data.state.window.at;
    double resolution = map->config.map.resolution;
    return (relief_grid){visible,
                         side,
                         side,
                         resolution,
                         {(double)(corner[0] * TILE) * resolution, (double)(corner[1] * TILE) * resolution}};
}
