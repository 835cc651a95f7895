/* Adds the fields of a gridded cloud's points to the survey's attributes, a tile at a time. */
#include <stdlib.h>

#include "cloud/chunk.h"
#include "map/attribute_input.h"
#include "survey/attributes.h"

typedef struct field_batch {
    relief_survey *survey;
    const relief_point *points;
    relief_field fields[RELIEF_MAX_ATTRIBUTES];
    sparse_grid tiles; /* A tile's value is the first of its points. Points are numbered from 1. */
    uint32_t *next;    /* For each point, the next of its tile, and later that of its cell and level. */
    uint8_t *places;   /* For each point, its place in its tile. */
} field_batch;

static relief_status link_to_tiles(field_batch *batch, size_t count, relief_error *error) {
    double resolution = relief_survey_resolution(batch->survey);
    sparse_cell *last = NULL;
    for (uint32_t point = 1; point <= count; point++) {
        const relief_point *p = &batch->points[point - 1];
        if (!relief_point_is_valid(p) || p->kind == RELIEF_POINT_NOISE) continue;
        int64_t column = fine_position(p->position[0], resolution) >> 8;
        int64_t row = fine_position(p->position[1], resolution) >> 8;
        if (!last || last->at[0] != column >> 3 || last->at[1] != row >> 3)
            TRY(relief_sparse_grid_find_or_add(&batch->tiles, column >> 3, row >> 3, &last, error));
        batch->places[point] = (uint8_t)place_in_tile((int)(column & (TILE - 1)), (int)(row & (TILE - 1)));
        batch->next[point] = (uint32_t)last->value;
        last->value = point;
    }
    return RELIEF_OK;
}

static cell_heights heights_in_patch(const patch *p, int place) {
    float elevation = patch_float(p, RELIEF_LAYER_ELEVATION, place);
    float ground = patch_float(p, SURVEYED_GROUND, place);
    if (isnan(elevation)) return (cell_heights){-INFINITY, -INFINITY, -INFINITY};
    if (!had_standing_thing(p, place)) return (cell_heights){elevation, elevation, -INFINITY};
    return isnan(ground) ? (cell_heights){-INFINITY, -INFINITY, elevation} : (cell_heights){ground, ground, elevation};
}

static relief_status add_to_tile(field_batch *batch, const sparse_cell *entry, relief_error *error) {
    const tile_store *store = &batch->survey->store;
    if (!relief_store_holds(store, entry->at[0], entry->at[1])) return RELIEF_OK;
    patch heights;
    TRY(relief_store_get(store, entry->at[0], entry->at[1], &heights, error));
    float resolution = (float)relief_survey_resolution(batch->survey);

    /* The last row takes the points that are on no surface. */
    uint32_t first[ATTRIBUTE_LEVELS + 1][TILE_CELLS] = {0};
    for (uint32_t point = (uint32_t)entry->value; point;) {
        uint32_t next = batch->next[point];
        int place = batch->places[point];
        float z = (float)batch->points[point - 1].position[2];
        uint32_t *list = &first[level_of_point(heights_in_patch(&heights, place), z, resolution)][place];
        batch->next[point] = *list;
        *list = point;
        point = next;
    }

    for (int attribute = 0; attribute < store->attributes; attribute++) {
        if (!batch->fields[attribute].values) continue;
        attribute_model model = batch->survey->map->attributes->host_models[attribute];
        attribute_tile *stored;
        TRY(relief_store_records(store, entry->at[0], entry->at[1], attribute, true, &stored, error));
        for (int i = 0; i < ATTRIBUTE_LEVELS * TILE_CELLS; i++) {
            point_list list = {first[i / TILE_CELLS][i % TILE_CELLS], batch->next, batch->fields[attribute]};
            attribute_record *record = &stored->records[i / TILE_CELLS][i % TILE_CELLS];
            if (list.first) *record = merged_records(model.type, *record, gather_points(model, &list));
        }
    }
    return RELIEF_OK;
}

/* ---- Cells whose height was filled in ---- */

enum { AROUND = 3 * TILE }; /* Cells along a tile and its neighbours. */

static relief_status read_around(const tile_store *store, const int64_t at[2], int attribute,
                                 attribute_record around[AROUND][AROUND], relief_error *error) {
    static const attribute_tile empty;
    for (int y = 0; y < AROUND; y += TILE) {
        for (int x = 0; x < AROUND; x += TILE) {
            attribute_tile *stored;
            TRY(relief_store_records(store, at[0] + x / TILE - 1, at[1] + y / TILE - 1, attribute, false, &stored,
                                     error));
            for (int row = 0; row < TILE; row++)
                memcpy(&around[y + row][x], (stored ? stored : &empty)->records[ON_GROUND] + row * TILE,
                       TILE * sizeof **around);
        }
    }
    return RELIEF_OK;
}

static attribute_record borrow(attribute_model model, attribute_record around[AROUND][AROUND], int x, int y) {
    attribute_record borrowed = {{0, 0, 0}, 0};
    for (int reach = 1; reach <= FILL_REACH && !borrowed.weight; reach++)
        for (int turn = 0; turn < FILL_DIRECTIONS; turn++)
            borrowed = with_lender(
                model, borrowed, around[y + reach * fill_step(turn + FILL_QUARTER_TURN)][x + reach * fill_step(turn)]);
    return as_borrowed(borrowed);
}

static relief_status fill_tile(const field_batch *batch, const int64_t at[2], relief_error *error) {
    const tile_store *store = &batch->survey->store;
    const uint8_t *sources;
    TRY(relief_store_peek(store, at[0], at[1], RELIEF_LAYER_FILLED, &sources, error));
    uint64_t filled = 0;
    for (int place = 0; place < TILE_CELLS && sources; place++)
        filled |= (uint64_t)(sources[place] == RELIEF_HEIGHT_FILLED) << place;
    for (int attribute = 0; attribute < store->attributes && filled; attribute++) {
        if (!batch->fields[attribute].values) continue;
        attribute_model model = batch->survey->map->attributes->host_models[attribute];
        attribute_record around[AROUND][AROUND];
        attribute_tile *stored;
        TRY(read_around(store, at, attribute, around, error));
        TRY(relief_store_records(store, at[0], at[1], attribute, true, &stored, error));
        for (uint64_t left = filled; left; left &= left - 1) {
            int place = lowest_bit(left);
            attribute_record *record = &stored->records[ON_GROUND][place];
            *record =
                merged_records(model.type, *record, borrow(model, around, TILE + place % TILE, TILE + place / TILE));
        }
    }
    return RELIEF_OK;
}

/* A tile without points of its own may be filled from those beside it. */
static relief_status fill_tiles(field_batch *batch, relief_error *error) {
    size_t with_points = sparse_grid_count(&batch->tiles);
    for (size_t i = 0; i < with_points; i++) {
        sparse_cell entry = *sparse_grid_cell(&batch->tiles, i);
        for (int turn = 0; turn < FILL_DIRECTIONS; turn++) {
            int64_t x = entry.at[0] + fill_step(turn);
            int64_t y = entry.at[1] + fill_step(turn + FILL_QUARTER_TURN);
            if (relief_store_holds(&batch->survey->store, x, y))
                TRY(relief_sparse_grid_find_or_add(&batch->tiles, x, y, &(sparse_cell *){NULL}, error));
        }
    }
    for (size_t i = 0; i < sparse_grid_count(&batch->tiles); i++)
        TRY(fill_tile(batch, sparse_grid_cell(&batch->tiles, i)->at, error));
    return RELIEF_OK;
}

relief_status relief_survey_add_fields(relief_survey *survey, const relief_point *points, size_t count,
                                       const relief_field fields[RELIEF_MAX_ATTRIBUTES], relief_error *error) {
    if (survey->map->frames) return REFUSE(error, "a survey that has had frames takes its fields with those");
    if (count > RELIEF_MAX_POINTS)
        return REFUSE(error, "%zu points are too many for one call, which takes %d", count, RELIEF_MAX_POINTS);
    field_batch batch = {.survey = survey, .points = points};
    TRY(relief_check_fields(&survey->map->config.attributes, fields, batch.fields, error));
    batch.next = malloc((count + 1) * sizeof *batch.next);
    batch.places = malloc(count + 1);
    relief_status status = batch.next && batch.places ? link_to_tiles(&batch, count, error) : OUT_OF_MEMORY(error);
    for (size_t i = 0; i < sparse_grid_count(&batch.tiles) && status == RELIEF_OK; i++)
        status = add_to_tile(&batch, sparse_grid_cell(&batch.tiles, i), error);
    if (status == RELIEF_OK) status = fill_tiles(&batch, error);
    relief_sparse_grid_free(&batch.tiles);
    free(batch.next);
    free(batch.places);
    return status;
}
