/* The proof that a goal is fenced off, against the search for a route. In scenes this small the fleet only searches. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "fleet/obstacles.h"
#include "fleet_scenes.h"

enum { SCENES = 100 };

static void a_fence_is_found_where_the_search_finds_no_way(void **state) {
    (void)state;
    int fenced = 0, agreed = 0;
    for (int seed = 0; seed < SCENES; seed++) {
        scene s = empty_scene(seed);
        for (int i = 0; i < 130; i++) {
            double x = draw(&s, -8, 8), y = draw(&s, -8, 8);
            add_disc(&s, x, y, draw(&s, 0, 0.5));
        }
        while (!add_anywhere(&s, 7, 0.7, 0))
            continue;
        segment way = {vec_of(s.robots[0].start), vec_of(s.robots[0].goal)};
        obstacles o;
        bool is_fenced_off;
        assert_int_equal(relief_fleet_obstacles_create(&o, s.discs, s.disc_count, NULL, NULL), RELIEF_OK);
        assert_int_equal(relief_fleet_obstacles_cover(&o, 3 * 0.7, NULL), RELIEF_OK);
        assert_int_equal(relief_fleet_is_fenced_off(&o, way, 0.7, &is_fenced_off), RELIEF_OK);
        relief_fleet *fleet;
        bool has_way = create_fleet(&s, &fleet, NULL) == RELIEF_OK;
        assert_false(is_fenced_off && has_way);
        fenced += is_fenced_off, agreed += is_fenced_off != has_way;
        relief_fleet_destroy(fleet);
        relief_fleet_obstacles_free(&o);
    }
    assert_in_range(fenced, SCENES / 10, 9 * SCENES / 10);
    assert_in_range(agreed, 9 * SCENES / 10, SCENES); /* the search misses gaps with next to no room to spare */
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_fence_is_found_where_the_search_finds_no_way)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
