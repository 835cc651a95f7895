/* Turns the terrain into the window's tables, so that a rollout's step needs only three reads.
 *
 * Include a back end's loops.h first. Every worker runs these functions. EACH_ITEM deals a loop out to the workers, and
 * EACH_VALUE also vectorises it. What one worker writes, the others may touch only after await_workers. */
#ifndef RELIEF_CONTROL_TABLES_H
#define RELIEF_CONTROL_TABLES_H

#include "control/kernels/vehicle.h"
#include "control/window.h"

#define UNDER_ROBOT_MARGIN 1e-3f /* Metres, so that rounding leaves out no cell that the footprint touches. */
#define MOVER_TRAIL 0.7          /* Seconds for which a map may still show a mover where it was. */

/* The inscribed cost counts as lethal, because inflation may have hidden an unknown cell under it. */
PORTABLE uint8_t worse_cost(uint8_t so_far, uint8_t cost) {
    bool is_lethal = (so_far == RELIEF_COST_LETHAL) | (cost == RELIEF_COST_LETHAL) | (cost == RELIEF_COST_INSCRIBED);
    uint8_t higher = so_far > cost ? so_far : cost;
    return is_lethal ? RELIEF_COST_LETHAL : higher;
}

typedef struct cell_range {
    int first, end;
} cell_range;

/* The window's cells along one axis that lie wholly inside the terrain, and are not padding. */
WORKER cell_range covered_cells(const terrain_window *window, int axis, int terrain_cells) {
    int corner = window->corner[axis] / window->pooling;
    int pooled_cells = terrain_cells / window->pooling;
    cell_range covered = {max_int(window->padding, -corner),
                          (int)min_double(window->grid.width - window->padding, (double)pooled_cells - corner)};
    return covered;
}

/* Fills `count` cells from `to` on. Each takes the worst cost of the terrain's cells in it, and the central normal. */
WORKER void pool_row(terrain_window *window, const relief_terrain *terrain, int to, size_t from, int count,
                     int pooling) {
    uint8_t *pooled = window->cost + to;
    size_t width = (size_t)terrain->cost.width;
    memset(pooled, 0, (size_t)count);
    for (int row = 0; row < pooling; row++)
        for (int column = 0; column < pooling; column++) {
            const uint8_t *costs = (const uint8_t *)terrain->cost.values + from + row * width + column;
            VECTORISED for (int x = 0; x < count; x++) pooled[x] = worse_cost(pooled[x], costs[x * pooling]);
        }
    if (!terrain->normal_x || !terrain->normal_y) return;
    size_t centre = from + pooling / 2 * (width + 1);
    const float *normals_x = terrain->normal_x + centre;
    const float *normals_y = terrain->normal_y + centre;
    VECTORISED for (int x = 0; x < count; x++) {
        float normal_x = normals_x[x * pooling];
        float normal_y = normals_y[x * pooling];
        /* A wall's normal says nothing about the ground beside it. */
        bool is_known = (squared(normal_x) + squared(normal_y) <= 1) & (pooled[x] < RELIEF_COST_LETHAL);
        window->planes[NORMAL_X_PLANE][to + x] = blend(is_known, normal_x, 0);
        window->planes[NORMAL_Y_PLANE][to + x] = blend(is_known, normal_y, 0);
        window->planes[KNOWN_PLANE][to + x] = blend(is_known, 1, 0);
    }
}

WORKER void forget_terrain(terrain_window *window) {
    int cells = window->grid.width * window->grid.width;
    EACH_VALUE (i, 0, cells)
        window->cost[i] = RELIEF_COST_UNKNOWN;
    for (int plane = NORMAL_X_PLANE; plane < PLANE_COUNT; plane++)
        EACH_VALUE (i, 0, cells)
            window->planes[plane][i] = 0;
    await_workers();
}

WORKER void copy_terrain(terrain_window *window, const relief_terrain *terrain) {
    int side = window->grid.width;
    int pooling = window->pooling;
    cell_range columns = covered_cells(window, 0, terrain->cost.width);
    cell_range rows = covered_cells(window, 1, terrain->cost.height);
    bool overlaps = columns.first < columns.end && rows.first < rows.end;
    int spans_in_row = overlaps ? divide_up(columns.end - columns.first, ROW_SPAN) : 0;
    int spans = overlaps ? spans_in_row * (rows.end - rows.first) : 0;
    EACH_ITEM (span, 0, spans) {
        int row = rows.first + span / spans_in_row;
        int column = columns.first + span % spans_in_row * ROW_SPAN;
        int count = min_int(ROW_SPAN, columns.end - column);
        size_t from =
            (size_t)(window->corner[1] + row * pooling) * terrain->cost.width + (window->corner[0] + column * pooling);
        /* A constant stride of 1 lets the compiler use plain vector loads in the usual case. */
        if (pooling == 1)
            pool_row(window, terrain, row * side + column, from, count, 1);
        else
            pool_row(window, terrain, row * side + column, from, count, pooling);
    }
    await_workers();
}

/* Sensors seldom see the ground that the robot stands on, so unknown cells there count as free. */
WORKER void clear_footprint(terrain_window *window) {
    int side = window->grid.width;
    int centre = side / 2;
    int radius = min_int(window->body_mask.radius + 1, centre - window->padding - 1);
    int width = 2 * radius + 1;
    float cell = (float)window->grid.resolution;
    EACH_ITEM (i, 0, width * width) {
        int row = centre - radius + i / width;
        int column = centre - radius + i % width;
        uint8_t *cost = &window->cost[row * side + column];
        float dx = ((float)column + 0.5f) * cell - window->robot_at[0];
        float dy = ((float)row + 0.5f) * cell - window->robot_at[1];
        if (*cost == RELIEF_COST_UNKNOWN && box_touches_square(window->robot, dx, dy, cell / 2 + UNDER_ROBOT_MARGIN))
            *cost = 0;
    }
    await_workers();
}

typedef enum filter_kind { FILTER_SUM, FILTER_MAX } filter_kind;

/* One pass of a separable box filter. `stride` is 1 along a row, and the window's side along a column. */
WORKER void filter_along(const terrain_window *window, const float *from, float *to, int stride, filter_kind kind) {
    int side = window->grid.width;
    int radius = window->filter_radius;
    int first = (radius + 1) * side;
    int end = (side - radius - 1) * side;
    EACH_ITEM (span, 0, divide_up(end - first, FILTER_SPAN)) {
        float results[FILTER_SPAN] = {0};
        int start = min_int(first + span * FILTER_SPAN, end - FILTER_SPAN);
        for (int k = -radius; k <= radius; k++) {
            const float *values = from + start + k * stride;
            VECTORISED for (int i = 0; i < FILTER_SPAN; i++) {
                results[i] = kind == FILTER_MAX ? max_float(results[i], values[i]) : results[i] + values[i];
            }
        }
        VECTORISED for (int i = 0; i < FILTER_SPAN; i++) to[start + i] = results[i];
    }
    await_workers();
}

WORKER void filter_plane(terrain_window *window, int plane, filter_kind kind) {
    filter_along(window, window->planes[plane], window->scratch, 1, kind);
    filter_along(window, window->scratch, window->planes[plane], window->grid.width, kind);
}

/* The robot rests on many cells. It tilts with their mean normal, and is shaken by their worst grade. */
WORKER void fill_surface_table(terrain_window *window) {
    int cells = window->grid.width * window->grid.width;
    EACH_VALUE (i, 0, cells) {
        int cost = window->cost[i];
        window->planes[GRADE_PLANE][i] = blend(cost < RELIEF_COST_LETHAL, (float)cost, 0);
    }
    EACH_VALUE (i, 0, cells)
        window->scratch[i] = 0;
    await_workers();
    filter_plane(window, GRADE_PLANE, FILTER_MAX);
    for (int plane = NORMAL_X_PLANE; plane < PLANE_COUNT; plane++)
        filter_plane(window, plane, FILTER_SUM);
    EACH_VALUE (i, 0, cells) {
        float weight = 1 / max_float(window->planes[KNOWN_PLANE][i], 1);
        window->surface[i] = pack_surface(window->planes[GRADE_PLANE][i], window->planes[NORMAL_X_PLANE][i] * weight,
                                          window->planes[NORMAL_Y_PLANE][i] * weight);
    }
}

WORKER void apply_mask(const collision_mask *mask, uint32_t *centre, int side) {
    for (int x = 0; x <= 2 * mask->radius; x += MASK_VECTOR)
        for (int y = 0; y <= 2 * mask->radius; y++) {
            uint32_t *row = centre + (y - mask->radius) * side - mask->radius + x;
            VECTORISED ACROSS_TILE for (int i = 0; i < MASK_VECTOR; i++) set_bits(&row[i], mask->headings[y][x + i]);
        }
}

/* On entry, `headings` has every bit set on obstacles and none elsewhere. A footprint cannot reach the inside of an
 * obstacle without touching its boundary, so the mask is applied only there. */
WORKER void inflate_obstacles(terrain_window *window, const collision_mask *mask, uint32_t *headings) {
    int side = window->grid.width;
    int end = side * side - side;
    uint8_t *is_boundary = (uint8_t *)window->scratch;
    await_workers();
    EACH_VALUE (i, side, end) {
        uint32_t is_enclosed = headings[i - 1] & headings[i + 1] & headings[i - side] & headings[i + side];
        is_boundary[i] = headings[i] & ~is_enclosed & 1;
    }
    await_workers();
    for (int i = first_marked(is_boundary, side, end); i < end; i = next_marked(is_boundary, i, end))
        apply_mask(mask, headings + i, side);
}

/* Fills every table of a placed window except `near`. */
WORKER void fill_window(terrain_window *window, const relief_terrain *terrain) {
    forget_terrain(window);
    copy_terrain(window, terrain);
    clear_footprint(window);
    fill_surface_table(window);
    int cells = window->grid.width * window->grid.width;
    EACH_VALUE (i, 0, cells)
        window->blocked[i] = 0u - (window->cost[i] >= RELIEF_COST_LETHAL);
    inflate_obstacles(window, &window->body_mask, window->blocked);
}

WORKER int cell_along(const terrain_window *window, int axis, double metres) {
    const relief_grid *grid = &window->grid;
    return (int)clamp_double((metres - grid->origin[axis]) / grid->resolution, 0, grid->width - 1);
}

/* A mover's own cells are left out. Rollouts then treat them like unknown cells, which must not be driven on now but
 * will probably clear. Otherwise waiting for a walker would never seem to help. */
WORKER void fill_near_table(terrain_window *window, const relief_mover *movers, int mover_count) {
    int side = window->grid.width;
    int cells = side * side;
    EACH_VALUE (i, 0, cells)
        window->near[i] = 0u - (window->cost[i] == RELIEF_COST_LETHAL);
    await_workers();
    for (const relief_mover *mover = movers; mover < movers + mover_count; mover++) {
        if (mover->vx == 0 && mover->vy == 0) continue;
        double reach_x = mover->radius + MOVER_TRAIL * fabs(mover->vx);
        double reach_y = mover->radius + MOVER_TRAIL * fabs(mover->vy);
        int first_column = cell_along(window, 0, mover->x - reach_x);
        int columns = cell_along(window, 0, mover->x + reach_x) - first_column + 1;
        int last_row = cell_along(window, 1, mover->y + reach_y);
        for (int row = cell_along(window, 1, mover->y - reach_y); row <= last_row; row++)
            EACH_VALUE (i, 0, columns)
                window->near[row * side + first_column + i] = 0;
    }
    inflate_obstacles(window, &window->berth_mask, window->near);
}

WORKER void run_table_job(terrain_window *window, const table_job *job) {
    if (job->terrain.cost.values) fill_window(window, &job->terrain);
    fill_near_table(window, job->movers, job->mover_count);
}

#endif
