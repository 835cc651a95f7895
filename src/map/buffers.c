#include "map/buffers.h"

#include "map/memory.h"

enum { CACHE_LINE_BYTES = 64 };

const buffer_info *relief_map_buffer_info(map_buffer name) {
#define BUFFER_INFO(constant, member, shape, flags)                                                                    \
    {#member, offsetof(map_data, member), sizeof *((map_data *)0)->member, shape, flags},
    static const buffer_info table[] = {MAP_BUFFERS(BUFFER_INFO)};
    return &table[name - (LAST_LAYER + 1)];
}

static void *pointer_address(relief_map *map, const buffer_info *info) {
    return (char *)&map->data + info->pointer_offset;
}

static memory_kind kind_of(const buffer_info *info) {
    return info->flags & HOST_VISIBLE ? VISIBLE_MEMORY : WORKING_MEMORY;
}

/* Gives 0 if the size depends on the sensors. */
static size_t element_count(const map_model *model, const buffer_info *info) {
    switch (info->shape) {
    case SINGLE:
        return 1;
    case PER_TILE:
    case PER_RING_TILE:
        return (size_t)model->tiles * model->tiles;
    case PER_RING_CELL:
        return (size_t)model->side * model->side;
    case LIKE_LAYER:
        return info->flags & NO_BORDER ? (size_t)model->side * model->stride : (size_t)model->layer_cells;
    case RAY_TABLE:
        return (size_t)RAY_RINGS * RAY_BEARINGS;
    case SPOKE_TABLE:
        return (size_t)SPOKES * model->tiles;
    case PER_BODY_BIN:
        return BODY_BINS;
    default:
        return 0;
    }
}

static bool create_buffer(relief_map *map, const buffer_info *info) {
    const map_model *model = &map->data.model;
    size_t bytes = element_count(model, info) * info->element_bytes;
    if (bytes == 0) return true;
    bool has_border = info->shape == LIKE_LAYER && !(info->flags & NO_BORDER);
    size_t border = has_border ? (size_t)model->border_cells * info->element_bytes : 0;
    border = (border + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;

    char *memory = NULL;
    if (!relief_map_reserve(map, &memory, border + bytes, kind_of(info))) return false;
    memory += border;
    memcpy(pointer_address(map, info), &memory, sizeof memory);
    return true;
}

bool relief_map_create_buffers(relief_map *map) {
    for (int name = LAST_LAYER + 1; name < ARRAY_COUNT; name++)
        if (!create_buffer(map, relief_map_buffer_info(name))) return false;
    return true;
}

bool relief_map_grow_buffer(relief_map *map, map_buffer name, size_t count) {
    const buffer_info *info = relief_map_buffer_info(name);
    return relief_map_reserve(map, pointer_address(map, info), count * info->element_bytes, kind_of(info));
}
