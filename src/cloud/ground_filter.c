/* Tells a cloud's ground from reflections under it and from the tops of things, by each cell's lowest point. */
#include "cloud/chunk.h"

enum { PIT_REACH = 2, PIT_NEIGHBOURS = 5 };

/* The second lowest of the cells around, so that two reflections do not vouch for each other. 0 if they are few. */
static float rim_around(const chunk_bench *bench, int cell) {
    float lowest = INFINITY, rim = INFINITY;
    int known = 0;
    for (int dy = -PIT_REACH; dy <= PIT_REACH; dy++)
        for (int dx = -PIT_REACH; dx <= PIT_REACH; dx++) {
            float height = bench->cells[cell + cell_index(&bench->data, dx, dy)].lowest;
            if (height == 0 || !(dx || dy)) continue;
            rim = min_float(max_float(height, lowest), rim), lowest = min_float(height, lowest), known++;
        }
    return known >= PIT_NEIGHBOURS ? rim : 0;
}

bool relief_chunk_find_pits(chunk_bench *bench, tile_box box) {
    const map_data *d = &bench->data;
    float depth =
        max_float(3 * d->model.limits.step, 1.5f * PIT_REACH * d->model.resolution * d->model.limits.gradient);
    bool any = false;
    FOR_CELLS_IN(box, d, cell) {
        chunk_cell *c = &bench->cells[cell];
        if (c->lowest == 0 || c->is_sure) continue;
        float west = c[-1].lowest, east = c[1].lowest; /* these settle it for most cells */
        if (min_float(west, east) > 0 && max_float(west, east) < c->lowest + depth) continue;
        float floor = rim_around(bench, cell) - depth;
        if (c->lowest < floor) c->floor = floor, any = true;
    }
    return any;
}

/* Each cell becomes the least of the nine that lie 0 or `shift` cells off, within the box. */
static void spread_least(const map_data *d, tile_box box, float *sheet, float *spare, int shift) {
    int x0 = box.x0 * TILE, x1 = box.x1 * TILE, y0 = box.y0 * TILE, y1 = box.y1 * TILE;
    for (int y = y0; y < y1; y++) {
        const float *in = sheet + cell_index(d, 0, y);
        float *out = spare + cell_index(d, 0, y);
        memcpy(out + x0, in + x0, (size_t)(x1 - x0) * sizeof *out);
        VECTORISED for (int x = x0 + shift; x < x1; x++) out[x] = min_float(in[x - shift], out[x]);
        VECTORISED for (int x = x0; x < x1 - shift; x++) out[x] = min_float(in[x + shift], out[x]);
    }
    for (int y = y0; y < y1; y++) {
        const float *in = spare + cell_index(d, 0, y), *south = y - shift < y0 ? in : in - shift * d->model.stride,
                    *north = y + shift < y1 ? in + shift * d->model.stride : in;
        float *out = sheet + cell_index(d, 0, y);
        VECTORISED for (int x = x0; x < x1; x++) out[x] = min_float(min_float(south[x], north[x]), in[x]);
    }
}

/* From squares that reach `from` cells to each side, to ones that reach `to`. */
static void widen_least(const map_data *d, tile_box box, float *sheet, float *spare, int from, int to) {
    for (int shift; from < to; from += shift)
        spread_least(d, box, sheet, spare, shift = min_int(from + 1, to - from));
}

/* A progressive morphological filter. An opening, the least of a square and then the greatest, shaves off whatever is
 * narrower than the square, and leaves slopes and terraces as they are. What it shaves by more than the steepest
 * drivable slope could explain is a thing. */
void relief_chunk_choose_ground(chunk_bench *bench, tile_box box) {
    static const int reaches[] = {0, 1, 2, 3, 4, 6, 8, 12, 16}; /* cells */
    const map_data *d = &bench->data;
    float *lowest = bench->sheets[0], *eroded = bench->sheets[1], *negated = bench->sheets[2],
          *spare = bench->sheets[3];
    float *ground = layer_of(d, GROUND);
    FOR_CELLS_IN(box, d, cell) {
        ground[cell] = bench->cells[cell].lowest;
        eroded[cell] = lowest[cell] = ground[cell] > 0 ? ground[cell] : INFINITY;
    }
    for (int k = 1; k < LENGTH(reaches); k++) {
        widen_least(d, box, eroded, spare, reaches[k - 1], reaches[k]);
        FOR_CELLS_IN(box, d, cell) negated[cell] = blend(lowest[cell] < INFINITY, -eroded[cell], INFINITY);
        widen_least(d, box, negated, spare, 0, reaches[k]);
        float most = obstacle_height(d) + d->model.limits.gradient * d->model.resolution * (float)reaches[k];
        FOR_CELLS_IN(box, d, cell) ground[cell] = blend(lowest[cell] + negated[cell] > most, 0, ground[cell]);
    }
    FOR_CELLS_IN(box, d, cell) {
        if (bench->cells[cell].is_sure) ground[cell] = bench->cells[cell].lowest;
        layer_of(d, WEIGHT)[cell] = ground[cell] > 0 ? POINT_WEIGHT : 0;
    }
}
