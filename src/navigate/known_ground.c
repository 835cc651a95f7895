#include "navigate/known_ground.h"

#include "navigate/cells.h"

enum {
    SIDE = RELIEF_TILE_CELLS,
    MAX_TILES_EACH_WAY = 64, /* From the robot. It bounds the memory on very fine cells. */
    /* The planner takes this for lethal, and the mapper's cost layer never holds it. */
    CLOSED = RELIEF_COST_INSCRIBED
};

#define UNDER_ROBOT 0.01 /* Metres. The planner's checks need a little room around the footprint. */

/* Stands in the table for each tile that is wanted, until the tiles have their memory. */
static relief_terrain_tile wanted_tile;

static relief_terrain_tile **table_of(const known_ground *ground) { return ground->table.data; }

/* The survey's numbers for the first cell of the tiles. */
static int64_t first_cell(const known_ground *ground, int axis) {
    return llround(ground->terrain.extent.origin[axis] / ground->terrain.extent.resolution);
}

static void want_region(relief_region region, void *context) {
    known_ground *ground = context;
    int64_t column = region.column - first_cell(ground, 0);
    int64_t row = region.row - first_cell(ground, 1);
    int64_t cells = ground->terrain.extent.width;
    for (int64_t y = row < 0 ? 0 : row / SIDE; y * SIDE < row + region.height && y * SIDE < cells; y++)
        for (int64_t x = column < 0 ? 0 : column / SIDE; x * SIDE < column + region.width && x * SIDE < cells; x++)
            table_of(ground)[y * ground->side + x] = &wanted_tile;
}

static relief_status read_tile(relief_terrain_tile *tile, const relief_survey *survey, relief_region region,
                               relief_error *error) {
    if (!survey) {
        memset(tile->cost, RELIEF_COST_UNKNOWN, sizeof tile->cost);
        for (int i = 0; i < SIDE * SIDE; i++) {
            tile->normal_x[i] = NAN;
            tile->normal_y[i] = NAN;
        }
        return RELIEF_OK;
    }
    TRY(relief_survey_read(survey, RELIEF_LAYER_COST, region, tile->cost, error));
    TRY(relief_survey_read(survey, RELIEF_LAYER_NORMAL_X, region, tile->normal_x, error));
    return relief_survey_read(survey, RELIEF_LAYER_NORMAL_Y, region, tile->normal_y, error);
}

/* The tile's first cell is (column, row) of the window. */
static void overlay_window(relief_terrain_tile *tile, const local_map *local, int column, int row) {
    const relief_grid *grid = &local->terrain.cost;
    int first = max_int(-column, 0);
    int count = min_int(grid->width - column, SIDE) - first;
    for (int y = max_int(-row, 0); count > 0 && y < min_int(grid->height - row, SIDE); y++) {
        size_t from = (size_t)(row + y) * grid->width + (size_t)(column + first);
        int to = y * SIDE + first;
        memcpy(tile->cost + to, local->lasting_cost + from, (size_t)count);
        memcpy(tile->normal_x + to, local->normal_x + from, count * sizeof(float));
        memcpy(tile->normal_y + to, local->normal_y + from, count * sizeof(float));
    }
}

static relief_status place_table(known_ground *ground, relief_placement at, double range, double cell,
                                 relief_error *error) {
    double tile_size = SIDE * cell;
    int each_way = (int)fmin(ceil(range / tile_size), MAX_TILES_EACH_WAY);
    ground->side = 2 * each_way + 1;
    ground->table.size = 0;
    TRY(relief_buffer_zero_extend(&ground->table, sizeof(void *) * ground->side * ground->side, error));
    relief_grid extent = {
        .width = ground->side * SIDE,
        .height = ground->side * SIDE,
        .resolution = cell,
        .origin = {(floor(at.x / tile_size) - each_way) * tile_size, (floor(at.y / tile_size) - each_way) * tile_size}};
    ground->terrain = (relief_tiled_terrain){extent, ground->table.data};
    return RELIEF_OK;
}

relief_status relief_known_ground_gather(known_ground *ground, const local_map *local, relief_survey *survey,
                                         relief_placement at, double range, relief_error *error) {
    const relief_grid *window = &local->terrain.cost;
    TRY(place_table(ground, at, range, window->resolution, error));
    int64_t first[2] = {first_cell(ground, 0), first_cell(ground, 1)};
    int shift[2] = {grid_shift(&ground->terrain.extent, window, 0), grid_shift(&ground->terrain.extent, window, 1)};
    want_region((relief_region){first[0] + shift[0], first[1] + shift[1], window->width, window->height}, ground);
    if (survey) {
        TRY(relief_survey_capture(survey, error));
        relief_survey_regions(survey, want_region, ground);
    }
    relief_terrain_tile **table = table_of(ground);
    size_t count = 0;
    for (int i = 0; i < ground->side * ground->side; i++)
        count += table[i] != NULL;
    TRY(relief_buffer_resize(&ground->tiles, count * sizeof(relief_terrain_tile), error));

    relief_terrain_tile *next = ground->tiles.data;
    for (int i = 0; i < ground->side * ground->side; i++) {
        if (!table[i]) continue;
        table[i] = next++;
        int column = i % ground->side * SIDE;
        int row = i / ground->side * SIDE;
        TRY(read_tile(table[i], survey, (relief_region){first[0] + column, first[1] + row, SIDE, SIDE}, error));
        overlay_window(table[i], local, column - shift[0], row - shift[1]);
    }
    return RELIEF_OK;
}

void relief_known_ground_free(known_ground *ground) {
    relief_buffer_free(&ground->table);
    relief_buffer_free(&ground->tiles);
}

/* NULL where there is no tile. */
static uint8_t *cost_of_cell(const known_ground *ground, int column, int row) {
    relief_terrain_tile *tile = table_of(ground)[row / SIDE * ground->side + column / SIDE];
    return tile ? &tile->cost[row % SIDE * SIDE + column % SIDE] : NULL;
}

void relief_known_ground_close(known_ground *ground, disc area, bool closes_all) {
    const relief_grid *grid = &ground->terrain.extent;
    cell_box box = cells_around(grid, area.x, area.y, area.radius);
    EACH_CELL(box, column, row) {
        uint8_t *cost = cost_of_cell(ground, column, row);
        if (!cost || *cost == RELIEF_COST_LETHAL || !cell_is_within(grid, column, row, area.x, area.y, area.radius))
            continue;
        if (closes_all || *cost == RELIEF_COST_UNKNOWN) *cost = CLOSED;
    }
}

void relief_known_ground_reopen(known_ground *ground) {
    relief_terrain_tile *tiles = ground->tiles.data;
    for (size_t i = 0; i < ground->tiles.size / sizeof *tiles; i++)
        for (int k = 0; k < SIDE * SIDE; k++)
            if (tiles[i].cost[k] == CLOSED) tiles[i].cost[k] = RELIEF_COST_UNKNOWN;
}

void relief_known_ground_clear_under(known_ground *ground, const navigator_model *model, relief_placement base) {
    const relief_grid *grid = &ground->terrain.extent;
    const relief_control_config *control = &model->config.control;
    cell_footprint body =
        footprint_on_cells(control->robot.footprint, control->robot.footprint_offset, base, grid->resolution);
    cell_box box = cells_near_footprint(grid, &body, UNDER_ROBOT);
    EACH_CELL(box, column, row) {
        uint8_t *cost = cost_of_cell(ground, column, row);
        bool is_unseen = cost && (*cost == RELIEF_COST_UNKNOWN || *cost == CLOSED);
        if (is_unseen && gap_to_cell(&body, cell_x(grid, column), cell_y(grid, row)) <= UNDER_ROBOT) *cost = 0;
    }
}
