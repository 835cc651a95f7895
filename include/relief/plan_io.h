/* Terrain in, paths out, and Nav2's primitive files both ways. These calls are in librelief-io.
 * They share nothing, so any thread may call them. Each file is written whole or not at all. */
#ifndef RELIEF_PLAN_IO_H
#define RELIEF_PLAN_IO_H

#include <relief/plan.h>

typedef struct relief_terrain_options {
    bool cost_only; /* leaves the normals out. Default false */
    /* These grade an elevation model; other maps are graded already. */
    struct {
        double max_slope_deg; /* a slope this steep is lethal. Default 25 */
        double max_step;      /* metres; a step this high is lethal. Default 0.2 */
    } robot;
} relief_terrain_options;

RELIEF_API relief_terrain_options relief_terrain_default_options(void);
RELIEF_API const relief_setting *relief_terrain_settings(void);

/* `path` is a folder from `relief map`, a Nav2 map.yaml, or a GeoTIFF elevation model. `options` may be NULL.
 * The terrain then owns its grids, until relief_terrain_free. After a failure it is all zeros. */
RELIEF_API relief_status relief_terrain_load(const char *path, const relief_terrain_options *options,
                                             relief_terrain *terrain, relief_error *error);
RELIEF_API void relief_terrain_free(relief_terrain *terrain);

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
