/* Builds the grid of obstacles, and answers clearance and line-of-sight queries with it. */
#include "fleet/obstacles.h"

#include <stdlib.h>

#include "fleet/outline.h"

/* These bound the grid's memory. The buckets are made larger until their number, and the number of entries in them,
 * are each within BASE_ALLOWANCE plus the allowance for each obstacle. */
enum { BASE_ALLOWANCE = 1 << 20, BUCKETS_PER_OBSTACLE = 4, ENTRIES_PER_OBSTACLE = 32 };

#define RANGE_GROWTH 1.5 /* the range grows by at least this factor, so that a growing margin causes few rebuilds */

/* The fraction by which a squared distance must be smaller to count as nearer. It only absorbs rounding. */
#define NEARER_TOLERANCE 1e-9

relief_status relief_obstacles_create(obstacle_grid *grid, const relief_fleet_disc *discs, size_t disc_count,
                                      const relief_grid *map, relief_error *error) {
    size_t outline_count = map ? relief_outline_trace(map, NULL) : 0;
    *grid = (obstacle_grid){.count = disc_count + outline_count, .disc_count = disc_count};
    if (grid->count > RELIEF_FLEET_MAX_OBSTACLES)
        return REFUSE(error, "the discs and the straight pieces of the map's outline number %zu, but the limit is %d",
                      grid->count, RELIEF_FLEET_MAX_OBSTACLES);
    grid->all = calloc(grid->count + 1, sizeof *grid->all);
    if (!grid->all) return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < disc_count; i++) {
        vec2 centre = {discs[i].x, discs[i].y};
        grid->all[i] = (capsule){{centre, centre}, discs[i].radius};
    }
    if (map) relief_outline_trace(map, grid->all + disc_count);
    return RELIEF_OK;
}

void relief_obstacles_free(obstacle_grid *grid) {
    free(grid->all);
    free(grid->starts);
    free(grid->members);
}

/* ---- Which buckets a capsule touches ---- */

/* An axis-aligned bounding box. */
typedef struct bounds {
    vec2 low, high;
} bounds;

/* A range of rows or columns that includes both ends. It is empty if `first` is greater than `last`. */
typedef struct span {
    int first, last;
} span;

static bounds bounds_of(segment line, double margin) {
    return (bounds){{min_double(line.from.x, line.to.x) - margin, min_double(line.from.y, line.to.y) - margin},
                    {max_double(line.from.x, line.to.x) + margin, max_double(line.from.y, line.to.y) + margin}};
}

static bounds bounds_of_all(const obstacle_grid *grid) {
    bounds all = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t i = 0; i < grid->count; i++) {
        bounds box = bounds_of(grid->all[i].axis, grid->all[i].radius + grid->range);
        all.low = (vec2){min_double(all.low.x, box.low.x), min_double(all.low.y, box.low.y)};
        all.high = (vec2){max_double(all.high.x, box.high.x), max_double(all.high.y, box.high.y)};
    }
    return all;
}

static span span_between(double low, double high, int count) {
    return (span){(int)clamp_double(low, 0, count), (int)max_double(min_double(floor(high), count - 1), -1)};
}

static vec2 point_in_buckets(const obstacle_grid *grid, vec2 point) {
    return scaled(minus(point, grid->origin), 1 / grid->bucket_size);
}

static segment segment_in_buckets(const obstacle_grid *grid, segment line) {
    return (segment){point_in_buckets(grid, line.from), point_in_buckets(grid, line.to)};
}

/* The rows that come within `margin` of a segment. Both are in units of buckets. */
static span rows_near(const obstacle_grid *grid, segment line, double margin) {
    bounds box = bounds_of(line, margin);
    return span_between(box.low.y, box.high.y, grid->rows);
}

/* The columns of one row that come within `margin` of a segment. Both are in units of buckets. */
static span columns_near(const obstacle_grid *grid, segment line, double margin, int row) {
    vec2 direction = minus(line.to, line.from);
    double enters = 0;
    double leaves = 1;
    if (direction.y != 0) {
        enters = clamp_double((row - margin - line.from.y) / direction.y, 0, 1);
        leaves = clamp_double((row + 1 + margin - line.from.y) / direction.y, 0, 1);
    }
    segment in_row = {plus_scaled(line.from, direction, enters), plus_scaled(line.from, direction, leaves)};
    bounds box = bounds_of(in_row, margin);
    return span_between(box.low.x, box.high.x, grid->columns);
}

/* ---- Building the buckets, with a counting sort ---- */

typedef enum sort_pass { COUNT_TOTAL, COUNT_PER_BUCKET, FILL_BUCKETS } sort_pass;

/* Visits every bucket of every obstacle, and returns the number of entries. It stops early once that exceeds `limit`.
 */
static size_t run_pass(obstacle_grid *grid, sort_pass pass, size_t limit) {
    size_t entries = 0;
    for (size_t i = grid->count; i-- > 0 && entries <= limit;) {
        segment axis = segment_in_buckets(grid, grid->all[i].axis);
        double margin = (grid->all[i].radius + grid->range) / grid->bucket_size;
        span rows = rows_near(grid, axis, margin);
        for (int row = rows.first; row <= rows.last; row++) {
            span columns = columns_near(grid, axis, margin, row);
            for (int column = columns.first; column <= columns.last; column++) {
                int bucket = row * grid->columns + column;
                if (pass == COUNT_PER_BUCKET) grid->starts[bucket]++;
                if (pass == FILL_BUCKETS) grid->members[--grid->starts[bucket]] = (uint32_t)i;
                entries++;
            }
        }
    }
    return entries;
}

/* Sets the grid's origin and dimensions, and returns the number of entries that it will hold. */
static size_t choose_bucket_size(obstacle_grid *grid) {
    bounds box = bounds_of_all(grid);
    size_t max_buckets = BASE_ALLOWANCE + BUCKETS_PER_OBSTACLE * grid->count;
    size_t max_entries = BASE_ALLOWANCE + ENTRIES_PER_OBSTACLE * grid->count;
    grid->origin = box.low;
    for (grid->bucket_size = 2 * grid->range;; grid->bucket_size *= 2) {
        vec2 size = plus(point_in_buckets(grid, box.high), (vec2){1, 1});
        if (size.x * size.y > (double)max_buckets) continue;
        grid->columns = (int)size.x;
        grid->rows = (int)size.y;
        size_t entries = run_pass(grid, COUNT_TOTAL, max_entries);
        if (entries <= max_entries) return entries;
    }
}

/* The new buckets are built in a copy, so the grid is unchanged if memory runs out. */
relief_status relief_obstacles_ensure_range(obstacle_grid *grid, double range, relief_error *error) {
    if (range <= grid->range) return RELIEF_OK;
    obstacle_grid rebuilt = *grid;
    rebuilt.range = max_double(range, RANGE_GROWTH * grid->range);
    if (grid->count) {
        size_t entries = choose_bucket_size(&rebuilt);
        size_t buckets = (size_t)rebuilt.columns * rebuilt.rows;
        rebuilt.starts = calloc(buckets + 1, sizeof *rebuilt.starts);
        rebuilt.members = calloc(entries + 1, sizeof *rebuilt.members);
        if (!rebuilt.starts || !rebuilt.members) {
            free(rebuilt.starts);
            free(rebuilt.members);
            return OUT_OF_MEMORY(error);
        }
        run_pass(&rebuilt, COUNT_PER_BUCKET, entries);
        for (size_t i = 0; i < buckets; i++)
            rebuilt.starts[i + 1] += rebuilt.starts[i];
        run_pass(&rebuilt, FILL_BUCKETS, entries);
        free(grid->starts);
        free(grid->members);
    }
    *grid = rebuilt;
    return RELIEF_OK;
}

/* ---- Queries ---- */

double relief_obstacles_clearance(const obstacle_grid *grid, vec2 point, size_t *nearest) {
    double clearance = grid->range;
    for (obstacle_list near = obstacles_near(grid, point); near.next != near.end; near.next++) {
        const capsule *obstacle = &grid->all[*near.next];
        double distance = norm(point_to_segment(point, obstacle->axis)) - obstacle->radius;
        if (distance >= clearance) continue;
        clearance = distance;
        if (nearest) *nearest = *near.next;
    }
    return clearance;
}

/* True if all of `line` lies further than `distance` to one side of the path. This is quicker than a full distance. */
static bool is_far_to_one_side(segment line, segment path, double distance) {
    vec2 ahead = minus(path.to, path.from);
    double from_side = cross(ahead, minus(line.from, path.from));
    double to_side = cross(ahead, minus(line.to, path.from));
    return from_side * to_side > 0 &&
           min_double(from_side * from_side, to_side * to_side) > distance * distance * norm2(ahead);
}

/* A factor on a squared distance. With it, rounding cannot make the quick test of a disc differ from the full one. */
#define SIDE_MARGIN 1.001

static bool blocks_path(const capsule *obstacle, bool is_disc, segment path, double radius) {
    double needed = radius + obstacle->radius;
    if (is_disc) {
        double side = cross(minus(path.to, path.from), minus(obstacle->axis.from, path.from));
        if (side * side > SIDE_MARGIN * needed * needed * norm2(minus(path.to, path.from))) return false;
    }
    if (!is_disc && is_far_to_one_side(obstacle->axis, path, needed)) return false;
    double closest2 =
        norm2(is_disc ? point_to_segment(obstacle->axis.from, path) : segment_to_segment(path, obstacle->axis));
    if (closest2 >= needed * needed) return false;
    vec2 at_ends = shorter(point_to_segment(path.from, obstacle->axis), point_to_segment(path.to, obstacle->axis));
    return closest2 <= (1 - NEARER_TOLERANCE) * norm2(at_ends);
}

bool relief_obstacles_path_is_clear(const obstacle_grid *grid, segment path, double radius) {
    if (!grid->count) return true;
    segment line = segment_in_buckets(grid, path);
    span rows = rows_near(grid, line, 0);
    for (int row = rows.first; row <= rows.last; row++) {
        span columns = columns_near(grid, line, 0, row);
        const uint32_t *starts = &grid->starts[row * grid->columns];
        for (uint32_t k = starts[columns.first]; k < starts[columns.last + 1]; k++) {
            uint32_t index = grid->members[k];
            if (blocks_path(&grid->all[index], index < grid->disc_count, path, radius)) return false;
        }
    }
    return true;
}
