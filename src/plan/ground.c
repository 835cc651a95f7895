#include "plan/ground.h"

#define MOST_CELLS_A_SIDE 1e6
#define MOST_PATCHES 2e9

static void choose_scales(ground *g) {
    const relief_plan_config *c = g->config;
    double radius = c->robot.turning_radius, cell = g->terrain->cost.resolution;
    g->steering = (steering){radius, c->reversing == RELIEF_ALLOWED, c->cost.reverse, c->cost.cusp};
    g->step = min_double(radius / 4, max_double(c->robot.footprint[0], c->robot.footprint[1]));
    g->step = max_double(max_double(g->step, radius / 32), max_double(inner_radius(g) / 2, cell / 4));
    g->pose_spacing = min_double(0.099, radius / 10);
    g->most_roll = (float)sin(c->robot.max_side_slope_deg * DEGREE);
    g->cells_a_metre = 1 / cell;
    g->patch_cells = (int)min_double(0.499 * inner_radius(g) / cell, MOST_CELLS_A_SIDE) + 1;
    g->patch_size = g->patch_cells * cell, g->patches_a_metre = 1 / g->patch_size;
    for (int grade = 0; grade < LENGTH(g->rates); grade++)
        g->rates[grade] =
            (float)(1 + c->cost.terrain * min_int(grade, RELIEF_COST_MAX_GRADED) / RELIEF_COST_MAX_GRADED);
    g->rates[CLOSED] = INFINITY;
}

/* Where unknown ground may be crossed, there is room to turn round outside both the terrain and the two ends. */
static bool choose_extent(ground *g, const relief_plan_request *request, budget *b) {
    const relief_grid *grid = &g->terrain->cost;
    const double *size = g->config->robot.footprint, room = 2 * g->steering.radius + size[0] + size[1];
    const double ends[2][2] = {{request->start.x, request->goal.x}, {request->start.y, request->goal.y}};
    double cells[2];
    for (int axis = 0; axis < 2; axis++) {
        double low = 0, high = axis ? grid->height : grid->width;
        if (g->config->unknown == RELIEF_ALLOWED) {
            double least = (min_double(ends[axis][0], ends[axis][1]) - grid->origin[axis]) * g->cells_a_metre;
            double most = (max_double(ends[axis][0], ends[axis][1]) - grid->origin[axis]) * g->cells_a_metre;
            low = floor(min_double(low, least) - room * g->cells_a_metre);
            high = ceil(max_double(high, most) + room * g->cells_a_metre);
        }
        cells[axis] = high - low + 2;
        g->offset[axis] = (int)min_double(1 - low, MOST_CELLS_A_SIDE);
        g->origin[axis] = grid->origin[axis] - g->offset[axis] * grid->resolution;
    }
    if (max_double(cells[0], cells[1]) > MOST_CELLS_A_SIDE ||
        cells[0] * cells[1] > MOST_PATCHES * g->patch_cells * g->patch_cells) {
        b->status = REFUSE(b->error, "the map and the two ends span %.6g x %.6g cells, which is too many to plan on",
                           cells[0], cells[1]);
        return false;
    }
    g->width = (int)cells[0], g->height = (int)cells[1], g->words = divide_up(g->width, 64);
    g->across = divide_up(g->width, g->patch_cells) + 2, g->down = divide_up(g->height, g->patch_cells) + 2;
    return true;
}

/* `costs` has room for whole words. */
static void fetch_row(const ground *g, int row, uint8_t *costs) {
    bool is_rim = row == 0 || row == g->height - 1;
    memset(costs, is_rim ? RELIEF_COST_LETHAL : RELIEF_COST_UNKNOWN, (size_t)g->width);
    memset(costs + g->width - 1, RELIEF_COST_LETHAL, (size_t)64 * g->words - g->width + 1);
    costs[0] = RELIEF_COST_LETHAL;
    ptrdiff_t first = terrain_index(g, g->offset[0], row);
    if (first >= 0)
        memcpy(costs + g->offset[0], (const uint8_t *)g->terrain->cost.values + first, (size_t)g->terrain->cost.width);
}

/* Raises each column's worst grade, and packs the row's blocked cells. `costs` is overwritten. */
static void digest_row(const ground *g, uint8_t *restrict costs, uint8_t *restrict worst, uint8_t *restrict bits) {
    bool crosses = g->config->unknown == RELIEF_ALLOWED;
    uint8_t also_blocked = crosses ? RELIEF_COST_LETHAL : RELIEF_COST_UNKNOWN;
    uint8_t near = (uint8_t)g->config->cost.near_obstacle, unknown = crosses ? (uint8_t)g->config->cost.unknown : near;
    size_t count = (size_t)64 * g->words;
    for (size_t x = 0; x < count; x++) {
        /* An inflated cost may hide an unknown cell behind the inscribed one. */
        uint8_t cost = costs[x] + (costs[x] == RELIEF_COST_INSCRIBED), grade = cost == RELIEF_COST_LETHAL ? near : cost;
        grade = cost == RELIEF_COST_UNKNOWN ? unknown : grade;
        worst[x] = grade > worst[x] ? grade : worst[x];
        costs[x] = (cost == RELIEF_COST_LETHAL) | (cost == also_blocked);
    }
    for (size_t i = 0; i < count / 8; i++) {
        uint64_t flags;
        memcpy(&flags, costs + 8 * i, sizeof flags);
        bits[i] = (uint8_t)(flags * 0x0102040810204080u >> 56); /* gathers the low bit of each byte */
    }
}

static uint8_t worse_grade(uint8_t a, uint8_t b) { return a > b ? a : b; }

static void pool_row(const ground *g, const uint8_t *restrict worst, uint8_t *restrict grades) {
    for (int first = 0, cells = g->patch_cells, width = g->width; first < cells; first++)
        for (int x = first, patch = 0; x < width; x += cells, patch++)
            grades[patch] = worse_grade(grades[patch], worst[x]);
}

static void worst_of_three(const uint8_t *restrict from, uint8_t *restrict to, size_t count, size_t apart) {
    for (size_t i = apart; i + apart < count; i++)
        to[i] = worse_grade(to[i], worse_grade(from[i - apart], from[i + apart]));
}

/* A square and then a cross make an octagon. */
static void spread_grades(ground *g, uint8_t *copy) {
    size_t count = g->grades.size;
    for (long pass = 0, reach = lround(inner_radius(g) / g->patch_size); pass < reach; pass++) {
        worst_of_three(memcpy(copy, g->grades.data, count), g->grades.data, count, 1);
        if (pass == 0) memcpy(copy, g->grades.data, count);
        worst_of_three(copy, g->grades.data, count, (size_t)g->across);
    }
}

static void mark_steep_patches(ground *g) {
    const float *normal_x = g->terrain->normal_x, *normal_y = g->terrain->normal_y;
    float most = g->most_roll, most_diagonal = most * (float)M_SQRT2;
    uint8_t *steep = memset(g->steep.data, 0, g->steep.size);
    for (int row = 1, cells = g->patch_cells; normal_x && row < g->down - 1; row++)
        for (int column = 1; column < g->across - 1; column++) {
            ptrdiff_t i = terrain_index(g, (column - 1) * cells + cells / 2, (row - 1) * cells + cells / 2);
            if (i < 0) continue;
            float x = normal_x[i], y = normal_y[i];
            steep[row * g->across + column] = (uint8_t)((fabsf(y) > most) | (fabsf(y - x) > most_diagonal) << 1 |
                                                        (fabsf(x) > most) << 2 | (fabsf(y + x) > most_diagonal) << 3);
        }
}

bool relief_ground_lay(ground *g, const relief_terrain *terrain, const relief_plan_request *request, budget *b) {
    g->terrain = terrain;
    choose_scales(g);
    if (!choose_extent(g, request, b)) return false;
    for (int i = 0; i < 2; i++) {
        relief_placement at = i ? request->goal : request->start;
        g->ends[i] = stance_at(at.x - g->origin[0], at.y - g->origin[1], remainder(at.yaw, 2 * PI));
    }
    size_t row_cells = (size_t)64 * g->words, patches = (size_t)g->across * g->down;
    /* A word to spare, so that any eight bytes can be read. */
    if (!relief_budget_resize(b, &g->blocked, row_cells / 8 * g->height + 8) ||
        !relief_budget_resize(b, &g->grades, patches) || !relief_budget_resize(b, &g->steep, patches) ||
        !relief_budget_resize(b, &g->scratch, 2 * row_cells + patches))
        return false;

    uint8_t *costs = g->scratch.data, *worst = costs + row_cells, *bits = g->blocked.data;
    uint8_t *grades = memset(g->grades.data, 0, patches);
    memset(bits + g->blocked.size - 8, 0, 8);
    for (int band = 1, row = 0; row < g->height; band++) {
        memset(worst, 0, row_cells);
        for (; row < min_int(band * g->patch_cells, g->height); row++)
            fetch_row(g, row, costs), digest_row(g, costs, worst, bits + row_cells / 8 * row);
        pool_row(g, worst, grades + (size_t)band * g->across + 1);
    }
    spread_grades(g, g->scratch.data);
    mark_steep_patches(g);
    return relief_budget_has_time(b);
}
