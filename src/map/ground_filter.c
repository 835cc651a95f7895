/* Tells a cloud's ground from reflections under it and from the tops of things, by each cell's lowest point. */
#include "map/chunk.h"

enum { PIT_REACH = 2, PIT_NEIGHBOURS = 5, WIDEST_OPENING = 16 /* cells to each side */ };

/* The second lowest of the cells around, so that two reflections do not vouch for each other. 0 if they are few. */
static float rim_around(const chunk_bench *bench, int cell) {
    float lowest = INFINITY, rim = INFINITY;
    int known = 0;
    for (int dy = -PIT_REACH; dy <= PIT_REACH; dy++)
        for (int dx = -PIT_REACH; dx <= PIT_REACH; dx++) {
            float height = bench->cells[cell + cell_index(&bench->frame, dx, dy)].lowest;
            if (height == 0 || !(dx || dy)) continue;
            rim = lesser(greater(height, lowest), rim), lowest = lesser(height, lowest), known++;
        }
    return known >= PIT_NEIGHBOURS ? rim : 0;
}

bool relief_find_pits(chunk_bench *bench, tile_box box) {
    const frame *f = &bench->frame;
    float depth = greater(3 * f->limits.step, 1.5f * PIT_REACH * f->resolution * f->limits.gradient);
    bool any = false;
    FOR_CELLS_IN(box, f, cell) {
        chunk_cell *c = &bench->cells[cell];
        if (c->lowest == 0 || c->is_sure) continue;
        float west = c[-1].lowest, east = c[1].lowest; /* these settle it for most cells */
        if (lesser(west, east) > 0 && greater(west, east) < c->lowest + depth) continue;
        float floor = rim_around(bench, cell) - depth;
        if (c->lowest < floor) c->floor = floor, any = true;
    }
    return any;
}

/* Each cell becomes the least of the nine that lie 0 or `shift` cells off, within the box. */
static void spread_least(const frame *f, tile_box box, float *sheet, float *spare, int shift) {
    int x0 = box.x0 * TILE, x1 = box.x1 * TILE, y0 = box.y0 * TILE, y1 = box.y1 * TILE;
    for (int y = y0; y < y1; y++) {
        const float *in = sheet + cell_index(f, 0, y);
        float *out = spare + cell_index(f, 0, y);
        memcpy(out + x0, in + x0, (size_t)(x1 - x0) * sizeof *out);
        VECTORISED for (int x = x0 + shift; x < x1; x++) out[x] = lesser(in[x - shift], out[x]);
        VECTORISED for (int x = x0; x < x1 - shift; x++) out[x] = lesser(in[x + shift], out[x]);
    }
    for (int y = y0; y < y1; y++) {
        const float *in = spare + cell_index(f, 0, y), *south = y - shift < y0 ? in : in - shift * f->stride,
                    *north = y + shift < y1 ? in + shift * f->stride : in;
        float *out = sheet + cell_index(f, 0, y);
        VECTORISED for (int x = x0; x < x1; x++) out[x] = lesser(lesser(south[x], north[x]), in[x]);
    }
}

/* A progressive morphological filter. An opening, the least of a square and then the greatest, shaves off whatever is
 * narrower than the square, and leaves slopes and terraces as they are. What one size shaves off faster than the
 * steepest drivable slope could explain is a thing. */
void relief_choose_ground(chunk_bench *bench, tile_box box) {
    const frame *f = &bench->frame;
    float *eroded = bench->sheets[0], *negated = bench->sheets[1], *before = bench->sheets[2],
          *spare = bench->sheets[3];
    float *ground = plane(f, GROUND);
    FOR_CELLS_IN(box, f, cell) {
        ground[cell] = bench->cells[cell].lowest;
        eroded[cell] = before[cell] = ground[cell] > 0 ? ground[cell] : INFINITY;
    }
    for (int reach = 1; reach <= WIDEST_OPENING; reach *= 2) {
        spread_least(f, box, eroded, spare, max_int(reach / 2, 1));
        FOR_CELLS_IN(box, f, cell) negated[cell] = before[cell] < INFINITY ? -eroded[cell] : INFINITY;
        for (int done = 0; done < reach; done += max_int(done, 1))
            spread_least(f, box, negated, spare, max_int(done, 1));
        float most = thing_height(f) + f->limits.gradient * f->resolution * (float)reach;
        FOR_CELLS_IN(box, f, cell) {
            ground[cell] = blend(before[cell] + negated[cell] > most, 0, ground[cell]);
            before[cell] = blend(before[cell] < INFINITY, -negated[cell], INFINITY);
        }
    }
    FOR_CELLS_IN(box, f, cell) {
        if (bench->cells[cell].is_sure) ground[cell] = bench->cells[cell].lowest;
        plane(f, WEIGHT)[cell] = ground[cell] > 0 ? POINT_WEIGHT : 0;
    }
}
