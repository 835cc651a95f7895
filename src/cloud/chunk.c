/* From a chunk's points to its layers. The points are gone over several times, straight from the scratch file, and
 * what follows from the heights is left to the mapper's own stages. */
#include "cloud/chunk.h"

#include <stdlib.h>

/* Metres under a chunk's mean height, so that a stray point costs the floats no precision. */
#define DEEPEST_BASE 900.0
#define HIGHEST_RAW 4000.0f

relief_status relief_chunk_bench_create(chunk_bench *bench, relief_error *error) {
    relief_map_config config = bench->survey->map->config;
    config.map.size = CHUNK_SIDE * config.map.resolution;
    TRY(relief_cpu_open(&config, &bench->cpu, error));
    map_data *d = &bench->data;
    d->model = relief_map_model(&config);
    size_t margin = (size_t)d->model.border_cells, cells = margin + d->model.layer_cells,
           tiles = (size_t)d->model.tiles * d->model.tiles;
    d->state.global = &bench->state, d->scratch.placement = &bench->placement, d->scratch.counters = &bench->counters;
    d->state.tiles = calloc(tiles, sizeof(tile)), d->scratch.tile_updates = calloc(tiles, sizeof(tile_update));
    d->state.patches = calloc(tiles, sizeof(patch)),
    d->scratch.sample_lists = calloc(cells, sizeof *d->scratch.sample_lists);
    bench->strip = calloc(margin + (CELL_LAYER_COUNT + LENGTH(bench->sheets)) * d->model.layer_cells, sizeof(float));
    bench->all_cells = calloc(cells, sizeof(chunk_cell));
    if (!d->state.tiles || !d->scratch.tile_updates || !d->state.patches || !d->scratch.sample_lists || !bench->strip ||
        !bench->all_cells)
        return OUT_OF_MEMORY(error);
    d->state.window.cells = bench->strip + margin, bench->cells = bench->all_cells + margin;
    for (int k = 0; k < LENGTH(bench->sheets); k++)
        bench->sheets[k] = layer_in(d, &d->state.window, CELL_LAYER_COUNT + k);
    return RELIEF_OK;
}

void relief_chunk_bench_destroy(chunk_bench *bench) {
    const map_data *d = &bench->data;
    if (bench->cpu) bench->cpu->calls->destroy(bench->cpu);
    free(d->state.tiles), free(d->scratch.tile_updates), free(d->state.patches), free(d->scratch.sample_lists),
        free(bench->strip), free(bench->all_cells);
}

/* `z` is raw, and above the cell's floor. */
typedef void point_step(chunk_bench *bench, const chunk_point *p, int cell, float z);

PORTABLE relief_status over_points(chunk_bench *bench, const chunk *c, point_step *step, bool counts_drops,
                                   relief_error *error) {
    for (point_run run = c->last; run.count;) {
        for (size_t done = 0, count; done < run.count; done += count) {
            count = (size_t)min_int((int)(run.count - done), LENGTH(bench->points));
            TRY(relief_scratch_read(bench->file, run.offset + done * sizeof(chunk_point), bench->points,
                                    count * sizeof(chunk_point), error));
            for (const chunk_point *p = bench->points; p < bench->points + count; p++) {
                int cell = cell_index(&bench->data, p->column, p->row);
                float z = (float)(p->z - bench->base);
                if (z >= max_float(bench->cells[cell].floor, 1) && z < HIGHEST_RAW)
                    step(bench, p, cell, z);
                else if (counts_drops && is_in_core(p->column, p->row, 0))
                    bench->dropped[z < HIGHEST_RAW ? RELIEF_DROP_UNDERGROUND : RELIEF_DROP_TOO_HIGH]++;
            }
        }
        TRY(relief_scratch_read(bench->file, run.offset - sizeof run, &run, sizeof run, error));
    }
    return RELIEF_OK;
}

PORTABLE bool may_be_ground(const chunk_cell *c, const chunk_point *p) {
    return p->kind == (c->is_sure ? RELIEF_POINT_GROUND : RELIEF_POINT_UNSORTED);
}

PORTABLE void find_lowest(chunk_bench *bench, const chunk_point *p, int cell, float z) {
    chunk_cell *c = &bench->cells[cell];
    if (p->kind == RELIEF_POINT_GROUND && !c->is_sure) c->is_sure = true, c->lowest = 0;
    if (may_be_ground(c, p) && (c->lowest == 0 || z < c->lowest)) c->lowest = z;
    bench->has_points[tile_of(p->row)][tile_of(p->column)] = true;
}

/* A pit that holds no other point may be real. Bounding it keeps it from being filled, and shows it as a drop. */
static relief_status leave_out_pits(chunk_bench *bench, const chunk *c, relief_error *error) {
    const map_data *d = &bench->data;
    if (!relief_chunk_find_pits(bench, c->box)) return RELIEF_OK;
    FOR_CELLS_IN(c->box, d, cell) {
        chunk_cell *pit = &bench->cells[cell];
        if (pit->floor > 0) layer_of(d, BOUND)[cell] = pit->lowest, pit->lowest = 0;
    }
    return over_points(bench, c, find_lowest, false, error);
}

/* Over the cell's ground, once the point is carried along the slope to the cell's centre. */
PORTABLE float over_ground(const chunk_bench *bench, const chunk_point *p, int cell, float z) {
    sample s = {.z = z, .x = p->x, .y = p->y};
    return height_over(tangent_plane_at(&bench->data, cell, layer_of(&bench->data, GROUND)[cell]), &s);
}

PORTABLE void find_least(chunk_bench *bench, const chunk_point *p, int cell, float z) {
    chunk_cell *c = &bench->cells[cell];
    if (may_be_ground(c, p)) c->least = min_float(over_ground(bench, p, cell, z), c->least);
}

PORTABLE void sum_ground(chunk_bench *bench, const chunk_point *p, int cell, float z) {
    chunk_cell *c = &bench->cells[cell];
    float height = over_ground(bench, p, cell, z) - c->least;
    if (may_be_ground(c, p) && height < 0.6f * obstacle_height(&bench->data)) add_height(&c->sum, height, 1);
}

static void derive(chunk_bench *bench, const chunk *c) {
    map_data *d = &bench->data;
    for (int y = c->box.y0; y < c->box.y1; y++)
        for (int x = c->box.x0; x < c->box.x1; x++)
            update_at(d, x, y)->changes = bench->has_points[y][x] ? CHANGED : 0;
    d->scratch.placement->active = box_grown(d, c->box, d->model.spacing);
    relief_cpu_derive(bench->cpu, d);
}

/* Ground becomes the mean of the points that lie near the lowest, measured along the slope that is known so far. */
static relief_status refine_ground(chunk_bench *bench, const chunk *c, relief_error *error) {
    const map_data *d = &bench->data;
    FOR_CELLS_IN(c->box, d, cell) bench->cells[cell].least = INFINITY, bench->cells[cell].sum = (height_sum){0, 0};
    TRY(over_points(bench, c, find_least, false, error));
    TRY(over_points(bench, c, sum_ground, false, error));
    FOR_CELLS_IN(c->box, d, cell) {
        const chunk_cell *sums = &bench->cells[cell];
        if (layer_of(d, GROUND)[cell] == 0) continue;
        layer_of(d, GROUND)[cell] = max_float(layer_of(d, GROUND)[cell] + (sums->least + mean_height(sums->sum)), 1);
        layer_of(d, WEIGHT)[cell] = POINT_WEIGHT * min_float((float)sums->sum.returns, 64),
                    layer_of(d, BOUND)[cell] = 0;
    }
    derive(bench, c);
    return RELIEF_OK;
}

/* No bit for a point of the ground. Everything above the column counts as its last voxel. */
PORTABLE uint32_t voxel_of(const chunk_bench *bench, const chunk_point *p, float height) {
    const map_data *d = &bench->data;
    if (height < obstacle_height(d) || p->kind == RELIEF_POINT_GROUND) return 0;
    return 1u << (int)min_float(height / d->model.voxel_height, COLUMN_VOXELS - 1);
}

PORTABLE void mark_voxel(chunk_bench *bench, const chunk_point *p, int cell, float z) {
    bench->cells[cell].voxels |= voxel_of(bench, p, over_ground(bench, p, cell, z));
}

/* Where no ground was seen, nothing says that there is room under a point. So it stands. */
PORTABLE void place_thing(chunk_bench *bench, const chunk_point *p, int cell, float z) {
    const map_data *d = &bench->data;
    float ground = layer_of(d, GROUND)[cell], *top = layer_of(d, TOP) + cell, *ceiling = layer_of(d, CEILING) + cell;
    if (ground == 0) {
        *top = max_float(z, *top);
        return;
    }
    float height = over_ground(bench, p, cell, z);
    uint32_t voxel = voxel_of(bench, p, height), all = bench->cells[cell].voxels;
    if (!voxel) return;
    bool stands =
        ((float)lowest_bit(all) + 0.5f) * d->model.voxel_height < min_float(STANDING_GAP, d->model.limits.height);
    if (stands && voxel & lowest_stack(all))
        *top = max_float(ground + height, *top);
    else
        *ceiling = min_float(ground + height, *ceiling > 0 ? *ceiling : INFINITY);
}

static relief_status keep_core(chunk_bench *bench, relief_error *error) {
    const map_data *d = &bench->data;
    bench->state.datum.offset = bench->base;
    for (int y = 0; y < d->model.tiles; y++)
        for (int x = 0; x < d->model.tiles; x++)
            tile_at(d, x, y)->used &= is_in_core(x * TILE, y * TILE, 0);
    bench->cpu->calls->read_out(bench->cpu, d, &(readout){.kind = READ_PATCHES, .out = d->state.patches});
    for (const patch *p = d->state.patches; p < d->state.patches + d->model.tiles * d->model.tiles; p++)
        if (p->state == EXPORTED) TRY(relief_survey_keep(bench->survey, p, error));
    return RELIEF_OK;
}

static void clear_bench(chunk_bench *bench, const chunk *c) {
    const map_data *d = &bench->data;
    tile_box work = d->scratch.placement->active;
    for (int y = work.y0; y < work.y1; y++)
        for (int x = work.x0; x < work.x1; x++)
            clear_tile(d, &d->state.window, x, y);
    FOR_CELLS_IN(c->box, d, cell) bench->cells[cell] = (chunk_cell){0};
    memset(bench->has_points, 0, sizeof bench->has_points);
}

relief_status relief_grid_chunk(chunk_bench *bench, const chunk *c, const int64_t at[2], relief_error *error) {
    map_data *d = &bench->data;
    for (int k = 0; k < 2; k++)
        d->state.window.at[k] = (at[k] * CHUNK_CORE - APRON) / TILE;
    bench->base = floor(fmax(c->lowest, (double)c->total_height / (double)c->points - DEEPEST_BASE)) - HOME_HEIGHT;
    TRY(over_points(bench, c, find_lowest, false, error));
    TRY(leave_out_pits(bench, c, error));
    relief_chunk_choose_ground(bench, c->box);
    derive(bench, c);

    /* Points that lie anywhere in their cells make false steps, which the wider plane sees through. */
    FOR_CELLS_IN(c->box, d, cell)
    layer_of(d, TREAD_X)[cell] = layer_of(d, SLOPE_X)[cell], layer_of(d, TREAD_Y)[cell] = layer_of(d, SLOPE_Y)[cell];
    TRY(refine_ground(bench, c, error));
    TRY(refine_ground(bench, c, error));

    TRY(over_points(bench, c, mark_voxel, true, error));
    TRY(over_points(bench, c, place_thing, false, error));
    derive(bench, c);
    TRY(keep_core(bench, error));
    clear_bench(bench, c);
    return RELIEF_OK;
}
