#include "view/report_ground.h"

#include <math.h>
#include <string.h>

#include "base/cost.h"
#include "base/portable.h"

enum { SIDE_BITS = 5, SIDE = 1 << SIDE_BITS, CELLS = SIDE * SIDE };
#define BUDGET ((size_t)16 << 20) /* bytes for all versions; it keeps the page quick to open */
#define MAX_CELLS 0x1p24 /* If the first grid is larger, it would not fit the budget, and its cells are merged. */
#define MAX_OFFSET 1e12  /* cells from the first grid; it keeps cell indices far from overflow */

typedef struct tile_version {
    double time;
    uint8_t costs[CELLS];
} tile_version;

ground_record relief_ground_record_start(void) {
    return (ground_record){.versions = {.row_bytes = sizeof(tile_version), .budget = BUDGET}};
}

void relief_ground_record_free(ground_record *record) {
    relief_sparse_grid_free(&record->tiles);
    relief_timelines_free(&record->versions);
}

static int clamp_index(int64_t index, int count) { return (int)clamp_double((double)index, 0, count); }

/* Reads the tile whose corner is the grid's cell (left, bottom). Merged cells keep the worst cost. */
static void read_tile(const relief_grid *cost, int shift, int64_t left, int64_t bottom, uint8_t costs[CELLS]) {
    int64_t span = (int64_t)SIDE << shift;
    int first_x = clamp_index(left, cost->width);
    int end_x = clamp_index(left + span, cost->width);
    int end_y = clamp_index(bottom + span, cost->height);
    memset(costs, RELIEF_COST_UNKNOWN, CELLS);
    for (int y = clamp_index(bottom, cost->height); y < end_y; y++) {
        const uint8_t *row = (const uint8_t *)cost->values + (size_t)y * cost->width;
        uint8_t *out = costs + ((y - bottom) >> shift) * SIDE;
        if (shift == 0) {
            memcpy(out + (first_x - left), row + first_x, end_x - first_x);
            continue;
        }
        for (int x = first_x; x < end_x; x++) {
            uint8_t *cell = out + ((x - left) >> shift);
            bool is_first_of_cell = (((x - left) | (y - bottom)) & ((1 << shift) - 1)) == 0;
            *cell = is_first_of_cell ? row[x] : worse_of(row[x], *cell);
        }
    }
}

static bool is_unknown(const uint8_t costs[CELLS]) {
    return costs[0] == RELIEF_COST_UNKNOWN && memcmp(costs, costs + 1, CELLS - 1) == 0;
}

static relief_status store_if_changed(ground_record *record, int64_t x, int64_t y, tile_version *current,
                                      relief_error *error) {
    if (is_unknown(current->costs)) return RELIEF_OK;
    sparse_cell *tile;
    TRY(relief_sparse_grid_find_or_add(&record->tiles, x, y, &tile, error));
    size_t list = sparse_grid_index(&record->tiles, tile);
    const tile_version *previous = relief_timelines_last(&record->versions, list);
    if (previous) {
        /* A cell that has left the sliding window keeps its last known cost. */
        for (int i = 0; i < CELLS; i++)
            current->costs[i] = current->costs[i] == RELIEF_COST_UNKNOWN ? previous->costs[i] : current->costs[i];
        if (memcmp(current->costs, previous->costs, CELLS) == 0) return RELIEF_OK;
        relief_timelines_remove_at(&record->versions, list, current->time);
    }
    return relief_timelines_add(&record->versions, list, current, error);
}

relief_status relief_ground_record_add(ground_record *record, double time, const relief_grid *cost,
                                       relief_error *error) {
    if (!cost->values || cost->width < 1 || cost->height < 1 || !(cost->resolution > 0) || isinf(cost->resolution))
        return REFUSE(error, "a map has no cells");
    if (record->resolution == 0) {
        record->resolution = cost->resolution;
        record->origin[0] = cost->origin[0];
        record->origin[1] = cost->origin[1];
        while (ldexp((double)cost->width * cost->height, -2 * record->shift) > MAX_CELLS)
            record->shift++;
    }
    if (cost->resolution != record->resolution)
        return REFUSE(error, "the map's resolution changes from %g to %g", record->resolution, cost->resolution);
    double offset_x = (cost->origin[0] - record->origin[0]) / record->resolution;
    double offset_y = (cost->origin[1] - record->origin[1]) / record->resolution;
    if (!(fabs(offset_x) + fabs(offset_y) < MAX_OFFSET))
        return REFUSE(error, "a map lies at %g, %g", cost->origin[0], cost->origin[1]);

    int64_t column = llrint(offset_x);
    int64_t row = llrint(offset_y);
    int64_t span = (int64_t)SIDE << record->shift;
    tile_version current = {.time = time};
    for (int64_t y = row >> (SIDE_BITS + record->shift); y * span < row + cost->height; y++)
        for (int64_t x = column >> (SIDE_BITS + record->shift); x * span < column + cost->width; x++) {
            read_tile(cost, record->shift, x * span - column, y * span - row, current.costs);
            TRY(store_if_changed(record, x, y, &current, error));
        }
    return RELIEF_OK;
}

json_t *relief_ground_record_write(const ground_record *record, page *out) {
    for (int axis = 0; axis < 2; axis++) {
        relief_page_open_column(out, sparse_grid_count(&record->tiles), 0);
        for (size_t i = 0; i < sparse_grid_count(&record->tiles); i++)
            relief_page_add_number(out, (double)sparse_grid_cell(&record->tiles, i)->at[axis]);
    }
    relief_timelines_write(&record->versions, 1, 0, out);
    relief_page_write_block(out, "squares");
    const buffer *lists = record->versions.lists.data;
    for (size_t list = 0; list < record->versions.lists.size / sizeof *lists; list++)
        for (size_t i = 0; i < lists[list].size / sizeof(tile_version); i++)
            relief_page_add_bytes(out, ((const tile_version *)lists[list].data)[i].costs, CELLS);
    relief_page_write_block(out, "costs");
    return json_pack("{si sf s[ff]}", "side", SIDE, "resolution", ldexp(record->resolution, record->shift), "origin",
                     record->origin[0], record->origin[1]);
}
