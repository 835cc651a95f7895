/* Works out the model from the user's settings. */
#include "map/model.h"

/* Keeps a quotient that should be a whole number from being rounded to the next one. */
#define QUOTIENT_TOLERANCE 1e-6

_Static_assert((int)TERRAIN_REACH == (int)TILE,
               "the stages expect a change to reach one tile for each cell of spacing");

map_model relief_map_model(const relief_map_config *config) {
    const relief_robot *robot = &config->robot;
    int tiles = (int)ceil(config->map.size / config->map.resolution / TILE - QUOTIENT_TOLERANCE);
    map_model model = {
        .side = tiles * TILE,
        .tiles = tiles,
        .spacing = terrain_spacing(config->map.resolution, MAX_STENCIL_SPACING),
        .resolution = (float)config->map.resolution,
        .voxel_height = max_float(VOXEL_HEIGHT, robot->height / (COLUMN_VOXELS - 1)),
        .limits = {.height = robot->height,
                   .step = robot->max_step,
                   .gradient = (float)tan(robot->max_slope_deg * DEGREE),
                   .roughness = robot->max_roughness,
                   .grass = robot->max_grass,
                   .stair_gradient = (float)tan(robot->max_stair_deg * DEGREE)},
        .robot = *robot,
        .corrects = config->map.corrections == RELIEF_CORRECTIONS_ALL,
        .threaded = config->compute.threads > 1,
    };

    /* The zeros between rows and between layers are as wide as the widest stencil reaches. */
    int reach = TERRAIN_REACH * model.spacing;
    model.stride = model.side + reach;
    model.border_cells = reach * (model.stride + 1);
    /* The extra cells make a layer a whole number of cache lines, at the default size. */
    model.layer_cells = model.border_cells + (ptrdiff_t)model.side * model.stride + TILE;
    return model;
}
