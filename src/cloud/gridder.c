/* Sorts a cloud's points into chunks in a scratch file, and then has each chunk gridded. */
#include <stdlib.h>

#include "cloud/chunk_layers.h"
#include "terrain/smooth.h"

enum { BATCH_POINTS = 1 << 19 };

struct relief_gridder {
    relief_survey *survey;
    sparse_grid places; /* The column and row of each chunk. */
    buffer chunks;      /* They are numbered like their places. */
    scratch_file file;
    uint64_t file_bytes;
    uint64_t dropped[RELIEF_DROP_COUNT];

    /* The points that are not yet written. Those of one chunk form a list, from the newest back. */
    uint32_t batch_count;
    chunk_point batch[BATCH_POINTS];
    uint32_t earlier[BATCH_POINTS]; /* The index of the chunk's point before this one plus one, or 0. */
    chunk_point run[BATCH_POINTS];  /* One chunk's points, on their way to the file. */
};

bool relief_point_is_valid(const relief_point *point) {
    const double *p = point->position;
    return fabs(p[0]) < MAX_POSITION && fabs(p[1]) < MAX_POSITION && fabs(p[2]) < CLOUD_MAX_HEIGHT &&
           (p[0] != 0 || p[1] != 0 || p[2] != 0);
}

relief_status relief_gridder_create(relief_survey *survey, relief_gridder **gridder, relief_error *error) {
    *gridder = NULL;
    if (survey->map->frames) return REFUSE(error, "a cloud cannot be gridded into a survey that has had frames");
    *gridder = calloc(1, sizeof **gridder);
    if (!*gridder) return OUT_OF_MEMORY(error);
    (*gridder)->survey = survey;
    return RELIEF_OK;
}

void relief_gridder_destroy(relief_gridder *gridder) {
    if (!gridder) return;
    relief_sparse_grid_free(&gridder->places);
    relief_buffer_free(&gridder->chunks);
    relief_scratch_close(&gridder->file);
    free(gridder);
}

static chunk *chunk_numbered(const relief_gridder *g, size_t number) { return (chunk *)g->chunks.data + number; }

static relief_status write_batch(relief_gridder *g, relief_error *error) {
    for (size_t i = 0; i < sparse_grid_count(&g->places); i++) {
        chunk *c = chunk_numbered(g, i);
        point_run run = {.offset = g->file_bytes + sizeof run};
        while (c->newest_in_batch) {
            g->run[run.count++] = g->batch[c->newest_in_batch - 1];
            c->newest_in_batch = g->earlier[c->newest_in_batch - 1];
        }
        if (!run.count) continue;
        TRY(relief_scratch_write(&g->file, g->file_bytes, &c->last_run, sizeof c->last_run, error));
        TRY(relief_scratch_write(&g->file, run.offset, g->run, run.count * sizeof *g->run, error));
        c->last_run = run;
        g->file_bytes = run.offset + run.count * sizeof *g->run;
    }
    g->batch_count = 0;
    return RELIEF_OK;
}

static relief_status add_to_chunk(relief_gridder *g, int64_t x, int64_t y, chunk_point p, relief_error *error) {
    if (g->batch_count == BATCH_POINTS) TRY(write_batch(g, error));
    /* A spare chunk is kept ready, so that a failed allocation cannot leave a place without its chunk. */
    if (g->chunks.size == sparse_grid_count(&g->places) * sizeof(chunk))
        TRY(relief_buffer_append(&g->chunks, &(chunk){0}, sizeof(chunk), error));
    sparse_cell *place;
    TRY(relief_sparse_grid_find_or_add(&g->places, x, y, &place, error));

    chunk *c = chunk_numbered(g, sparse_grid_index(&g->places, place));
    tile_box own_tile = {tile_of(p.column), tile_of(p.row), tile_of(p.column) + 1, tile_of(p.row) + 1};
    c->box = c->points ? box_around(c->box, own_tile) : own_tile;
    c->lowest = c->points ? min_double(c->lowest, p.z) : p.z;
    c->points++;
    c->total_height += (int64_t)p.z;
    c->has_core |= is_in_core(p.column, p.row, SMOOTH_REACH);
    g->batch[g->batch_count] = p;
    g->earlier[g->batch_count] = c->newest_in_batch;
    g->batch_count++;
    c->newest_in_batch = g->batch_count;
    return RELIEF_OK;
}

/* The chunk whose core holds the cell. It rounds down on both sides of the origin. */
static int64_t chunk_of(int64_t cell) { return (cell - (cell < 0 ? CHUNK_CORE - 1 : 0)) / CHUNK_CORE; }

/* A point goes to every chunk whose core or apron holds it. */
static relief_status add_point(relief_gridder *g, const relief_point *point, double resolution, relief_error *error) {
    int64_t fine_x = fine_position(point->position[0], resolution);
    int64_t fine_y = fine_position(point->position[1], resolution);
    int64_t column = fine_x >> 8;
    int64_t row = fine_y >> 8;
    chunk_point p = {.z = point->position[2], .x = (uint8_t)fine_x, .y = (uint8_t)fine_y, .kind = (uint8_t)point->kind};
    for (int64_t y = chunk_of(row - APRON); y <= chunk_of(row + APRON); y++) {
        for (int64_t x = chunk_of(column - APRON); x <= chunk_of(column + APRON); x++) {
            p.column = (uint16_t)(column + APRON - x * CHUNK_CORE);
            p.row = (uint16_t)(row + APRON - y * CHUNK_CORE);
            TRY(add_to_chunk(g, x, y, p, error));
        }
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
    const int64_t *a = ((const sparse_cell *)one)->at;
    const int64_t *b = ((const sparse_cell *)other)->at;
    int axis = a[1] != b[1] ? 1 : 0;
    return (a[axis] > b[axis]) - (a[axis] < b[axis]);
}

/* Puts the places row by row, so that the survey's order does not depend on the order of the points.
 * Each keeps the number of its chunk as its value. After this they can no longer be looked up. */
static void sort_places(sparse_grid *places) {
    size_t count = sparse_grid_count(places);
    for (size_t i = 0; i < count; i++)
        sparse_grid_cell(places, i)->value = i;
    if (count) qsort(places->cells.data, count, sizeof(sparse_cell), compare_places);
}

relief_status relief_gridder_finish(relief_gridder *gridder, uint64_t dropped[RELIEF_DROP_COUNT], relief_error *error) {
    TRY(write_batch(gridder, error));
    sort_places(&gridder->places);
    memcpy(dropped, gridder->dropped, sizeof gridder->dropped);

    workspace *w = calloc(1, sizeof *w);
    if (!w) return OUT_OF_MEMORY(error);
    w->survey = gridder->survey;
    w->file = &gridder->file;
    w->dropped = dropped;
    relief_status status = relief_workspace_create(w, error);
    for (size_t i = 0; i < sparse_grid_count(&gridder->places) && status == RELIEF_OK; i++) {
        const sparse_cell *place = sparse_grid_cell(&gridder->places, i);
        const chunk *c = chunk_numbered(gridder, place->value);
        if (c->has_core) status = relief_grid_chunk(w, c, place->at, error);
    }
    relief_workspace_destroy(w);
    free(w);
    return status;
}
