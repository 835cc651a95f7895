#include "map/output.h"

#include "map/attributes.h"
#include "map/buffers.h"
#include "map/memory.h"

size_t relief_layer_bytes(const relief_map *map, relief_layer layer) {
    return (size_t)map->data.model.side * map->data.model.side * exported_bytes(layer);
}

bool relief_outputs_create(relief_map *map) {
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++) {
        output_layer *output = &map->outputs[layer];
        size_t bytes = relief_layer_bytes(map, layer);
        if (!relief_map_reserve(map, &output->working, bytes, WORKING_MEMORY)) return false;
        if (!map->backend->is_device)
            output->visible = output->working;
        else if (!relief_map_reserve(map, &output->visible, bytes, VISIBLE_MEMORY))
            return false;
    }
    return true;
}

bool relief_outputs_reserve_inflation(relief_map *map) {
    return relief_map_grow_buffer(map, SAMPLES, relief_layer_bytes(map, RELIEF_LAYER_COST) / sizeof(sample) + 1);
}

/* These change everywhere with every new estimate of the odometry's error. */
static bool follows_datum(int layer) {
    return exported_kind(layer) == HEIGHT_LAYER || exported_kind(layer) == TILT_LAYER;
}

static void expire(output_layer *output, bool everywhere) {
    output->working_is_current = false;
    output->visible_is_current = false;
    if (everywhere) output->can_update = false;
}

/* A class can also stop raising a cost, so the raised layers are written whole each time. */
void relief_outputs_expire_attributes(relief_map *map) {
    if (!map->attributes) return;
    map->attributes->current_layers = 0;
    if (!map->attributes->raises_costs) return;
    expire(&map->outputs[RELIEF_LAYER_COST], true);
    expire(&map->outputs[RELIEF_LAYER_REASON], true);
    expire(&map->outputs[RELIEF_LAYER_INFLATED_COST], true);
}

void relief_outputs_expire(relief_map *map) {
    const map_data *d = &map->data;
    bool all_changed = d->frame.slid || d->frame.motion.restart || d->state.has_remembered_tiles;
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++)
        expire(&map->outputs[layer], all_changed || follows_datum(layer));
    relief_outputs_expire_attributes(map);
}

void relief_outputs_reset(relief_map *map) {
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++)
        expire(&map->outputs[layer], true);
    relief_outputs_expire_attributes(map);
}

static void read_out(relief_map *map, readout_kind kind, readout request) {
    request.kind = kind;
    map->backend->calls->read_out(map->backend, &map->data, &request);
}

static void export_from_window(relief_map *map, relief_layer layer) {
    output_layer *output = &map->outputs[layer];
    if (output->working_is_current) return;
    readout request = {.layer = layer, .whole = !output->can_update, .out = output->working};
    read_out(map, READ_LAYER, request);
    if (map->data.state.has_remembered_tiles) read_out(map, RECALL_LAYER, request);
    output->working_is_current = true;
    output->can_update = true;
}

/* Classes raise the cost and change its reason, so those two are exported together. */
static void export_layer(relief_map *map, relief_layer layer) {
    bool is_graded = layer == RELIEF_LAYER_COST || layer == RELIEF_LAYER_REASON;
    if (!is_graded || !map->attributes || !map->attributes->raises_costs) {
        export_from_window(map, layer);
    } else if (!map->outputs[layer].working_is_current) {
        export_from_window(map, RELIEF_LAYER_COST);
        export_from_window(map, RELIEF_LAYER_REASON);
        map->attributes->job.readout = (attribute_readout){.costs = map->outputs[RELIEF_LAYER_COST].working,
                                                           .reasons = map->outputs[RELIEF_LAYER_REASON].working};
        relief_attributes_run(map, RAISE_COSTS);
    }
}

static void inflate_cost(relief_map *map) {
    output_layer *output = &map->outputs[RELIEF_LAYER_INFLATED_COST];
    if (output->working_is_current) return;
    export_layer(map, RELIEF_LAYER_COST);
    readout request = {.inflation = inflation_for(&map->config, map->data.model.side, map->data.model.side)};
    request.inflation.cost = map->outputs[RELIEF_LAYER_COST].working;
    request.inflation.along_rows = (uint8_t *)map->data.scratch.samples;
    request.inflation.inflated = output->working;
    read_out(map, MEASURE_ROWS, request);
    read_out(map, INFLATE_ROWS, request);
    output->working_is_current = true;
}

relief_grid relief_map_device_layer(relief_map *map, relief_layer layer) {
    if ((unsigned)layer >= RELIEF_LAYER_COUNT) return (relief_grid){0};
    if (layer == RELIEF_LAYER_INFLATED_COST && !relief_outputs_reserve_inflation(map)) return (relief_grid){0};
    if (layer == RELIEF_LAYER_INFLATED_COST)
        inflate_cost(map);
    else
        export_layer(map, layer);
    if (map->backend->calls->failure(map->backend, NULL) != RELIEF_OK) return (relief_grid){0};

    const int64_t *corner = map->data.state.window.at;
    double resolution = map->config.map.resolution;
    return (relief_grid){.values = map->outputs[layer].working,
                         .width = map->data.model.side,
                         .height = map->data.model.side,
                         .resolution = resolution,
                         .origin = {(double)(corner[0] * TILE) * resolution, (double)(corner[1] * TILE) * resolution}};
}

relief_grid relief_map_layer(relief_map *map, relief_layer layer) {
    relief_grid grid = relief_map_device_layer(map, layer);
    if (!grid.values || !map->backend->is_device) return grid;
    output_layer *output = &map->outputs[layer];
    if (!output->visible_is_current &&
        relief_map_copy(map, output->visible, output->working, relief_layer_bytes(map, layer), NULL) != RELIEF_OK)
        return (relief_grid){0};
    output->visible_is_current = true;
    grid.values = output->visible;
    return grid;
}
