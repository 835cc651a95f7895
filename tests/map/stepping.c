#include "stepping.h"

#include "map/memory.h"

typedef struct array_list {
    int count;
    int arrays[ARRAY_COUNT];
} array_list;

typedef struct stage_row {
    const char *name;
    array_list reads;
    array_list writes;
} stage_row;

#define READS(...)                                                                                                     \
    {                                                                                                                  \
        LENGTH(((int[]){0, __VA_ARGS__})) - 1, { __VA_ARGS__ }                                                         \
    }
#define WRITES READS
#define STAGE_ROW(loop, phase, kernel, work, reads, writes) {#kernel, reads, writes},
#define ONCE_ROW(phase, kernel, reads, writes) {#kernel, reads, writes},
static const stage_row stages[STAGE_COUNT] = {EVERY_STAGE(STAGE_ROW, ONCE_ROW)};

const char *stage_name(int stage) { return stages[stage].name; }

static bool is_listed(const array_list *list, int array) {
    for (int i = 0; i < list->count; i++)
        if (list->arrays[i] == array || (list->arrays[i] == EVERY_LAYER && array <= LAST_LAYER)) return true;
    return false;
}

array_access declared_access(int stage, int array) {
    if (is_listed(&stages[stage].writes, array)) return WRITE_ACCESS;
    return array == PLACEMENT || is_listed(&stages[stage].reads, array) ? READ_ACCESS : NO_ACCESS;
}

array_view view_array(const relief_map *map, int array) {
    const map_data *d = &map->data;
    if (array <= LAST_LAYER) {
        return (array_view){.name = relief_cell_layers()[array].name,
                            .start = (char *)layer_of(d, array),
                            .bytes = sizeof(float) * d->model.side * d->model.stride,
                            .element_bytes = sizeof(float),
                            .shape = LIKE_LAYER};
    }
    const buffer_info *info = relief_map_buffer_info(array);
    array_view view = {
        .name = info->name, .element_bytes = info->element_bytes, .shape = info->shape, .flags = info->flags};
    memcpy(&view.start, (const char *)d + info->pointer_offset, sizeof view.start);
    const memory_block *block = relief_map_block_of(map, view.start);
    if (block) view.bytes = block->bytes - (size_t)(view.start - (char *)block->memory);
    return view;
}

static void run_no_stage(backend *self, const map_data *d, bool input_on_device) {
    (void)self;
    (void)d;
    (void)input_on_device;
}

void prepare_frame(replay *run, int frame) {
    backend *owner = run->map->backend;
    const backend_calls *real_calls = owner->calls;
    backend_calls held_calls = *real_calls;
    held_calls.run_frame = run_no_stage;
    owner->calls = &held_calls;
    replay_add_frame(run, frame);
    owner->calls = real_calls;
}

bool frame_has_stage(const replay *run, int stage) {
    return stage_applies(stage, run->map->data.frame.sensor.is_camera);
}

void run_one_stage(replay *run, int stage) {
    backend *owner = run->map->backend;
    owner->calls->run_stage(owner, &run->map->data, run->variant.on_device, stage);
}
