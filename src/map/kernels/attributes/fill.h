/* A cell whose height was filled in from its neighbours takes their attributes too. Otherwise the cells between a
 * lidar's rings would be drivable in the middle of a pond. */
#ifndef RELIEF_KERNELS_ATTRIBUTES_FILL_H
#define RELIEF_KERNELS_ATTRIBUTES_FILL_H

#include "map/kernels/attributes/window.h"

/* The cells of a tile that lie up to FILL_REACH columns from one that has points. */
KERNEL uint64_t widened_touches(const attribute_job *job, int tile_x, int tile_y) {
    const uint64_t first_column = 0x0101010101010101u;
    if (!is_within(job->box, tile_x, tile_y)) return 0;
    uint64_t own = marks_at(job, tile_x, tile_y)->touched;
    uint64_t west = tile_x > job->box.x0 ? marks_at(job, tile_x - 1, tile_y)->touched : 0;
    uint64_t east = tile_x + 1 < job->box.x1 ? marks_at(job, tile_x + 1, tile_y)->touched : 0;
    uint64_t wide = own;
    UNROLLED for (int shift = 1; shift <= FILL_REACH; shift++) {
        uint64_t low = first_column * ((1u << shift) - 1); /* The first `shift` columns. */
        uint64_t high = low << (TILE - shift);
        wide |= (own << shift & ~low) | (own >> shift & ~high);
        wide |= (west >> (TILE - shift) & low) | (east << (TILE - shift) & high);
    }
    return wide;
}

KERNEL uint64_t filled_cells_of(const map_data *d, int tile_x, int tile_y) {
    uint64_t filled = 0;
    for (int row = 0; row < TILE; row++) {
        int first = cell_index(d, tile_x * TILE, tile_y * TILE + row);
        uint32_t bits = 0;
        ACROSS_TILE for (int i = 0; i < TILE; i++) {
            bool is_filled = (layer_of(d, SURFACE)[first + i] > 0) & (layer_of(d, GROUND)[first + i] == 0) &
                             (layer_of(d, ASSUMED)[first + i] == 0);
            bits |= (uint32_t)is_filled << i;
        }
        filled |= (uint64_t)bits << row * TILE;
    }
    return filled;
}

KERNEL uint64_t filled_cells_near_points(const attribute_job *job, int tile_x, int tile_y) {
    uint64_t own = widened_touches(job, tile_x, tile_y);
    uint64_t south = widened_touches(job, tile_x, tile_y - 1);
    uint64_t north = widened_touches(job, tile_x, tile_y + 1);
    uint64_t near = own;
    UNROLLED for (int shift = TILE; shift <= FILL_REACH * TILE; shift += TILE) {
        near |= own << shift | own >> shift | south >> (TILE_CELLS - shift) | north << (TILE_CELLS - shift);
    }
    near &= ~marks_at(job, tile_x, tile_y)->touched;
    return near ? near & filled_cells_of(job->map, tile_x, tile_y) : 0;
}

/* Only cells without measured ground are written, and only those with it are read. */
KERNEL void fill_records(const attribute_job *job, int tile_x, int tile_y, int place) {
    const map_data *d = job->map;
    int x = tile_x * TILE + (place & (TILE - 1));
    int y = tile_y * TILE + tile_of(place);

    /* The layer is zero outside the window. */
    const attribute_tile *tiles[FILL_DIRECTIONS];
    int places[FILL_DIRECTIONS];
    int count = 0;
    for (int reach = 1; reach <= FILL_REACH && !count; reach++) {
        UNROLLED for (int direction = 0; direction < FILL_DIRECTIONS; direction++) {
            int at_x = x + reach * fill_step(direction);
            int at_y = y + reach * fill_step(direction + FILL_QUARTER_TURN);
            if (layer_of(d, GROUND)[cell_index(d, at_x, at_y)] == 0) continue;
            tiles[count] = job->state.tiles + ring_tile(job, tile_of(at_x), tile_of(at_y)) * job->state.count;
            places[count++] = place_in_tile(at_x, at_y);
        }
    }
    int ring = ring_tile(job, tile_x, tile_y);
    for (int attribute = 0; attribute < job->state.count && count; attribute++) {
        if (!job->fields[attribute].values) continue;
        attribute_record borrowed = {{0, 0, 0}, 0};
        for (int i = 0; i < count; i++)
            borrowed =
                with_lender(job->state.models[attribute], borrowed, tiles[i][attribute].records[ON_GROUND][places[i]]);
        add_record(job, ring, attribute, ON_GROUND, place, as_borrowed(borrowed));
    }
    if (count) mark_filled(job, ring, ON_GROUND, place);
}

#endif
