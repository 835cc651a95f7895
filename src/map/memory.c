/* The mapper's memory, kept in one list so that it can be counted and released. */
#include "map/mapper.h"

bool relief_map_reserve(relief_map *map, void *address, size_t bytes, memory_kind kind) {
    void *memory;
    memcpy(&memory, address, sizeof memory);
    block *b = map->blocks;
    while (b->memory != memory)
        b++; /* a null pointer finds a free entry */
    if (b->bytes >= bytes) return true;

    backend *owner = map->backend;
    memory = owner->calls->allocate(owner, bytes, kind);
    if (!memory) return false;
    if (b->memory) owner->calls->release(owner, b->memory, b->kind);
    *b = (block){memory, bytes, kind};
    memcpy(address, &memory, sizeof memory);
    return true;
}

void relief_map_release_all(relief_map *map) {
    for (const block *b = map->blocks; b < map->blocks + MAX_BLOCKS; b++)
        if (b->memory) map->backend->calls->release(map->backend, b->memory, b->kind);
}

relief_status relief_map_fetch(relief_map *map, void *to, const void *from, size_t bytes, relief_error *error) {
    map->backend->calls->copy(map->backend, to, from, bytes);
    return map->backend->calls->finish(map->backend, error);
}

relief_map_info relief_map_describe(const relief_map *map) {
    size_t staging = map->backend->staging_bytes;
    relief_map_info info = {.memory_bytes = sizeof *map + staging,
                            .device_bytes = staging,
                            .hardware = map->backend->hardware,
                            .cells = map->data.model.side,
                            .resolution = map->config.map.resolution};
    for (const block *b = map->blocks; b < map->blocks + MAX_BLOCKS; b++) {
        if (map->backend->is_device && b->kind == WORKING_MEMORY)
            info.device_bytes += b->bytes;
        else
            info.memory_bytes += b->bytes;
    }
    return info;
}
