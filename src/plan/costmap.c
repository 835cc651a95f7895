/* Builds the costmap from the terrain, in one pass over its cells. */
#include "plan/costmap.h"

#include "base/placement.h"

#define MAX_CELLS_PER_SIDE 4e6 /* This keeps positions within the keys of the closed set. */
#define MAX_BLOCKS 2e9         /* A block's index is an int. */

/* Turning radii. A long step misses narrow ways, and a short one makes the search slow. */
#define MAX_STEP_RADII 0.25
#define MIN_STEP_RADII (1.0 / 32)
#define MIN_STEP_CELLS 0.25 /* Cells. A shorter step would meet nothing new. */

#define MAX_POSE_SPACING 0.099  /* Metres. The API promises 0.1, which must still hold after printing. */
#define MIN_POSES_PER_RADIAN 10 /* In the tightest turn, so that chords stay close to the arc. */

/* Inscribed radii. A block is the fewest whole cells that exceed this, so a half that is whole cells stays a half. */
#define BLOCK_RADII 0.499

/* Cells along the side of a page, and halos likewise. Larger pages hold more unknown ground, and smaller ones more
 * halo. */
#define MIN_PAGE_CELLS 192
#define MIN_PAGE_HALOS 4
#define HALO_SPARE_BLOCKS 3 /* Beyond the robot's reach, for a page's border and for the blocks' neighbours. */

static void choose_scales(costmap *map) {
    const relief_plan_config *config = map->config;
    double radius = arc_radius(config);
    double cell = map->terrain.whole.cost.resolution;
    map->model = (motion_model){radius, config->reversing == RELIEF_ALLOWED, config->robot.turning_radius == 0,
                                config->cost.reverse, config->cost.cusp};
    map->footprint_offset = config->robot.footprint_offset;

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

/* Metres that the robot needs beside something in order to turn round. */
static double turning_room(const costmap *map) {
    const double *footprint = map->config->robot.footprint;
    return 2 * map->model.turning_radius + footprint[0] + footprint[1];
}

/* If unknown ground may be crossed, the costmap leaves room to turn round outside the terrain and the two ends. */
static bool choose_extent(costmap *map, const relief_plan_request *request, plan_budget *budget) {
    const relief_grid *grid = &map->terrain.whole.cost;
    const double room = turning_room(map);
    const double ends[2][2] = {{request->start.x, request->goal.x}, {request->start.y, request->goal.y}};
    double cells[2];
    for (int axis = 0; axis < 2; axis++) {
        double low = 0;
        double high = axis ? grid->height : grid->width;
        if (map->config->unknown == RELIEF_ALLOWED) {
            double low_end = (min_double(ends[axis][0], ends[axis][1]) - grid->origin[axis]) * map->cells_per_metre;
            double high_end = (max_double(ends[axis][0], ends[axis][1]) - grid->origin[axis]) * map->cells_per_metre;
            low = floor(min_double(low, low_end) - room * map->cells_per_metre);
            high = ceil(max_double(high, high_end) + room * map->cells_per_metre);
        }
        cells[axis] = high - low + 2;
        map->terrain_offset[axis] = (int)min_double(1 - low, MAX_CELLS_PER_SIDE);
        map->origin[axis] = grid->origin[axis] - map->terrain_offset[axis] * grid->resolution;
    }
    if (max_double(cells[0], cells[1]) > MAX_CELLS_PER_SIDE ||
        (!is_paged(map) && cells[0] * cells[1] > MAX_BLOCKS * map->block_cells * map->block_cells)) {
        budget->status =
            REFUSE(budget->error, "the map and the two ends span %.6g x %.6g cells, which is too many to plan on",
                   cells[0], cells[1]);
        return false;
    }
    map->width = (int)cells[0];
    map->height = (int)cells[1];
    return true;
}

/* Adds the pages within `reach` cells of a square of the costmap's cells. */
static bool add_pages_near(costmap *map, int column, int row, int side, int reach, plan_budget *budget) {
    int cells = map->block_cells;
    grid_index low = {(column - reach) / cells, (row - reach) / cells};
    grid_index high = {(column + side + reach) / cells, (row + side + reach) / cells};
    return relief_pages_add(&map->pages, low, high, budget);
}

/* The pages cover the tiles. If unknown ground may be crossed, they also cover room to turn round the tiles, and along
 * the straight line between the two ends. */
static bool choose_pages(costmap *map, plan_budget *budget) {
    const relief_grid *grid = &map->terrain.whole.cost;
    bool allows_unknown = map->config->unknown == RELIEF_ALLOWED;
    int reach = allows_unknown ? (int)ceil(turning_room(map) * map->cells_per_metre) : 0;
    if (!relief_pages_reset(&map->pages, divide_up(map->width, map->block_cells),
                            divide_up(map->height, map->block_cells), budget))
        return false;
    for (int row = 0; row < grid->height; row += RELIEF_TILE_CELLS)
        for (int column = 0; column < grid->width; column += RELIEF_TILE_CELLS)
            if (tile_of_cell(&map->terrain, column, row) &&
                !add_pages_near(map, column + map->terrain_offset[0], row + map->terrain_offset[1],
                                RELIEF_TILE_CELLS - 1, reach, budget))
                return false;
    if (!allows_unknown) return true;
    pose2d start = map->ends[START];
    pose2d goal = map->ends[GOAL];
    int steps = (int)(pose_distance(start, goal) * map->cells_per_metre / reach) + 1;
    for (int i = 0; i <= steps; i++) {
        int column = (int)((start.x + (goal.x - start.x) * i / steps) * map->cells_per_metre);
        int row = (int)((start.y + (goal.y - start.y) * i / steps) * map->cells_per_metre);
        if (!add_pages_near(map, column, row, 0, reach, budget)) return false;
    }
    return true;
}

/* Cells along the side of a square that holds the footprint at any yaw and position, with one to spare all round. */
static int footprint_square_cells(const costmap *map) {
    const double *footprint = map->config->robot.footprint;
    return (int)ceil(hypot(footprint[0], footprint[1]) * map->cells_per_metre) + 4;
}

static bool choose_storage(costmap *map, plan_budget *budget) {
    map->stored_width = map->width;
    map->stored_height = map->height;
    if (is_paged(map)) {
        const double *footprint = map->config->robot.footprint;
        double reach = 0.5 * hypot(footprint[0], footprint[1]) + 2 * map->config->robot.margin + map->step;
        page_table *pages = &map->pages;
        pages->halo_blocks = (int)ceil(reach * map->blocks_per_metre) + HALO_SPARE_BLOCKS;
        pages->core_blocks = max_int(divide_up(MIN_PAGE_CELLS, map->block_cells), MIN_PAGE_HALOS * pages->halo_blocks);
        size_t square = (size_t)footprint_square_cells(map);
        if (!choose_pages(map, budget) || !relief_budget_resize(budget, &map->footprint_cells, square * square))
            return false;
        double side = (double)page_side_blocks(pages) * map->block_cells;
        if (side * side * page_count(pages) > MAX_BLOCKS * map->block_cells) {
            budget->status = REFUSE(budget->error, "the map has too many cells to plan on for this robot");
            return false;
        }
        map->stored_width = (int)side;
        map->stored_height = (int)side * page_count(pages);
    }
    map->row_words = divide_up(map->stored_width, 64);
    map->block_columns = divide_up(map->stored_width, map->block_cells) + 2;
    map->block_rows = divide_up(map->stored_height, map->block_cells) + 2;
    return true;
}

/* Copies the costs of one stored row, and pads it to whole words. The padding and the area's border are lethal. */
static void read_row(const costmap *map, int stored_row, uint8_t *costs) {
    grid_index block = area_block(map, (grid_index){0, stored_row / map->block_cells});
    int column = block.column * map->block_cells;
    int row = block.row * map->block_cells + stored_row % map->block_cells;
    int first = max_int(1 - column, 0);
    int end = min_int(map->width - 1 - column, map->stored_width);
    memset(costs, RELIEF_COST_LETHAL, (size_t)64 * map->row_words);
    if (row < 1 || row >= map->height - 1 || first >= end) return;
    relief_terrain_read_costs(&map->terrain, column + first - map->terrain_offset[0], row - map->terrain_offset[1],
                              end - first, costs + first);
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
    int width = map->stored_width;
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
    uint8_t *steep_axes = memset(map->steep_axes.data, 0, map->steep_axes.size);
    if (!map->terrain.has_normals) return;
    float limit = map->max_roll_sine;
    float diagonal_limit = limit * (float)M_SQRT2;
    int cells = map->block_cells;
    for (int row = 1; row < map->block_rows - 1; row++)
        for (int column = 1; column < map->block_columns - 1; column++) {
            grid_index block = area_block(map, (grid_index){column - 1, row - 1});
            surface_normal normal =
                normal_of_cell(map, block.column * cells + cells / 2, block.row * cells + cells / 2);
            float x = normal.x;
            float y = normal.y;
            steep_axes[row * map->block_columns + column] =
                (uint8_t)((fabsf(y) > limit) << AXIS_X | (fabsf(y - x) > diagonal_limit) << AXIS_RISING |
                          (fabsf(x) > limit) << AXIS_Y | (fabsf(y + x) > diagonal_limit) << AXIS_FALLING);
        }
}

static pose2d to_costmap_frame(const costmap *map, relief_placement at) {
    return pose_at(at.x - map->origin[0], at.y - map->origin[1], remainder(at.yaw, 2 * PI));
}

bool relief_costmap_build(costmap *map, const terrain_source *terrain, const relief_plan_request *request,
                          plan_budget *budget) {
    map->terrain = *terrain;
    choose_scales(map);
    if (!choose_extent(map, request, budget)) return false;
    map->ends[START] = to_costmap_frame(map, request->start);
    map->ends[GOAL] = to_costmap_frame(map, request->goal);
    map->goal =
        (goal_region){map->ends[GOAL], map->config->goal.tolerance, map->config->goal.yaw_tolerance_deg * DEGREE};
    if (!choose_storage(map, budget)) return false;

    size_t row_cells = (size_t)64 * map->row_words;
    size_t blocks = (size_t)map->block_columns * map->block_rows;
    size_t padding = sizeof(uint64_t); /* any_bit_differs reads past the last cell. */
    if (!relief_budget_resize(budget, &map->occupied, row_cells / 8 * map->stored_height + padding) ||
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
        int end_row = min_int(block_row * map->block_cells, map->stored_height);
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

uint8_t relief_costmap_footprint_cost(const costmap *map, relief_placement at, double extra) {
    const double *footprint = map->config->robot.footprint;
    relief_grid grid = map->terrain.whole.cost;
    at = placement_ahead(at, map->footprint_offset);
    if (is_paged(map)) {
        int side = footprint_square_cells(map);
        int column =
            (int)floor(clamp_double((at.x - grid.origin[0]) / grid.resolution, -side, grid.width + side)) - side / 2;
        int row =
            (int)floor(clamp_double((at.y - grid.origin[1]) / grid.resolution, -side, grid.height + side)) - side / 2;
        uint8_t *costs = map->footprint_cells.data;
        for (int i = 0; i < side; i++)
            relief_terrain_read_costs(&map->terrain, column, row + i, side, costs + (size_t)i * side);
        grid = (relief_grid){costs,
                             side,
                             side,
                             grid.resolution,
                             {grid.origin[0] + column * grid.resolution, grid.origin[1] + row * grid.resolution}};
    }
    return relief_footprint_cost(&grid, footprint[0] + extra, footprint[1] + extra, at);
}
