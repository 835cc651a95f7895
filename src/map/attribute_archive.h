/* Saves or loads the window's attributes. They follow the rest of the mapper. */
#ifndef RELIEF_MAP_ATTRIBUTE_ARCHIVE_H
#define RELIEF_MAP_ATTRIBUTE_ARCHIVE_H

#include <relief/archive.h>

#include "map/attributes.h"

/* This bit of a saved count of frames says that attributes follow. So a state without any holds no trace of them. */
#define HAS_ATTRIBUTES ((uint64_t)1 << 55)

void relief_exchange_attributes(relief_map *map, relief_archive *archive);

/* How many attributes the archive holds, and the place in the mapper of each of them. */
int relief_archived_attributes(const relief_map *map, const relief_archive *archive, int places[RELIEF_MAX_ATTRIBUTES]);

/* `row_bytes` is from one of the `count` tiles to the next. */
void relief_exchange_records(relief_archive *archive, attribute_tile *tiles, size_t count, size_t row_bytes);

#endif
