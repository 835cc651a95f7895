/* A survey as a pyramid of square tiles, each level half as fine as the one below, with one tile at the top. */
#ifndef RELIEF_VIEW_REPORT_TILES_H
#define RELIEF_VIEW_REPORT_TILES_H

#include <relief/survey.h>

#include "view/report_page.h"

typedef struct pyramid {
    const relief_survey *survey;
    page *page;
    int64_t column, row;     /* of the cell at which every level's tile (0, 0) begins */
    int finest, top;         /* level 0 has the survey's own cells */
    buffer leaves;           /* of uint64_t: the places of level 0's tiles along the Z-order curve, sorted */
    struct tile *tiles;      /* one in the making for each level */
    int64_t known, lethal;   /* cells; counted with the coarse levels */
    int first_level, levels; /* being written */
} pyramid;

/* A failure goes to the page. */
void relief_pyramid_create(pyramid *p, const relief_survey *survey, page *out);
void relief_pyramid_destroy(pyramid *p);

/* The coarse levels are enough to open the page; a small survey has no others. */
void relief_pyramid_write_coarse(pyramid *p);
void relief_pyramid_write_fine(pyramid *p);

json_t *relief_pyramid_describe(const pyramid *p);

#endif
