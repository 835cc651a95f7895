#include "map/attribute_archive.h"

#include <stdlib.h>

#include "base/serialise.h"
#include "map/memory.h"

int relief_archived_attributes(const relief_map *map, const relief_archive *archive,
                               int places[RELIEF_MAX_ATTRIBUTES]) {
    if (!map->attributes) return 0;
    for (int i = 0; i < RELIEF_MAX_ATTRIBUTES; i++)
        places[i] = archive->is_loading ? map->attributes->loaded_places[i] : i;
    return archive->is_loading ? map->attributes->loaded_count : map->config.attributes.count;
}

void relief_exchange_records(relief_archive *archive, attribute_tile *tiles, size_t count, size_t row_bytes) {
    serialise_array(archive, (relief_array){"attribute.records", RELIEF_VALUE_U16, tiles, count,
                                            sizeof *tiles / sizeof(uint16_t), row_bytes, false});
}

/* Attributes are matched by name. To drop one would lose its costs in silence, so the mapper must have them all. */
static void exchange_names(relief_map *map, relief_archive *a) {
    const relief_attribute_config *config = &map->config.attributes;
    int count = (int)serialise_count(a, "attributes", config->count, RELIEF_MAX_ATTRIBUTES);
    for (int i = 0; i < count; i++) {
        relief_attribute saved = {0};
        if (!a->is_loading) stpcpy(saved.name, config->list[i].name);
        uint32_t type = config->list[i].type;
        SERIALISE_RUN(a, "attribute.name", *(uint8_t *)saved.name, sizeof saved.name - 1);
        SERIALISE(a, "attribute.type", type);
        if (!a->is_loading || a->status != RELIEF_OK) continue;
        int place = relief_attribute_named(config, saved.name);
        if (place < 0 || config->list[place].type != type) {
            a->status = REFUSE(a->error, "it holds a layer named %s, and the mapper has none of that name and type",
                               saved.name);
            return;
        }
        map->attributes->loaded_places[i] = place;
        map->attributes->loaded_count = i + 1;
    }
}

/* The host must be able to use all of `state`. */
static void exchange_state(const relief_map *map, const attribute_state *state, relief_archive *a) {
    size_t tiles = (size_t)map->data.model.tiles * map->data.model.tiles;
    int places[RELIEF_MAX_ATTRIBUTES];
    int count = relief_archived_attributes(map, a, places);
    SERIALISE_ROWS(a, "attribute.filled", state->marks->filled[0], tiles, ATTRIBUTE_LEVELS, sizeof *state->marks);
    SERIALISE_EACH(a, "attribute.replaces_stored", state->marks, tiles, replaces_stored);
    for (int i = 0; i < count; i++)
        relief_exchange_records(a, state->tiles + places[i], tiles, state->count * sizeof(attribute_tile));
    for (size_t ring = 0; ring < tiles && a->status == RELIEF_OK; ring++) {
        attribute_patch *p = &state->patches[ring];
        bool is_held = p->state == REMEMBERED;
        SERIALISE(a, "attribute.is_held", is_held);
        if (!is_held) continue;
        p->state = REMEMBERED;
        SERIALISE(a, "attribute.things", p->things);
        for (int i = 0; i < count; i++)
            relief_exchange_records(a, state->patch_tiles + ring * state->count + places[i], 1, 0);
    }
}

/* The host cannot touch a GPU's working memory, so it works on a copy. */
static void exchange_copy(relief_map *map, relief_archive *a) {
    const attribute_state *working = &map->attributes->job.state;
    size_t tiles = (size_t)map->data.model.tiles * map->data.model.tiles;
    size_t record_bytes = tiles * working->count * sizeof(attribute_tile);
    size_t mark_bytes = tiles * sizeof(attribute_marks);
    attribute_state copy = *working;
    copy.tiles = malloc(record_bytes);
    copy.marks = malloc(mark_bytes);
    a->status = copy.tiles && copy.marks ? relief_map_copy(map, copy.tiles, working->tiles, record_bytes, a->error)
                                         : OUT_OF_MEMORY(a->error);
    if (a->status == RELIEF_OK) a->status = relief_map_copy(map, copy.marks, working->marks, mark_bytes, a->error);
    if (a->status == RELIEF_OK) exchange_state(map, &copy, a);
    if (a->is_loading && a->status == RELIEF_OK)
        a->status = relief_map_copy(map, working->tiles, copy.tiles, record_bytes, a->error);
    if (a->is_loading && a->status == RELIEF_OK)
        a->status = relief_map_copy(map, working->marks, copy.marks, mark_bytes, a->error);
    free(copy.tiles);
    free(copy.marks);
}

void relief_exchange_attributes(relief_map *map, relief_archive *archive) {
    exchange_names(map, archive);
    if (!serialise_check(archive, map->attributes != NULL, "list of attributes") || !map->attributes) return;
    if (map->backend->is_device)
        exchange_copy(map, archive);
    else
        exchange_state(map, &map->attributes->job.state, archive);
}
