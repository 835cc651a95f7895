/* Traces the border of a cost grid's blocked cells. */
#include "fleet/outline.h"

/* Inflation can hide unknown cells under the inscribed cost, so that cost blocks too. */
static bool is_blocked(const relief_grid *map, int column, int row) {
    if (column < 0 || row < 0 || column >= map->width || row >= map->height) return true;
    return ((const uint8_t *)map->values)[(size_t)row * map->width + column] > RELIEF_COST_MAX_GRADED;
}

bool relief_outline_is_blocked_at(const relief_grid *map, vec2 point) {
    vec2 cell = scaled(minus(point, vec2_from(map->origin)), 1 / map->resolution);
    if (!(cell.x >= 0 && cell.y >= 0 && cell.x < map->width && cell.y < map->height)) return true;
    return is_blocked(map, (int)cell.x, (int)cell.y);
}

/* True if the border runs from the cell's lower left corner for one cell along (dx, dy), which is (1, 0) or (0, 1). */
static bool has_border(const relief_grid *map, int column, int row, int dx, int dy) {
    return is_blocked(map, column, row) != is_blocked(map, column - dy, row - dx);
}

static vec2 corner_of(const relief_grid *map, int column, int row) {
    return plus_scaled(vec2_from(map->origin), (vec2){column, row}, map->resolution);
}

/* Follows the border from a corner for as long as it is straight. */
static segment follow_border(const relief_grid *map, int column, int row, int dx, int dy) {
    vec2 start = corner_of(map, column, row);
    while (has_border(map, column, row, dx, dy)) {
        column += dx;
        row += dy;
    }
    return (segment){start, corner_of(map, column, row)};
}

size_t relief_outline_trace(const relief_grid *map, capsule *segments) {
    size_t count = 0;
    for (int row = 0; row <= map->height; row++)
        for (int column = 0; column <= map->width; column++)
            for (int dy = 0; dy <= 1; dy++) {
                int dx = 1 - dy;
                bool starts_here =
                    has_border(map, column, row, dx, dy) && !has_border(map, column - dx, row - dy, dx, dy);
                if (!starts_here) continue;
                if (segments) segments[count] = (capsule){follow_border(map, column, row, dx, dy), 0};
                count++;
            }
    return count;
}
