/* Level seeds grow first. A tread may be only two cells wide, and together with a riser's cells those would also fit a
 * ramp. What is left then grows from patches of any slope. */
#include "footholds/regions.h"

#include "footholds/thresholds.h"
#include "footholds/wall_sides.h"

typedef struct growth {
    foothold_cells *cells;
    buffer *regions;
    double tolerance; /* metres */
    double max_rise;  /* metres a cell */
    double min_cells;
    int32_t label;
    int count; /* of the cells in the queue */
    cell_plane plane;
} growth;

static inline double misfit_of(const foothold_cells *cells, const cell_plane *plane, cell_place place) {
    return cells->elevation[cell_at(cells, place)] - plane_height(plane, place.x, place.y);
}

static bool is_too_steep(const growth *region, const cell_plane *plane) {
    return plane->rise[0] * plane->rise[0] + plane->rise[1] * plane->rise[1] > region->max_rise * region->max_rise;
}

static inline void join_if_on_plane(growth *region, int x, int y) {
    foothold_cells *cells = region->cells;
    cell_place place = {(uint16_t)x, (uint16_t)y};
    int cell = cell_at(cells, place);
    if (cells->label[cell] != NO_REGION || cells->use[cell] == CELL_UNUSABLE) return;
    if (!(fabs(misfit_of(cells, &region->plane, place)) <= region->tolerance)) return;
    cells->label[cell] = region->label;
    cells->queue[region->count] = place;
    region->count++;
}

/* Floods outwards from a cell. With `refits`, the plane follows the cells each time that they have grown by half. */
static void flood(growth *region, cell_place seed, bool refits) {
    const foothold_cells *cells = region->cells;
    growth local = *region; /* No store to a cell can change a copy, so it stays in registers. */
    plane_sums sums = {.first = {seed.x, seed.y, cells->elevation[cell_at(cells, seed)]}};
    int next_fit = MIN_REGION_CELLS;
    local.count = 0;
    join_if_on_plane(&local, seed.x, seed.y);
    for (int done = 0; done < local.count; done++) {
        cell_place at = cells->queue[done];
        join_if_on_plane(&local, at.x + 1, at.y);
        join_if_on_plane(&local, at.x - 1, at.y);
        join_if_on_plane(&local, at.x, at.y + 1);
        join_if_on_plane(&local, at.x, at.y - 1);
        if (!refits) continue;
        plane_sums_add(&sums, at.x, at.y, cells->elevation[cell_at(cells, at)], cells->weight[cell_at(cells, at)]);
        if (done + 1 < next_fit && done + 1 < local.count) continue;
        /* The row of cells along a riser may be off by the tolerance, and must not tilt its tread. */
        local.plane = relief_fit_plane(&sums, local.tolerance);
        next_fit += next_fit / 2;
    }
    *region = local;
}

/* Takes the region's label off its cells. The first `spent` of them never start a region again, and so the search's
 * time stays in proportion to the cells. */
static void release(const growth *region, int spent) {
    const foothold_cells *cells = region->cells;
    for (int i = 0; i < region->count; i++) {
        int cell = cell_at(cells, cells->queue[i]);
        cells->label[cell] = NO_REGION;
        if (i < spent && cells->use[cell] == CELL_SEED) cells->use[cell] = CELL_SURE;
    }
}

typedef struct region_summary {
    planar_region region;
    int misfits;          /* cells that joined an earlier plane, and lie too far from the last one */
    int sure_cells;       /* among the others */
    cell_place first_fit; /* the first of those others */
} region_summary;

static region_summary summarise(const growth *region) {
    const foothold_cells *cells = region->cells;
    region_summary summary = {.region = {.plane = region->plane, .cell_count = region->count}};
    int64_t x = 0;
    int64_t y = 0;
    double squares = 0;
    for (int i = region->count - 1; i >= 0; i--) {
        cell_place place = cells->queue[i];
        double misfit = misfit_of(cells, &region->plane, place);
        x += place.x;
        y += place.y;
        squares += misfit * misfit;
        if (fabs(misfit) <= region->tolerance) {
            summary.first_fit = place;
            summary.sure_cells += cells->use[cell_at(cells, place)] >= CELL_SURE;
        } else {
            summary.misfits++;
        }
    }
    summary.region.centre[0] = (double)x / region->count;
    summary.region.centre[1] = (double)y / region->count;
    summary.region.roughness = sqrt(squares / region->count);
    return summary;
}

/* On curved ground the plane turns as the region grows, and leaves early cells behind. The region is then flooded once
 * more, with the last plane held still. Of the cells that this lets go, the later ones may start other regions. */
static region_summary regrow(growth *region, cell_place seed) {
    release(region, region->count / MAX_REGROWTH);
    flood(region, seed, false);
    return summarise(region);
}

static relief_status grow_from(growth *region, cell_place seed, cell_plane plane, relief_error *error) {
    region->plane = plane;
    flood(region, seed, true);
    if (region->count < region->min_cells) {
        release(region, region->count);
        return RELIEF_OK;
    }
    region_summary summary = summarise(region);
    if (summary.misfits && summary.misfits < region->count) summary = regrow(region, summary.first_fit);
    bool is_plane = !summary.misfits && summary.sure_cells >= MIN_REGION_CELLS && region->count >= region->min_cells;
    if (!is_plane || is_too_steep(region, &region->plane) ||
        relief_may_be_wall_side(region->cells, region->count, region->tolerance)) {
        release(region, region->count);
        return RELIEF_OK;
    }
    region->label++;
    return relief_buffer_append(region->regions, &summary.region, sizeof summary.region, error);
}

static inline bool can_seed(const foothold_cells *cells, int cell) {
    return cells->use[cell] == CELL_SEED && cells->label[cell] == NO_REGION;
}

static bool is_level_with(const growth *region, int cell, int other) {
    const foothold_cells *cells = region->cells;
    return can_seed(cells, other) &&
           fabsf(cells->elevation[other] - cells->elevation[cell]) <= SEED_SHARE * region->tolerance;
}

/* A cell that is level with a neighbour along x, and with one along y. That fits on the narrowest tread at any yaw. */
static bool is_level_seed(const growth *region, cell_place place, cell_plane *plane) {
    int cell = cell_at(region->cells, place);
    int stride = region->cells->width;
    *plane = (cell_plane){.height = region->cells->elevation[cell]};
    return (is_level_with(region, cell, cell - 1) || is_level_with(region, cell, cell + 1)) &&
           (is_level_with(region, cell, cell - stride) || is_level_with(region, cell, cell + stride));
}

/* The middle of 3 x 3 cells that lie in a plane. */
static bool is_sloped_seed(const growth *region, cell_place place, cell_plane *plane) {
    const foothold_cells *cells = region->cells;
    int middle = cell_at(cells, place);
    cell_plane about_middle = {0};
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++) {
            int cell = middle + y * cells->width + x;
            if (!can_seed(cells, cell)) return false;
            about_middle.height += cells->elevation[cell] * (1.0 / 9);
            about_middle.rise[0] += cells->elevation[cell] * (x * (1.0 / 6));
            about_middle.rise[1] += cells->elevation[cell] * (y * (1.0 / 6));
        }
    if (is_too_steep(region, &about_middle)) return false;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++) {
            double misfit = cells->elevation[middle + y * cells->width + x] - plane_height(&about_middle, x, y);
            if (fabs(misfit) > SEED_SHARE * region->tolerance) return false;
        }
    *plane = about_middle;
    plane->height = plane_height(&about_middle, -place.x, -place.y);
    return true;
}

typedef bool seed_test(const growth *region, cell_place place, cell_plane *plane);

static relief_status grow_from_seeds(growth *region, seed_test *is_seed, relief_error *error) {
    const foothold_cells *cells = region->cells;
    for (int y = 1; y < cells->height - 1; y++)
        for (int x = 1; x < cells->width - 1; x++) {
            cell_place place = {(uint16_t)x, (uint16_t)y};
            cell_plane plane;
            if (can_seed(cells, cell_at(cells, place)) && is_seed(region, place, &plane))
                TRY(grow_from(region, place, plane, error));
        }
    return RELIEF_OK;
}

relief_status relief_grow_regions(foothold_cells *cells, const relief_footholds_config *config, buffer *regions,
                                  relief_error *error) {
    double cell_area = cells->resolution * cells->resolution;
    growth region = {.cells = cells,
                     .regions = regions,
                     .tolerance = config->tolerance,
                     .max_rise = tan(config->max_slope_deg * DEGREE) * cells->resolution,
                     .min_cells = max_double(round(config->min_area / cell_area), MIN_REGION_CELLS),
                     .label = 1};
    regions->size = 0;
    TRY(grow_from_seeds(&region, is_level_seed, error));
    return grow_from_seeds(&region, is_sloped_seed, error);
}
