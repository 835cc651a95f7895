/* Maps a whole file of points. The file is read twice: first to measure it, and then to grid it. Each attribute takes
 * one more reading. */
#include <stdlib.h>

#include "base/portable.h"
#include "formats/cloud/cloud_values.h"
#include "jobs/mapping/cell_size.h"
#include "jobs/mapping/mapping.h"
#include "jobs/mapping/tiling.h"

enum { UNUSED_WINDOW_CELLS = 64 }; /* along a side; the window stays small, since the mapper only holds the settings */

/* The standard classes of the LAS specification. */
enum {
    CLASS_GROUND = 2,
    CLASS_MEDIUM_VEGETATION = 4,
    CLASS_HIGH_VEGETATION = 5,
    CLASS_BUILDING = 6,
    CLASS_LOW_NOISE = 7,
    CLASS_KEY_POINT = 8,
    CLASS_WATER = 9,
    CLASS_ROAD = 11,
    CLASS_HIGH_NOISE = 18,
};

/* To map a new format of cloud whole, add its suffix here and to the message in measure_cloud. */
static header_reader *reader_for(const char *path) {
    if (relief_has_suffix(path, ".pcd")) return relief_read_pcd_header;
    if (relief_has_suffix(path, ".ply")) return relief_read_ply_header;
    if (relief_has_suffix(path, ".las") || relief_has_suffix(path, ".laz")) return relief_read_las_header;
    return NULL;
}

bool relief_is_cloud_file(const char *path) { return reader_for(path) != NULL; }

static relief_point_kind kind_of_class(int las_class) {
    switch (las_class) {
    case CLASS_GROUND:
    case CLASS_KEY_POINT:
    case CLASS_ROAD:
        return RELIEF_POINT_GROUND;
    case CLASS_LOW_NOISE:
    case CLASS_HIGH_NOISE:
        return RELIEF_POINT_NOISE;
    case CLASS_MEDIUM_VEGETATION:
    case CLASS_HIGH_VEGETATION:
    case CLASS_BUILDING:
    case CLASS_WATER:
        return RELIEF_POINT_THING;
    default:
        return RELIEF_POINT_UNSORTED;
    }
}

static relief_point point_in_metres(const cloud_file *cloud, const point_batch *batch, size_t i) {
    const double *metres = cloud->system.metres;
    double x = batch->values[POINT_X][i] * metres[0];
    double y = batch->values[POINT_Y][i] * metres[0];
    double z = batch->values[POINT_Z][i] * metres[1];
    return (relief_point){{x, y, z}, kind_of_class(relief_las_class(cloud, batch->values[POINT_CLASS][i]))};
}

typedef struct measured_cloud {
    cloud_file *cloud;
    relief_cloud_facts facts;
    cell_size_estimator cell_size;
} measured_cloud;

static relief_status measure_batch(const cloud_file *cloud, const point_batch *batch, void *context,
                                   relief_error *error) {
    (void)error;
    measured_cloud *measured = context;
    relief_cloud_facts *facts = &measured->facts;
    for (size_t i = 0; i < batch->count; i++) {
        relief_point point = point_in_metres(cloud, batch, i);
        if (!relief_point_is_valid(&point) || point.kind == RELIEF_POINT_NOISE) continue;
        facts->usable++;
        facts->ground += point.kind == RELIEF_POINT_GROUND;
        for (int axis = 0; axis < 3; axis++) {
            facts->low[axis] = min_double(point.position[axis], facts->low[axis]);
            facts->high[axis] = max_double(point.position[axis], facts->high[axis]);
        }
        relief_cell_size_add(&measured->cell_size, &point);
    }
    return RELIEF_OK;
}

static double span_of(const relief_cloud_facts *facts, int axis) {
    return fmax(facts->high[axis] - facts->low[axis], 0);
}

/* The caller closes the cloud, also after a failure. */
static relief_status measure_cloud(const char *path, double min_resolution, measured_cloud *measured,
                                   relief_error *error) {
    measured->cloud = NULL;
    if (!reader_for(path)) return REFUSE(error, "a cloud's name must end in .pcd, .ply, .las or .laz");
    TRY(relief_cloud_open(fopen(path, "rbe"), path, reader_for(path), &measured->cloud, error));
    relief_cloud_facts *facts = &measured->facts;
    *facts = (relief_cloud_facts){.points = measured->cloud->points,
                                  .low = {INFINITY, INFINITY, INFINITY},
                                  .high = {-INFINITY, -INFINITY, -INFINITY},
                                  .unit = measured->cloud->system.metres[0]};
    snprintf(facts->system, sizeof facts->system, "%s", measured->cloud->system.name);
    relief_cell_size_start(&measured->cell_size, min_resolution);
    TRY(relief_cloud_read(measured->cloud, measure_batch, measured, error));
    if (facts->usable) TRY(relief_system_check_scale(&measured->cloud->system, facts->low, facts->high, error));
    facts->resolution = relief_cell_size_choose(&measured->cell_size, fmax(span_of(facts, 0), span_of(facts, 1)));
    return RELIEF_OK;
}

relief_status relief_describe_cloud(const char *path, relief_cloud_facts *facts, relief_error *error) {
    measured_cloud measured;
    relief_status status = measure_cloud(path, relief_map_default_config().map.resolution, &measured, error);
    relief_cloud_close(measured.cloud);
    TRY_AT(status, error, "%s", path);
    *facts = measured.facts;
    return RELIEF_OK;
}

static relief_status grid_batch(const cloud_file *cloud, const point_batch *batch, void *gridder, relief_error *error) {
    for (size_t i = 0; i < batch->count; i++) {
        relief_point point = point_in_metres(cloud, batch, i);
        TRY(relief_gridder_add(gridder, &point, 1, error));
    }
    return RELIEF_OK;
}

/* In the totals, the cloud counts as one frame of one sensor. */
static relief_status grid_cloud(const cloud_file *cloud, relief_mapping *mapping, relief_error *error) {
    relief_sensor_totals *totals = &mapping->totals.sensors[0];
    relief_gridder *gridder;
    TRY(relief_gridder_create(mapping->survey, &gridder, error));
    relief_status status = relief_cloud_read(cloud, grid_batch, gridder, error);
    if (status == RELIEF_OK) status = relief_gridder_finish(gridder, totals->dropped, error);
    relief_gridder_destroy(gridder);

    mapping->is_cloud = true;
    mapping->system = cloud->system;
    mapping->totals.frames = 1;
    totals->frames = 1;
    totals->returns = cloud->points;
    totals->used = cloud->points;
    for (int cause = 0; cause < RELIEF_DROP_COUNT; cause++)
        totals->used -= totals->dropped[cause];
    return status;
}

enum { FIELD_BATCH_POINTS = 256 * BATCH_POINTS };

typedef struct field_batch {
    relief_survey *survey;
    relief_field fields[RELIEF_MAX_ATTRIBUTES]; /* one of them points at `words` */
    size_t count;
    relief_point points[FIELD_BATCH_POINTS];
    uint32_t words[FIELD_BATCH_POINTS];
} field_batch;

static relief_status flush_fields(field_batch *batch, relief_error *error) {
    size_t count = batch->count;
    batch->count = 0;
    return relief_survey_add_fields(batch->survey, batch->points, count, batch->fields, error);
}

static relief_status gather_fields(const cloud_file *cloud, const point_batch *points, const uint32_t *words,
                                   void *context, relief_error *error) {
    field_batch *batch = context;
    if (batch->count + points->count > FIELD_BATCH_POINTS) TRY(flush_fields(batch, error));
    for (size_t i = 0; i < points->count; i++) {
        batch->points[batch->count] = point_in_metres(cloud, points, i);
        batch->words[batch->count++] = words[i];
    }
    return RELIEF_OK;
}

static relief_status add_attribute(const cloud_file *cloud, relief_mapping *mapping, int number, relief_error *error) {
    const relief_attribute *attribute = &mapping->rig.config.attributes.list[number];
    field_batch *batch = calloc(1, sizeof *batch);
    if (!batch) return OUT_OF_MEMORY(error);
    batch->survey = mapping->survey;
    batch->fields[number] = relief_converted_field(attribute->type, batch->words);
    relief_status status = relief_cloud_read_values(cloud, attribute, true, gather_fields, batch, error);
    if (status == RELIEF_OK) status = flush_fields(batch, error);
    free(batch);
    return status;
}

static relief_status map_cloud(const measured_cloud *measured, const relief_map_config *config, double resolution,
                               relief_mapping **mapping, relief_error *error) {
    const relief_cloud_facts *facts = &measured->facts;
    TRY_AT(relief_check_map_span(span_of(facts, 0) / resolution + 1, span_of(facts, 1) / resolution + 1, error), error,
           "its points run from (%.0f, %.0f) to (%.0f, %.0f)", facts->low[0], facts->low[1], facts->high[0],
           facts->high[1]);
    relief_rig rig = {*config, 1, {{"cloud", relief_sensor_default_config(RELIEF_SENSOR_LIDAR)}}};
    rig.config.map.resolution = resolution;
    rig.config.map.size = UNUSED_WINDOW_CELLS * resolution;
    rig.config.compute.backend = RELIEF_BACKEND_CPU;
    for (int i = 0; i < config->attributes.count; i++)
        TRY(relief_cloud_check_field(measured->cloud, &config->attributes.list[i], error));
    TRY(relief_mapping_create(&rig, mapping, error));
    TRY(grid_cloud(measured->cloud, *mapping, error));
    for (int i = 0; i < config->attributes.count; i++)
        TRY(add_attribute(measured->cloud, *mapping, i, error));
    return RELIEF_OK;
}

relief_status relief_mapping_of_cloud(const char *path, const relief_map_config *config, bool may_coarsen,
                                      relief_mapping **mapping, relief_error *error) {
    *mapping = NULL;
    relief_map_config requested = *config;
    requested.map.size = UNUSED_WINDOW_CELLS * requested.map.resolution;
    TRY(relief_map_check_config(&requested, error));

    measured_cloud measured;
    relief_status status = measure_cloud(path, requested.map.resolution, &measured, error);
    if (status == RELIEF_OK) {
        double resolution = may_coarsen ? measured.facts.resolution : requested.map.resolution;
        status = map_cloud(&measured, &requested, resolution, mapping, error);
    }
    relief_cloud_close(measured.cloud);
    if (status != RELIEF_OK) {
        relief_mapping_destroy(*mapping);
        *mapping = NULL;
        relief_error_prefix(error, "%s", path);
    }
    return status;
}
