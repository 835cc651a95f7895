/* Reads a cloud, and now and then grids its points. */
#ifndef RELIEF_TESTS_FUZZ_CLOUD_H
#define RELIEF_TESTS_FUZZ_CLOUD_H

#include <relief/gridder.h>

#include "formats/common/frame_formats.h"
#include "fuzz.h"

static inline void grid_points(const relief_cloud *cloud) {
    relief_map_config config = relief_map_default_config();
    config.map.size = 3.2;
    relief_map *map;
    relief_survey *survey;
    relief_gridder *gridder;
    uint64_t dropped[RELIEF_DROP_COUNT];
    if (relief_map_create(&config, &map, NULL) || relief_survey_create(map, &survey, NULL) ||
        relief_gridder_create(survey, &gridder, NULL))
        abort();
    for (size_t i = 0; i < cloud->count; i++) {
        const float *p = (const float *)((const char *)cloud->points + i * cloud->point_bytes);
        if (relief_gridder_add(gridder, &(relief_point){{p[0], p[1], p[2]}, (relief_point_kind)(i % 5 % 4)}, 1, NULL))
            abort();
    }
    if (relief_gridder_finish(gridder, dropped, NULL)) abort();
    relief_gridder_destroy(gridder), relief_survey_destroy(survey), relief_map_destroy(map);
}

static inline int fuzz_cloud(relief_status (*decode)(decoding *, relief_error *), const uint8_t *data, size_t size) {
    decoding d = {.file = {.data = (void *)data, .size = size}};
    relief_error error;
    bool has_turn = size % 61 == 0; /* gridding takes a thousand times as long as parsing */
    if (decode(&d, &error) == RELIEF_OK && has_turn && d.frame.cloud.count < 50) grid_points(&d.frame.cloud);
    relief_buffer_free(&d.values);
    return 0;
}

#endif
