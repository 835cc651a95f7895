/* Loads a terrain from whichever kind of map a path names, graded for the robot's limits. */
#include <relief/map.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/portable.h"
#include "base/setting.h"
#include "formats/nav2/nav2_map.h"
#include "formats/text/text.h"
#include "jobs/mapping/layer_file.h"
#include "jobs/planning/class_costs.h"
#include "jobs/planning/elevation_model.h"
#include "jobs/planning/levels.h"
#include "jobs/planning/regrade.h"

#define MAX_FLAT_CELLS 16e6 /* A larger map stays in tiles. One grid of this size takes 144 MB. */

/* An overview reaches this many metres past the path, plus this share of its size. That is more than a
 * picture shows. */
#define OVERVIEW_MARGIN 20.0
#define OVERVIEW_MARGIN_SHARE 0.5

/* It holds one grid or tiles. While it is being loaded it may hold both. */
struct relief_plan_map {
    relief_terrain flat;
    tile_map tiles;
    relief_terrain overview;
};

typedef struct map_loader {
    relief_plan_map *map;
    relief_terrain_options options;
    relief_terrain_limits graded;
    const relief_placement *start; /* NULL unless the path may cross unknown cells. */
    float *plane;                  /* Working memory, like the grid below. */
    relief_grid heights;
} map_loader;

relief_terrain_options relief_terrain_default_options(void) {
    return (relief_terrain_options){.robot = {NAN, NAN, NAN, NAN, NAN, NAN}};
}

#define CONFIG relief_terrain_options
static const relief_setting settings[] = {
    NUMBER(robot.max_slope_deg, DOUBLE, 1, 70, "degrees", "a slope this steep is lethal"),
    NUMBER(robot.max_step, DOUBLE, 0.02, 2, "m", "a step this high is lethal"),
    NUMBER(robot.max_roughness, DOUBLE, 0.005, 2, "m", "this much scatter about the local plane is lethal"),
    NUMBER(robot.height, DOUBLE, 0.1, 10, "m", "whatever hangs lower than this is lethal"),
    NUMBER(robot.max_grass, DOUBLE, 0, 1.5, "m", "soft growth up to this height is drivable"),
    NUMBER(robot.max_stair_deg, DOUBLE, 0, 60, "degrees",
           "regular stairs up to this steep are drivable, if their risers are under max_step"),
    CHOICE(elevation_alone, RELIEF_ALLOWED,
           "using an elevation.tif of Relief's without its folder, and so without its overhangs",
           NAMES("forbidden", "allowed")),
    {0},
};

const relief_setting *relief_terrain_settings(void) { return settings; }

static void free_normals(relief_terrain *terrain) {
    free((void *)terrain->normal_x);
    free((void *)terrain->normal_y);
    terrain->normal_x = NULL;
    terrain->normal_y = NULL;
}

void relief_terrain_free(relief_terrain *terrain) {
    free_normals(terrain);
    free((void *)terrain->cost.values);
    *terrain = (relief_terrain){0};
}

static void free_plane(map_loader *loader) {
    free(loader->plane);
    loader->plane = NULL;
}

/* The loader's plane must hold the elevation. */
static relief_status separate_levels(map_loader *loader, relief_error *error) {
    relief_terrain_limits limits = relief_resolve_limits(&loader->options.robot, &loader->graded);
    return relief_separate_levels(&loader->map->tiles, loader->plane, &limits, *loader->start, error);
}

/* ---- Elevation models ---- */

static relief_status grade_heights(map_loader *loader, const char *path, relief_error *error) {
    TRY(relief_read_raster(path, RASTER_OF_HEIGHTS, &loader->heights, error));
    return relief_grade_heights(&loader->heights, &loader->options.robot, &loader->map->flat, error);
}

/* Gives the tiles the normals of the one grid, which is then freed. */
static relief_status move_normals_to_tiles(map_loader *loader, relief_error *error) {
    relief_plan_map *map = loader->map;
    for (int axis = 0; axis < 2; axis++) {
        TRY(relief_tile_map_cut_plane(&map->tiles, axis ? map->flat.normal_y : map->flat.normal_x, &loader->plane,
                                      error));
        relief_tile_map_set_normals(&map->tiles, axis, loader->plane);
        free_plane(loader);
    }
    relief_terrain_free(&map->flat);
    return RELIEF_OK;
}

static relief_status load_elevation_model(map_loader *loader, const char *path, relief_error *error) {
    relief_plan_map *map = loader->map;
    TRY(grade_heights(loader, path, error));
    if (!loader->start) return RELIEF_OK;
    TRY(relief_tile_map_from_costs(&map->tiles, &map->flat.cost, error));
    TRY(move_normals_to_tiles(loader, error));
    TRY(relief_tile_map_cut_plane(&map->tiles, loader->heights.values, &loader->plane, error));
    return separate_levels(loader, error);
}

/* ---- Nav2 maps and map folders ---- */

/* A Nav2 map holds only costs. If it lies in a map folder, the folder can do better. */
static relief_status load_nav2_map(map_loader *loader, const char *path, relief_error *error) {
    bool is_from_folder = !isnan(loader->graded.max_step);
    if (is_from_folder && (loader->start || relief_limits_differ(&loader->options.robot, &loader->graded)))
        return REFUSE(
            error, "%s: it holds no heights, which other limits of the robot and unknown=allowed need; name its folder",
            path);
    return relief_read_nav2_map(path, &loader->map->flat.cost, error);
}

static relief_status load_normals(map_loader *loader, const char *folder, relief_error *error) {
    tile_map *tiles = &loader->map->tiles;
    path_text paths[2];
    if (relief_folder_holds(folder, "normal_x.tif", paths[0]) &&
        relief_folder_holds(folder, "normal_y.tif", paths[1])) {
        for (int axis = 0; axis < 2; axis++) {
            TRY(relief_tile_map_read_plane(tiles, paths[axis], RASTER_OF_NUMBERS, &loader->plane, error));
            relief_tile_map_set_normals(tiles, axis, loader->plane);
            free_plane(loader);
        }
        return RELIEF_OK;
    }
    if (!relief_folder_holds(folder, "elevation.tif", paths[0]))
        return REFUSE(error, "%s: side slopes cannot be told without normal_x.tif and normal_y.tif, or elevation.tif",
                      folder);
    TRY(grade_heights(loader, paths[0], error));
    TRY_AT(relief_tile_map_check_cells(tiles, &loader->heights, error), error, "%s", paths[0]);
    return move_normals_to_tiles(loader, error);
}

static relief_status load_folder(map_loader *loader, const char *folder, relief_error *error) {
    relief_plan_map *map = loader->map;
    path_text path;
    TRY(relief_read_graded_limits(folder, &loader->graded, error));
    if (!relief_folder_holds(folder, "cost.tif", path)) {
        if (relief_folder_holds(folder, "map.yaml", path)) return load_nav2_map(loader, path, error);
        return REFUSE(error, "%s: it holds neither cost.tif nor map.yaml; `relief map` writes such a folder", folder);
    }
    bool needs_grading = relief_limits_differ(&loader->options.robot, &loader->graded);
    bool needs_classes = needs_grading || relief_has_class_costs(&loader->options.attributes);
    if (loader->options.cost_only && !needs_classes && !loader->start)
        return relief_read_raster(path, RASTER_OF_COSTS, &map->flat.cost, error);

    TRY(relief_tile_map_read_costs(&map->tiles, path, error));
    if (needs_grading) TRY(relief_regrade_folder(&map->tiles, folder, &loader->options.robot, &loader->graded, error));
    if (needs_classes)
        TRY(relief_raise_by_classes(&map->tiles, folder, &loader->options.attributes, needs_grading, error));
    if (!loader->options.cost_only) TRY(load_normals(loader, folder, error));
    if (!loader->start) return RELIEF_OK;
    if (!relief_folder_holds(folder, "elevation.tif", path))
        return REFUSE(error, "%s: unknown cells cannot be crossed safely without elevation.tif", folder);
    TRY(relief_tile_map_read_plane(&map->tiles, path, RASTER_OF_NUMBERS, &loader->plane, error));
    return separate_levels(loader, error);
}

/* Relief's own elevation shows the ground under an overhang, so it is not a model of the surface. Each of its layers is
 * known by its description, whatever the file is called. */
static relief_status load_tiff(map_loader *loader, const char *path, relief_error *error) {
    char description[256];
    TRY(relief_read_raster_description(path, description, sizeof description, error));
    if (strcmp(description, ATTRIBUTE_MEANING) == 0)
        return REFUSE(error, "%s: it is a map's layer of your own, and not of heights; name its folder", path);
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++) {
        relief_layer_info info = relief_layer_describe(layer);
        if (strcmp(description, info.meaning) != 0) continue;
        if (layer != RELIEF_LAYER_ELEVATION)
            return REFUSE(error, "%s: it is a map's layer of %s, and not of heights; name its folder", path, info.name);
        if (loader->options.elevation_alone == RELIEF_ALLOWED) break;
        path_text folder;
        path_text cost;
        TRY(relief_path_beside(path, ".", folder, error));
        if (strcmp(basename(path), "elevation.tif") == 0 && relief_folder_holds(folder, "cost.tif", cost))
            return load_folder(loader, folder, error);
        return REFUSE(
            error,
            "%s: this elevation leaves out overhangs, such as a low beam; name the folder that it came from, or "
            "set elevation_alone=allowed if there are none",
            path);
    }
    return load_elevation_model(loader, path, error);
}

static relief_status load_any_map(map_loader *loader, const char *path, relief_error *error) {
    relief_terrain_options defaults = relief_terrain_default_options();
    TRY(relief_check_limits(settings, &loader->options, &defaults, error));
    struct stat info;
    if (stat(path, &info) != 0) return REFUSE(error, "%s: %m", path);
    if (S_ISDIR(info.st_mode)) return load_folder(loader, path, error);
    if (relief_has_suffix(path, ".yaml") || relief_has_suffix(path, ".yml")) {
        TRY(relief_read_graded_limits(path, &loader->graded, error));
        return load_nav2_map(loader, path, error);
    }
    if (S_ISREG(info.st_mode) && (relief_has_suffix(path, ".tif") || relief_has_suffix(path, ".tiff")))
        return load_tiff(loader, path, error);
    return REFUSE(error, "%s: a map is a folder from `relief map`, a Nav2 .yaml, or a .tif of heights", path);
}

/* The map ends as one grid if it has at most `max_flat_cells`. */
static relief_status load(relief_plan_map *map, const char *path, const relief_terrain_options *options,
                          const relief_placement *start, double max_flat_cells, relief_error *error) {
    relief_terrain_options defaults = relief_terrain_default_options();
    map_loader loader = {
        .map = map, .options = options ? *options : defaults, .graded = defaults.robot, .start = start};
    relief_status status = load_any_map(&loader, path, error);
    free_plane(&loader);
    free((void *)loader.heights.values);
    TRY(status);
    const relief_grid *extent = &map->tiles.terrain.extent;
    if (map->tiles.terrain.tiles && (double)extent->width * extent->height <= max_flat_cells) {
        TRY_AT(relief_tile_map_flatten(&map->tiles, &map->flat, error), error, "%s", path);
        relief_tile_map_free(&map->tiles);
    }
    if (loader.options.cost_only) free_normals(&map->flat);
    return RELIEF_OK;
}

relief_status relief_terrain_load(const char *path, const relief_terrain_options *options, relief_terrain *terrain,
                                  relief_error *error) {
    relief_plan_map map = {0};
    relief_status status = load(&map, path, options, NULL, INFINITY, error);
    relief_tile_map_free(&map.tiles);
    if (status != RELIEF_OK) relief_terrain_free(&map.flat);
    *terrain = map.flat;
    return status;
}

relief_status relief_plan_map_load(const char *path, const relief_terrain_options *options,
                                   const relief_plan_config *config, relief_placement start, relief_plan_map **map,
                                   relief_error *error) {
    *map = calloc(1, sizeof **map);
    if (!*map) return OUT_OF_MEMORY(error);
    relief_status status =
        load(*map, path, options, config->unknown == RELIEF_ALLOWED ? &start : NULL, MAX_FLAT_CELLS, error);
    if (status != RELIEF_OK) {
        relief_plan_map_destroy(*map);
        *map = NULL;
    }
    return status;
}

void relief_plan_map_destroy(relief_plan_map *map) {
    if (!map) return;
    relief_terrain_free(&map->flat);
    relief_terrain_free(&map->overview);
    relief_tile_map_free(&map->tiles);
    free(map);
}

relief_status relief_plan_on_map(relief_planner *planner, const relief_plan_map *map,
                                 const relief_plan_request *request, relief_path *path, relief_error *error) {
    if (map->tiles.terrain.tiles) return relief_plan_tiled(planner, &map->tiles.terrain, request, path, error);
    return relief_plan(planner, &map->flat, request, path, error);
}

relief_status relief_plan_map_view(relief_plan_map *map, const relief_path *path, const relief_terrain **view,
                                   relief_error *error) {
    *view = map->tiles.terrain.tiles ? &map->overview : &map->flat;
    if (!map->tiles.terrain.tiles) return RELIEF_OK;
    double low[2] = {INFINITY, INFINITY};
    double high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < path->count; i++) {
        const double position[2] = {path->poses[i].x, path->poses[i].y};
        for (int axis = 0; axis < 2; axis++) {
            low[axis] = min_double(low[axis], position[axis]);
            high[axis] = max_double(high[axis], position[axis]);
        }
    }
    double margin = OVERVIEW_MARGIN + OVERVIEW_MARGIN_SHARE * max_double(high[0] - low[0], high[1] - low[1]);
    for (int axis = 0; axis < 2; axis++) {
        low[axis] = path->count ? low[axis] - margin : -INFINITY;
        high[axis] = path->count ? high[axis] + margin : INFINITY;
    }
    relief_terrain_free(&map->overview);
    return relief_tile_map_overview(&map->tiles, low, high, &map->overview.cost, error);
}
