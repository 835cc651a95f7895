/* The mapper's memory. It is kept in one list, so that it can be counted and released. */
#ifndef RELIEF_MAP_MEMORY_H
#define RELIEF_MAP_MEMORY_H

#include "map/mapper.h"

/* Makes the pointer at `address` refer to at least `bytes`. New memory is zeroed, and old contents are not kept.
 * On failure the pointer stays as it was. */
bool relief_map_reserve(relief_map *map, void *address, size_t bytes, memory_kind kind);

void relief_map_release_all(relief_map *map);

/* The block that `memory` points into, or NULL. */
const memory_block *relief_map_block_of(const relief_map *map, const void *memory);

/* Copies between the host and the back end, in either direction, and waits until that is done. */
relief_status relief_map_copy(relief_map *map, void *to, const void *from, size_t bytes, relief_error *error);

#endif
