#include "view/report_ground.h"

#include <math.h>
#include <string.h>

#include "base/cost.h"

enum { SIDE_BITS = 5, SIDE = 1 << SIDE_BITS, CELLS = SIDE * SIDE };
#define BUDGET ((size_t)16 << 20)
#define MOST_CELLS 0x1p24 /* a larger first grid is shown with merged cells */
#define FARTHEST 1e12     /* cells from the first grid */

typedef struct version {
    double time;
    uint8_t costs[CELLS];
} version;

ground_record relief_ground_record_start(void) {
    return (ground_record){.versions = {.row_bytes = sizeof(version), .budget = BUDGET}};
}

void relief_ground_record_free(ground_record *g) {
    relief_sparse_grid_free(&g->places), relief_timelines_free(&g->versions);
}

static int within(int64_t value, int high) { return value < 0 ? 0 : value > high ? high : (int)value; }

/* Reads the square whose corner is the grid's cell (left, bottom). */
static void read_square(const relief_grid *cost, int shift, int64_t left, int64_t bottom, uint8_t costs[CELLS]) {
    int64_t span = (int64_t)SIDE << shift;
    int first = within(left, cost->width), end = within(left + span, cost->width);
    memset(costs, RELIEF_COST_UNKNOWN, CELLS);
    for (int y = within(bottom, cost->height), top = within(bottom + span, cost->height); y < top; y++) {
        const uint8_t *row = (const uint8_t *)cost->values + (size_t)y * cost->width;
        uint8_t *out = costs + ((y - bottom) >> shift) * SIDE;
        if (shift == 0) memcpy(out + (first - left), row + first, end - first);
        for (int x = first; shift && x < end; x++) {
            uint8_t *cell = out + ((x - left) >> shift);
            bool is_first = (((x - left) | (y - bottom)) & ((1 << shift) - 1)) == 0;
            *cell = is_first ? row[x] : worse_of(row[x], *cell);
        }
    }
}

static bool is_unknown(const uint8_t costs[CELLS]) {
    return costs[0] == RELIEF_COST_UNKNOWN && memcmp(costs, costs + 1, CELLS - 1) == 0;
}

static relief_status keep_if_changed(ground_record *g, int64_t x, int64_t y, version *now, relief_error *error) {
    if (is_unknown(now->costs)) return RELIEF_OK;
    sparse_cell *place;
    TRY(relief_sparse_grid_find_or_add(&g->places, x, y, &place, error));
    size_t list = sparse_grid_index(&g->places, place);
    const version *before = relief_timelines_last(&g->versions, list);
    if (before) {
        for (int i = 0; i < CELLS; i++)
            now->costs[i] = now->costs[i] == RELIEF_COST_UNKNOWN ? before->costs[i] : now->costs[i];
        if (memcmp(now->costs, before->costs, CELLS) == 0) return RELIEF_OK;
        relief_timelines_forget(&g->versions, list, now->time);
    }
    return relief_timelines_add(&g->versions, list, now, error);
}

relief_status relief_ground_record_add(ground_record *g, double time, const relief_grid *cost, relief_error *error) {
    if (!cost->values || cost->width < 1 || cost->height < 1 || !(cost->resolution > 0) || isinf(cost->resolution))
        return REFUSE(error, "a map has no cells");
    if (g->resolution == 0) {
        g->resolution = cost->resolution, g->origin[0] = cost->origin[0], g->origin[1] = cost->origin[1];
        while (ldexp((double)cost->width * cost->height, -2 * g->shift) > MOST_CELLS)
            g->shift++;
    }
    if (cost->resolution != g->resolution)
        return REFUSE(error, "the map's resolution changes from %g to %g", g->resolution, cost->resolution);
    double across = (cost->origin[0] - g->origin[0]) / g->resolution;
    double up = (cost->origin[1] - g->origin[1]) / g->resolution;
    if (!(fabs(across) + fabs(up) < FARTHEST))
        return REFUSE(error, "a map lies at %g, %g", cost->origin[0], cost->origin[1]);

    int64_t column = llrint(across), row = llrint(up), span = (int64_t)SIDE << g->shift;
    version now = {.time = time};
    for (int64_t y = row >> (SIDE_BITS + g->shift); y * span < row + cost->height; y++)
        for (int64_t x = column >> (SIDE_BITS + g->shift); x * span < column + cost->width; x++) {
            read_square(cost, g->shift, x * span - column, y * span - row, now.costs);
            TRY(keep_if_changed(g, x, y, &now, error));
        }
    return RELIEF_OK;
}

json_t *relief_ground_record_write(const ground_record *g, page *out) {
    for (int axis = 0; axis < 2; axis++) {
        relief_page_open_column(out, sparse_grid_count(&g->places), 0);
        for (size_t i = 0; i < sparse_grid_count(&g->places); i++)
            relief_page_add_numbers(out, &(double){(double)sparse_grid_cell(&g->places, i)->at[axis]}, 1, 1);
    }
    relief_timelines_write(&g->versions, 1, 0, out);
    relief_page_write_block(out, "squares");
    const buffer *lists = g->versions.lists.data;
    for (size_t list = 0; list < g->versions.lists.size / sizeof *lists; list++)
        for (size_t i = 0; i < lists[list].size / sizeof(version); i++)
            relief_page_add_bytes(out, ((const version *)lists[list].data)[i].costs, CELLS);
    relief_page_write_block(out, "costs");
    return json_pack("{si sf s[ff]}", "side", SIDE, "resolution", ldexp(g->resolution, g->shift), "origin",
                     g->origin[0], g->origin[1]);
}
