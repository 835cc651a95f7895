/* A search for footholds, step by step, and the arrays that it lends. */
#include <stdlib.h>

#include "base/rotation.h"
#include "base/setting.h"
#include "footholds/outlines.h"
#include "footholds/rims.h"
#include "footholds/thresholds.h"

struct relief_footholds {
    relief_footholds_config config;
    foothold_cells cells;
    outline_tracer tracer;
    buffer regions;   /* of planar_region */
    buffer footholds; /* of relief_foothold */
    buffer insets;    /* of relief_polygon */
    buffer rings;     /* of relief_ring */
};

relief_footholds_config relief_footholds_default_config(void) {
    return (relief_footholds_config){.margin = 0.03f, .tolerance = 0.02f, .max_slope_deg = 30, .min_area = 0.04f};
}

/* In rig.yaml the settings stand under one key. */
typedef struct rig_section {
    relief_footholds_config footholds;
} rig_section;

#define CONFIG rig_section
static const relief_setting foothold_settings[] = {
    NUMBER(footholds.margin, FLOAT, 0, 1, "m", "that an inset keeps from its region's edge, such as a foot's radius"),
    NUMBER(footholds.tolerance, FLOAT, 0.001, 0.5, "m", "that a cell may lie over or under its region's plane"),
    NUMBER(footholds.max_slope_deg, FLOAT, 0, 80, "degrees", "a steeper plane is no foothold"),
    NUMBER(footholds.min_area, FLOAT, 0, 1e4, "square m", "a smaller region is left out"),
    CHOICE(footholds.trust, RELIEF_TRUST_ASSUMED,
           "the least sure heights that an inset may cover; see the layer filled",
           NAMES("measured", "filled", "assumed")),
    {0},
};

const relief_setting *relief_footholds_settings(void) { return foothold_settings; }

relief_status relief_footholds_create(const relief_footholds_config *config, relief_footholds **finder,
                                      relief_error *error) {
    *finder = NULL;
    relief_footholds_config defaults = relief_footholds_default_config();
    TRY(relief_check_limits(foothold_settings, config, &defaults, error));
    *finder = calloc(1, sizeof **finder);
    if (!*finder) return OUT_OF_MEMORY(error);
    (*finder)->config = *config;
    return RELIEF_OK;
}

#define BUFFERS_OF(finder)                                                                                             \
    {                                                                                                                  \
        &(finder)->cells.memory, &(finder)->tracer.rings, &(finder)->tracer.vertices, &(finder)->tracer.corners,       \
            &(finder)->tracer.borders, &(finder)->regions, &(finder)->footholds, &(finder)->insets, &(finder)->rings   \
    }

void relief_footholds_destroy(relief_footholds *finder) {
    if (!finder) return;
    buffer *buffers[] = BUFFERS_OF(finder);
    for (int i = 0; i < LENGTH(buffers); i++)
        relief_buffer_free(buffers[i]);
    free(finder);
}

size_t relief_footholds_memory(const relief_footholds *finder) {
    const buffer *buffers[] = BUFFERS_OF(finder);
    size_t bytes = sizeof *finder;
    for (int i = 0; i < LENGTH(buffers); i++)
        bytes += buffers[i]->room;
    return bytes;
}

/* Traces where the centre of a square can be, if the square reaches `margin` to each side and lies on one label.
 * Its whole cells are taken off the labels, and the rest of its width off the rings. */
static relief_status trace_with_margin(relief_footholds *finder, double margin, relief_error *error) {
    foothold_cells *cells = &finder->cells;
    int width = (int)min_double(ceil(2 * margin / cells->resolution * SUBCELLS), (double)cells->width * SUBCELLS);
    if (width % SUBCELLS == 0) width++; /* This parts rings that would touch at a corner. */
    relief_erode_labels(cells, width / SUBCELLS);
    return relief_trace_outlines(&finder->tracer, cells, finder->regions.data, width % SUBCELLS, 0.5 * width, error);
}

static relief_foothold describe_region(const foothold_cells *cells, const planar_region *region) {
    relief_foothold foothold = {.area = region->cell_count * cells->resolution * cells->resolution,
                                .roughness = region->roughness};
    for (int k = 0; k < 2; k++)
        foothold.centre[k] = cells->origin[k] + (region->centre[k] + 0.5) * cells->resolution;
    foothold.centre[2] = plane_height(&region->plane, region->centre[0], region->centre[1]);
    vector up = vector_of(0 - region->plane.rise[0], 0 - region->plane.rise[1], cells->resolution);
    store_vector(scaled(up, 1 / length_of(up)), foothold.normal);
    return foothold;
}

/* By region, then by polygon, and then in the order of tracing, which has a polygon's outer ring first. */
static int compare_rings(const void *first, const void *second) {
    const traced_ring *a = first;
    const traced_ring *b = second;
    if (a->label != b->label) return a->label - b->label;
    if (a->polygon != b->polygon) return a->polygon - b->polygon;
    return (a->first_vertex > b->first_vertex) - (a->first_vertex < b->first_vertex);
}

/* Outlines were traced before insets, so a region's first polygon is its outline. */
static relief_status link_results(relief_footholds *finder, relief_foothold_set *found, relief_error *error) {
    size_t count = finder->regions.size / sizeof(planar_region);
    size_t ring_count = finder->tracer.rings.size / sizeof(traced_ring);
    TRY(relief_buffer_resize(&finder->footholds, count * sizeof(relief_foothold), error));
    TRY(relief_buffer_resize(&finder->insets, ring_count * sizeof(relief_polygon), error));
    TRY(relief_buffer_resize(&finder->rings, ring_count * sizeof(relief_ring), error));
    relief_foothold *footholds = finder->footholds.data;
    relief_polygon *next_inset = finder->insets.data;
    relief_ring *rings = finder->rings.data;
    traced_ring *traced = finder->tracer.rings.data;
    if (ring_count) qsort(traced, ring_count, sizeof *traced, compare_rings);

    for (size_t first = 0, end = 0; first < ring_count; first = end) {
        for (; end < ring_count && traced[end].polygon == traced[first].polygon; end++)
            rings[end] = (relief_ring){(const relief_vertex *)finder->tracer.vertices.data + traced[end].first_vertex,
                                       traced[end].vertex_count};
        relief_polygon polygon = {rings + first, end - first};
        int region = traced[first].label - 1;
        if (first == 0 || traced[first - 1].label != traced[first].label) {
            footholds[region] = describe_region(&finder->cells, (const planar_region *)finder->regions.data + region);
            footholds[region].outline = polygon;
            footholds[region].insets = next_inset;
        } else {
            *next_inset++ = polygon;
            footholds[region].inset_count++;
        }
    }
    *found = (relief_foothold_set){footholds, count, finder->config.margin};
    return RELIEF_OK;
}

relief_status relief_footholds_find_in_view(relief_footholds *finder, const relief_map_view *view,
                                            relief_foothold_set *found, relief_error *error) {
    *found = (relief_foothold_set){0};
    finder->tracer.rings.size = 0;
    finder->tracer.vertices.size = 0;
    TRY(relief_foothold_cells_load(&finder->cells, view, &finder->config, error));
    TRY(relief_grow_regions(&finder->cells, &finder->config, &finder->regions, error));
    TRY(trace_with_margin(finder, 0, error));
    relief_trim_rims(&finder->cells);
    TRY(trace_with_margin(finder, finder->config.margin, error));
    return link_results(finder, found, error);
}

relief_status relief_footholds_find(relief_footholds *finder, relief_map *map, relief_foothold_set *found,
                                    relief_error *error) {
    *found = (relief_foothold_set){0};
    size_t count;
    const relief_layer *layers = relief_footholds_layers(&count);
    relief_map_view view = {0};
    for (size_t i = 0; i < count; i++) {
        view.layers[layers[i]] = relief_map_layer(map, layers[i]);
        relief_frame_report report;
        if (!view.layers[layers[i]].values) TRY(relief_map_report(map, &report, error));
    }
    return relief_footholds_find_in_view(finder, &view, found, error);
}
