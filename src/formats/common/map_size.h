/* The size limit of any map that is read into memory as a whole. */
#ifndef RELIEF_FORMATS_COMMON_MAP_SIZE_H
#define RELIEF_FORMATS_COMMON_MAP_SIZE_H

#include "files/paths.h"

enum {
    MAX_MAP_CELLS = 1 << 28, /* one layer of floats then takes 1 GiB */
    MAX_MAP_SIDE = 500000    /* cells: 50 km at the default resolution */
};

static inline relief_status check_map_size(uint32_t width, uint32_t height, relief_error *error) {
    bool sides_fit = width && height && width <= MAX_MAP_SIDE && height <= MAX_MAP_SIDE;
    if (sides_fit && (uint64_t)width * height <= MAX_MAP_CELLS) return RELIEF_OK;
    return REFUSE(error, "it is %u x %u cells, but must have 1 to %d a side and at most %d in all", width, height,
                  MAX_MAP_SIDE, MAX_MAP_CELLS);
}

#endif
