/* Reads the input as a cloud, and for some inputs also grids its points. */
#ifndef RELIEF_TESTS_FUZZ_CLOUD_H
#define RELIEF_TESTS_FUZZ_CLOUD_H

#include <relief/gridder.h>

#include "attributes.h"
#include "formats/cloud/cloud_frame.h"
#include "fuzz.h"

/* Gridding takes far longer than parsing, so it is kept to a few small inputs. */
enum { GRID_ONE_INPUT_IN = 61, MAX_GRIDDED_POINTS = 50 };

static inline void grid_points(const relief_cloud *cloud) {
    relief_map_config config = relief_map_default_config();
    config.map.size = 3.2;
    relief_map *map;
    relief_survey *survey;
    relief_gridder *gridder;
    if (relief_map_create(&config, &map, NULL) != RELIEF_OK) abort();
    if (relief_survey_create(map, &survey, NULL) != RELIEF_OK) abort();
    if (relief_gridder_create(survey, &gridder, NULL) != RELIEF_OK) abort();
    for (size_t i = 0; i < cloud->count; i++) {
        const float *xyz = (const float *)((const char *)cloud->points + i * cloud->point_bytes);
        relief_point point = {{xyz[0], xyz[1], xyz[2]}, (relief_point_kind)(i % 5 % 4)}; /* all four kinds in turn */
        if (relief_gridder_add(gridder, &point, 1, NULL) != RELIEF_OK) abort();
    }
    uint64_t dropped[RELIEF_DROP_COUNT];
    if (relief_gridder_finish(gridder, dropped, NULL) != RELIEF_OK) abort();
    relief_gridder_destroy(gridder);
    relief_survey_destroy(survey);
    relief_map_destroy(map);
}

static inline int fuzz_cloud(relief_status (*decode)(decoding *, relief_error *), const uint8_t *data, size_t size) {
    decoding scan = {.file = {.data = (void *)data, .size = size}};
    relief_error error;
    bool is_valid = decode(&scan, &error) == RELIEF_OK;
    if (is_valid && size % GRID_ONE_INPUT_IN == 0 && scan.frame.cloud.count < MAX_GRIDDED_POINTS)
        grid_points(&scan.frame.cloud);
    for (int attribute = 0; attribute < FUZZED_ATTRIBUTES.count && is_valid; attribute++) {
        scan.request = (field_request){&FUZZED_ATTRIBUTES, 1u << attribute};
        decode(&scan, &error);
    }
    relief_buffer_free(&scan.fields);
    relief_buffer_free(&scan.values);
    return 0;
}

#endif
