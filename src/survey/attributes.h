/* The survey's part in attributes. Its stored costs are those of the shape alone, and classes raise them as they are
 * read. So they hold through any regrading, and a resumed map may give its classes other costs. */
#ifndef RELIEF_SURVEY_ATTRIBUTES_H
#define RELIEF_SURVEY_ATTRIBUTES_H

#include "map/attributes.h"
#include "survey/survey.h"

/* Writes a tile's TILE_CELLS values. They are unknown where there is no tile, or after a failure. */
void relief_export_surveyed_tile(const relief_survey *survey, const relief_attribute_layer *layer, int64_t x, int64_t y,
                                 void *values);

/* Raises a tile's costs by its classes, and changes their reasons to match. */
void relief_raise_surveyed_costs(const relief_survey *survey, int64_t x, int64_t y, uint8_t costs[TILE_CELLS],
                                 uint8_t reasons[TILE_CELLS]);

#endif
