/* Builds the costmap from the terrain, in one pass over its cells. */
#include "plan/costmap.h"

#define MAX_CELLS_PER_SIDE 1e6 /* This keeps positions within the keys of the closed set. */
#define MAX_BLOCKS 2e9         /* A block's index is an int. */

/* Turning radii. A long step misses narrow ways, and a short one makes the search slow. */
#define MAX_STEP_RADII 0.25
#define MIN_STEP_RADII (1.0 / 32)
#define MIN_STEP_CELLS 0.25 /* Cells. A shorter step would meet nothing new. */

#define MAX_POSE_SPACING 0.099  /* Metres. The API promises 0.1, which must still hold after printing. */
#define MIN_POSES_PER_RADIAN 10 /* In the tightest turn, so that chords stay close to the arc. */

/* Inscribed radii. A block is the fewest whole cells that exceed this, so a half that is whole cells stays a half. */
#define BLOCK_RADII 0.499

static void choose_scales(costmap *map) {
    const relief_plan_config *config = map->config;
    double radius = config->robot.turning_radius;
    double cell = map->terrain->cost.resolution;
    map->model = (motion_model){radius, config->reversing == RELIEF_ALLOWED, config->cost.reverse, config->cost.cusp};

    double robot_size = max_double(config->robot.footprint[0], config->robot.footprint[1]);
    double about_a_block = max_double(inscribed_radius(map) / 2, cell * MIN_STEP_CELLS);
    double min_step = max_double(radius * MIN_STEP_RADII, about_a_block);
    map->step = max_double(min_double(radius * MAX_STEP_RADII, robot_size), min_step);
    map->pose_spacing = min_double(MAX_POSE_SPACING, radius / MIN_POSES_PER_RADIAN);
    map->max_roll_sine = (float)sin(config->robot.max_side_slope_deg * DEGREE);

    map->cells_per_metre = 1 / cell;
    map->block_cells = (int)min_double(BLOCK_RADII * inscribed_radius(map) / cell, MAX_CELLS_PER_SIDE) + 1;
    map->block_size = map->block_cells * cell;
    map->blocks_per_metre = 1 / map->block_size;

    for (int grade = 0; grade < LENGTH(map->cost_factors); grade++)
        map->cost_factors[grade] =
            (float)(1 + config->cost.terrain * min_int(grade, RELIEF_COST_MAX_GRADED) / RELIEF_COST_MAX_GRADED);
    map->cost_factors[BLOCK_CLOSED] = INFINITY;
}

/* If unknown ground may be crossed, the costmap leaves room to turn round outside the terrain and the two ends. */
static bool choose_extent(costmap *map, const relief_plan_request *request, plan_budget *budget) {
    const relief_grid *grid = &map->terrain->cost;
    const double *footprint = map->config->robot.footprint;
    const double turning_room = 2 * map->model.turning_radius + footprint[0] + footprint[1];
    const double ends[2][2] = {{request->start.x, request->goal.x}, {request->start.y, request->goal.y}};
    double cells[2];
    for (int axis = 0; axis < 2; axis++) {
        double low = 0;
        double high = axis ? grid->height : grid->width;
        if (map->config->unknown == RELIEF_ALLOWED) {
            double low_end = (min_double(ends[axis][0], ends[axis][1]) - grid->origin[axis]) * map->cells_per_metre;
            double high_end = (max_double(ends[axis][0], ends[axis][1]) - grid->origin[axis]) * map->cells_per_metre;
            low = floor(min_double(low, low_end) - turning_room * map->cells_per_metre);
            high = ceil(max_double(high, high_end) + turning_room * map->cells_per_metre);
        }
        cells[axis] = high - low + 2;
        map->terrain_offset[axis] = (int)min_double(1 - low, MAX_CELLS_PER_SIDE);
        map->origin[axis] = grid->origin[axis] - map->terrain_offset[axis] * grid->resolution;
    }
    if (max_double(cells[0], cells[1]) > MAX_CELLS_PER_SIDE ||
        cells[0] * cells[1] > MAX_BLOCKS * map->block_cells * map->block_cells) {
        budget->status =
            REFUSE(budget->error, "the map and the two ends span %.6g x %.6g cells, which is too many to plan on",
                   cells[0], cells[1]);
        return false;
    }
    map->width = (int)cells[0];
    map->height = (int)cells[1];
    map->row_words = divide_up(map->width, 64);
    map->block_columns = divide_up(map->width, map->block_cells) + 2;
    map->block_rows = divide_up(map->height, map->block_cells) + 2;
    return true;
}

/* Copies one row of the terrain's costs, and pads it to whole words with the border. */
static void read_row(const costmap *map, int row, uint8_t *costs) {
    const relief_grid *grid = &map->terrain->cost;
    bool is_border = row == 0 || row == map->height - 1;
    memset(costs, is_border ? RELIEF_COST_LETHAL : RELIEF_COST_UNKNOWN, (size_t)map->width);
    memset(costs + map->width - 1, RELIEF_COST_LETHAL, (size_t)64 * map->row_words - map->width + 1);
    costs[0] = RELIEF_COST_LETHAL;
    ptrdiff_t first = terrain_index(map, map->terrain_offset[0], row);
    if (first >= 0) memcpy(costs + map->terrain_offset[0], (const uint8_t *)grid->values + first, (size_t)grid->width);
}

/* Updates the worst grade of each column, and writes the row's occupied bits. It overwrites `costs`. */
static void classify_row(const costmap *map, uint8_t *restrict costs, uint8_t *restrict worst, uint8_t *restrict bits) {
    bool allows_unknown = map->config->unknown == RELIEF_ALLOWED;
    uint8_t also_occupied = allows_unknown ? RELIEF_COST_LETHAL : RELIEF_COST_UNKNOWN;
    uint8_t obstacle_grade = (uint8_t)map->config->cost.near_obstacle;
    uint8_t unknown_grade = allows_unknown ? (uint8_t)map->config->cost.unknown : obstacle_grade;
    size_t count = (size_t)64 * map->row_words;
    for (size_t x = 0; x < count; x++) {
        /* The inscribed cost counts as lethal, because inflation may have hidden an unknown cell under it. */
        uint8_t cost = costs[x] + (costs[x] == RELIEF_COST_INSCRIBED);
        uint8_t grade = cost == RELIEF_COST_LETHAL ? obstacle_grade : cost;
        grade = cost == RELIEF_COST_UNKNOWN ? unknown_grade : grade;
        worst[x] = grade > worst[x] ? grade : worst[x];
        costs[x] = (cost == RELIEF_COST_LETHAL) | (cost == also_occupied);
    }
    for (size_t i = 0; i < count / 8; i++) {
        uint64_t flags;
        memcpy(&flags, costs + 8 * i, sizeof flags);
        bits[i] = (uint8_t)(flags * 0x0102040810204080u >> 56); /* The product gathers the low bit of each byte. */
    }
}

static uint8_t max_grade(uint8_t a, uint8_t b) { return a > b ? a : b; }

/* Gives each block of a row the worst grade of its columns. */
static void pool_columns(const costmap *map, const uint8_t *restrict worst, uint8_t *restrict grades) {
    int cells = map->block_cells;
    int width = map->width;
    for (int first = 0; first < cells; first++) {
        int block = 0;
        for (int x = first; x < width; x += cells) {
            grades[block] = max_grade(grades[block], worst[x]);
            block++;
        }
    }
}

static void dilate_along(const uint8_t *restrict from, uint8_t *restrict to, size_t count, size_t stride) {
    for (size_t i = stride; i + stride < count; i++)
        to[i] = max_grade(to[i], max_grade(from[i - stride], from[i + stride]));
}

/* Dilates the grades by the inscribed radius. The first pass is a square and the others are crosses, which together
 * make an octagon. */
static void dilate_grades(costmap *map, uint8_t *copy) {
    uint8_t *grades = map->grades.data;
    size_t count = map->grades.size;
    long passes = lround(inscribed_radius(map) / map->block_size);
    for (long pass = 0; pass < passes; pass++) {
        memcpy(copy, grades, count);
        dilate_along(copy, grades, count, 1);
        if (pass == 0) memcpy(copy, grades, count);
        dilate_along(copy, grades, count, (size_t)map->block_columns);
    }
}

/* The normal at the centre of a block stands for all of it. */
static void mark_steep_axes(costmap *map) {
    const float *normal_x = map->terrain->normal_x;
    const float *normal_y = map->terrain->normal_y;
    uint8_t *steep_axes = memset(map->steep_axes.data, 0, map->steep_axes.size);
    if (!normal_x) return;
    float limit = map->max_roll_sine;
    float diagonal_limit = limit * (float)M_SQRT2;
    int cells = map->block_cells;
    for (int row = 1; row < map->block_rows - 1; row++)
        for (int column = 1; column < map->block_columns - 1; column++) {
            ptrdiff_t i = terrain_index(map, (column - 1) * cells + cells / 2, (row - 1) * cells + cells / 2);
            if (i < 0) continue;
            float x = normal_x[i];
            float y = normal_y[i];
            steep_axes[row * map->block_columns + column] =
                (uint8_t)((fabsf(y) > limit) << AXIS_X | (fabsf(y - x) > diagonal_limit) << AXIS_RISING |
                          (fabsf(x) > limit) << AXIS_Y | (fabsf(y + x) > diagonal_limit) << AXIS_FALLING);
        }
}

static pose2d to_costmap_frame(const costmap *map, relief_placement at) {
    return pose_at(at.x - map->origin[0], at.y - map->origin[1], remainder(at.yaw, 2 * PI));
}

bool relief_costmap_build(costmap *map, const relief_terrain *terrain, const relief_plan_request *request,
                          plan_budget *budget) {
    map->terrain = terrain;
    choose_scales(map);
    if (!choose_extent(map, request, budget)) return false;
    map->ends[START] = to_costmap_frame(map, request->start);
    map->ends[GOAL] = to_costmap_frame(map, request->goal);

    size_t row_cells = (size_t)64 * map->row_words;
    size_t blocks = (size_t)map->block_columns * map->block_rows;
    size_t padding = sizeof(uint64_t); /* any_bit_differs reads past the last cell. */
    if (!relief_budget_resize(budget, &map->occupied, row_cells / 8 * map->height + padding) ||
        !relief_budget_resize(budget, &map->grades, blocks) ||
        !relief_budget_resize(budget, &map->steep_axes, blocks) ||
        !relief_budget_resize(budget, &map->scratch, 2 * row_cells + blocks))
        return false;

    uint8_t *costs = map->scratch.data;
    uint8_t *worst = costs + row_cells;
    uint8_t *bits = map->occupied.data;
    uint8_t *grades = memset(map->grades.data, 0, blocks);
    memset(bits + map->occupied.size - padding, 0, padding);
    for (int block_row = 1; block_row < map->block_rows - 1; block_row++) {
        int end_row = min_int(block_row * map->block_cells, map->height);
        memset(worst, 0, row_cells);
        for (int row = (block_row - 1) * map->block_cells; row < end_row; row++) {
            read_row(map, row, costs);
            classify_row(map, costs, worst, bits + row_cells / 8 * row);
        }
        pool_columns(map, worst, grades + (size_t)block_row * map->block_columns + 1);
    }
    dilate_grades(map, map->scratch.data);
    mark_steep_axes(map);
    return relief_budget_has_time(budget);
}
