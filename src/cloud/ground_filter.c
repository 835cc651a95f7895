#include "cloud/ground_filter.h"

/* The rim is the second lowest of the cells around, so that two reflections do not confirm each other.
 * It is 0 if too few of them are known. */
static float rim_around(const workspace *w, int cell) {
    float lowest = INFINITY;
    float rim = INFINITY;
    int known = 0;
    for (int dy = -PIT_REACH; dy <= PIT_REACH; dy++) {
        for (int dx = -PIT_REACH; dx <= PIT_REACH; dx++) {
            float height = w->cells[cell + cell_index(&w->data, dx, dy)].lowest;
            if (height == 0 || (dx == 0 && dy == 0)) continue;
            rim = min_float(max_float(height, lowest), rim);
            lowest = min_float(height, lowest);
            known++;
        }
    }
    return known >= PIT_MIN_NEIGHBOURS ? rim : 0;
}

bool relief_find_pits(workspace *w, tile_box box) {
    const map_model *model = &w->data.model;
    float depth = max_float(MAX_HOLLOW_DEPTH, PIT_SLOPE_FACTOR * PIT_REACH * model->resolution * MAX_DRIVEN_GRADIENT);
    bool found = false;
    FOR_CELLS_IN(box, &w->data, cell) {
        chunk_cell *c = &w->cells[cell];
        if (c->lowest == 0 || c->is_classified) continue;
        /* Two low neighbours are enough to rule a pit out, which saves most of the work. */
        float west = c[-1].lowest;
        float east = c[1].lowest;
        if (min_float(west, east) > 0 && max_float(west, east) < c->lowest + depth) continue;
        float floor = rim_around(w, cell) - depth;
        if (c->lowest < floor) {
            c->floor = floor;
            found = true;
        }
    }
    return found;
}

/* Each value becomes the least of the nine that lie 0 or `shift` cells away along each axis, within the box. */
static void erode_by(const map_data *d, tile_box box, float *values, float *spare, int shift) {
    int x0 = box.x0 * TILE;
    int x1 = box.x1 * TILE;
    int y0 = box.y0 * TILE;
    int y1 = box.y1 * TILE;
    for (int y = y0; y < y1; y++) {
        const float *in = values + cell_index(d, 0, y);
        float *out = spare + cell_index(d, 0, y);
        memcpy(out + x0, in + x0, (size_t)(x1 - x0) * sizeof *out);
        VECTORISED for (int x = x0 + shift; x < x1; x++) { out[x] = min_float(in[x - shift], out[x]); }
        VECTORISED for (int x = x0; x < x1 - shift; x++) { out[x] = min_float(in[x + shift], out[x]); }
    }
    for (int y = y0; y < y1; y++) {
        const float *in = spare + cell_index(d, 0, y);
        const float *south = y - shift < y0 ? in : in - shift * d->model.stride;
        const float *north = y + shift < y1 ? in + shift * d->model.stride : in;
        float *out = values + cell_index(d, 0, y);
        VECTORISED for (int x = x0; x < x1; x++) { out[x] = min_float(min_float(south[x], north[x]), in[x]); }
    }
}

/* `values` hold the minima of squares that reach `reach` cells each way. This widens the squares to `new_reach`. */
static void erode(const map_data *d, tile_box box, float *values, float *spare, int reach, int new_reach) {
    while (reach < new_reach) {
        int shift = min_int(reach + 1, new_reach - reach);
        erode_by(d, box, values, spare, shift);
        reach += shift;
    }
}

/* This is a progressive morphological filter. An opening takes the minimum of a square and then the maximum. It removes
 * whatever is narrower than the square, and leaves slopes and terraces as they are. If it lowers a cell by more than
 * the steepest drivable slope could explain, the cell holds a thing. */
void relief_choose_ground(workspace *w, tile_box box) {
    static const int reaches[] = {0, OPENING_REACHES};
    const map_data *d = &w->data;
    float *lowest = w->filter_arrays[0];
    float *eroded = w->filter_arrays[1];
    float *negated = w->filter_arrays[2]; /* Eroding the negated heights takes their maximum. */
    float *spare = w->filter_arrays[3];
    float *ground = layer_of(d, GROUND);
    FOR_CELLS_IN(box, d, cell) {
        ground[cell] = w->cells[cell].lowest;
        lowest[cell] = ground[cell] > 0 ? ground[cell] : INFINITY;
        eroded[cell] = lowest[cell];
    }
    for (int k = 1; k < LENGTH(reaches); k++) {
        erode(d, box, eroded, spare, reaches[k - 1], reaches[k]);
        FOR_CELLS_IN(box, d, cell) { negated[cell] = blend(lowest[cell] < INFINITY, -eroded[cell], INFINITY); }
        erode(d, box, negated, spare, 0, reaches[k]);
        float max_lowering = MIN_OBSTACLE_HEIGHT + MAX_DRIVEN_GRADIENT * d->model.resolution * (float)reaches[k];
        FOR_CELLS_IN(box, d, cell) {
            ground[cell] = blend(lowest[cell] + negated[cell] > max_lowering, 0, ground[cell]);
        }
    }
    FOR_CELLS_IN(box, d, cell) {
        if (w->cells[cell].is_classified) ground[cell] = w->cells[cell].lowest;
        w->weight[cell] = ground[cell] > 0 ? POINT_WEIGHT : 0;
    }
}
