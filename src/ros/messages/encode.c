/* Encodes GridMap, OccupancyGrid, TFMessage, DiagnosticArray and the heartbeat. */
#include "ros/messages/encode.h"

#include <relief/attributes.h>
#include <stdio.h>

#include "base/c_locale.h"
#include "base/portable.h"
#include "formats/nav2/occupancy.h"

/* The last two are sent only for a robot that pushes through growth. */
enum { GROWTH_LAYERS = 2 };
static const relief_layer GRID_MAP_LAYERS[] = {
    RELIEF_LAYER_ELEVATION, RELIEF_LAYER_VARIANCE, RELIEF_LAYER_SLOPE,         RELIEF_LAYER_STEP,
    RELIEF_LAYER_ROUGHNESS, RELIEF_LAYER_COST,     RELIEF_LAYER_GROWTH_HEIGHT, RELIEF_LAYER_GROWTH_DENSITY};

static void write_level_pose(packer *out, double x, double y, double z) {
    cdr_pose(out, &(relief_pose){.position = {x, y, z}, .orientation = {0, 0, 0, 1}});
}

/* A layer is missing if the last frame failed, and then the map's report gives the cause. */
static relief_status get_layer(relief_map *map, relief_layer layer, relief_grid *grid, relief_error *error) {
    *grid = relief_map_layer(map, layer);
    if (grid->values) return RELIEF_OK;
    relief_frame_report report;
    TRY(relief_map_report(map, &report, error));
    return OUT_OF_MEMORY(error);
}

static void write_dimension(packer *out, const char *label, size_t size, size_t stride) {
    cdr_string(out, label);
    cdr_u32(out, size);
    cdr_u32(out, stride);
}

/* A GridMap's matrix is column-major, with rows along -x and columns along -y. That is Relief's order, reversed. */
static float *begin_matrix(packer *out, const relief_grid *grid) {
    size_t cells = (size_t)grid->width * (size_t)grid->height;
    cdr_u32(out, 2); /* dimensions */
    write_dimension(out, "column_index", (size_t)grid->height, cells);
    write_dimension(out, "row_index", (size_t)grid->width, (size_t)grid->width);
    cdr_u32(out, 0); /* data_offset */
    cdr_u32(out, cells);
    return pack_room(out, cells * sizeof(float));
}

/* grid_map keeps a colour in the bits of a float, as 0x00RRGGBB. */
static relief_status write_attribute(packer *out, relief_map *map, const relief_attribute_layer *layer,
                                     relief_error *error) {
    relief_grid grid = relief_map_attribute(map, layer->name);
    if (!grid.values) return FAIL(error, RELIEF_UNAVAILABLE, "the GPU failed to read layer %s", layer->name);
    size_t cells = (size_t)grid.width * (size_t)grid.height;
    float *matrix = begin_matrix(out, &grid);
    for (size_t i = 0; matrix && i < cells; i++) {
        if (layer->type != RELIEF_ATTRIBUTE_COLOUR) {
            matrix[cells - 1 - i] = ((const float *)grid.values)[i];
            continue;
        }
        relief_colour c = ((const relief_colour *)grid.values)[i];
        matrix[cells - 1 - i] = c.alpha ? float_from_bits((uint32_t)(c.red << 16 | c.green << 8 | c.blue)) : NAN;
    }
    return RELIEF_OK;
}

static void write_matrix(packer *out, relief_layer layer, const relief_grid *grid) {
    size_t cells = (size_t)grid->width * (size_t)grid->height;
    float *matrix = begin_matrix(out, grid);
    if (!matrix) return;
    if (relief_layer_describe(layer).value_bytes == sizeof(float)) {
        const float *values = grid->values;
        for (size_t i = 0; i < cells; i++)
            matrix[cells - 1 - i] = values[i];
    } else {
        const uint8_t *costs = grid->values;
        for (size_t i = 0; i < cells; i++)
            matrix[cells - 1 - i] = costs[i] == RELIEF_COST_UNKNOWN ? NAN : (float)costs[i];
    }
}

relief_status relief_encode_grid_map(packer *out, relief_map *map, output_header header, relief_error *error) {
    relief_grid grid;
    TRY(get_layer(map, RELIEF_LAYER_COST, &grid, error));
    double length_x = grid.width * grid.resolution;
    double length_y = grid.height * grid.resolution;
    cdr_begin(out);
    cdr_header(out, header);
    cdr_f64(out, grid.resolution);
    cdr_f64(out, length_x);
    cdr_f64(out, length_y);
    write_level_pose(out, grid.origin[0] + length_x / 2, grid.origin[1] + length_y / 2, 0);

    int layer_count = LENGTH(GRID_MAP_LAYERS) - (relief_map_describe(map).robot->max_grass > 0 ? 0 : GROWTH_LAYERS);
    relief_attribute_layer attributes[RELIEF_MAX_ATTRIBUTE_LAYERS];
    int attribute_count = relief_attribute_layers(relief_map_attributes(map), attributes);
    cdr_u32(out, layer_count + attribute_count);
    for (int i = 0; i < layer_count; i++)
        cdr_string(out, relief_layer_describe(GRID_MAP_LAYERS[i]).name);
    for (int i = 0; i < attribute_count; i++)
        cdr_string(out, attributes[i].name);
    cdr_u32(out, 1); /* basic_layers */
    cdr_string(out, relief_layer_describe(RELIEF_LAYER_ELEVATION).name);

    cdr_u32(out, layer_count + attribute_count);
    for (int i = 0; i < layer_count; i++) {
        TRY(get_layer(map, GRID_MAP_LAYERS[i], &grid, error));
        write_matrix(out, GRID_MAP_LAYERS[i], &grid);
    }
    for (int i = 0; i < attribute_count; i++)
        TRY(write_attribute(out, map, &attributes[i], error));
    cdr_u32(out, 0); /* outer_start_index and inner_start_index, of 16 bits each */
    return cdr_finish(out, error);
}

relief_status relief_encode_occupancy(packer *out, relief_map *map, output_header header, double height,
                                      relief_error *error) {
    relief_grid grid;
    TRY(get_layer(map, RELIEF_LAYER_COST, &grid, error));
    cdr_begin(out);
    cdr_header(out, header);
    cdr_time(out, header.stamp); /* map_load_time */
    cdr_f32(out, (float)grid.resolution);
    cdr_u32(out, (size_t)grid.width);
    cdr_u32(out, (size_t)grid.height);
    write_level_pose(out, grid.origin[0], grid.origin[1], height);

    size_t cells = (size_t)grid.width * (size_t)grid.height;
    cdr_u32(out, cells);
    const uint8_t *costs = grid.values;
    uint8_t *values = pack_room(out, cells);
    for (size_t i = 0; values && i < cells; i++)
        values[i] = occupancy_of(costs[i]);
    return cdr_finish(out, error);
}

relief_status relief_encode_transform(packer *out, output_header header, const char *child_frame,
                                      const relief_pose *pose, relief_error *error) {
    cdr_begin(out);
    cdr_u32(out, 1); /* transforms */
    cdr_header(out, header);
    cdr_string(out, child_frame);
    cdr_pose(out, pose);
    return cdr_finish(out, error);
}

static void write_status(packer *out, const char *node, const diagnostic_status *status) {
    char text[512];
    pack_number(out, status->level, 1);
    snprintf(text, sizeof text, "%s: %s", node, status->subject);
    cdr_string(out, text); /* name */
    cdr_string(out, status->message);
    cdr_string(out, node); /* hardware_id */
    cdr_u32(out, (size_t)status->value_count);
    for (int i = 0; i < status->value_count; i++) {
        snprintf(text, sizeof text, "%.10g", status->values[i].value);
        cdr_string(out, status->values[i].key);
        cdr_string(out, text);
    }
}

relief_status relief_encode_diagnostics(packer *out, double stamp, const char *node, const diagnostic_status *statuses,
                                        int count, relief_error *error) {
    USE_C_LOCALE;
    cdr_begin(out);
    cdr_header(out, (output_header){stamp, ""});
    cdr_u32(out, (size_t)count);
    for (int i = 0; i < count; i++)
        write_status(out, node, &statuses[i]);
    return cdr_finish(out, error);
}

relief_status relief_encode_heartbeat(packer *out, output_header header, relief_error *error) {
    enum { DATATYPE_FLOAT32 = 7 };
    static const char *const fields[] = {"x", "y", "z"};
    static const float point[] = {0, 0, 1000};
    cdr_begin(out);
    cdr_header(out, header);
    cdr_u32(out, 1); /* height */
    cdr_u32(out, 1); /* width */
    cdr_u32(out, LENGTH(fields));
    for (int i = 0; i < LENGTH(fields); i++) {
        cdr_string(out, fields[i]);
        cdr_u32(out, (size_t)i * sizeof *point); /* offset */
        pack_number(out, DATATYPE_FLOAT32, 1);
        cdr_u32(out, 1); /* count */
    }
    pack_number(out, false, 1); /* is_bigendian */
    cdr_u32(out, sizeof point); /* point_step */
    cdr_u32(out, sizeof point); /* row_step */
    cdr_u32(out, sizeof point);
    pack_bytes(out, point, sizeof point);
    pack_number(out, true, 1); /* is_dense */
    return cdr_finish(out, error);
}
