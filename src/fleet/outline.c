/* A cost grid as obstacles: the exact border of its blocked cells, in straight pieces. */
#include "fleet/obstacles.h"

/* Inflation hides unknown cells under the inscribed cost, so that counts as lethal. */
static bool is_blocked(const relief_grid *map, int column, int row) {
    if (column < 0 || row < 0 || column >= map->width || row >= map->height) return true;
    return ((const uint8_t *)map->values)[(size_t)row * map->width + column] > RELIEF_COST_MAX_GRADED;
}

bool relief_fleet_outline_encloses(const relief_grid *map, vec point) {
    vec place = times(minus(point, vec_of(map->origin)), 1 / map->resolution);
    if (!(place.x >= 0 && place.y >= 0 && place.x < map->width && place.y < map->height)) return true;
    return is_blocked(map, (int)place.x, (int)place.y);
}

/* Whether the border runs from a cell's lowest corner, one cell along (dx, dy). */
static bool has_border(const relief_grid *map, int column, int row, int dx, int dy) {
    return is_blocked(map, column, row) != is_blocked(map, column - dy, row - dx);
}

static vec corner_of(const relief_grid *map, int column, int row) {
    return along(vec_of(map->origin), (vec){column, row}, map->resolution);
}

size_t relief_fleet_outline_trace(const relief_grid *map, obstacle *pieces) {
    size_t count = 0;
    for (int row = 0; row <= map->height; row++)
        for (int column = 0; column <= map->width; column++)
            for (int dx = 1, dy = 0; dx >= 0; dx--, dy++) {
                if (!has_border(map, column, row, dx, dy) || has_border(map, column - dx, row - dy, dx, dy)) continue;
                int x = column, y = row;
                while (has_border(map, x, y, dx, dy))
                    x += dx, y += dy;
                if (pieces) pieces[count] = (obstacle){{corner_of(map, column, row), corner_of(map, x, y)}, 0};
                count++;
            }
    return count;
}
