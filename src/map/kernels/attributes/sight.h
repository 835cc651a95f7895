/* Whether a camera can see a place: the ray between them is followed through the window's heights. */
#ifndef RELIEF_KERNELS_ATTRIBUTES_SIGHT_H
#define RELIEF_KERNELS_ATTRIBUTES_SIGHT_H

#include "map/kernels/attributes/window.h"
#include "map/kernels/occupancy/voxels.h"

/* Metres that a ray may run under the ground's surface. Without it, noise would hide ground seen at a low angle. */
#define GROUND_TOLERANCE 0.02f

/* Metres by which a thing may reach beyond its highest and lowest returns. */
#define THING_MARGIN 0.05f

/* The raw height under which the cell blocks a ray. */
KERNEL float opaque_height(cell_heights cell) {
    return max_float(cell.cover - GROUND_TOLERANCE, cell.top + THING_MARGIN);
}

/* A lidar's beams leave gaps in what hangs, so all from its underside up to its highest voxel counts as opaque. */
KERNEL bool blocks_ray(const map_data *d, int x, int y, float z) {
    if (z < opaque_height(heights_at(d, x, y))) return true;
    float ceiling = layer_of(d, CEILING)[cell_index(d, x, y)];
    if (ceiling == 0 || z < ceiling - THING_MARGIN) return false;
    const voxel_column *column = column_at(d, x, y);
    for (uint32_t left = column->solid; left; left &= left - 1)
        if (z < voxel_top(d, column, lowest_bit(left)) + THING_MARGIN) return true;
    return false;
}

/* A ray from the centre of a cell. It is followed one cell at a time along the axis that it runs most along. */
typedef struct camera_ray {
    bool runs_along_y;
    int start, direction; /* The cell along that axis, and 1 or -1. */
    int steps;            /* To the last cell before the camera's. */
    float across, drift;  /* Cells along the other axis at the start, and in each step. */
    int last_across;      /* The window's last cell. */
    float z, rise;        /* The raw height at the start, and the metres gained in each step. */
} camera_ray;

KERNEL camera_ray line_to_camera(const attribute_job *job, int x, int y, float z) {
    const float *camera = job->scratch.camera->origin;
    float dx = camera[0] - ((float)x + 0.5f);
    float dy = camera[1] - ((float)y + 0.5f);
    camera_ray line;
    line.runs_along_y = fabsf(dy) > fabsf(dx);
    float run = line.runs_along_y ? dy : dx;
    float per_step = 1 / max_float(fabsf(run), 1);
    line.start = line.runs_along_y ? y : x;
    line.direction = run > 0 ? 1 : -1;
    line.last_across = job->map->model.side - 1;
    line.steps = min_int((int)(fabsf(run) - 0.5f), run > 0 ? line.last_across - line.start : line.start);
    line.across = (float)(line.runs_along_y ? x : y) + 0.5f;
    line.drift = (line.runs_along_y ? dx : dy) * per_step;
    line.z = z;
    line.rise = (camera[2] - z) * per_step;
    return line;
}

/* The cell along the other axis in which the ray begins a step. */
KERNEL int across_at(const camera_ray *line, int step) {
    return clamp_int((int)(line->across + ((float)step - 0.5f) * line->drift), 0, line->last_across);
}

KERNEL float height_at_step(const camera_ray *line, int step) { return line->z + (float)step * line->rise; }

/* Whether the steps from `first` to `last`, which lie in one row of tiles, pass clear of all in those tiles. */
KERNEL bool clears_tiles(const attribute_job *job, const camera_ray *line, int first, int last) {
    int tiles = job->map->model.tiles;
    int along = tile_of(line->start + first * line->direction) * (line->runs_along_y ? tiles : 1);
    int stride = line->runs_along_y ? 1 : tiles;
    const clear_span *one = job->scratch.spans + along + stride * tile_of(across_at(line, first));
    const clear_span *other = job->scratch.spans + along + stride * tile_of(across_at(line, last + 1));
    float from = height_at_step(line, first);
    float to = height_at_step(line, last);
    return min_float(from, to) >= max_float(one->low, other->low) &&
           max_float(from, to) < min_float(one->high, other->high);
}

/* Both cells that a step crosses are tried, so that no ray slips through a wall that runs aslant the grid. */
KERNEL bool clears_cells(const map_data *d, const camera_ray *line, int first, int last) {
    int entered = across_at(line, first);
    for (int step = first; step <= last; step++) {
        int along = line->start + step * line->direction;
        int left = across_at(line, step + 1);
        float z = height_at_step(line, step);
        if (blocks_ray(d, line->runs_along_y ? entered : along, line->runs_along_y ? along : entered, z)) return false;
        if (left != entered && blocks_ray(d, line->runs_along_y ? left : along, line->runs_along_y ? along : left, z))
            return false;
        entered = left;
    }
    return true;
}

/* `z` is a raw height over the centre of cell (x, y). */
KERNEL bool is_in_sight(const attribute_job *job, int x, int y, float z) {
    camera_ray line = line_to_camera(job, x, y, z);
    for (int first = 1; first <= line.steps;) {
        int place = (line.start + first * line.direction) & (TILE - 1);
        int last = min_int(first + (line.direction > 0 ? TILE - 1 - place : place), line.steps);
        if (!clears_tiles(job, &line, first, last) && !clears_cells(job->map, &line, first, last)) return false;
        first = last + 1;
    }
    return true;
}

/* `seen` is in the camera's frame. A box that holds the camera hides nothing, since the camera looks out of it. */
KERNEL bool is_behind_body(const relief_robot *robot, const sensor_model *camera, const float seen[3]) {
    if (!robot->body_count) return false;
    float from[3];
    float run[3];
    store_floats(camera->position, from);
    store_floats(rotated(camera->facing, vector_of(seen[0], seen[1], seen[2])), run);
    for (int box = 0; box < robot->body_count; box++) {
        float enters = 0;
        float leaves = 1;
        UNROLLED for (int k = 0; k < 3; k++) {
            float per_metre = 1 / (fabsf(run[k]) > FLT_EPSILON ? run[k] : FLT_EPSILON);
            float at_min = (robot->body[box].min[k] - from[k]) * per_metre;
            float at_max = (robot->body[box].max[k] - from[k]) * per_metre;
            enters = max_float(enters, min_float(at_min, at_max));
            leaves = min_float(leaves, max_float(at_min, at_max));
        }
        if (enters > 0 && enters < leaves) return true;
    }
    return false;
}

#endif
