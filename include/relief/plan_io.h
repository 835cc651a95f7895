/* Terrain in, paths out, and Nav2's primitive files both ways. These calls are in librelief-io.
 * They share nothing, so any thread may call them. Each file is written whole or not at all. */
#ifndef RELIEF_PLAN_IO_H
#define RELIEF_PLAN_IO_H

#include <relief/io.h>
#include <relief/plan.h>

/* As in relief_robot. Each is NaN by default, for not given. A map folder then keeps the limit that it was made with,
 * and an elevation model takes the mapper's default. A Nav2 map has no heights, and is used as it is. */
typedef struct relief_terrain_limits {
    double max_slope_deg;
    double max_step;      /* metres */
    double max_roughness; /* metres */
    double height;        /* metres */
    double max_grass;     /* metres */
    double max_stair_deg;
} relief_terrain_limits;

typedef struct relief_terrain_options {
    bool cost_only; /* leaves the normals out. Default false */
    relief_terrain_limits robot;
    /* Using an elevation.tif of Relief's without its folder, and so without its overhangs. Default RELIEF_FORBIDDEN */
    relief_permission elevation_alone;
    /* Classes whose costs raise those of a map folder, beyond the ones that it was made with. Default none */
    relief_attribute_config attributes;
} relief_terrain_options;

RELIEF_API relief_terrain_options relief_terrain_default_options(void);
RELIEF_API const relief_setting *relief_terrain_settings(void);

/* One file may hold settings of both the planner and the map's loader. */
typedef struct relief_plan_setup {
    relief_plan_config config;
    relief_terrain_options terrain;
} relief_plan_setup;

/* Applies to `setup` the robot that a map folder keeps, and then the options' file and settings. `map` may be NULL. */
RELIEF_API relief_status relief_read_plan_setup(const char *map, const relief_recording_options *options,
                                                relief_plan_setup *setup, relief_error *error);

/* The same, from a robot that is at hand, such as a mapping's. */
RELIEF_API relief_status relief_read_plan_setup_over(const relief_robot_description *given,
                                                     const relief_recording_options *options, relief_plan_setup *setup,
                                                     relief_error *error);

/* `path` is a folder from `relief map`, a Nav2 map.yaml, or a GeoTIFF elevation model. `options` may be NULL.
 * The terrain then owns its grids, until relief_terrain_free. After a failure it is all zeros. */
RELIEF_API relief_status relief_terrain_load(const char *path, const relief_terrain_options *options,
                                             relief_terrain *terrain, relief_error *error);
RELIEF_API void relief_terrain_free(relief_terrain *terrain);

/* A map that is loaded for planning from one start. It may be of any size that `relief map` writes. */
typedef struct relief_plan_map relief_plan_map;

/* Like relief_terrain_load. If the configuration allows unknown cells, it also closes those by which the robot would
 * get onto another level than the start's, such as the top of a hedge. */
RELIEF_API relief_status relief_plan_map_load(const char *path, const relief_terrain_options *options,
                                              const relief_plan_config *config, relief_placement start,
                                              relief_plan_map **map, relief_error *error);
RELIEF_API void relief_plan_map_destroy(relief_plan_map *map);

/* Like relief_plan. */
RELIEF_API relief_status relief_plan_on_map(relief_planner *planner, const relief_plan_map *map,
                                            const relief_plan_request *request, relief_path *path, relief_error *error);

/* Lends a terrain for drawing a path on, until the next call. Of a large map it has only coarse costs. */
RELIEF_API relief_status relief_plan_map_view(relief_plan_map *map, const relief_path *path,
                                              const relief_terrain **view, relief_error *error);

/* Columns x, y, yaw, direction and speed. */
RELIEF_API relief_status relief_path_save_csv(const relief_path *path, const char *file, relief_error *error);

/* A PNG of the path on its terrain, with the footprint along it. Without a path it shows the two ends. */
RELIEF_API relief_status relief_path_save_picture(const relief_path *path, const relief_terrain *terrain,
                                                  const relief_plan_request *request, const relief_plan_config *config,
                                                  const char *file, relief_error *error);

/* Nav2's lattice JSON. Turns on the spot and sideways moves, which a car cannot make, are left out. */
RELIEF_API relief_status relief_lattice_load(const char *file, relief_lattice *lattice, relief_error *error);
RELIEF_API relief_status relief_lattice_save(const relief_lattice *lattice, const char *file, relief_error *error);

#endif
