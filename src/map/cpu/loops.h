/* The loop for each of the domains in stages.h. They are inlined with their kernels, and the CPU's threads each run one
 * part: a block of the items, some bands, or some rows of tiles. */
#ifndef RELIEF_MAP_CPU_LOOPS_H
#define RELIEF_MAP_CPU_LOOPS_H

#include "map/kernels/all.h"

enum { STRIPE = 3 }; /* rows of tiles that go to one thread together */

typedef struct portion {
    int part, parts;
} portion;

/* A row goes to the same part in every stage and frame, so that it stays in one core's cache. */
PORTABLE bool owns_row(const map_data *d, portion s, int row) {
    return s.parts == 1 || (int)((uint32_t)(d->state.window.at[1] + row) / STRIPE % s.parts) == s.part;
}

/* Bands are dealt out there and back again, since their work changes steadily from the top of an image down. */
PORTABLE bool owns_band(portion s, int band) {
    int turn = band % (2 * s.parts);
    return min_int(turn, 2 * s.parts - 1 - turn) == s.part;
}

PORTABLE void over_items(map_data *d, portion s, item_kernel *kernel, item_count *count_of) {
    int count = count_of(d);
    for (int item = count * s.part / s.parts, end = count * (s.part + 1) / s.parts; item < end; item++)
        kernel(d, item);
}

PORTABLE void over_bands(map_data *d, portion s, place_kernel *kernel, band_count *count_of) {
    d->model.threaded = false;
    for (int band = 0; band < d->frame.sensor.bands; band++) {
        if (!owns_band(s, band)) continue;
        for (int item = 0, count = count_of(d, band); item < count; item++)
            kernel(d, band, item);
    }
}

/* Every part looks at every sample and takes those in its own rows. Given room, it links them in memory of its own. */
PORTABLE void over_loose(map_data *d, portion s, loose_kernel *kernel, band_count *count_of) {
    d->model.threaded = false;
    int total = 0;
    for (int band = 0; band < d->frame.sensor.bands; band++)
        total += count_of(d, band);
    int place = total * s.parts <= loose_room(d) ? total * s.part : 0;
    for (int band = 0; band < d->frame.sensor.bands; band++) {
        const sample *loose = loose_sample(d, band, 0), *end = loose + count_of(d, band);
        for (; loose < end; loose++, place++)
            if (owns_row(d, s, tile_of(row_of_loose(loose)))) kernel(d, loose, place);
    }
}

PORTABLE void over_tiles(map_data *d, portion s, place_kernel *kernel, tile_choice *box_of) {
    tile_box box = box_of(d);
    for (int row = box.y0; row < box.y1; row++) {
        if (!owns_row(d, s, row)) continue;
        for (int x = box.x0; x < box.x1; x++)
            kernel(d, x, row);
    }
}

PORTABLE void over_cells(map_data *d, portion s, place_kernel *kernel, cell_choice *mask_of) {
    tile_box box = active_tiles(d);
    for (int row = box.y0; row < box.y1; row++) {
        if (!owns_row(d, s, row)) continue;
        for (int x = box.x0; x < box.x1; x++)
            for (uint64_t left = mask_of(d, x, row); left; left &= left - 1)
                kernel(d, x * TILE + (lowest_bit(left) & (TILE - 1)), row * TILE + (lowest_bit(left) >> 3));
    }
}

/* Chosen tiles that lie side by side form one run, which gives the vectors long rows. */
PORTABLE void over_areas(map_data *d, portion s, place_kernel *kernel, area_choice *is_chosen) {
    tile_box box = active_tiles(d);
    for (int row = box.y0; row < box.y1; row++) {
        if (!owns_row(d, s, row)) continue;
        for (int start = box.x0, end = start; start < box.x1; start = ++end) {
            while (end < box.x1 && is_chosen(d, end, row))
                end++;
            for (int y = row * TILE; y < (row + 1) * TILE && end > start; y++) {
                VECTORISED for (int x = start * TILE; x < end * TILE; x++) kernel(d, x, y);
            }
        }
    }
}

#endif
