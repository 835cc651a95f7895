/* Keeps the attributes in step with the window, and reads them out.
 *
 * What the survey remembers of a tile stays apart from what this visit sees, until the tile leaves again. So it can
 * still be dropped if the earlier visit turns out to have been to another floor. */
#ifndef RELIEF_KERNELS_ATTRIBUTES_WINDOW_H
#define RELIEF_KERNELS_ATTRIBUTES_WINDOW_H

#include "map/kernels/atomics.h"
#include "map/kernels/attributes/job.h"

/* Raw heights. */
KERNEL cell_heights heights_at(const map_data *d, int x, int y) {
    int cell = cell_index(d, x, y);
    float surface = layer_of(d, SURFACE)[cell];
    float top = layer_of(d, TOP)[cell];
    float ground = surface > 0 ? surface : -INFINITY;
    cell_heights heights = {ground, ground + layer_of(d, GROWTH)[cell], top > 0 ? top : -INFINITY};
    return heights;
}

KERNEL void add_record(const attribute_job *job, int ring, int attribute, attribute_level level, int place,
                       attribute_record added) {
    attribute_record *record = &job->state.tiles[ring * job->state.count + attribute].records[level][place];
    *record = merged_records(job->state.models[attribute].type, *record, added);
}

KERNEL void mark_filled(const attribute_job *job, int ring, attribute_level level, int place) {
    uint64_t *filled = &job->state.marks[ring].filled[level];
    if (!(shared_read_wide(filled) >> place & 1)) shared_set_bits(job->map, filled, (uint64_t)1 << place);
}

/* This visit's record, with the earlier one's if `recalls`. */
KERNEL attribute_record whole_record(const attribute_job *job, int ring, int attribute, int level, int place,
                                     bool recalls) {
    int index = ring * job->state.count + attribute;
    attribute_record own = job->state.tiles[index].records[level][place];
    if (!recalls || (level == ON_THING && !(job->state.patches[ring].things >> place & 1))) return own;
    return merged_records(job->state.models[attribute].type, job->state.patch_tiles[index].records[level][place], own);
}

/* `out` may be the tile's own patch. */
KERNEL void export_records(const attribute_job *job, int ring, attribute_tile *out) {
    bool recalls = job->state.patches[ring].state == REMEMBERED;
    for (int attribute = 0; attribute < job->state.count; attribute++)
        for (int level = 0; level < ATTRIBUTE_LEVELS; level++)
            for (int place = 0; place < TILE_CELLS; place++)
                out[attribute].records[level][place] = whole_record(job, ring, attribute, level, place, recalls);
}

/* ---- After every frame ---- */

/* Like release_tile, this takes a tile of the window as it lay before the frame. */
KERNEL void release_records(const attribute_job *job, int tile_x, int tile_y) {
    const map_data *d = job->map;
    const window *before = &d->frame.window_before;
    int64_t new_x = tile_x + before->at[0] - d->state.window.at[0];
    int64_t new_y = tile_y + before->at[1] - d->state.window.at[1];
    bool leaves = new_x < 0 || new_x >= d->model.tiles || new_y < 0 || new_y >= d->model.tiles;
    if (!leaves && !d->frame.motion.restart) return;

    int ring = ring_index(d, before, tile_x, tile_y);
    attribute_marks *marks = job->state.marks + ring;
    attribute_patch *p = job->state.patches + ring;
    bool has_records = marks->filled[ON_GROUND] || marks->filled[ON_THING];
    bool is_exported = leaves && (has_records || marks->replaces_stored || p->state == REMEMBERED);
    if (is_exported) export_records(job, ring, job->state.patch_tiles + ring * job->state.count);
    p->at[0] = before->at[0] + tile_x;
    p->at[1] = before->at[1] + tile_y;
    p->state = is_exported ? EXPORTED : NO_PATCH;
    if (has_records) memset(job->state.tiles + ring * job->state.count, 0, job->state.count * sizeof(attribute_tile));
    memset(marks, 0, sizeof *marks);
}

KERNEL cell_heights heights_in_tile(const map_data *d, int tile_x, int tile_y, int place) {
    return heights_at(d, tile_x * TILE + place % TILE, tile_y * TILE + place / TILE);
}

/* Forgets the things that have gone. */
KERNEL void settle_records(const attribute_job *job, int tile_x, int tile_y) {
    const map_data *d = job->map;
    int ring = ring_tile(job, tile_x, tile_y);
    attribute_marks *marks = job->state.marks + ring;
    marks->touched = 0;
    for (uint64_t left = marks->filled[ON_THING]; left; left &= left - 1) {
        int place = lowest_bit(left);
        if (heights_in_tile(d, tile_x, tile_y, place).top > 0) continue;
        marks->filled[ON_THING] &= ~((uint64_t)1 << place);
        for (int attribute = 0; attribute < job->state.count; attribute++)
            memset(&job->state.tiles[ring * job->state.count + attribute].records[ON_THING][place], 0,
                   sizeof(attribute_record));
    }

    attribute_patch *p = job->state.patches + ring;
    if (p->state != REMEMBERED) return;
    if (d->state.patches[ring].state < REMEMBERED) {
        p->state = NO_PATCH;
        marks->replaces_stored = true;
        return;
    }
    for (uint64_t left = p->things; left; left &= left - 1) {
        cell_heights cell = heights_in_tile(d, tile_x, tile_y, lowest_bit(left));
        if (cell.ground > cell.top) p->things &= ~((uint64_t)1 << lowest_bit(left));
    }
}

/* ---- Reading ---- */

KERNEL bool shows_patch(const attribute_job *job, int ring) {
    return job->state.patches[ring].state == REMEMBERED && !job->map->state.global->revisit_gaps.doubted;
}

KERNEL uint64_t every_cell(const attribute_job *job, int tile_x, int tile_y) {
    (void)job;
    (void)tile_x;
    (void)tile_y;
    return UINT64_MAX;
}

KERNEL uint64_t cells_with_records(const attribute_job *job, int tile_x, int tile_y) {
    const attribute_marks *marks = marks_at(job, tile_x, tile_y);
    if (shows_patch(job, ring_tile(job, tile_x, tile_y))) return UINT64_MAX;
    return marks->filled[ON_GROUND] | marks->filled[ON_THING];
}

KERNEL size_t exported_index(const map_data *d, int tile_x, int tile_y, int place) {
    return (size_t)(tile_y * TILE + tile_of(place)) * d->model.side + tile_x * TILE + (place & (TILE - 1));
}

KERNEL void read_attribute(const attribute_job *job, int tile_x, int tile_y, int place) {
    const attribute_readout *request = &job->readout;
    int ring = ring_tile(job, tile_x, tile_y);
    bool recalls = shows_patch(job, ring);
    attribute_record shown = shown_record(whole_record(job, ring, request->attribute, ON_GROUND, place, recalls),
                                          whole_record(job, ring, request->attribute, ON_THING, place, recalls));
    ((uint32_t *)request->out)[exported_index(job->map, tile_x, tile_y, place)] =
        exported_word(job->state.models[request->attribute].type, request->is_confidence, shown);
}

/* The ground's class counts under a thing too. */
KERNEL void raise_cell_cost(const attribute_job *job, int tile_x, int tile_y, int place) {
    int ring = ring_tile(job, tile_x, tile_y);
    bool recalls = shows_patch(job, ring);
    int cost = 0;
    for (int attribute = 0; attribute < job->state.count; attribute++) {
        const uint8_t *costs = job->state.models[attribute].costs;
        for (int level = 0; level < ATTRIBUTE_LEVELS && costs; level++)
            cost = max_int(cost, cost_of_record(whole_record(job, ring, attribute, level, place, recalls), costs));
    }
    size_t index = exported_index(job->map, tile_x, tile_y, place);
    if (cost) raise_cost(cost, job->readout.costs + index, job->readout.reasons + index);
}

/* The tiles go to `out` row by row, and not in the order of the ring. */
KERNEL void read_records(const attribute_job *job, int tile_x, int tile_y) {
    size_t first = (size_t)(tile_y * job->map->model.tiles + tile_x) * job->state.count;
    export_records(job, ring_tile(job, tile_x, tile_y), (attribute_tile *)job->readout.out + first);
}

#endif
