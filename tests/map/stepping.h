/* Runs a mapper one stage at a time, and shows its arrays. */
#ifndef RELIEF_TESTS_MAP_STEPPING_H
#define RELIEF_TESTS_MAP_STEPPING_H

#include "map/buffers.h"
#include "map/stages.h"
#include "replay.h"

typedef enum array_access { NO_ACCESS, READ_ACCESS, WRITE_ACCESS } array_access;

const char *stage_name(int stage);

/* What stages.h lets the stage do with a layer or a buffer. */
array_access declared_access(int stage, int array);

typedef struct array_view {
    const char *name;
    char *start; /* It points into the back end's memory. */
    size_t bytes;
    size_t element_bytes;
    buffer_shape shape;
    int flags;
} array_view;

/* `array` is a cell_layer or a map_buffer. One that the newest frame's sensor lacks has no bytes. */
array_view view_array(const relief_map *map, int array);

/* Like replay_add_frame, but it runs no stage. */
void prepare_frame(replay *run, int frame);

bool frame_has_stage(const replay *run, int stage);
void run_one_stage(replay *run, int stage);

#endif
