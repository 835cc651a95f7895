#include "footholds/rims.h"

void relief_trim_rims(foothold_cells *cells) {
    const foothold_cells local = *cells; /* No store can change a copy, so it stays in registers. */
    int count = local.width * local.height;
    VECTORISED for (int cell = 0; cell < count; cell++) { local.label[cell] &= -(local.use[cell] != CELL_GUESSED); }
    VECTORISED for (int cell = local.width + 1; cell < count - local.width - 1; cell++) {
        local.use[cell] = is_whole_cell(local.label + cell, local.width) ? CELL_MEMBER : CELL_UNUSABLE;
    }
    VECTORISED for (int cell = 0; cell < count; cell++) { local.label[cell] &= -(local.use[cell] != CELL_UNUSABLE); }
}

/* Each cell is written only after all that read it, so this works in place. */
static void erode_along(int32_t *labels, int count, int step) {
    for (int cell = 0; cell < count - step; cell++)
        labels[cell] &= -(labels[cell] == labels[cell + step]);
}

void relief_erode_labels(foothold_cells *cells, int count) {
    for (int i = 0; i < count; i++) {
        erode_along(cells->label, cells->width * cells->height, 1);
        erode_along(cells->label, cells->width * cells->height, cells->width);
    }
}
