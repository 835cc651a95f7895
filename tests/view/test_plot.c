/* The plot that paths, tracks and fleets are drawn on. */
#include "support.h"

#include "base/portable.h"
#include "view/plot.h"

static bool same(colour a, colour b) { return memcmp(&a, &b, sizeof a) == 0; }

static colour colour_at(const plot *p, double x, double y) {
    return p->canvas.pixels[(int)((p->top - y) * p->scale) * p->canvas.width + (int)((x - p->left) * p->scale)];
}

TEST(one_lethal_cell_shows_however_many_cells_share_its_pixel) {
    enum { SIDE = 3000 };
    static uint8_t costs[SIDE][SIDE];
    costs[700][2001] = RELIEF_COST_LETHAL, costs[700][2002] = RELIEF_COST_UNKNOWN;
    relief_grid grid = {costs, SIDE, SIDE, 0.1, {5e5, 5.2e6}};
    plot_bounds bounds = {0};
    relief_bounds_add_grid(&bounds, &grid);
    plot p;
    assert_ok(relief_plot_begin(&p, bounds, "", &error));
    relief_plot_costs(&p, &grid);
    assert_true(same(colour_at(&p, 5e5 + 200.15, 5.2e6 + 70.05), LETHAL));
    assert_true(same(colour_at(&p, 5e5 + 200.15, 5.2e6 + 229.95), relief_cost_colour(0)));
    assert_true(same(colour_at(&p, 5e5 - 2, 5.2e6 + 70), UNKNOWN));
    relief_plot_free(&p);
}

TEST(shapes_keep_their_aim_from_far_outside_and_stay_within_the_axes) {
    plot_bounds bounds = {0};
    relief_bounds_add(&bounds, 0, 0, 10);
    relief_bounds_add(&bounds, NAN, INFINITY, 0);
    plot p;
    assert_ok(relief_plot_begin(&p, bounds, "", &error));
    relief_plot_line(&p, -1e9, -1e9 + 1, 1e9, 1e9 + 1, 3, ROUTE);
    relief_plot_line(&p, 0, 0, NAN, 1e300, 3, LETHAL);
    relief_plot_disc(&p, 100, 0, 92, LETHAL, 1);
    relief_plot_ellipse(&p, 0, -5, (double[]){2.5, -1.5, 2.5}, 2, 3,
                        INK); /* half axes of 4 and 2, falling to the right */
    assert_true(same(colour_at(&p, 4, 5), ROUTE));
    assert_true(same(colour_at(&p, 9, 1), LETHAL));
    assert_true(same(colour_at(&p, 11, 1), PAPER));
    assert_true(same(colour_at(&p, sqrt(8), -5 - sqrt(8)), INK));
    assert_true(same(colour_at(&p, sqrt(2), -5 + sqrt(2)), INK));
    relief_plot_free(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_lethal_cell_shows_however_many_cells_share_its_pixel),
        cmocka_unit_test(shapes_keep_their_aim_from_far_outside_and_stay_within_the_axes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
