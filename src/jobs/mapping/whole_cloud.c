/* Mapping a file of points whole. It is read twice: to measure it, and to grid it. */
#include <stdlib.h>

#include "formats/cloud/cloud_file.h"
#include "jobs/mapping/mapping.h"
#include "jobs/mapping/spacing.h"

enum { IDLE_WINDOW_CELLS = 64 }; /* the mapper only holds the settings */

static header_reader *reader_for(const char *path) {
    if (relief_has_suffix(path, ".pcd")) return relief_read_pcd_header;
    if (relief_has_suffix(path, ".ply")) return relief_read_ply_header;
    return relief_has_suffix(path, ".las") || relief_has_suffix(path, ".laz") ? relief_read_las_header : NULL;
}

bool relief_is_cloud_file(const char *path) { return reader_for(path) != NULL; }

static relief_point_kind kind_of_class(int las_class) {
    enum { GROUND = 2, SHRUB = 4, TREE, BUILDING, KEY_POINT = 8, WATER, ROAD = 11, HIGH_NOISE = 18 };
    if (las_class == GROUND || las_class == KEY_POINT || las_class == ROAD) return RELIEF_POINT_GROUND;
    if (las_class == LAS_NOISE || las_class == HIGH_NOISE) return RELIEF_POINT_NOISE;
    bool is_thing = las_class == SHRUB || las_class == TREE || las_class == BUILDING || las_class == WATER;
    return is_thing ? RELIEF_POINT_THING : RELIEF_POINT_UNSORTED;
}

static relief_point point_in(const cloud_file *c, const cloud_run *run, size_t i) {
    const double *metres = c->system.metres;
    return (relief_point){
        {run->values[POINT_X][i] * metres[0], run->values[POINT_Y][i] * metres[0], run->values[POINT_Z][i] * metres[1]},
        kind_of_class(relief_las_class(c, run->values[POINT_CLASS][i]))};
}

typedef struct measuring {
    cloud_file *cloud;
    relief_cloud_facts facts;
    spacing spacing;
} measuring;

static relief_status measure_run(const cloud_file *c, const cloud_run *run, void *context, relief_error *error) {
    (void)error;
    measuring *m = context;
    for (size_t i = 0; i < run->count; i++) {
        relief_point p = point_in(c, run, i);
        if (!relief_point_is_valid(&p) || p.kind == RELIEF_POINT_NOISE) continue;
        m->facts.usable++, m->facts.ground += p.kind == RELIEF_POINT_GROUND;
        for (int k = 0; k < 3; k++) {
            m->facts.low[k] = min_double(p.position[k], m->facts.low[k]);
            m->facts.high[k] = max_double(p.position[k], m->facts.high[k]);
        }
        relief_spacing_add(&m->spacing, &p);
    }
    return RELIEF_OK;
}

static double span_of(const relief_cloud_facts *facts, int axis) {
    return fmax(facts->high[axis] - facts->low[axis], 0);
}

/* The caller closes the cloud, however it goes. */
static relief_status measure(const char *path, double finest, measuring *m, relief_error *error) {
    m->cloud = NULL;
    if (!reader_for(path)) return REFUSE(error, "a cloud's name must end in .pcd, .ply, .las or .laz");
    TRY(relief_cloud_open(fopen(path, "rbe"), path, reader_for(path), &m->cloud, error));
    m->facts = (relief_cloud_facts){.points = m->cloud->points,
                                    .low = {INFINITY, INFINITY, INFINITY},
                                    .high = {-INFINITY, -INFINITY, -INFINITY},
                                    .unit = m->cloud->system.metres[0]};
    snprintf(m->facts.system, sizeof m->facts.system, "%s", m->cloud->system.name);
    relief_spacing_start(&m->spacing, finest);
    TRY(relief_cloud_read(m->cloud, measure_run, m, error));
    m->facts.resolution = relief_spacing_choose(&m->spacing, fmax(span_of(&m->facts, 0), span_of(&m->facts, 1)));
    return RELIEF_OK;
}

relief_status relief_describe_cloud(const char *path, relief_cloud_facts *facts, relief_error *error) {
    measuring m;
    relief_status status = measure(path, relief_map_default_config().map.resolution, &m, error);
    relief_cloud_close(m.cloud);
    TRY_AT(status, error, "%s", path);
    *facts = m.facts;
    return RELIEF_OK;
}

static relief_status grid_run(const cloud_file *c, const cloud_run *run, void *gridder, relief_error *error) {
    for (size_t i = 0; i < run->count; i++) {
        relief_point p = point_in(c, run, i);
        TRY(relief_gridder_add(gridder, &p, 1, error));
    }
    return RELIEF_OK;
}

static relief_status grid_cloud(const cloud_file *c, relief_mapping *mapping, relief_error *error) {
    relief_sensor_totals *totals = mapping->totals.sensors;
    relief_gridder *gridder;
    TRY(relief_gridder_create(mapping->survey, &gridder, error));
    relief_status status = relief_cloud_read(c, grid_run, gridder, error);
    if (status == RELIEF_OK) status = relief_gridder_finish(gridder, totals->dropped, error);
    relief_gridder_destroy(gridder);
    mapping->is_cloud = true, mapping->system = c->system;
    mapping->totals.frames = totals->frames = 1, totals->returns = totals->used = c->points;
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++)
        totals->used -= totals->dropped[cause];
    return status;
}

static relief_status map_measured(const measuring *m, const relief_map_config *config, double resolution,
                                  relief_mapping **mapping, relief_error *error) {
    TRY_AT(relief_check_span(span_of(&m->facts, 0) / resolution + 1, span_of(&m->facts, 1) / resolution + 1, error),
           error, "its points run from (%.0f, %.0f) to (%.0f, %.0f)", m->facts.low[0], m->facts.low[1],
           m->facts.high[0], m->facts.high[1]);
    relief_rig rig = {*config, 1, {{"cloud", relief_sensor_default_config(RELIEF_SENSOR_LIDAR)}}};
    rig.config.map.resolution = resolution, rig.config.map.size = IDLE_WINDOW_CELLS * resolution;
    rig.config.compute.backend = RELIEF_BACKEND_CPU;
    TRY(relief_mapping_create(&rig, mapping, error));
    return grid_cloud(m->cloud, *mapping, error);
}

relief_status relief_mapping_of_cloud(const char *path, const relief_map_config *config, bool may_coarsen,
                                      relief_mapping **mapping, relief_error *error) {
    *mapping = NULL;
    relief_map_config asked = *config;
    asked.map.size = IDLE_WINDOW_CELLS * asked.map.resolution;
    TRY(relief_map_check_config(&asked, error));
    measuring m;
    relief_status status = measure(path, asked.map.resolution, &m, error);
    if (status == RELIEF_OK)
        status = map_measured(&m, &asked, may_coarsen ? m.facts.resolution : asked.map.resolution, mapping, error);
    relief_cloud_close(m.cloud);
    if (status != RELIEF_OK) relief_mapping_destroy(*mapping), *mapping = NULL;
    TRY_AT(status, error, "%s", path);
    return RELIEF_OK;
}
