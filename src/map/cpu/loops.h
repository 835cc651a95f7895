/* The CPU's form of each loop that stages.h names. A loop is inlined with its kernel.
 * Each thread runs one share of it: a range of the items, some bands, or some rows of tiles. */
#ifndef RELIEF_MAP_CPU_LOOPS_H
#define RELIEF_MAP_CPU_LOOPS_H

#include "map/cpu/prefetch.h"
#include "map/kernels/all.h"

/* Rows of tiles that go to one thread together. */
enum { STRIPE_ROWS = 3 };

typedef struct thread_share {
    int part; /* From 0 to `parts` - 1. */
    int parts;
    array_set arrays; /* What the stage reads and writes. */
} thread_share;

/* A row goes to the same thread in every stage and frame, so that it stays in one core's cache. */
PORTABLE bool owns_row(const map_data *d, thread_share share, int row) {
    return share.parts == 1 || (int)((uint32_t)(d->state.window.at[1] + row) / STRIPE_ROWS % share.parts) == share.part;
}

/* Bands are dealt out forwards and then backwards, since their work changes steadily from the top of an image down. */
PORTABLE bool owns_band(thread_share share, int band) {
    int turn = band % (2 * share.parts);
    return min_int(turn, 2 * share.parts - 1 - turn) == share.part;
}

PORTABLE void over_items(map_data *d, thread_share share, item_kernel *kernel, item_count *count_of) {
    int count = count_of(d);
    int end = count * (share.part + 1) / share.parts;
    for (int item = count * share.part / share.parts; item < end; item++)
        kernel(d, item);
}

PORTABLE void over_bands(map_data *d, thread_share share, place_kernel *kernel, band_count *count_of) {
    d->model.threaded = false; /* Bands share no memory, so they need no atomics. */
    for (int band = 0; band < d->frame.sensor.bands; band++) {
        if (!owns_band(share, band)) continue;
        int count = count_of(d, band);
        for (int item = 0; item < count; item++)
            kernel(d, band, item);
    }
}

/* Every thread looks at every sample, and takes those in its own rows. If there is room, each thread links its samples
 * in a range of its own, so that no two threads write to one cache line. */
PORTABLE void over_unlinked(map_data *d, thread_share share, unlinked_kernel *kernel, band_count *count_of) {
    d->model.threaded = false;
    int total = 0;
    for (int band = 0; band < d->frame.sensor.bands; band++)
        total += count_of(d, band);
    int place = total * share.parts <= unlinked_capacity(d) ? total * share.part : 0;
    for (int band = 0; band < d->frame.sensor.bands; band++) {
        const sample *samples = unlinked_sample(d, band, 0);
        int count = count_of(d, band);
        for (int item = 0; item < count; item++)
            if (owns_row(d, share, tile_of(row_of_unlinked(samples + item)))) kernel(d, samples + item, place + item);
        place += count;
    }
}

PORTABLE void over_tiles(map_data *d, thread_share share, place_kernel *kernel, tile_choice *box_of) {
    tile_box box = box_of(d);
    for (int row = box.y0; row < box.y1; row++) {
        if (!owns_row(d, share, row)) continue;
        for (int x = box.x0; x < box.x1; x++)
            kernel(d, x, row);
    }
}

/* Memory is asked for this many cells ahead, which is about as long as it takes to come. */
enum { CELLS_AHEAD = 8 };

/* A list's first cells are not prefetched, so lists are long. This one still takes only 8 KB of cache. */
enum { MAX_LISTED_CELLS = 16 * TILE_CELLS };

/* It has room for the cells that are looked at beyond its end. */
typedef struct cell_list {
    int x[MAX_LISTED_CELLS + CELLS_AHEAD];
    int y[MAX_LISTED_CELLS + CELLS_AHEAD];
    int count;
} cell_list;

/* Lists the chosen cells of a row's tiles from `tile_x` on. Returns the first tile that it has left out. */
PORTABLE int list_cells(const map_data *d, cell_choice *mask_of, int tile_x, int row, cell_list *cells) {
    int count = 0;
    for (; tile_x < active_tiles(d).x1 && count + TILE_CELLS <= MAX_LISTED_CELLS; tile_x++)
        for (uint64_t left = mask_of(d, tile_x, row); left; left &= left - 1) {
            cells->x[count] = tile_x * TILE + (lowest_bit(left) & (TILE - 1));
            cells->y[count] = row * TILE + tile_of(lowest_bit(left));
            count++;
        }
    memset(cells->x + count, 0, CELLS_AHEAD * sizeof(int));
    memset(cells->y + count, 0, CELLS_AHEAD * sizeof(int));
    cells->count = count;
    return tile_x;
}

PORTABLE void over_cells(map_data *d, thread_share share, place_kernel *kernel, cell_choice *mask_of) {
    tile_box box = active_tiles(d);
    cell_list cells;
    for (int row = box.y0; row < box.y1; row++) {
        if (!owns_row(d, share, row)) continue;
        for (int tile_x = box.x0; tile_x < box.x1;) {
            tile_x = list_cells(d, mask_of, tile_x, row, &cells);
            for (int i = 0; i < cells.count; i++) {
                prefetch_cell(d, share.arrays, cells.x[i + CELLS_AHEAD], cells.y[i + CELLS_AHEAD]);
                prefetch_first_sample(d, share.arrays, cells.x[i + CELLS_AHEAD / 2], cells.y[i + CELLS_AHEAD / 2]);
                kernel(d, cells.x[i], cells.y[i]);
            }
        }
    }
}

/* Chosen tiles that lie side by side form one run, which gives the vectors long rows. */
PORTABLE void over_areas(map_data *d, thread_share share, place_kernel *kernel, area_choice *is_chosen) {
    tile_box box = active_tiles(d);
    for (int row = box.y0; row < box.y1; row++) {
        if (!owns_row(d, share, row)) continue;
        int start = box.x0;
        while (start < box.x1) {
            int end = start;
            while (end < box.x1 && is_chosen(d, end, row))
                end++;
            for (int y = row * TILE; y < (row + 1) * TILE && end > start; y++) {
                VECTORISED for (int x = start * TILE; x < end * TILE; x++) { kernel(d, x, y); }
            }
            start = end + 1;
        }
    }
}

#endif
