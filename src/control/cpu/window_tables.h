/* Turns the terrain into the window's tables, so that a rollout's step needs only three reads.
 * This is part of stages.c, and is compiled once for each instruction set. */
#ifndef RELIEF_CONTROL_CPU_WINDOW_TABLES_H
#define RELIEF_CONTROL_CPU_WINDOW_TABLES_H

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
static cell_range covered_cells(const terrain_window *window, int axis, int terrain_cells) {
    int corner = window->corner[axis] / window->pooling;
    int pooled_cells = terrain_cells / window->pooling;
    return (cell_range){max_int(window->padding, -corner),
                        (int)min_double(window->grid.width - window->padding, (double)pooled_cells - corner)};
}

/* Fills `count` cells from `to` on. Each takes the worst cost of the terrain's cells in it, and the central normal. */
PORTABLE void pool_row(terrain_window *window, const relief_terrain *terrain, int to, size_t from, int count,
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

static void copy_terrain(terrain_window *window, const relief_terrain *terrain) {
    int side = window->grid.width;
    int pooling = window->pooling;
    memset(window->cost, RELIEF_COST_UNKNOWN, (size_t)side * side);
    for (int plane = NORMAL_X_PLANE; plane < PLANE_COUNT; plane++)
        memset(window->planes[plane], 0, sizeof(float) * side * side);
    cell_range columns = covered_cells(window, 0, terrain->cost.width);
    cell_range rows = covered_cells(window, 1, terrain->cost.height);
    if (columns.first >= columns.end) return;
    int count = columns.end - columns.first;
    for (int row = rows.first; row < rows.end; row++) {
        size_t from = (size_t)(window->corner[1] + row * pooling) * terrain->cost.width +
                      (window->corner[0] + columns.first * pooling);
        /* A constant stride of 1 lets the compiler use plain vector loads in the usual case. */
        if (pooling == 1)
            pool_row(window, terrain, row * side + columns.first, from, count, 1);
        else
            pool_row(window, terrain, row * side + columns.first, from, count, pooling);
    }
}

/* Sensors seldom see the ground that the robot stands on, so unknown cells there count as free. */
static void clear_footprint(terrain_window *window, robot_box robot, float x, float y) {
    int side = window->grid.width;
    int centre = side / 2;
    int radius = min_int(window->body_mask.radius + 1, centre - window->padding - 1);
    float cell = (float)window->grid.resolution;
    for (int row = centre - radius; row <= centre + radius; row++)
        for (int column = centre - radius; column <= centre + radius; column++) {
            uint8_t *cost = &window->cost[row * side + column];
            float dx = ((float)column + 0.5f) * cell - x;
            float dy = ((float)row + 0.5f) * cell - y;
            if (*cost == RELIEF_COST_UNKNOWN && box_touches_square(robot, dx, dy, cell / 2 + UNDER_ROBOT_MARGIN))
                *cost = 0;
        }
}

typedef enum filter_kind { FILTER_SUM, FILTER_MAX } filter_kind;

/* One pass of a separable box filter. `stride` is 1 along a row, and the window's side along a column. */
PORTABLE void filter_along(const terrain_window *window, const float *from, float *to, int stride, filter_kind kind) {
    enum { CHUNK = 64 }; /* Cells whose results stay in registers. */
    int side = window->grid.width;
    int radius = window->filter_radius;
    int end = (side - radius - 1) * side;
    for (int start = (radius + 1) * side; start < end; start += CHUNK) {
        float chunk[CHUNK] = {0};
        start = min_int(start, end - CHUNK);
        for (int k = -radius; k <= radius; k++) {
            const float *values = from + start + k * stride;
            VECTORISED for (int i = 0; i < CHUNK; i++) {
                chunk[i] = kind == FILTER_MAX ? max_float(chunk[i], values[i]) : chunk[i] + values[i];
            }
        }
        memcpy(to + start, chunk, sizeof chunk);
    }
}

PORTABLE void filter_plane(terrain_window *window, int plane, filter_kind kind) {
    filter_along(window, window->planes[plane], window->scratch, 1, kind);
    filter_along(window, window->scratch, window->planes[plane], window->grid.width, kind);
}

/* The robot rests on many cells. It tilts with their mean normal, and is shaken by their worst grade. */
static void fill_surface_table(terrain_window *window) {
    int cells = window->grid.width * window->grid.width;
    VECTORISED for (int i = 0; i < cells; i++) {
        int cost = window->cost[i];
        window->planes[GRADE_PLANE][i] = blend(cost < RELIEF_COST_LETHAL, (float)cost, 0);
    }
    memset(window->scratch, 0, sizeof(float) * cells);
    filter_plane(window, GRADE_PLANE, FILTER_MAX);
    for (int plane = NORMAL_X_PLANE; plane < PLANE_COUNT; plane++)
        filter_plane(window, plane, FILTER_SUM);
    VECTORISED for (int i = 0; i < cells; i++) {
        float weight = 1 / max_float(window->planes[KNOWN_PLANE][i], 1);
        window->surface[i] = pack_surface(window->planes[GRADE_PLANE][i], window->planes[NORMAL_X_PLANE][i] * weight,
                                          window->planes[NORMAL_Y_PLANE][i] * weight);
    }
}

PORTABLE void apply_mask(const collision_mask *mask, uint32_t *centre, int side) {
    for (int x = 0; x <= 2 * mask->radius; x += MASK_VECTOR)
        for (int y = 0; y <= 2 * mask->radius; y++) {
            uint32_t *row = centre + (y - mask->radius) * side - mask->radius + x;
            VECTORISED ACROSS_TILE for (int i = 0; i < MASK_VECTOR; i++) row[i] |= mask->headings[y][x + i];
        }
}

/* On entry, `headings` has every bit set on obstacles and none elsewhere. A footprint cannot reach the inside of an
 * obstacle without touching its boundary, so the mask is applied only there. */
static void inflate_obstacles(terrain_window *window, const collision_mask *mask, uint32_t *headings) {
    int side = window->grid.width;
    int cells = side * side;
    uint8_t *is_boundary = (uint8_t *)window->scratch;
    VECTORISED for (int i = side; i < cells - side; i++) {
        uint32_t is_enclosed = headings[i - 1] & headings[i + 1] & headings[i - side] & headings[i + side];
        is_boundary[i] = headings[i] & ~is_enclosed & 1;
    }
    const uint8_t *end = is_boundary + cells - side;
    const uint8_t *found = memchr(is_boundary + side, 1, (size_t)(cells - 2 * side));
    while (found) {
        apply_mask(mask, headings + (found - is_boundary), side);
        found = memchr(found + 1, 1, (size_t)(end - found - 1));
    }
}

static void fill_window(terrain_window *window, const relief_terrain *terrain, robot_box robot, float x, float y) {
    copy_terrain(window, terrain);
    clear_footprint(window, robot, x, y);
    fill_surface_table(window);
    int cells = window->grid.width * window->grid.width;
    VECTORISED for (int i = 0; i < cells; i++) window->blocked[i] = 0u - (window->cost[i] >= RELIEF_COST_LETHAL);
    inflate_obstacles(window, &window->body_mask, window->blocked);
}

static int cell_along(const terrain_window *window, int axis, double metres) {
    const relief_grid *grid = &window->grid;
    return (int)clamp_double((metres - grid->origin[axis]) / grid->resolution, 0, grid->width - 1);
}

/* A mover's own cells are left out. Rollouts then treat them like unknown cells, which must not be driven on now but
 * will probably clear. Otherwise waiting for a walker would never seem to help. */
static void fill_near_table(terrain_window *window, const relief_mover *movers, int mover_count) {
    int side = window->grid.width;
    int cells = side * side;
    VECTORISED for (int i = 0; i < cells; i++) window->near[i] = 0u - (window->cost[i] == RELIEF_COST_LETHAL);
    for (const relief_mover *mover = movers; mover < movers + mover_count; mover++) {
        if (mover->vx == 0 && mover->vy == 0) continue;
        double reach_x = mover->radius + MOVER_TRAIL * fabs(mover->vx);
        double reach_y = mover->radius + MOVER_TRAIL * fabs(mover->vy);
        int first_column = cell_along(window, 0, mover->x - reach_x);
        int columns = cell_along(window, 0, mover->x + reach_x) - first_column + 1;
        int last_row = cell_along(window, 1, mover->y + reach_y);
        for (int row = cell_along(window, 1, mover->y - reach_y); row <= last_row; row++)
            memset(&window->near[row * side + first_column], 0, sizeof *window->near * columns);
    }
    inflate_obstacles(window, &window->berth_mask, window->near);
}

#endif
