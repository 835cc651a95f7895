/* Runs the mapper's grader over the layers of a map folder. */
#include "jobs/planning/regrade.h"

#include <relief/io.h>
#include <stdlib.h>

#include "files/paths.h"
#include "terrain/grade.h"

/* Metres. The mapper looks for overhangs this far up, or up to the robot's height if that is more. */
#define MEASURED_HEADROOM 3.0

#define LIMIT_ROUNDING 1e-6 /* The share by which a limit may differ after being stored as a float. */

enum { SLOPE_PLANE, STEP_PLANE, ROUGHNESS_PLANE, CLEARANCE_PLANE, GROWTH_PLANE, PLANE_COUNT };

typedef struct regrader {
    terrain_limits limits;
    float *planes[PLANE_COUNT];
    tile_map reasons;                      /* Held as costs. It is read only if it is needed. */
    bool is_loosened[RELIEF_REASON_COUNT]; /* Whether a cell that is lethal for this reason may become drivable. */
    bool may_lower_costs;
    bool had_grass;    /* The map was graded for a robot that pushes through growth. */
    bool keeps_stairs; /* It shows the stairs that its robot climbs, and this robot climbs them too. */
} regrader;

static relief_terrain_limits limits_of(const relief_map_config *config) {
    const relief_robot *robot = &config->robot;
    return (relief_terrain_limits){robot->max_slope_deg, robot->max_step,  robot->max_roughness,
                                   robot->height,        robot->max_grass, robot->max_stair_deg};
}

relief_status relief_read_graded_limits(const char *path, relief_terrain_limits *graded, relief_error *error) {
    *graded = (relief_terrain_limits){NAN, NAN, NAN, NAN, NAN, NAN};
    path_text file;
    if (!relief_robot_file_of_map(path, file, sizeof file)) return RELIEF_OK;
    relief_map_config config = relief_map_default_config();
    TRY(relief_read_map_config(&(relief_recording_options){.config_file = file}, &config, error));
    *graded = limits_of(&config);
    return RELIEF_OK;
}

static bool differs(double wanted, double graded) {
    return !isnan(wanted) && !(fabs(wanted - graded) <= LIMIT_ROUNDING * wanted);
}

bool relief_limits_differ(const relief_terrain_limits *wanted, const relief_terrain_limits *graded) {
    return differs(wanted->max_slope_deg, graded->max_slope_deg) || differs(wanted->max_step, graded->max_step) ||
           differs(wanted->max_roughness, graded->max_roughness) || differs(wanted->height, graded->height) ||
           differs(wanted->max_grass, graded->max_grass) || differs(wanted->max_stair_deg, graded->max_stair_deg);
}

static double given_or(double value, double fallback) { return isnan(value) ? fallback : value; }

static relief_terrain_limits fill_limits(const relief_terrain_limits *limits, const relief_terrain_limits *fallback) {
    return (relief_terrain_limits){given_or(limits->max_slope_deg, fallback->max_slope_deg),
                                   given_or(limits->max_step, fallback->max_step),
                                   given_or(limits->max_roughness, fallback->max_roughness),
                                   given_or(limits->height, fallback->height),
                                   given_or(limits->max_grass, fallback->max_grass),
                                   given_or(limits->max_stair_deg, fallback->max_stair_deg)};
}

relief_terrain_limits relief_resolve_limits(const relief_terrain_limits *wanted, const relief_terrain_limits *graded) {
    relief_map_config config = relief_map_default_config();
    relief_terrain_limits defaults = limits_of(&config);
    relief_terrain_limits known = fill_limits(wanted, graded);
    return fill_limits(&known, &defaults);
}

/* A layer's NaN is no measure, and for the clearance it is open sky. */
static uint8_t grade_measures(const regrader *grader, size_t cell) {
    terrain_measures measures = {
        .gradient2 = squared(tanf(max_float(grader->planes[SLOPE_PLANE][cell], 0) * (float)DEGREE)),
        .step = max_float(grader->planes[STEP_PLANE][cell], 0),
        .roughness = max_float(grader->planes[ROUGHNESS_PLANE][cell], 0),
        .growth = grader->planes[GROWTH_PLANE] ? max_float(grader->planes[GROWTH_PLANE][cell], 0) : 0,
        .headroom = min_float(grader->planes[CLEARANCE_PLANE][cell], INFINITY)};
    return (uint8_t)terrain_judge(&grader->limits, measures);
}

static uint8_t reason_at(const regrader *grader, const map_tile *tile, int place) {
    const map_tile *reasons = tile_holding(&grader->reasons, tile->column, tile->row);
    return reasons ? reasons->cells.cost[place] : RELIEF_REASON_UNKNOWN;
}

/* The layers do not hold the evidence for an obstacle or a drop, so such a cell stays lethal under any limits. */
static bool may_become_drivable(const regrader *grader, const map_tile *tile, int place) {
    uint8_t reason = reason_at(grader, tile, place);
    if (reason >= RELIEF_REASON_COUNT || !grader->is_loosened[reason]) return false;
    if (reason == RELIEF_REASON_GROWTH && !grader->planes[GROWTH_PLANE]) return false;
    /* The clearance is left out, because open sky is read as no data. */
    for (int plane = 0; plane < CLEARANCE_PLANE; plane++)
        if (isnan(grader->planes[plane][tile->number * TILE_AREA + place])) return false;
    return true;
}

static void regrade_tile(const regrader *grader, map_tile *tile) {
    for (int i = 0; i < TILE_AREA; i++) {
        uint8_t *cost = &tile->cells.cost[i];
        if (*cost == RELIEF_COST_UNKNOWN) continue;
        if (*cost > RELIEF_COST_MAX_GRADED && !may_become_drivable(grader, tile, i)) continue;
        size_t cell = tile->number * TILE_AREA + i;
        bool has_headroom = !(grader->planes[CLEARANCE_PLANE][cell] < grader->limits.height);
        if (grader->keeps_stairs && has_headroom && reason_at(grader, tile, i) == RELIEF_REASON_STAIRS) continue;
        uint8_t graded = grade_measures(grader, cell);
        if (graded > *cost || grader->may_lower_costs) *cost = graded;
    }
}

static relief_status find_layer(const char *folder, const char *name, path_text path, relief_error *error) {
    if (relief_folder_holds(folder, name, path)) return RELIEF_OK;
    return REFUSE(error, "%s: it cannot be graded for other limits of the robot without %s; map it again", folder,
                  name);
}

static relief_status read_layers(regrader *grader, const tile_map *map, const char *folder, relief_error *error) {
    static const char *const names[GROWTH_PLANE] = {"slope.tif", "step.tif", "roughness.tif", "clearance.tif"};
    path_text path;
    for (int plane = 0; plane < GROWTH_PLANE; plane++) {
        TRY(find_layer(folder, names[plane], path, error));
        TRY(relief_tile_map_read_plane(map, path, RASTER_OF_NUMBERS, &grader->planes[plane], error));
    }
    /* A folder from the first release has no such layer, and no growth. */
    if (grader->had_grass || relief_folder_holds(folder, "growth_height.tif", path)) {
        TRY(find_layer(folder, "growth_height.tif", path, error));
        TRY(relief_tile_map_read_plane(map, path, RASTER_OF_NUMBERS, &grader->planes[GROWTH_PLANE], error));
    }
    if (!grader->may_lower_costs && !grader->keeps_stairs) return RELIEF_OK;
    TRY(find_layer(folder, "reason.tif", path, error));
    TRY(relief_tile_map_read_costs(&grader->reasons, path, error));
    TRY_AT(relief_tile_map_check_cells(map, &grader->reasons.terrain.extent, error), error, "%s", path);
    return RELIEF_OK;
}

relief_status relief_regrade_folder(tile_map *map, const char *folder, const relief_terrain_limits *wanted,
                                    const relief_terrain_limits *graded, relief_error *error) {
    double headroom = fmax(relief_resolve_limits(graded, graded).height, MEASURED_HEADROOM);
    if (wanted->height > headroom * (1 + LIMIT_ROUNDING))
        return REFUSE(
            error,
            "%s: robot.height is %g m, but this map shows overhangs only up to %g m; map it again with that height",
            folder, wanted->height, headroom);

    if (wanted->max_stair_deg > 0 && !(graded->max_stair_deg > 0))
        return REFUSE(error, "%s: this map does not show its stairs; map it again with robot.max_stair_deg", folder);

    /* If the folder does not say what it was graded with, its costs stand for the limits that are not given. */
    relief_terrain_limits limits = fill_limits(wanted, graded);
    regrader grader = {.limits = {(float)given_or(limits.height, 0), (float)given_or(limits.max_step, INFINITY),
                                  (float)given_or(tan(limits.max_slope_deg * DEGREE), INFINITY),
                                  (float)given_or(limits.max_roughness, INFINITY),
                                  (float)given_or(limits.max_grass, INFINITY), 0}};
    grader.had_grass = graded->max_grass > 0;
    grader.keeps_stairs = graded->max_stair_deg > 0 &&
                          limits.max_stair_deg >= graded->max_stair_deg * (1 - LIMIT_ROUNDING) &&
                          limits.max_step >= graded->max_step * (1 - LIMIT_ROUNDING);
    grader.is_loosened[RELIEF_REASON_SLOPE] = limits.max_slope_deg > graded->max_slope_deg * (1 + LIMIT_ROUNDING);
    grader.is_loosened[RELIEF_REASON_STEP] = limits.max_step > graded->max_step * (1 + LIMIT_ROUNDING);
    grader.is_loosened[RELIEF_REASON_ROUGHNESS] = limits.max_roughness > graded->max_roughness * (1 + LIMIT_ROUNDING);
    grader.is_loosened[RELIEF_REASON_GROWTH] = limits.max_grass > graded->max_grass * (1 + LIMIT_ROUNDING);
    grader.is_loosened[RELIEF_REASON_OVERHANG] = limits.height < graded->height * (1 - LIMIT_ROUNDING);
    for (int reason = 0; reason < RELIEF_REASON_COUNT; reason++)
        grader.may_lower_costs |= grader.is_loosened[reason];

    relief_status status = read_layers(&grader, map, folder, error);
    for (size_t i = 0; i < tile_count(map) && status == RELIEF_OK; i++)
        regrade_tile(&grader, tile_numbered(map, i));
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        free(grader.planes[plane]);
    relief_tile_map_free(&grader.reasons);
    return status;
}
