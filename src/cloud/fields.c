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
    relief_sparse_grid_free(&batch.tiles);
    free(batch.next);
    free(batch.places);
    return status;
}
