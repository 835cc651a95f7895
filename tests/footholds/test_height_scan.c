/* The height scan, against the formulas of Isaac Lab and legged_gym. */
#include <relief/height_scan.h>

#include "support.h"

enum { SIDE = 40, POINTS = 187 };

static float heights[SIDE * SIDE];
static const relief_grid grid = {heights, SIDE, SIDE, 0.1, {-500002, 5399998}};
static const double middle[2] = {-500000, 5400000};

static relief_pose random_base(unsigned *seed) {
    relief_pose base = {.position = {middle[0] + random_between(seed, -1.5, 1.5),
                                     middle[1] + random_between(seed, -1.5, 1.5), random_between(seed, 0, 1)}};
    rotation tilt = rotation_exp(vector_of(random_between(seed, -0.6, 0.6), random_between(seed, -0.6, 0.6), 0));
    rotation turn = rotation_exp(vector_of(0, 0, random_between(seed, -PI, PI)));
    store_rotation(composed(turn, composed(tilt, rotation_exp(vector_of(0.3, 0, 0)))), base.orientation);
    return base;
}

static double cell(double column, double row) {
    if (column < 0 || column >= SIDE || row < 0 || row >= SIDE) return NAN;
    return heights[(int)row * SIDE + (int)column];
}

/* The ground under point (i, j). For legged_gym the cells' centres are the samples of its height field. */
static double expected_ground(relief_scan_convention convention, const relief_pose *base, int i, int j) {
    const double *q = base->orientation;
    double yaw = convention == RELIEF_SCAN_LEGGED_GYM
                     ? 2 * atan2(q[2], q[3])
                     : atan2(2 * (q[3] * q[2] + q[0] * q[1]), 1 - 2 * (q[1] * q[1] + q[2] * q[2]));
    double forward = -0.8 + 0.1 * i;
    double left = -0.5 + 0.1 * j;
    double u = (base->position[0] - grid.origin[0] + forward * cos(yaw) - left * sin(yaw)) / 0.1;
    double v = (base->position[1] - grid.origin[1] + forward * sin(yaw) + left * cos(yaw)) / 0.1;
    if (convention == RELIEF_SCAN_ISAAC_LAB) return cell(floor(u), floor(v));
    double column = floor(u - 0.5);
    double row = floor(v - 0.5);
    double taps[] = {cell(column, row), cell(column + 1, row), cell(column, row + 1)};
    return isnan(taps[0] + taps[1] + taps[2]) ? NAN : fmin(taps[0], fmin(taps[1], taps[2]));
}

static void check_convention(relief_scan_convention convention, double scale) {
    unsigned seed = 3;
    for (int i = 0; i < SIDE * SIDE; i++)
        heights[i] = rand_r(&seed) % 20 ? (float)random_between(&seed, -1.2, 1.2) : NAN;
    relief_height_scan_config config = relief_height_scan_default_config(convention);
    int unknown_points = 0;
    for (int round = 0; round < 20; round++) {
        relief_pose base = random_base(&seed);
        float values[POINTS];
        uint8_t known[POINTS];
        assert_ok(relief_height_scan(&config, &grid, &base, values, known, &error));
        for (int k = 0; k < POINTS; k++) {
            double ground = convention == RELIEF_SCAN_LEGGED_GYM ? expected_ground(convention, &base, k / 11, k % 11)
                                                                 : expected_ground(convention, &base, k % 17, k / 17);
            double expected = isnan(ground) ? -1 : fmax(-1, fmin(1, base.position[2] - 0.5 - ground));
            assert_int_equal(known[k], !isnan(ground));
            assert_near(values[k], scale * expected, 1e-6);
            unknown_points += !known[k];
        }
    }
    assert_in_range(unknown_points, 100, 10 * POINTS);
}

TEST(it_matches_isaac_lab) { check_convention(RELIEF_SCAN_ISAAC_LAB, 1); }
TEST(it_matches_legged_gym) { check_convention(RELIEF_SCAN_LEGGED_GYM, 5); }

TEST(a_grid_of_ones_own_turns_with_the_base) {
    for (int i = 0; i < SIDE * SIDE; i++)
        heights[i] = 0.01f * (float)(i % SIDE); /* It rises along x, which is to the base's right. */
    relief_height_scan_config config = {
        .points = {1, 3}, .spacing = {1, 1}, .centre = {0.5f, -1}, .clip = 9, .scale = -1, .unknown = 7};
    relief_pose base = {0, {middle[0] + 0.05, middle[1], 0}, {0, 0, sqrt(0.5), sqrt(0.5)}};
    float values[3];
    assert_ok(relief_height_scan(&config, &grid, &base, values, NULL, &error));
    assert_near(values[0], 7, 0);
    assert_near(values[1], 0.3, 1e-6);
    assert_near(values[2], 0.2, 1e-6);
}

TEST(bad_input_is_refused) {
    relief_height_scan_config config = relief_height_scan_default_config(RELIEF_SCAN_LEGGED_GYM);
    float values[POINTS];
    relief_pose base = {0};
    assert_refused(relief_height_scan(&config, &grid, &base, values, NULL, &error), "unit quaternion");
    base.orientation[3] = 1;
    assert_refused(relief_height_scan(&config, &(relief_grid){0}, &base, values, NULL, &error), "missing");
    base.position[1] = NAN;
    assert_refused(relief_height_scan(&config, &grid, &base, values, NULL, &error), "position");
    config.points[0] = 0;
    assert_refused(relief_height_scan(&config, &grid, &base, values, NULL, &error), "points");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_matches_isaac_lab),
        cmocka_unit_test(it_matches_legged_gym),
        cmocka_unit_test(a_grid_of_ones_own_turns_with_the_base),
        cmocka_unit_test(bad_input_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
