/* Shrinks the regions to the cells that surely are whole, and then by whole cells of the safety margin. */
#ifndef RELIEF_FOOTHOLDS_RIMS_H
#define RELIEF_FOOTHOLDS_RIMS_H

#include "base/portable.h"
#include "footholds/cells.h"

/* Whether its region's surface covers all of a cell. A cell that an edge crosses may have the height of either side,
 * so that is sure only if the eight around it are in the region too. */
PORTABLE bool is_whole_cell(const int32_t *label, int stride) {
    int is_whole = 1;
    UNROLLED for (int k = 0; k < 9; k++) is_whole &= label[(k / 3 - 1) * stride + k % 3 - 1] == label[0];
    return is_whole;
}

/* Takes the label off each cell that is guessed or not whole. This spoils the cells' uses. */
void relief_trim_rims(foothold_cells *cells);

/* A cell keeps its label only if the square that reaches `count` cells further along x and y has that label too. */
void relief_erode_labels(foothold_cells *cells, int count);

#endif
