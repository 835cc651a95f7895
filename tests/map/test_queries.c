/* Checks the queries of a map against brute force. */
#include "support.h"

enum { SIDE = 40 };

/* Whether the footprint touches the square cell around (x, y), by the separating axis theorem. */
static bool touches(relief_placement at, double length, double width, double x, double y, double half_cell) {
    double c = cos(at.yaw);
    double s = sin(at.yaw);
    double dx = x - at.x;
    double dy = y - at.y;
    double projected_half_cell = half_cell * (fabs(c) + fabs(s));
    return fabs(c * dx + s * dy) <= length / 2 + projected_half_cell &&
           fabs(c * dy - s * dx) <= width / 2 + projected_half_cell &&
           fabs(dx) <= half_cell + fabs(c) * length / 2 + fabs(s) * width / 2 &&
           fabs(dy) <= half_cell + fabs(s) * length / 2 + fabs(c) * width / 2;
}

static int worst_by_brute_force(const relief_grid *grid, double length, double width, relief_placement at) {
    int worst = 0;
    for (int row = -20; row < SIDE + 20; row++)
        for (int column = -20; column < SIDE + 20; column++) {
            if (!touches(at, length, width, grid->origin[0] + 0.1 * column + 0.05, grid->origin[1] + 0.1 * row + 0.05,
                         0.05))
                continue;
            bool inside = row >= 0 && row < SIDE && column >= 0 && column < SIDE;
            int cost = inside ? ((const uint8_t *)grid->values)[row * SIDE + column] : RELIEF_COST_UNKNOWN;
            if (cost == RELIEF_COST_LETHAL) return cost;
            worst = max_int(worst, cost);
        }
    return worst;
}

static relief_placement random_placement(unsigned *seed, const relief_grid *grid) {
    return (relief_placement){grid->origin[0] + random_between(seed, -0.2, 4.2),
                              grid->origin[1] + random_between(seed, -0.2, 4.2), random_between(seed, -4, 4)};
}

TEST(a_footprint_costs_its_worst_cell) {
    uint8_t costs[SIDE * SIDE];
    unsigned seed = 1;
    relief_grid grid = {costs, SIDE, SIDE, 0.1, {500000, -2}};
    for (int round = 0; round < 2000; round++) {
        for (int i = 0; i < SIDE * SIDE && round % 100 == 0; i++)
            costs[i] = (uint8_t)rand_r(&seed);
        relief_placement at = random_placement(&seed, &grid);
        if (round % 7 == 0) at.yaw = 0;
        double length = random_between(&seed, 0, 1.5);
        double width = random_between(&seed, 0, 1);
        assert_int_equal(relief_footprint_cost(&grid, length, width, at),
                         worst_by_brute_force(&grid, length, width, at));
    }
    assert_int_equal(relief_footprint_cost(&grid, 1, 1, (relief_placement){NAN, 0, 0}), RELIEF_COST_UNKNOWN);
    assert_int_equal(relief_footprint_cost(&grid, 1, 1, (relief_placement){1e300, 1e300, 0}), RELIEF_COST_UNKNOWN);
}

TEST(a_path_misses_nothing_between_its_placements_and_adds_little) {
    unsigned seed = 2;
    int hits = 0;
    for (int round = 0; round < 400; round++) {
        uint8_t costs[SIDE * SIDE] = {[20 * SIDE + 20] = RELIEF_COST_LETHAL};
        relief_grid grid = {costs, SIDE, SIDE, 0.1, {0, 0}};
        relief_placement path[] = {random_placement(&seed, &grid), random_placement(&seed, &grid)};
        bool touched = false, close = false;
        for (int step = 0; step <= 500; step++) {
            double s = step / 500.0;
            relief_placement at = {path[0].x + s * (path[1].x - path[0].x), path[0].y + s * (path[1].y - path[0].y),
                                   path[0].yaw + s * remainder(path[1].yaw - path[0].yaw, 2 * PI)};
            touched |= touches(at, 0.9, 0.3, 2.05, 2.05, 0.05);
            close |= touches(at, 0.9, 0.3, 2.05, 2.05, 0.1);
        }
        bool lethal = relief_path_cost(&grid, 0.9, 0.3, path, 2) == RELIEF_COST_LETHAL;
        assert_true(touched ? lethal : close || !lethal);
        hits += touched;
    }
    assert_in_range(hits, 40, 360);
}

TEST(inflation_follows_the_exact_distance) {
    sim_drive drive = sim_demo_drive();
    sim_add_lidar(&drive, 20000);
    drive.seconds = 3;
    drive.rig.config.inflation.inscribed = 0.55f;
    drive.rig.config.inflation.radius = 1.5f;
    trip *run = whole_trip(drive);
    const uint8_t *cost = relief_map_layer(run->map, RELIEF_LAYER_COST).values;
    const uint8_t *inflated = relief_map_layer(run->map, RELIEF_LAYER_INFLATED_COST).values;
    int lethal[4000];
    int count = 0;
    for (int i = 0; i < 200 * 200 && count < LENGTH(lethal); i++)
        if (cost[i] == RELIEF_COST_LETHAL) lethal[count++] = i;
    assert_in_range(count, 100, LENGTH(lethal) - 1);
    for (int i = 0; i < 200 * 200; i++) {
        int nearest_squared = INT32_MAX;
        for (int k = 0; k < count; k++) {
            int dx = lethal[k] % 200 - i % 200;
            int dy = lethal[k] / 200 - i / 200;
            nearest_squared = min_int(nearest_squared, dx * dx + dy * dy);
        }
        double metres = 0.1 * sqrt(nearest_squared);
        double added = 252 * pow(fmax(1.5 - metres, 0) / 0.95, 2);
        if (metres <= 0.55)
            assert_int_equal(inflated[i], metres == 0 ? RELIEF_COST_LETHAL : RELIEF_COST_INSCRIBED);
        else
            assert_near(inflated[i], fmax(cost[i], added), 1);
    }
}

TEST(height_and_normal_are_given_between_cell_centres) {
    sim_drive drive = drive_with(BOTH);
    drive.world.grade[0] = 0.25;
    drive.world.grade[1] = 0.1;
    trip *run = whole_trip(drive);
    relief_surface surface;
    unsigned seed = 3;
    for (int round = 0; round < 100; round++) {
        double x = random_between(&seed, 4, 7);
        double y = random_between(&seed, -1, 1);
        assert_true(relief_map_surface_at(run->map, x, y, &surface));
        assert_near(surface.height, 0.25 * x + 0.1 * y, 0.004);
        assert_near(surface.normal[0] / surface.normal[2], -0.25, 0.01);
    }
    assert_false(relief_map_surface_at(run->map, 50, 0, &surface) || relief_map_surface_at(run->map, NAN, 0, &surface));
}

TEST(a_layer_is_the_same_however_often_it_is_read) {
    sim_drive drive = sim_demo_drive();
    sim_add_camera(&drive, 448, 200, 0);
    drive.seconds = 2.75;
    static uint8_t read_once[RELIEF_LAYER_COUNT][sizeof(float[200][200])];
    trip *run = whole_trip(drive);
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++)
        memcpy(read_once[layer], relief_map_layer(run->map, layer).values,
               relief_layer_describe(layer).value_bytes * 200 * 200);
    for (run = start_trip(drive); render_frame(run);) {
        map_frame(run);
        for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++)
            relief_map_layer(run->map, layer);
    }
    for (int layer = 0; layer < RELIEF_LAYER_COUNT; layer++)
        assert_memory_equal(read_once[layer], relief_map_layer(run->map, layer).values,
                            relief_layer_describe(layer).value_bytes * 200 * 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_footprint_costs_its_worst_cell),
        cmocka_unit_test(a_path_misses_nothing_between_its_placements_and_adds_little),
        cmocka_unit_test(inflation_follows_the_exact_distance),
        cmocka_unit_test(height_and_normal_are_given_between_cell_centres),
        cmocka_unit_test(a_layer_is_the_same_however_often_it_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
