/* Loads a terrain from whichever kind of map a path names. */
#include <stdlib.h>
#include <sys/stat.h>

#include "base/setting.h"
#include "formats/geotiff/raster_file.h"
#include "formats/nav2/nav2_map.h"
#include "formats/text/text.h"
#include "jobs/planning/elevation_model.h"

relief_terrain_options relief_terrain_default_options(void) {
    return (relief_terrain_options){.robot = {.max_slope_deg = 25, .max_step = 0.2}};
}

#define CONFIG relief_terrain_options
static const relief_setting settings[] = {
    NUMBER(robot.max_slope_deg, DOUBLE, 1, 70, "degrees", "in an elevation model, a slope this steep is lethal"),
    NUMBER(robot.max_step, DOUBLE, 0.02, 2, "m", "in an elevation model, a step this high is lethal"),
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

static relief_status load_heights(const char *path, const relief_terrain_options *options, relief_terrain *terrain,
                                  relief_error *error) {
    relief_grid heights = {0};
    relief_status status = relief_read_raster(path, RASTER_OF_HEIGHTS, &heights, error);
    if (status == RELIEF_OK) status = relief_grade_heights(&heights, options, terrain, error);
    free((void *)heights.values);
    return status;
}

static relief_status check_same_cells(const char *path, const relief_grid *a, const relief_grid *b,
                                      relief_error *error) {
    if (a->width == b->width && a->height == b->height && a->resolution == b->resolution &&
        a->origin[0] == b->origin[0] && a->origin[1] == b->origin[1])
        return RELIEF_OK;
    return REFUSE(error, "%s: its cells are not those of the cost.tif beside it", path);
}

static relief_status load_normal(const char *path, const relief_grid *cost, const float **normal, relief_error *error) {
    relief_grid grid = {0};
    relief_status status = relief_read_raster(path, RASTER_OF_NUMBERS, &grid, error);
    *normal = grid.values;
    return status == RELIEF_OK ? check_same_cells(path, &grid, cost, error) : status;
}

/* Takes only the normals from a grid of heights, and keeps the folder's own cost. */
static relief_status derive_normals(const char *path, const relief_terrain_options *options, relief_terrain *terrain,
                                    relief_error *error) {
    relief_terrain graded = {0};
    relief_status status = load_heights(path, options, &graded, error);
    terrain->normal_x = graded.normal_x;
    terrain->normal_y = graded.normal_y;
    if (status == RELIEF_OK) status = check_same_cells(path, &graded.cost, &terrain->cost, error);
    free((void *)graded.cost.values);
    return status;
}

static relief_status load_folder(const char *folder, const relief_terrain_options *options, relief_terrain *terrain,
                                 relief_error *error) {
    path_text path;
    path_text normal_y_path;
    if (!relief_folder_holds(folder, "cost.tif", path)) {
        if (relief_folder_holds(folder, "map.yaml", path)) return relief_read_nav2_map(path, &terrain->cost, error);
        return REFUSE(error, "%s: it holds neither cost.tif nor map.yaml; `relief map` writes such a folder", folder);
    }
    TRY(relief_read_raster(path, RASTER_OF_COSTS, &terrain->cost, error));
    if (options->cost_only) return RELIEF_OK;
    if (relief_folder_holds(folder, "normal_x.tif", path) &&
        relief_folder_holds(folder, "normal_y.tif", normal_y_path)) {
        TRY(load_normal(path, &terrain->cost, &terrain->normal_x, error));
        return load_normal(normal_y_path, &terrain->cost, &terrain->normal_y, error);
    }
    if (relief_folder_holds(folder, "elevation.tif", path)) return derive_normals(path, options, terrain, error);
    return REFUSE(error, "%s: side slopes cannot be told without normal_x.tif and normal_y.tif, or elevation.tif",
                  folder);
}

static relief_status load(const char *path, const relief_terrain_options *options, relief_terrain *terrain,
                          relief_error *error) {
    struct stat info;
    if (stat(path, &info) != 0) return REFUSE(error, "%s: %m", path);
    if (S_ISDIR(info.st_mode)) return load_folder(path, options, terrain, error);
    if (relief_has_suffix(path, ".yaml") || relief_has_suffix(path, ".yml"))
        return relief_read_nav2_map(path, &terrain->cost, error);
    if (S_ISREG(info.st_mode) && (relief_has_suffix(path, ".tif") || relief_has_suffix(path, ".tiff")))
        return load_heights(path, options, terrain, error);
    return REFUSE(error, "%s: a map is a folder from `relief map`, a Nav2 .yaml, or a .tif of heights", path);
}

relief_status relief_terrain_load(const char *path, const relief_terrain_options *options, relief_terrain *terrain,
                                  relief_error *error) {
    *terrain = (relief_terrain){0};
    relief_terrain_options defaults = relief_terrain_default_options();
    relief_terrain_options chosen = options ? *options : defaults;
    TRY(relief_check_limits(settings, &chosen, &defaults, error));
    relief_status status = load(path, &chosen, terrain, error);
    if (status != RELIEF_OK)
        relief_terrain_free(terrain);
    else if (chosen.cost_only)
        free_normals(terrain);
    return status;
}
