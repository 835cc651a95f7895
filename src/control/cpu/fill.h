/* Turns terrain into the window's tables, so that a rollout's step needs only three reads. */
#ifndef RELIEF_CONTROL_CPU_FILL_H
#define RELIEF_CONTROL_CPU_FILL_H

#include "control/kernels/vehicle.h"
#include "control/window.h"

#define ROUNDING 1e-3f /* metres */
#define TRAIL 0.7      /* seconds for which a map may still show a mover where they were */

/* Inflation hides unknown cells under the inscribed cost, so that counts as lethal. */
PORTABLE uint8_t worse_cost(uint8_t so_far, uint8_t cost) {
    bool is_lethal = (so_far == RELIEF_COST_LETHAL) | (cost == RELIEF_COST_LETHAL) | (cost == RELIEF_COST_INSCRIBED);
    return is_lethal ? RELIEF_COST_LETHAL : so_far > cost ? so_far : cost;
}

/* The window's cells, along an axis, that lie wholly in the terrain and not in the apron. */
static void covered_cells(const terrain_window *w, int axis, int size, int *first, int *end) {
    int corner = w->corner[axis] / w->pooling;
    *first = max_int(w->apron, -corner);
    *end =
        (int)min_double(w->grid.width - w->apron, (double)(size / w->pooling) - corner); // NOLINT(*-integer-division)
}

PORTABLE void pool_row(terrain_window *w, const relief_terrain *terrain, int to, size_t from, int count, int pooling) {
    uint8_t *pooled = w->cost + to;
    size_t width = (size_t)terrain->cost.width, middle = from + pooling / 2 * (width + 1);
    memset(pooled, 0, (size_t)count);
    for (int row = 0; row < pooling; row++)
        for (int column = 0; column < pooling; column++) {
            const uint8_t *costs = (const uint8_t *)terrain->cost.values + from + row * width + column;
            VECTORISED for (int x = 0; x < count; x++) pooled[x] = worse_cost(pooled[x], costs[x * pooling]);
        }
    if (!terrain->normal_x || !terrain->normal_y) return;
    const float *normal_x = terrain->normal_x + middle, *normal_y = terrain->normal_y + middle;
    VECTORISED for (int x = 0; x < count; x++) {
        float along = normal_x[x * pooling], across = normal_y[x * pooling];
        /* A wall's normal says nothing of the ground beside it. */
        bool known = (squared(along) + squared(across) <= 1) & (pooled[x] < RELIEF_COST_LETHAL);
        w->planes[NORMAL_X_PLANE][to + x] = blend(known, along, 0);
        w->planes[NORMAL_Y_PLANE][to + x] = blend(known, across, 0);
        w->planes[KNOWN_PLANE][to + x] = blend(known, 1, 0);
    }
}

static void copy_terrain(terrain_window *w, const relief_terrain *terrain) {
    int side = w->grid.width, x0, x1, y0, y1;
    memset(w->cost, RELIEF_COST_UNKNOWN, (size_t)side * side);
    for (int k = NORMAL_X_PLANE; k < SPREAD_PLANES; k++)
        memset(w->planes[k], 0, sizeof(float) * side * side);
    covered_cells(w, 0, terrain->cost.width, &x0, &x1), covered_cells(w, 1, terrain->cost.height, &y0, &y1);
    for (int y = y0; y < y1 && x0 < x1; y++) {
        size_t from = (size_t)(w->corner[1] + y * w->pooling) * terrain->cost.width + (w->corner[0] + x0 * w->pooling);
        if (w->pooling == 1)
            pool_row(w, terrain, y * side + x0, from, x1 - x0, 1);
        else
            pool_row(w, terrain, y * side + x0, from, x1 - x0, w->pooling);
    }
}

/* Sensors seldom see the ground that the robot stands on. */
static void trust_ground_under(terrain_window *w, robot_box robot, float x, float y) {
    int side = w->grid.width, middle = side / 2, reach = min_int(w->body.reach + 1, middle - w->apron - 1);
    float cell = (float)w->grid.resolution;
    for (int row = middle - reach; row <= middle + reach; row++)
        for (int column = middle - reach; column <= middle + reach; column++) {
            uint8_t *cost = &w->cost[row * side + column];
            float dx = ((float)column + 0.5f) * cell - x, dy = ((float)row + 0.5f) * cell - y;
            if (*cost == RELIEF_COST_UNKNOWN && meets_square(robot, dx, dy, cell / 2 + ROUNDING)) *cost = 0;
        }
}

/* Each cell takes the sum, or the greatest, of those within `spread` steps of it. */
PORTABLE void spread_along(const terrain_window *w, const float *from, float *to, int step, bool greatest) {
    enum { RUN = 64 };
    int side = w->grid.width, end = (side - w->spread - 1) * side;
    for (int start = (w->spread + 1) * side; start < end; start += RUN) {
        float run[RUN] = {0};
        start = min_int(start, end - RUN);
        for (int k = -w->spread; k <= w->spread; k++) {
            const float *values = from + start + k * step;
            VECTORISED for (int i = 0; i < RUN; i++) run[i] =
                greatest ? max_float(run[i], values[i]) : run[i] + values[i];
        }
        memcpy(to + start, run, sizeof run);
    }
}

/* The robot rests on more than a cell: it tilts with their mean, and is shaken by their worst. */
static void describe_surface(terrain_window *w) {
    int side = w->grid.width, cells = side * side;
    VECTORISED for (int i = 0; i < cells; i++) {
        int cost = w->cost[i];
        w->planes[GRADE_PLANE][i] = blend(cost < RELIEF_COST_LETHAL, (float)cost, 0);
    }
    memset(w->scratch, 0, sizeof(float) * cells);
    spread_along(w, w->planes[GRADE_PLANE], w->scratch, 1, true);
    spread_along(w, w->scratch, w->planes[GRADE_PLANE], side, true);
    for (int k = NORMAL_X_PLANE; k < SPREAD_PLANES; k++)
        spread_along(w, w->planes[k], w->scratch, 1, false), spread_along(w, w->scratch, w->planes[k], side, false);
    VECTORISED for (int i = 0; i < cells; i++) {
        float each = 1 / max_float(w->planes[KNOWN_PLANE][i], 1);
        w->surface[i] = packed_surface(w->planes[GRADE_PLANE][i], w->planes[NORMAL_X_PLANE][i] * each,
                                       w->planes[NORMAL_Y_PLANE][i] * each);
    }
}

PORTABLE void press(const stamp *s, uint32_t *middle, int side) {
    for (int x = 0; x <= 2 * s->reach; x += STAMP_RUN)
        for (int y = 0; y <= 2 * s->reach; y++) {
            uint32_t *row = middle + (y - s->reach) * side - s->reach + x;
            VECTORISED ACROSS_TILE for (int i = 0; i < STAMP_RUN; i++) row[i] |= s->headings[y][x + i];
        }
}

/* `headings` starts with every bit set on obstacles, and none elsewhere. A footprint that reaches the inside of one
 * from outside also covers its rim, so only the rims are stamped. */
static void stamp_rims(terrain_window *w, const stamp *s, uint32_t *headings) {
    int side = w->grid.width, cells = side * side;
    uint8_t *is_rim = (uint8_t *)w->scratch, *end = is_rim + cells - side;
    VECTORISED for (int i = side; i < cells - side; i++) {
        is_rim[i] = headings[i] & ~(headings[i - 1] & headings[i + 1] & headings[i - side] & headings[i + side]) & 1;
    }
    for (uint8_t *at = is_rim + side; (at = memchr(at, 1, (size_t)(end - at))); at++)
        press(s, headings + (at - is_rim), side);
}

static void fill_window(terrain_window *w, const relief_terrain *terrain, robot_box robot, float x, float y) {
    copy_terrain(w, terrain);
    trust_ground_under(w, robot, x, y);
    describe_surface(w);
    int cells = w->grid.width * w->grid.width;
    VECTORISED for (int i = 0; i < cells; i++) w->blocked[i] = 0u - (w->cost[i] >= RELIEF_COST_LETHAL);
    stamp_rims(w, &w->body, w->blocked);
}

static int cell_along(const terrain_window *w, int axis, double metres) {
    return (int)clamp_double((metres - w->grid.origin[axis]) / w->grid.resolution, 0, w->grid.width - 1);
}

/* A mover's own cells are left out, so that rollouts take them as they do unknown ones: not to be driven on now, but
 * likely to clear. Else waiting for a walker would never seem to help. */
static void mark_near(terrain_window *w, const relief_mover *movers, int mover_count) {
    int side = w->grid.width, cells = side * side;
    VECTORISED for (int i = 0; i < cells; i++) w->near[i] = 0u - (w->cost[i] == RELIEF_COST_LETHAL);
    for (const relief_mover *m = movers; m < movers + mover_count; m++) {
        if (m->vx == 0 && m->vy == 0) continue;
        double reach_x = m->radius + TRAIL * fabs(m->vx), reach_y = m->radius + TRAIL * fabs(m->vy);
        int first = cell_along(w, 0, m->x - reach_x), count = cell_along(w, 0, m->x + reach_x) - first + 1;
        for (int row = cell_along(w, 1, m->y - reach_y); row <= cell_along(w, 1, m->y + reach_y); row++)
            memset(&w->near[row * side + first], 0, sizeof *w->near * count);
    }
    stamp_rims(w, &w->berth, w->near);
}

#endif
