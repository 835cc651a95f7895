/* Writes a survey as a pyramid of square tiles. Level 0 has the survey's own cells. Each level above has cells of twice
 * the size, and the top level is one tile. A tile of level 0 is called a leaf. */
#ifndef RELIEF_VIEW_REPORT_TILES_H
#define RELIEF_VIEW_REPORT_TILES_H

#include "view/map_tile.h"
#include "view/report_attributes.h"

typedef struct pyramid {
    const relief_survey *survey;
    page *page;
    int64_t column; /* of the survey's cell at which tile (0, 0) of every level begins */
    int64_t row;
    int finest; /* the lowest level that is written */
    int top;
    buffer leaves;                /* of uint64_t: the leaves' Morton codes, sorted */
    map_tile *tiles;              /* scratch: one tile for each level */
    attribute_planes *attributes; /* the rest of those tiles */
    cell_counts cells;            /* valid after the coarse levels are written */
    int first_level;              /* of those that are being written */
    int level_count;
} pyramid;

/* A failure is recorded in the page's status. */
void relief_pyramid_create(pyramid *p, const relief_survey *survey, page *out);
void relief_pyramid_destroy(pyramid *p);

/* The page can open once it has the coarse levels. A small survey has no fine ones. */
void relief_pyramid_write_coarse(pyramid *p);
void relief_pyramid_write_fine(pyramid *p);

json_t *relief_pyramid_describe(const pyramid *p);

#endif
