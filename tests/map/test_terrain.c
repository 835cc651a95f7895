/* The layers, against ground whose shape is known in closed form. */
#include "support.h"

static const area AHEAD = {5.5, -1, 7.5, 1};

TEST(a_plane_has_its_height_slope_and_normal) {
    for (int sensors = CAMERA; sensors <= BOTH; sensors++) {
        sim_drive drive = drive_with(sensors);
        drive.world.grade[0] = 0.1;
        drive.world.grade[1] = -0.2;
        trip *t = whole_trip(drive);
        statistics height = over_area(t, RELIEF_LAYER_ELEVATION, AHEAD);
        assert_near(height.rms, 0, 0.002);
        assert_near(height.unknown, 0, 0);
        assert_near(over_area(t, RELIEF_LAYER_SLOPE, AHEAD).mean, atan(hypot(0.1, 0.2)) / DEGREE, 0.1);
        assert_near(over_area(t, RELIEF_LAYER_NORMAL_X, AHEAD).mean, -0.1 / sqrt(1.05), 0.002);
        assert_near(over_area(t, RELIEF_LAYER_NORMAL_Y, AHEAD).mean, 0.2 / sqrt(1.05), 0.002);
        assert_near(over_area(t, RELIEF_LAYER_NORMAL_Z, AHEAD).mean, 1 / sqrt(1.05), 0.002);
        assert_near(over_area(t, RELIEF_LAYER_STEP, AHEAD).high, 0, 0.015);
        assert_near(over_area(t, RELIEF_LAYER_ROUGHNESS, AHEAD).high, 0, 0.005);
    }
}

TEST(cost_rises_with_slope_and_is_lethal_past_the_limit) {
    double gentler = -1;
    for (int degrees = 2; degrees <= 27; degrees += 5) {
        sim_drive drive = drive_with(LIDAR);
        drive.world.grade[1] = tan(degrees * DEGREE);
        trip *t = whole_trip(drive);
        statistics cost = over_area(t, RELIEF_LAYER_COST, AHEAD);
        assert_between(cost.low, gentler + 1, RELIEF_COST_LETHAL);
        assert_near(cost.lethal, degrees > 25, 0);
        assert_int_equal(value_at(t, RELIEF_LAYER_REASON, 6, 0),
                         degrees > 5 ? RELIEF_REASON_SLOPE : RELIEF_REASON_OPEN);
        gentler = cost.high;
    }
}

TEST(flat_asphalt_has_a_low_and_steady_cost) {
    trip *t = drive_until(start_trip(drive_with(BOTH)), 2);
    while (t->drive.seconds < 4)
        assert_between(over_area(drive_until(t, t->drive.seconds + 0.1), RELIEF_LAYER_COST, AHEAD).high, 0, 3);
}

static trip *trip_to_a_step(double height, float max_step) {
    sim_drive drive = drive_with(BOTH);
    drive.rig.config.robot.max_step = max_step;
    sim_add_box(&drive.world, 8.03, 0, 3, 6, -1, height);
    return whole_trip(drive);
}

TEST(a_step_of_ten_centimetres_is_slow_and_stays_sharp) {
    trip *t = trip_to_a_step(0.1, 0.2f);
    for (int row = -10; row < 10; row++) {
        statistics line = over_area(t, RELIEF_LAYER_COST, (area){6.3, row * 0.1, 6.8, row * 0.1 + 0.1});
        assert_between(line.high, 100, RELIEF_COST_MAX_GRADED);
    }
    assert_near(over_area(t, RELIEF_LAYER_STEP, (area){6.3, -1, 6.8, 1}).high, 0.1, 0.015);
    assert_near(over_area(t, RELIEF_LAYER_ELEVATION, (area){6.3, -1, 6.4, 1}).rms, 0, 0.002);
    assert_near(over_area(t, RELIEF_LAYER_ELEVATION, (area){6.6, -1, 6.8, 1}).mean, 0.1, 0.002);
}

TEST(a_step_at_the_limit_cannot_be_crossed_anywhere) {
    const float limits[] = {0.2f, 0.08f, 0.4f};
    for (int i = 0; i < LENGTH(limits); i++) {
        trip *t = trip_to_a_step(limits[i], limits[i]);
        for (int row = -10; row < 10; row++)
            assert_true(over_area(t, RELIEF_LAYER_COST, (area){6.3, row * 0.1, 6.8, row * 0.1 + 0.1}).lethal > 0);
    }
}

TEST(stairs_keep_their_treads) {
    sim_drive drive = drive_with(BOTH);
    for (int step = 0; step < 4; step++)
        sim_add_box(&drive.world, 8.52 + 0.4 * step, 0, 4, 3, -1, 0.15 * (step + 1));
    trip *t = whole_trip(drive);
    for (int step = 0; step < 4; step++) {
        statistics tread = over_area(t, RELIEF_LAYER_ELEVATION, (area){6.6 + 0.4 * step, -1, 6.8 + 0.4 * step, 1});
        assert_near(tread.mean, 0.15 * (step + 1), 0.004);
        assert_near(tread.high - tread.low, 0, 0.02);
    }
}

TEST(other_cell_sizes_give_the_same_ground) {
    const double sizes[] = {0.04, 0.25};
    for (int i = 0; i < LENGTH(sizes); i++) {
        sim_drive drive = drive_with(BOTH);
        drive.world.swell = 0.2;
        drive.rig.config.map.resolution = sizes[i];
        statistics height = over_area(whole_trip(drive), RELIEF_LAYER_ELEVATION, AHEAD);
        assert_near(height.rms, 0, 0.002);
        assert_near(height.unknown + height.lethal, 0, 0);
    }
}

/* One exact return in each cell of the level ground around the lidar, but for a square hole. */
static trip *trip_with_a_hole(int hole_cells) {
    static float points[60 * 60][3];
    trip *t = start_trip(drive_with(LIDAR));
    int count = 0;
    for (int y = -30; y < 30; y++)
        for (int x = -30; x < 30; x++)
            if (x < 10 || x >= 10 + hole_cells || y < 0 || y >= hole_cells)
                memcpy(points[count++], (float[]){0.1f * (float)x + 0.05f, 0.1f * (float)y + 0.05f, -1.2f},
                       sizeof *points);
    t->frame = (relief_frame){.pose.orientation[3] = 1,
                              .cloud = {.points = points, .count = count, .point_bytes = sizeof *points}};
    map_frame(t);
    return t;
}

TEST(a_small_hole_is_filled_marked_and_less_certain) {
    trip *t = trip_with_a_hole(1);
    assert_near(value_at(t, RELIEF_LAYER_ELEVATION, 1.05, 0.05), 0, 1e-4);
    assert_int_equal(value_at(t, RELIEF_LAYER_FILLED, 1.05, 0.05), 1);
    assert_int_equal(value_at(t, RELIEF_LAYER_FILLED, 1.25, 0.05), 0);
    assert_true(value_at(t, RELIEF_LAYER_VARIANCE, 1.05, 0.05) > 1.5 * value_at(t, RELIEF_LAYER_VARIANCE, 1.25, 0.05));
}

TEST(a_large_hole_and_the_unseen_stay_unknown) {
    trip *t = trip_with_a_hole(6);
    assert_near(over_area(t, RELIEF_LAYER_COST, (area){1.1, 0.1, 1.5, 0.5}).unknown, 1, 0);
    assert_near(over_area(t, RELIEF_LAYER_COST, (area){3, -3, 6, 3}).unknown, 1, 0);
    assert_true(isnan(value_at(t, RELIEF_LAYER_ELEVATION, 1.3, 0.3)));
    assert_between(value_at(t, RELIEF_LAYER_UPPER_BOUND, 1.3, 0.3), 0, 0.4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plane_has_its_height_slope_and_normal),
        cmocka_unit_test(cost_rises_with_slope_and_is_lethal_past_the_limit),
        cmocka_unit_test(flat_asphalt_has_a_low_and_steady_cost),
        cmocka_unit_test(a_step_of_ten_centimetres_is_slow_and_stays_sharp),
        cmocka_unit_test(a_step_at_the_limit_cannot_be_crossed_anywhere),
        cmocka_unit_test(stairs_keep_their_treads),
        cmocka_unit_test(other_cell_sizes_give_the_same_ground),
        cmocka_unit_test(a_small_hole_is_filled_marked_and_less_certain),
        cmocka_unit_test(a_large_hole_and_the_unseen_stay_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
