#include "cloud/chunk_layers.h"

#include "cloud/ground_filter.h"
#include "map/kernels/occupancy/surfaces.h"

#define STEPS_PER_METRE 65536.0f /* Heights are summed as whole numbers of these steps. */

/* `z` is the point's raw height, and lies above the cell's floor. */
typedef void point_pass(workspace *w, const chunk_point *p, int cell, float z);

PORTABLE void pass_points(workspace *w, size_t count, point_pass *pass, bool counts_drops) {
    for (const chunk_point *p = w->points; p < w->points + count; p++) {
        int cell = cell_index(&w->data, p->column, p->row);
        float z = (float)(p->z - w->datum);
        if (z >= max_float(w->cells[cell].floor, 1) && z < CLOUD_MAX_RAW_HEIGHT)
            pass(w, p, cell, z);
        else if (counts_drops && is_in_core(p->column, p->row, 0))
            w->dropped[z < CLOUD_MAX_RAW_HEIGHT ? RELIEF_DROP_UNDERGROUND : RELIEF_DROP_TOO_HIGH]++;
    }
}

/* One pass must count the points that are left out. */
PORTABLE relief_status over_points(workspace *w, const chunk *c, point_pass *pass, bool counts_drops,
                                   relief_error *error) {
    point_run run = c->last_run;
    while (run.count) {
        for (size_t done = 0; done < run.count; done += READ_POINTS) {
            size_t count = (size_t)min_int((int)(run.count - done), READ_POINTS);
            TRY(relief_scratch_read(w->file, run.offset + done * sizeof(chunk_point), w->points,
                                    count * sizeof(chunk_point), error));
            pass_points(w, count, pass, counts_drops);
        }
        TRY(relief_scratch_read(w->file, run.offset - sizeof run, &run, sizeof run, error));
    }
    return RELIEF_OK;
}

/* ---- The ground ---- */

PORTABLE bool may_be_ground(const chunk_cell *c, const chunk_point *p) {
    return p->kind == (c->is_classified ? RELIEF_POINT_GROUND : RELIEF_POINT_UNSORTED);
}

PORTABLE void find_lowest(workspace *w, const chunk_point *p, int cell, float z) {
    chunk_cell *c = &w->cells[cell];
    if (p->kind == RELIEF_POINT_GROUND && !c->is_classified) {
        c->is_classified = true;
        c->lowest = 0;
    }
    if (may_be_ground(c, p) && (c->lowest == 0 || z < c->lowest)) c->lowest = z;
    w->has_points[tile_of(p->row)][tile_of(p->column)] = true;
}

/* A pit that holds no other point may be real. Its upper bound keeps it from being filled, and shows it as a drop. */
static relief_status leave_out_pits(workspace *w, const chunk *c, relief_error *error) {
    const map_data *d = &w->data;
    if (!relief_find_pits(w, c->box)) return RELIEF_OK;
    FOR_CELLS_IN(c->box, d, cell) {
        chunk_cell *pit = &w->cells[cell];
        if (pit->floor <= 0) continue;
        layer_of(d, BOUND)[cell] = pit->lowest;
        pit->lowest = 0;
    }
    return over_points(w, c, find_lowest, false, error);
}

/* The point's height over the plane that touches the ground at the cell's centre. */
PORTABLE float height_over_ground(const workspace *w, const chunk_point *p, int cell, float z) {
    const map_data *d = &w->data;
    return height_over(tangent_plane_at(d, cell, layer_of(d, GROUND)[cell]), &(sample){.z = z, .x = p->x, .y = p->y});
}

PORTABLE void find_least_height(workspace *w, const chunk_point *p, int cell, float z) {
    chunk_cell *c = &w->cells[cell];
    if (may_be_ground(c, p)) c->least_height = min_float(height_over_ground(w, p, cell, z), c->least_height);
}

PORTABLE void sum_ground(workspace *w, const chunk_point *p, int cell, float z) {
    chunk_cell *c = &w->cells[cell];
    float height = height_over_ground(w, p, cell, z) - c->least_height;
    if (may_be_ground(c, p) && height < CLOUD_GROUND_BAND) {
        c->height_sum += (int)(height * STEPS_PER_METRE);
        c->height_count++;
    }
}

/* The ground becomes the mean of the points near the lowest, measured along the slope that is known so far. */
static relief_status refine_ground(workspace *w, const chunk *c, relief_error *error) {
    const map_data *d = &w->data;
    FOR_CELLS_IN(c->box, d, cell) {
        w->cells[cell].least_height = INFINITY;
        w->cells[cell].height_sum = 0;
        w->cells[cell].height_count = 0;
    }
    TRY(over_points(w, c, find_least_height, false, error));
    TRY(over_points(w, c, sum_ground, false, error));
    float *ground = layer_of(d, GROUND);
    FOR_CELLS_IN(c->box, d, cell) {
        if (ground[cell] == 0) continue;
        const chunk_cell *sums = &w->cells[cell];
        float mean = (float)sums->height_sum / ((float)sums->height_count * STEPS_PER_METRE);
        ground[cell] = max_float(ground[cell] + (sums->least_height + mean), 1);
        w->weight[cell] = POINT_WEIGHT * min_float((float)sums->height_count, CLOUD_MAX_INDEPENDENT_POINTS);
        layer_of(d, BOUND)[cell] = 0;
    }
    return relief_workspace_grade(w, c, error);
}

static relief_status find_ground(workspace *w, const chunk *c, relief_error *error) {
    const map_data *d = &w->data;
    TRY(over_points(w, c, find_lowest, false, error));
    TRY(leave_out_pits(w, c, error));
    relief_choose_ground(w, c->box);
    TRY(relief_workspace_grade(w, c, error));

    /* The lowest points lie anywhere in their cells, which makes false steps. So the first refinement follows the
     * fitted plane, which is wider than the tread. */
    FOR_CELLS_IN(c->box, d, cell) {
        layer_of(d, TREAD_X)[cell] = layer_of(d, SLOPE_X)[cell];
        layer_of(d, TREAD_Y)[cell] = layer_of(d, SLOPE_Y)[cell];
    }
    TRY(refine_ground(w, c, error));
    return refine_ground(w, c, error);
}

/* ---- What stands or hangs over it ---- */

PORTABLE bool is_from_thing(const chunk_point *p, float height) {
    return height >= MIN_OBSTACLE_HEIGHT && p->kind != RELIEF_POINT_GROUND;
}

/* All that is too high counts as the top of the column. */
PORTABLE void mark_voxel(workspace *w, const chunk_point *p, int cell, float z) {
    float height = height_over_ground(w, p, cell, z);
    if (layer_of(&w->data, GROUND)[cell] == 0 || !is_from_thing(p, height)) return;
    fill_column(&w->data, &w->columns[cell], HOME_HEIGHT, HOME_HEIGHT + height, HOME_HEIGHT + height);
    w->cells[cell].has_things = true;
}

/* The mapper's rule says where what stands ends and what hangs begins. The heights then come from the points. */
PORTABLE bool stands(const workspace *w, int cell, float height) {
    const map_data *d = &w->data;
    column_surfaces found = surfaces_of(d, &w->columns[cell], HOME_HEIGHT, HOME_HEIGHT);
    return found.ceiling == 0 || HOME_HEIGHT + height < 0.5f * (found.top + found.ceiling);
}

PORTABLE void place_thing(workspace *w, const chunk_point *p, int cell, float z) {
    const map_data *d = &w->data;
    float ground = layer_of(d, GROUND)[cell];
    float *top = layer_of(d, TOP) + cell;
    float *ceiling = layer_of(d, CEILING) + cell;
    /* Where no ground was seen, nothing shows that there is room under the point. */
    if (ground == 0) {
        *top = max_float(z, *top);
        return;
    }
    float height = height_over_ground(w, p, cell, z);
    if (!is_from_thing(p, height)) return;
    if (stands(w, cell, height))
        *top = max_float(ground + height, *top);
    else
        *ceiling = min_float(ground + height, *ceiling > 0 ? *ceiling : INFINITY);
}

relief_status relief_grid_chunk(workspace *w, const chunk *c, const int64_t at[2], relief_error *error) {
    for (int axis = 0; axis < 2; axis++)
        w->data.state.window.at[axis] = (at[axis] * CHUNK_CORE - APRON) / TILE;
    double mean_height = (double)c->total_height / (double)c->points;
    w->datum = floor(fmax(c->lowest, mean_height - CLOUD_MAX_DATUM_DEPTH)) - HOME_HEIGHT;

    TRY(find_ground(w, c, error));
    TRY(over_points(w, c, mark_voxel, true, error));
    TRY(over_points(w, c, place_thing, false, error));
    TRY(relief_workspace_grade(w, c, error));
    return relief_workspace_finish(w, c, error);
}
