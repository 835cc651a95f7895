/* Loops are closed where a place is visited again, and not where another one only looks the same. */
#include "support.h"

#include "box_route.h"

static const solid GROUND = {{-500, -500, -1}, {500, 500, 0}};

static relief_pose corrected_pose(const box_route *route, size_t scan) {
    return relief_loops_correct(route->closer, pose_in(&route->odometry, scan));
}

/* Metres by which the corrected route misplaces one scan, as seen from another. */
static vector seam_of(const box_route *route, size_t earlier, size_t later) {
    relief_pose from = corrected_pose(route, earlier);
    relief_pose to = corrected_pose(route, later);
    relief_pose back = relief_pose_invert(&from);
    relief_pose found = relief_pose_compose(&back, &to);
    vector way = minus(vector_from(pose_in(&route->truth, later)->position),
                       vector_from(pose_in(&route->truth, earlier)->position));
    return minus(vector_from(found.position), way);
}

static double seam_between(const box_route *route, size_t earlier, size_t later) {
    return length_of(seam_of(route, earlier, later));
}

/* Drives the route, checks each loop against the truth, and counts those that are not of the height alone. */
static size_t count_true_loops(box_route *route, const vector *corners, int corner_count) {
    assert_ok(follow_corners(route, corners, corner_count, &error));
    size_t count;
    const closed_loop *loops = relief_loops_closed(route->closer, &count);
    size_t full_loops = 0;
    for (size_t i = 0; i < count; i++) {
        vector seam = seam_of(route, (size_t)loops[i].earlier.time, (size_t)loops[i].later.time);
        assert_between(loops[i].is_height_only ? fabs(seam.z) : length_of(seam), 0, 0.15);
        full_loops += !loops[i].is_height_only;
    }
    return full_loops;
}

/* Sheds and posts stand on both sides of a road round a block of 70 by 40 m. */
static void build_block(box_route *route) {
    add_solid(route, GROUND);
    for (int i = 0; i < 150; i++) {
        double x = random_in(route, -15, 85);
        double y = random_in(route, -15, 55);
        double from_road = fabs(fmax(fabs(x - 35) - 35, fabs(y - 20) - 20));
        if (from_road > 4) add_post(route, x, y, random_in(route, 0.2, 2), random_in(route, 2, 7));
    }
}

TEST(a_revisit_loses_its_seam_and_the_whole_route_gains) {
    const vector corners[] = {{0, 0, 0}, {70, 0, 0}, {70, 40, 0}, {0, 40, 0}, {0, 0, 0}, {30, 0, 0}};
    box_route route = {.slip = {0.008, -0.005, 0.002}, .twist = {2e-5, -3e-5, 15e-5}, .seed = 1};
    build_block(&route);
    assert_true(count_true_loops(&route, corners, LENGTH(corners)) >= 3);

    size_t lap = 2 * (69 + 39);
    assert_true(metres_between(pose_in(&route.odometry, 0), pose_in(&route.odometry, lap)) > 1.5);
    for (size_t scan = 0; scan < 25; scan++)
        assert_between(seam_between(&route, scan, lap + scan), 0, 0.06);
    double before = 0;
    double after = 0;
    for (size_t scan = 1; scan < scan_count(&route); scan++) {
        relief_pose pose = corrected_pose(&route, scan);
        before += metres_between(pose_in(&route.odometry, scan), pose_in(&route.truth, scan));
        after += metres_between(&pose, pose_in(&route.truth, scan));
        assert_between(seam_between(&route, scan - 1, scan), 0, 0.03);
    }
    assert_between(after, 0, before / 3);
    free_route(&route);
}

TEST(a_route_without_a_revisit_is_left_as_it_is) {
    const vector corners[] = {{0, 0, 0}, {70, 0, 0}, {70, 40, 0}};
    box_route route = {.slip = {0.008, -0.005, 0.002}, .twist = {2e-5, -3e-5, 15e-5}, .seed = 1};
    build_block(&route);
    assert_int_equal(count_true_loops(&route, corners, LENGTH(corners)), 0);
    for (size_t scan = 0; scan < scan_count(&route); scan++) {
        relief_pose pose = corrected_pose(&route, scan);
        assert_near(metres_between(&pose, pose_in(&route.odometry, scan)), 0, 1e-9);
    }
    free_route(&route);
}

/* Equal trees stand every 3 m, in rows 4 m apart, round the origin. */
static void build_orchard(box_route *route) {
    add_solid(route, GROUND);
    for (int row = -6; row <= 6; row++)
        for (int tree = -22; tree <= 22; tree++)
            add_post(route, 3 * tree, 4 * row, 0.3, 3);
}

/* The robot is lifted out of sight of the orchard, and put back in its row after 200 m. */
static size_t revisit_orchard(box_route *route) {
    const vector corners[] = {{-20, 2, 0}, {20, 2, 0}, {20, 2, 60}, {-20, 2, 60}, {-20, 2, 0}, {20, 2, 0}};
    build_orchard(route);
    return count_true_loops(route, corners, LENGTH(corners));
}

/* The odometry is then off by a third, two thirds or all of the way to the next tree, or half or all to the next row.
 */
TEST(rows_of_trees_give_no_false_loop) {
    const vector slips[] = {{0.005, 0, 0}, {-0.01, 0, 0}, {0.015, 0, 0}, {0, 0.01, 0}, {0, -0.019, 0}};
    for (int i = 0; i < LENGTH(slips); i++) {
        box_route route = {.slip = slips[i], .seed = 2};
        revisit_orchard(&route);
        free_route(&route);
    }
}

TEST(rows_of_trees_lose_their_seam_in_height) {
    box_route route = {.slip = {0.001, 0, 0.002}, .twist = {1e-5, 0, 0}, .seed = 2};
    assert_int_equal(revisit_orchard(&route), 0);
    size_t lap = 2 * (39 + 59);
    assert_true(pose_in(&route.odometry, lap)->position[2] > LIDAR_HEIGHT + 0.3);
    for (size_t scan = 0; scan < 39; scan++)
        assert_near(seam_of(&route, scan, lap + scan).z, 0, 0.03);
    free_route(&route);
}

/* A corridor of 2.4 by 2.6 m along x, with a wall across its start. Pillars stand up to `jitter` off every 4 m. */
static void add_corridor(box_route *route, double y, double z, double length, double jitter) {
    add_solid(route, (solid){{-4, y - 1.5, z - 0.3}, {length, y + 1.5, z}});
    add_solid(route, (solid){{-4, y - 1.5, z + 2.6}, {length, y + 1.5, z + 2.7}});
    add_solid(route, (solid){{-4, y - 1.5, z}, {-3, y + 1.5, z + 2.6}});
    for (int side = -1; side <= 1; side += 2) {
        double wall = y + 1.35 * side;
        add_solid(route, (solid){{-4, wall - 0.15, z}, {length, wall + 0.15, z + 2.6}});
        for (int pillar = 0; 4 * pillar < length; pillar++) {
            double x = 4 * pillar + jitter * sin(pillar * pillar + side);
            add_solid(route, (solid){{x, wall - 0.7, z}, {x + 1, wall + 0.7, z + 2.6}});
        }
    }
}

/* The way back is through an equal corridor beside the first, or above it. Nothing is ever seen twice. */
TEST(equal_corridors_give_no_false_loop) {
    const vector offsets[] = {{0, 3, 0}, {0, 0, 3}};
    for (int i = 0; i < LENGTH(offsets); i++) {
        const vector corners[] = {{0, 0, 0}, {102, 0, 0}, plus(vector_of(102, 0, 0), offsets[i]), offsets[i]};
        box_route route = {.slip = scaled(offsets[i], -0.002), .seed = 3};
        add_corridor(&route, 0, 0, 100, 1.5);
        add_corridor(&route, offsets[i].y, offsets[i].z, 100, 1.5);
        assert_int_equal(count_true_loops(&route, corners, LENGTH(corners)), 0);
        free_route(&route);
    }
}

/* The robot is lifted out of the corridor, and put back with its odometry off by about half a pillar, or a whole one.
 */
TEST(equal_pillars_in_one_corridor_give_no_false_loop) {
    const vector corners[] = {{30, 0, 0}, {70, 0, 0}, {70, 0, 70}, {30, 0, 70}, {30, 0, 0}, {70, 0, 0}};
    const double slips[] = {0.008, -0.011, 0.017};
    for (int i = 0; i < LENGTH(slips); i++) {
        box_route route = {.slip = {slips[i], 0, 0}, .seed = 4};
        add_corridor(&route, 0, 0, 100, 0);
        count_true_loops(&route, corners, LENGTH(corners));
        free_route(&route);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_revisit_loses_its_seam_and_the_whole_route_gains),
        cmocka_unit_test(a_route_without_a_revisit_is_left_as_it_is),
        cmocka_unit_test(rows_of_trees_give_no_false_loop),
        cmocka_unit_test(rows_of_trees_lose_their_seam_in_height),
        cmocka_unit_test(equal_corridors_give_no_false_loop),
        cmocka_unit_test(equal_pillars_in_one_corridor_give_no_false_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
