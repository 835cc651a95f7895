/* Sorts a cloud's points into chunks, in a scratch file. */
#include <stdlib.h>

#include "cloud/chunk.h"

enum { BATCH_POINTS = 1 << 19 };
#define HIGHEST_POINT 1e5 /* metres */

struct relief_gridder {
    relief_survey *survey;
    sparse_grid places;
    buffer chunks; /* numbered like their places */
    scratch_file file;
    uint64_t file_bytes, dropped[RELIEF_DROP_COUNT];

    /* The points that are not yet written, as a list for each chunk. */
    uint32_t count, earlier[BATCH_POINTS];
    chunk_point batch[BATCH_POINTS], run[BATCH_POINTS];
};

bool relief_point_is_valid(const relief_point *point) {
    const double *p = point->position;
    return fabs(p[0]) < MAX_POSITION && fabs(p[1]) < MAX_POSITION && fabs(p[2]) < HIGHEST_POINT &&
           (p[0] != 0 || p[1] != 0 || p[2] != 0);
}

relief_status relief_gridder_create(relief_survey *survey, relief_gridder **gridder, relief_error *error) {
    *gridder = NULL;
    if (survey->map->frames) return REFUSE(error, "a cloud cannot be gridded into a survey that has had frames");
    if (!(*gridder = calloc(1, sizeof **gridder))) return OUT_OF_MEMORY(error);
    (*gridder)->survey = survey;
    return RELIEF_OK;
}

void relief_gridder_destroy(relief_gridder *gridder) {
    if (!gridder) return;
    relief_sparse_grid_free(&gridder->places), relief_buffer_free(&gridder->chunks),
        relief_scratch_close(&gridder->file);
    free(gridder);
}

static relief_status write_batch(relief_gridder *g, relief_error *error) {
    for (size_t i = 0; i < sparse_grid_count(&g->places); i++) {
        chunk *c = (chunk *)g->chunks.data + i;
        point_run run = {g->file_bytes + sizeof run, 0};
        for (; c->newest; c->newest = g->earlier[c->newest - 1])
            g->run[run.count++] = g->batch[c->newest - 1];
        if (!run.count) continue;
        TRY(relief_scratch_write(&g->file, g->file_bytes, &c->last, sizeof c->last, error));
        TRY(relief_scratch_write(&g->file, run.offset, g->run, run.count * sizeof *g->run, error));
        c->last = run, g->file_bytes = run.offset + run.count * sizeof *g->run;
    }
    g->count = 0;
    return RELIEF_OK;
}

static relief_status add_to_chunk(relief_gridder *g, int64_t x, int64_t y, chunk_point p, relief_error *error) {
    sparse_cell *place;
    if (g->count == BATCH_POINTS) TRY(write_batch(g, error));
    if (g->chunks.size ==
        sparse_grid_count(&g->places) * sizeof(chunk)) /* one is kept ready, so that none is ever missing */
        TRY(relief_buffer_append(&g->chunks, &(chunk){0}, sizeof(chunk), error));
    TRY(relief_sparse_grid_find_or_add(&g->places, x, y, &place, error));

    chunk *c = (chunk *)g->chunks.data + sparse_grid_index(&g->places, place);
    tile_box own = {tile_of(p.column), tile_of(p.row), tile_of(p.column) + 1, tile_of(p.row) + 1};
    c->box = c->points ? box_around(c->box, own) : own, c->lowest = c->points ? min_double(c->lowest, p.z) : p.z;
    c->points++, c->total_height += (int64_t)p.z;
    c->has_core |= is_in_core(p.column, p.row, FILL_REACH);
    g->batch[g->count] = p, g->earlier[g->count] = c->newest, c->newest = ++g->count;
    return RELIEF_OK;
}

static int64_t chunk_of(int64_t cell) { return (cell - (cell < 0 ? CHUNK_CORE - 1 : 0)) / CHUNK_CORE; }

static relief_status add_point(relief_gridder *g, const relief_point *point, double resolution, relief_error *error) {
    /* A point on a cell's edge belongs to the cell that starts there, however the division rounds. */
    int64_t fine_x = (int64_t)floor(point->position[0] / resolution * 256 + 1e-4);
    int64_t fine_y = (int64_t)floor(point->position[1] / resolution * 256 + 1e-4);
    int64_t column = fine_x >> 8, row = fine_y >> 8;
    chunk_point p = {.z = point->position[2], .x = (uint8_t)fine_x, .y = (uint8_t)fine_y, .kind = (uint8_t)point->kind};
    for (int64_t y = chunk_of(row - APRON); y <= chunk_of(row + APRON); y++)
        for (int64_t x = chunk_of(column - APRON); x <= chunk_of(column + APRON); x++) {
            p.column = (uint16_t)(column + APRON - x * CHUNK_CORE), p.row = (uint16_t)(row + APRON - y * CHUNK_CORE);
            TRY(add_to_chunk(g, x, y, p, error));
        }
    return RELIEF_OK;
}

relief_status relief_gridder_add(relief_gridder *gridder, const relief_point *points, size_t count,
                                 relief_error *error) {
    double resolution = relief_survey_resolution(gridder->survey);
    for (const relief_point *p = points; p < points + count; p++) {
        if (!relief_point_is_valid(p))
            gridder->dropped[RELIEF_DROP_INVALID]++;
        else if (p->kind == RELIEF_POINT_NOISE)
            gridder->dropped[RELIEF_DROP_LONE]++;
        else
            TRY(add_point(gridder, p, resolution, error));
    }
    return RELIEF_OK;
}

static int compare_places(const void *one, const void *other) {
    const int64_t *a = ((const sparse_cell *)one)->at, *b = ((const sparse_cell *)other)->at;
    return a[1] != b[1] ? (a[1] > b[1]) - (a[1] < b[1]) : (a[0] > b[0]) - (a[0] < b[0]);
}

relief_status relief_gridder_finish(relief_gridder *gridder, uint64_t dropped[RELIEF_DROP_COUNT], relief_error *error) {
    TRY(write_batch(gridder, error));
    /* Row by row, so that the survey's order does not depend on the points'. */
    size_t count = sparse_grid_count(&gridder->places);
    for (size_t i = 0; i < count; i++)
        sparse_grid_cell(&gridder->places, i)->value = i;
    if (count) qsort(gridder->places.cells.data, count, sizeof(sparse_cell), compare_places);

    chunk_bench *bench = calloc(1, sizeof *bench);
    if (!bench) return OUT_OF_MEMORY(error);
    bench->survey = gridder->survey, bench->file = &gridder->file;
    bench->dropped = memcpy(dropped, gridder->dropped, sizeof gridder->dropped);
    relief_status status = relief_chunk_bench_create(bench, error);
    for (size_t i = 0; i < count && status == RELIEF_OK; i++) {
        const sparse_cell *place = sparse_grid_cell(&gridder->places, i);
        const chunk *c = (chunk *)gridder->chunks.data + place->value;
        if (c->has_core) status = relief_grid_chunk(bench, c, place->at, error);
    }
    relief_chunk_bench_destroy(bench), free(bench);
    return status;
}
