#include "jobs/mapping/tiling.h"

#include <stdlib.h>

#include "base/error.h"

#define LONGEST_SIDE 1e6
#define MOST_CELLS 2.5e11

relief_status relief_check_span(double width, double height, relief_error *error) {
    if (width <= LONGEST_SIDE && height <= LONGEST_SIDE && width * height <= MOST_CELLS) return RELIEF_OK;
    return REFUSE(error, "the map spans %.0f x %.0f cells, past the limit of %.0f a side and %.1e in all", width,
                  height, LONGEST_SIDE, MOST_CELLS);
}

static void mark_tiles(relief_region region, void *context) {
    tiling *t = context;
    for (int corner = 0; corner < 4; corner++) {
        int64_t x = region.column + corner % 2 * (region.width - 1) - t->extent.column;
        int64_t y = t->extent.row + t->extent.height - 1 - (region.row + corner / 2 * (region.height - 1));
        x = x < 0 ? 0 : x / TILING_SIDE, y = y < 0 ? 0 : y / TILING_SIDE;
        if (x >= t->across || y >= t->down) continue;
        t->seen_count += !t->is_seen[y * t->across + x];
        t->is_seen[y * t->across + x] = true;
    }
}

relief_status relief_tiling_of(const relief_survey *survey, tiling *t, relief_error *error) {
    *t = (tiling){.extent = relief_survey_extent(survey)};
    t->across = (t->extent.width + TILING_SIDE - 1) / TILING_SIDE;
    t->down = (t->extent.height + TILING_SIDE - 1) / TILING_SIDE;
    if (!(t->is_seen = calloc((size_t)(t->across * t->down), sizeof *t->is_seen))) return OUT_OF_MEMORY(error);
    relief_survey_regions(survey, mark_tiles, t);
    return RELIEF_OK;
}
