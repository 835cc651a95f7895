/* The attributes' part of a report: what the page is told of each layer, and their planes in the pyramid's tiles. */
#ifndef RELIEF_VIEW_REPORT_ATTRIBUTES_H
#define RELIEF_VIEW_REPORT_ATTRIBUTES_H

#include "view/map_tile.h"

/* Each call accepts NULL, which stands for a survey without attributes. */
typedef struct attribute_planes attribute_planes;

/* It has room for one tile on each of `levels`. A failure is recorded in the page's status. */
attribute_planes *relief_attribute_planes_create(const relief_survey *survey, int levels, page *out);
void relief_attribute_planes_destroy(attribute_planes *planes);

/* These mirror relief_tile_read, relief_tile_clear, relief_tile_merge and relief_tile_add_to_page. */
relief_status relief_attribute_planes_read(attribute_planes *planes, int64_t column, int64_t row, relief_error *error);
void relief_attribute_planes_clear(attribute_planes *planes, int level);
void relief_attribute_planes_merge(attribute_planes *planes, int level, int quadrant);
void relief_attribute_planes_add_to_page(const attribute_planes *planes, int level, page *out);

/* Adds the planes' names and their layers to a PyramidFacts, of which it takes ownership. */
json_t *relief_attribute_planes_describe(const attribute_planes *planes, json_t *pyramid);

#endif
