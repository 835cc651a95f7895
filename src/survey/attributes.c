#include "survey/attributes.h"

const relief_attribute_config *relief_survey_attributes(const relief_survey *survey) {
    return relief_map_attributes(survey->map);
}

/* Gives NULL where there is no tile, or after a failure. It is lent until the store is next used. */
static const attribute_tile *records_at(const relief_survey *survey, int attribute, int64_t x, int64_t y) {
    const patch *p = relief_captured_tile(survey, x, y);
    if (p) return survey->captured_records + (p - survey->captured) * survey->store.attributes + attribute;
    attribute_tile *records = NULL;
    read_failure *failure = survey->failure;
    if (failure->status == RELIEF_OK)
        failure->status = relief_store_records(&survey->store, x, y, attribute, false, &records, &failure->error);
    return records;
}

void relief_export_surveyed_tile(const relief_survey *survey, const relief_attribute_layer *layer, int64_t x, int64_t y,
                                 void *values) {
    static const attribute_tile empty;
    const attribute_tile *found = records_at(survey, layer->attribute, x, y);
    if (!found) found = &empty;
    relief_attribute_type type = survey->map->config.attributes.list[layer->attribute].type;
    for (int place = 0; place < TILE_CELLS; place++) {
        attribute_record shown = shown_record(found->records[ON_GROUND][place], found->records[ON_THING][place]);
        uint32_t word = exported_word(type, layer->is_confidence, shown);
        memcpy((char *)values + place * sizeof word, &word, sizeof word);
    }
}

void relief_raise_surveyed_costs(const relief_survey *survey, int64_t x, int64_t y, uint8_t costs[TILE_CELLS],
                                 uint8_t reasons[TILE_CELLS]) {
    for (int attribute = 0; attribute < survey->store.attributes; attribute++) {
        const uint8_t *class_costs = survey->map->attributes->host_models[attribute].costs;
        const attribute_tile *found = class_costs ? records_at(survey, attribute, x, y) : NULL;
        for (int level = 0; level < ATTRIBUTE_LEVELS && found; level++)
            for (int place = 0; place < TILE_CELLS; place++)
                raise_cost(cost_of_record(found->records[level][place], class_costs), costs + place, reasons + place);
    }
}
