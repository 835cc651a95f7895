#include "map/memory.h"

bool relief_map_reserve(relief_map *map, void *address, size_t bytes, memory_kind kind) {
    void *memory;
    memcpy(&memory, address, sizeof memory);
    /* A null pointer finds a free entry. */
    memory_block *block = map->blocks;
    while (block->memory != memory)
        block++;
    if (block->bytes >= bytes) return true;

    backend *owner = map->backend;
    memory = owner->calls->allocate(owner, bytes, kind);
    if (!memory) return false;
    if (block->memory) owner->calls->release(owner, block->memory, block->kind);
    *block = (memory_block){memory, bytes, kind};
    memcpy(address, &memory, sizeof memory);
    return true;
}

void relief_map_release_all(relief_map *map) {
    for (const memory_block *block = map->blocks; block < map->blocks + MAX_BLOCKS; block++)
        if (block->memory) map->backend->calls->release(map->backend, block->memory, block->kind);
}

const memory_block *relief_map_block_of(const relief_map *map, const void *memory) {
    for (const memory_block *block = map->blocks; block < map->blocks + MAX_BLOCKS; block++)
        if ((uintptr_t)memory - (uintptr_t)block->memory < block->bytes) return block;
    return NULL;
}

relief_status relief_map_copy(relief_map *map, void *to, const void *from, size_t bytes, relief_error *error) {
    map->backend->calls->copy(map->backend, to, from, bytes);
    return map->backend->calls->finish(map->backend, error);
}

relief_map_info relief_map_describe(const relief_map *map) {
    size_t staging = map->backend->staging_bytes;
    relief_map_info info = {.memory_bytes = sizeof *map + staging,
                            .device_bytes = staging,
                            .hardware = map->backend->hardware,
                            .cells = map->data.model.side,
                            .resolution = map->config.map.resolution,
                            .robot = &map->config.robot};
    for (const memory_block *block = map->blocks; block < map->blocks + MAX_BLOCKS; block++) {
        if (map->backend->is_device && block->kind == WORKING_MEMORY)
            info.device_bytes += block->bytes;
        else
            info.memory_bytes += block->bytes;
    }
    return info;
}
