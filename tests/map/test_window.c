/* The window's layers, as they slide through their memory. */
#include "support.h"

#include "base/random.h"
#include "map/window.h"

enum { LEAPS = 300 };

/* A value that no other layer or place nearby has. */
static float mark_of(const map_data *d, int layer, int x, int y) {
    int64_t column = d->state.window.at[0] * TILE + x;
    int64_t row = d->state.window.at[1] * TILE + y;
    return (float)(1 + (layer << 16 | (row & 255) << 8 | (column & 255)));
}

/* Cells that were in the window before must hold their marks, and new ones 0. Afterwards all hold their marks. */
static void check_and_mark_cells(const map_data *d, bool is_first) {
    const window *before = &d->frame.window_before;
    int side = d->model.side;
    int moved_x = (int)(d->state.window.at[0] - before->at[0]) * TILE;
    int moved_y = (int)(d->state.window.at[1] - before->at[1]) * TILE;
    int wrong = 0;
    for (int layer = 0; layer < CELL_LAYER_COUNT; layer++) {
        for (int cell = 0; cell < side * side; cell++) {
            int x = cell % side;
            int y = cell / side;
            bool leaves = min_int(x - moved_x, y - moved_y) < 0 || max_int(x - moved_x, y - moved_y) >= side;
            if (leaves) layer_in(d, before, layer)[cell_index(d, x, y)] = 0; /* As release_tile does. */
        }
    }
    for (int layer = 0; layer < CELL_LAYER_COUNT; layer++) {
        for (int cell = 0; cell < side * side; cell++) {
            int x = cell % side;
            int y = cell / side;
            bool is_new =
                is_first || min_int(x + moved_x, y + moved_y) < 0 || max_int(x + moved_x, y + moved_y) >= side;
            float *value = layer_of(d, layer) + cell_index(d, x, y);
            wrong += *value != (is_new ? 0 : mark_of(d, layer, x, y));
            *value = mark_of(d, layer, x, y);
        }
    }
    assert_int_equal(wrong, 0);
}

TEST(cells_keep_their_places_through_leaps_of_any_length) {
    relief_map_config config = relief_map_default_config();
    config.map.size = 4;
    relief_map *map;
    assert_ok(relief_map_create(&config, &map, &error));
    double position[3] = {0};
    for (uint32_t leap = 0; leap < LEAPS; leap++) {
        for (int axis = 0; axis < 2; axis++)
            position[axis] += 2.2 * config.map.size * (random_uniform(random_key(1, axis), leap) - 0.5);
        relief_window_follow(map, position);
        check_and_mark_cells(&map->data, leap == 0);
        map->frames++;
    }
    relief_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cells_keep_their_places_through_leaps_of_any_length)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
