#include "map/regrade.h"

#include <stdlib.h>

#include "map/kernels/derive.h"
#include "map/patch_fields.h"

/* The planes of a work area. Each is read from an exported layer, and is then turned into an input of the grader. */
enum {
    TOPS,
    GROUNDS,
    SURFACES,
    FLOORS,
    CEILINGS,
    BOUNDS,
    HEIGHT_PLANES,
    SLOPES_X = HEIGHT_PLANES,
    SLOPES_Y,
    STEPS,
    ROUGHNESSES,
    GROWTHS,
    PLANES
};

static const int layer_of_plane[PLANES] = {
    [TOPS] = RELIEF_LAYER_ELEVATION,       [GROUNDS] = SURVEYED_GROUND,
    [SURFACES] = SURVEYED_FOOTING,         [FLOORS] = SURVEYED_FOOTING,
    [CEILINGS] = SURVEYED_CEILING,         [BOUNDS] = RELIEF_LAYER_UPPER_BOUND,
    [SLOPES_X] = SURVEYED_GRADIENT_X,      [SLOPES_Y] = SURVEYED_GRADIENT_Y,
    [STEPS] = RELIEF_LAYER_STEP,           [ROUGHNESSES] = RELIEF_LAYER_ROUGHNESS,
    [GROWTHS] = RELIEF_LAYER_GROWTH_HEIGHT};

/* A square of tiles, with a border as wide as the grader reaches. */
typedef struct work_area {
    int64_t at[2]; /* Its first tile. */
    int side;      /* Cells. */
    float *planes[PLANES];
    float *treads;
    uint32_t *grades;
} work_area;

static relief_status read_plane(const work_area *area, tile_source source, int plane, relief_error *error) {
    int layer = layer_of_plane[plane];
    for (int y = 0; y < area->side; y += TILE) {
        for (int x = 0; x < area->side; x += TILE) {
            const uint8_t *values;
            TRY(source.lend(source.context, area->at[0] + x / TILE, area->at[1] + y / TILE, layer, &values, error));
            for (int row = 0; row < TILE; row++) {
                float *to = area->planes[plane] + (y + row) * area->side + x;
                if (values)
                    memcpy(to, values + row * TILE * sizeof *to, TILE * sizeof *to);
                else
                    fill_unknown(layer, to, TILE);
            }
        }
    }
    return RELIEF_OK;
}

/* Undoes the export. Heights become positive, and what is unknown becomes 0. */
static void make_inputs(const work_area *area) {
    float *const *planes = area->planes;
    int cells = area->side * area->side;
    float lowest = INFINITY;
    for (int plane = 0; plane < HEIGHT_PLANES; plane++)
        for (int cell = 0; cell < cells; cell++)
            lowest = fminf(planes[plane][cell], lowest);
    for (int cell = 0; cell < cells; cell++) {
        for (int plane = 0; plane < PLANES; plane++) {
            float value = plane < HEIGHT_PLANES ? planes[plane][cell] - lowest + HOME_HEIGHT : planes[plane][cell];
            planes[plane][cell] = isfinite(value) ? value : 0;
        }
        planes[SURFACES][cell] = min_float(planes[SURFACES][cell], planes[TOPS][cell]);
        if (planes[TOPS][cell] == planes[SURFACES][cell]) planes[TOPS][cell] = 0;
        /* A cell with a height has exported that in place of its bound. */
        if (planes[TOPS][cell] + planes[SURFACES][cell] > 0)
            planes[BOUNDS][cell] = planes[GROUNDS][cell] > 0 ? 0 : INFINITY;
        if (planes[GROUNDS][cell] == 0 && planes[TOPS][cell] > 0) {
            planes[SURFACES][cell] = 0;
            planes[FLOORS][cell] += FLOOR_ERROR;
        }
    }
}

static terrain_grid grid_of(const map_model *model, const work_area *area) {
    return (terrain_grid){.stride = area->side,
                          .spacing = model->spacing,
                          .resolution = model->resolution,
                          .limits = model->limits,
                          .ground = area->planes[GROUNDS],
                          .top = area->planes[TOPS],
                          .growth = area->planes[GROWTHS],
                          .ceiling = area->planes[CEILINGS],
                          .floor = area->planes[FLOORS],
                          .bound = area->planes[BOUNDS],
                          .surface = area->planes[SURFACES],
                          .slope_x = area->planes[SLOPES_X],
                          .slope_y = area->planes[SLOPES_Y],
                          .tread_x = area->treads,
                          .tread_y = area->treads,
                          .step = area->planes[STEPS],
                          .roughness = area->planes[ROUGHNESSES],
                          .grade = area->grades};
}

/* Whether a cell lies between holes does not depend on the robot, so its old cost tells, unless that was lethal. The
 * grader judges it by the tread, which is not kept: a level one finds the most holes, and an endless one finds none. */
static uint32_t regrade_cell(const terrain_grid *grid, int cell, uint8_t old_cost) {
    grid->tread_x[cell] = old_cost < RELIEF_COST_LETHAL ? INFINITY : 0;
    terrain_grade(grid, cell);
    terrain_grade_stairs(grid, cell);
    if (grid->bound[cell] > 0) terrain_mark_drop(grid, cell);
    uint32_t grade = grid->grade[cell];
    return old_cost == RELIEF_COST_UNKNOWN && (uint8_t)grade != RELIEF_COST_LETHAL ? 0 : grade;
}

static void grade_square(const map_model *model, const work_area *area, tile_square square) {
    terrain_grid grid = grid_of(model, area);
    int border = model->spacing * TILE;
    for (int y = 0; y < square.side * TILE; y++) {
        for (int x = 0; x < square.side * TILE; x++) {
            int cell = (y + border) * area->side + x + border;
            int index = (tile_of(y) * square.side + tile_of(x)) * TILE_CELLS + place_in_tile(x, y);
            uint32_t grade = regrade_cell(&grid, cell, square.costs[index]);
            square.costs[index] = grade & GRADE_KNOWN ? (uint8_t)grade : UNKNOWN_BYTE;
            square.reasons[index] = grade & GRADE_KNOWN ? (uint8_t)(grade >> GRADE_REASON_SHIFT) : UNKNOWN_BYTE;
        }
    }
}

relief_status relief_regrade_tiles(const map_model *model, tile_source source, tile_square square,
                                   relief_error *error) {
    work_area area = {.at = {square.at[0] - model->spacing, square.at[1] - model->spacing},
                      .side = (square.side + 2 * model->spacing) * TILE};
    size_t cells = (size_t)area.side * area.side;
    float *memory = malloc((PLANES + 2) * cells * sizeof *memory);
    if (!memory) return OUT_OF_MEMORY(error);
    area.treads = memory + (PLANES + 1) * cells;
    area.grades = (uint32_t *)(memory + PLANES * cells);
    relief_status status = RELIEF_OK;
    for (int plane = 0; plane < PLANES && status == RELIEF_OK; plane++) {
        area.planes[plane] = memory + plane * cells;
        status = read_plane(&area, source, plane, error);
    }
    if (status == RELIEF_OK) {
        make_inputs(&area);
        grade_square(model, &area, square);
    }
    free(memory);
    return status;
}

/* Here `x` and `y` count from the window's corner. */
static relief_status lend_remembered(const void *context, int64_t x, int64_t y, int layer, const uint8_t **values,
                                     relief_error *error) {
    (void)error;
    const map_data *d = context;
    *values = NULL;
    if (!is_within(whole_window(d), (int)x, (int)y)) return RELIEF_OK;
    const patch *p = patch_in(d, &d->state.window, (int)x, (int)y);
    if (p->state >= REMEMBERED) *values = patch_values(p, layer);
    return RELIEF_OK;
}

/* Inherited marks are dropped, since they were verdicts for the other robot. */
relief_status relief_regrade_window(const map_data *d, relief_error *error) {
    for (int y = 0; y < d->model.side; y++) {
        for (int x = 0; x < d->model.side; x++) {
            grade_cell(d, x, y);
            grade_stairs(d, x, y);
            mark_drop(d, x, y);
        }
    }
    for (int y = 0; y < d->model.tiles; y++) {
        for (int x = 0; x < d->model.tiles; x++) {
            tile_at(d, x, y)->inherited = 0;
            patch *p = patch_in(d, &d->state.window, x, y);
            if (p->state < REMEMBERED) continue;
            memset(patch_values(p, SURVEYED_INHERITED), 0, TILE_CELLS);
            tile_square square = {{x, y}, 1, patch_values(p, RELIEF_LAYER_COST), patch_values(p, RELIEF_LAYER_REASON)};
            TRY(relief_regrade_tiles(&d->model, (tile_source){lend_remembered, d}, square, error));
        }
    }
    return RELIEF_OK;
}
