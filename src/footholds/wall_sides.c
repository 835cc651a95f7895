/* Where the view of a wall or a riser ends at one height, the map has a level strip of cells in mid air. Such a strip
 * has no whole cell. A tread in coarse cells may have none either, but it is wider, and known ground rises behind it.
 */
#include "footholds/wall_sides.h"

#include "footholds/plane_fit.h"
#include "footholds/rims.h"
#include "footholds/thresholds.h"

static bool is_under_riser(const foothold_cells *cells, int cell, double tolerance) {
    bool has_higher = false;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++) {
            float rise = cells->elevation[cell + y * cells->width + x] - cells->elevation[cell];
            if (isnan(rise)) return false;
            has_higher |= rise > 2 * tolerance; /* Two cells of one region may differ by up to this. */
        }
    return has_higher && cells->use[cell] >= CELL_SURE;
}

bool relief_may_be_wall_side(const foothold_cells *cells, int count, double tolerance) {
    int whole = 0;
    int under_riser = 0;
    plane_sums sums = {.first = {cells->queue->x, cells->queue->y}};
    for (const cell_place *place = cells->queue; place < cells->queue + count; place++) {
        int cell = cell_at(cells, *place);
        whole += is_whole_cell(cells->label + cell, cells->width);
        if (whole == MIN_WITNESSES) return false;
        under_riser += is_under_riser(cells, cell, tolerance);
        plane_sums_add(&sums, place->x, place->y, 0, 1);
    }
    return under_riser < MIN_WITNESSES || relief_narrowest_width(&sums) * cells->resolution < MIN_TREAD_WIDTH;
}
