#include "map/output.h"

#include "map/memory.h"

relief_layer_info relief_layer_describe(relief_layer layer) {
    static const relief_layer_info layers[RELIEF_LAYER_COUNT] = {
        {"elevation", "m", "the top of what stands on the ground, or the ground under an overhang", 4},
        {"variance", "square m", "of the elevation; larger where a hole was filled", 4},
        {"normal_x", "", "the ground's unit normal", 4},
        {"normal_y", "", "the ground's unit normal", 4},
        {"normal_z", "", "the ground's unit normal", 4},
        {"slope", "degrees", "of a least-squares plane through the ground around the cell", 4},
        {"step", "m", "the range of heights in the 3 x 3 cells around, with the slope taken out", 4},
        {"roughness", "m", "the scatter of those heights", 4},
        {"clearance", "m", "from the elevation up to what hangs over it; infinite under open sky", 4},
        {"upper_bound", "m", "the elevation, or where that is unknown, the lowest ray that passed over the cell", 4},
        {"filled", "", "1 where the elevation comes from the cells around, 0 where it was measured", 1},
        {"reason", "", "what adds most to the cost", 1},
        {"cost", "", "0 to 252 graded, 254 lethal, 255 unknown", 1},
        {"inflated_cost", "", "the cost, raised near lethal cells; 253 within inflation.inscribed of one", 1},
    };
    return (unsigned)layer < RELIEF_LAYER_COUNT ? layers[layer] : (relief_layer_info){0};
}

relief_label relief_reason_label(relief_reason reason) {
    static const relief_label labels[RELIEF_REASON_COUNT] = {
        {"open", "nothing slows the robot much"},
        {"slope", "the ground is steep"},
        {"step", "the ground has an edge, or something stands beside the cell"},
        {"roughness", "the ground is uneven"},
        {"obstacle", "something stands in the cell"},
        {"overhang", "something hangs lower than the robot's height"},
        {"drop", "rays have passed too far under the ground nearby"},
    };
    return (unsigned)reason < RELIEF_REASON_COUNT ? labels[reason]
                                                  : (relief_label){"unknown", "the cell has not been seen"};
}

size_t relief_layer_bytes(const relief_map *map, relief_layer layer) {
    return (size_t)map->data.model.side * map->data.model.side * relief_layer_describe(layer).value_bytes;
}

bool relief_outputs_create(relief_map *map) {
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++) {
        output_layer *copy = &map->outputs[layer];
        if (!relief_map_reserve(map, &copy->working, relief_layer_bytes(map, layer), WORKING_MEMORY)) return false;
        if (!map->backend->is_device)
            copy->visible = copy->working;
        else if (!relief_map_reserve(map, &copy->visible, relief_layer_bytes(map, layer), VISIBLE_MEMORY))
            return false;
    }
    return relief_map_reserve(map, &map->lethal_distances, relief_layer_bytes(map, RELIEF_LAYER_COST), WORKING_MEMORY);
}

/* These change everywhere with every estimate of the odometry's error. */
static bool follows_datum(int layer) {
    return layer == RELIEF_LAYER_ELEVATION || layer == RELIEF_LAYER_UPPER_BOUND ||
           (layer >= RELIEF_LAYER_NORMAL_X && layer <= RELIEF_LAYER_SLOPE);
}

void relief_outputs_expire(relief_map *map) {
    bool moved = map->data.frame.slid || map->data.frame.motion.restart || map->data.state.has_remembered_tiles;
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++) {
        output_layer *copy = &map->outputs[layer];
        copy->working_is_current = copy->visible_is_current = false;
        copy->can_update &= !moved && !follows_datum(layer);
    }
}

void relief_outputs_reset(relief_map *map) {
    for (output_layer *copy = map->outputs; copy < map->outputs + RELIEF_LAYER_COUNT; copy++)
        copy->working_is_current = copy->visible_is_current = copy->can_update = false;
}

static void export_layer(relief_map *map, relief_layer layer) {
    output_layer *copy = &map->outputs[layer];
    readout request = {.kind = READ_LAYER, .layer = layer, .whole = !copy->can_update, .out = copy->working};
    if (copy->working_is_current) return;
    map->backend->calls->read_out(map->backend, &map->data, &request);
    request.kind = RECALL_LAYER;
    if (map->data.state.has_remembered_tiles) map->backend->calls->read_out(map->backend, &map->data, &request);
    copy->working_is_current = copy->can_update = true;
}

static void inflate_cost(relief_map *map) {
    output_layer *copy = &map->outputs[RELIEF_LAYER_INFLATED_COST];
    if (copy->working_is_current) return;
    export_layer(map, RELIEF_LAYER_COST);
    readout request = {.inflation = inflation_for(&map->config, map->data.model.side, map->data.model.side)};
    request.inflation.cost = map->outputs[RELIEF_LAYER_COST].working;
    request.inflation.along_rows = map->lethal_distances, request.inflation.inflated = copy->working;
    for (request.kind = MEASURE_ROWS; request.kind <= INFLATE_ROWS; request.kind++)
        map->backend->calls->read_out(map->backend, &map->data, &request);
    copy->working_is_current = true;
}

relief_grid relief_map_device_layer(relief_map *map, relief_layer layer) {
    if ((unsigned)layer >= RELIEF_LAYER_COUNT) return (relief_grid){0};
    if (layer == RELIEF_LAYER_INFLATED_COST)
        inflate_cost(map);
    else
        export_layer(map, layer);
    if (map->backend->calls->failure(map->backend, NULL) != RELIEF_OK) return (relief_grid){0};

    const map_data *d = &map->data;
    double resolution = map->config.map.resolution;
    return (relief_grid){
        map->outputs[layer].working,
        d->model.side,
        d->model.side,
        resolution,
        {(double)(d->state.window.at[0] * TILE) * resolution, (double)(d->state.window.at[1] * TILE) * resolution}};
}

relief_grid relief_map_layer(relief_map *map, relief_layer layer) {
    relief_grid grid = relief_map_device_layer(map, layer);
    if (!grid.values || !map->backend->is_device) return grid;
    output_layer *copy = &map->outputs[layer];
    if (!copy->visible_is_current &&
        relief_map_copy(map, copy->visible, copy->working, relief_layer_bytes(map, layer), NULL) != RELIEF_OK)
        return (relief_grid){0};
    copy->visible_is_current = true;
    grid.values = copy->visible;
    return grid;
}
