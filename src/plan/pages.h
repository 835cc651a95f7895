/* A costmap of a tiled terrain stores only some square pages of its area. Each page has a halo, which is a copy of the
 * cells around it. The pages are stacked into one tall grid, so all code for a whole grid also works on them. A
 * footprint whose centre lies in a page always fits within that page's halo. */
#ifndef RELIEF_PLAN_PAGES_H
#define RELIEF_PLAN_PAGES_H

#include "plan/budget.h"

enum { NO_PAGE = -1 };

typedef struct grid_index {
    int column, row;
} grid_index;

typedef struct page_table {
    int core_blocks;   /* Along the side of a page, without its halo. */
    int halo_blocks;   /* On each side. */
    int columns, rows; /* Of pages, over the costmap's whole area. */
    buffer numbers;    /* An int for each of those: its place in the stack, or NO_PAGE. */
    buffer places;     /* A grid_index for each page in the stack. */
} page_table;

/* Empties the table, for an area of so many blocks. */
bool relief_pages_reset(page_table *pages, int block_columns, int block_rows, plan_budget *budget);

/* Adds the pages that a rectangle of blocks touches. It includes both corners, and may reach outside the area. */
bool relief_pages_add(page_table *pages, grid_index low, grid_index high, plan_budget *budget);

static inline int page_count(const page_table *pages) { return (int)(pages->places.size / sizeof(grid_index)); }
static inline int page_side_blocks(const page_table *pages) { return pages->core_blocks + 2 * pages->halo_blocks; }

/* The page that holds a block of the area, or NO_PAGE. */
static inline int page_of_block(const page_table *pages, grid_index block) {
    int column = block.column / pages->core_blocks;
    int row = block.row / pages->core_blocks;
    if (block.column < 0 || block.row < 0 || column >= pages->columns || row >= pages->rows) return NO_PAGE;
    return ((const int *)pages->numbers.data)[(size_t)row * pages->columns + column];
}

/* The block of the area at the lowest corner of a page's halo. */
static inline grid_index page_corner(const page_table *pages, int page) {
    grid_index place = ((const grid_index *)pages->places.data)[page];
    return (grid_index){place.column * pages->core_blocks - pages->halo_blocks,
                        place.row * pages->core_blocks - pages->halo_blocks};
}

#endif
