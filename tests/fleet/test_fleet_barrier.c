/* Compares the test for a closed barrier with the search for a route. In scenes this small, a fleet only searches. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "fleet/barrier.h"
#include "fleet_scenes.h"

enum { SCENES = 100 };

static void a_barrier_is_found_where_the_search_finds_no_route(void **state) {
    (void)state;
    int separated = 0;
    int agreed = 0;
    for (int seed = 0; seed < SCENES; seed++) {
        scene setup = empty_scene(seed);
        for (int i = 0; i < 130; i++) {
            double x = draw_uniform(&setup, -8, 8);
            double y = draw_uniform(&setup, -8, 8);
            add_disc(&setup, x, y, draw_uniform(&setup, 0, 0.5));
        }
        while (!add_random_robot(&setup, 7, 0.7, 0))
            continue;
        segment trip = {vec2_from(setup.robots[0].start), vec2_from(setup.robots[0].goal)};
        obstacle_grid obstacles;
        bool is_separated;
        assert_int_equal(relief_obstacles_create(&obstacles, setup.discs, setup.disc_count, NULL, NULL), RELIEF_OK);
        assert_int_equal(relief_obstacles_ensure_range(&obstacles, 3 * 0.7, NULL), RELIEF_OK);
        assert_int_equal(relief_barrier_separates(&obstacles, trip, 0.7, &is_separated), RELIEF_OK);
        relief_fleet *fleet;
        bool has_route = create_fleet(&setup, &fleet, NULL) == RELIEF_OK;
        assert_false(is_separated && has_route);
        separated += is_separated;
        agreed += is_separated != has_route;
        relief_fleet_destroy(fleet);
        relief_obstacles_free(&obstacles);
    }
    assert_in_range(separated, SCENES / 10, 9 * SCENES / 10);
    assert_in_range(agreed, 9 * SCENES / 10, SCENES); /* the search misses gaps with next to no room to spare */
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_barrier_is_found_where_the_search_finds_no_route)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
