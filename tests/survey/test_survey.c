/* Checks the sliding window, and the survey that keeps what leaves it. */
#include "support.h"

static double surveyed(const trip *run, relief_layer layer, double x, double y) {
    union {
        float number;
        uint8_t byte;
    } value;
    assert_ok(relief_survey_read(
        run->survey, layer, (relief_region){(int64_t)floor(10 * x), (int64_t)floor(10 * y), 1, 1}, &value, &error));
    return relief_layer_describe(layer).value_bytes == 1 ? (double)value.byte : value.number;
}

TEST(the_whole_route_is_kept_in_the_frame_of_the_newest_pose) {
    for (int way = -1; way <= 1; way += 2) {
        sim_drive drive = drive_with(LIDAR);
        drive.speed = 4 * way;
        drive.seconds = 12;
        drive.world.swell = 0.1;
        drive.odometry.jumps[0].time = 10;
        drive.odometry.jumps[0].by[2] = 0.2;
        sim_add_box(&drive.world, 5 * way, 2, 0.5, 0.5, -1, 1);
        trip *run = whole_trip(drive);
        assert_ok(relief_survey_capture(run->survey, &error));
        for (int metre = 0; metre < 50; metre++) {
            double x = way * metre + 0.05;
            assert_near(surveyed(run, RELIEF_LAYER_ELEVATION, x, -2.05), sim_ground(&drive.world, x, -2.05) + 0.2,
                        0.01);
        }
        assert_int_equal(surveyed(run, RELIEF_LAYER_COST, 5 * way, 1.75), RELIEF_COST_LETHAL);
        assert_int_equal(surveyed(run, RELIEF_LAYER_INFLATED_COST, 5 * way, 1.45), RELIEF_COST_INSCRIBED);
        assert_int_equal(surveyed(run, RELIEF_LAYER_COST, 0, 40), RELIEF_COST_UNKNOWN);
        assert_in_range(relief_survey_extent(run->survey).width, 650, 690);
    }
}

/* The window goes far enough each way for its layers to move back in memory several times. */
TEST(sliding_any_way_neither_moves_nor_invents_a_cell) {
    sim_drive drive = drive_with(LIDAR);
    drive.rig.config.map.size = 8;
    drive.rig.sensors[0].config.mount_sigma_deg = 0;
    trip *run = start_trip(drive);
    unsigned seed = 4;
    relief_pose pose = {.position = {431000.03, 5412000.03, 0}, .orientation = {0, 0, 0, 1}};
    for (int step = 0; step < 400; step++) {
        double heading = 2 * PI * step / 130 + random_between(&seed, -1, 1);
        double x = pose.position[0];
        double y = pose.position[1];
        float point[3] = {(float)(floor(10 * x) / 10 + 0.05 - x), (float)(floor(10 * y) / 10 + 0.05 - y), -1.2f};
        run->frame = (relief_frame){.pose = pose, .cloud = {.points = point, .count = 1, .point_bytes = sizeof point}};
        map_frame(run);
        pose.time += 1;
        pose.position[0] += 1.5 * cos(heading);
        pose.position[1] += 1.5 * sin(heading);
        run->frame = (relief_frame){.pose = pose};
        map_frame(run);
        assert_near(value_at(run, RELIEF_LAYER_ELEVATION, x, y), 0, 1e-3);
    }
    assert_ok(relief_survey_capture(run->survey, &error));
    relief_region extent = relief_survey_extent(run->survey);
    uint8_t *costs = malloc((size_t)(extent.width * extent.height));
    assert_ok(relief_survey_read(run->survey, RELIEF_LAYER_COST, extent, costs, &error));
    int known = 0;
    for (int64_t i = 0; i < extent.width * extent.height; i++)
        known += costs[i] != RELIEF_COST_UNKNOWN;
    free(costs);
    assert_in_range(known, 395, 400);
}

TEST(a_survey_that_was_not_drained_says_that_it_lost_cells) {
    trip *run = start_trip(drive_with(LIDAR));
    while (render_frame(run))
        assert_ok(relief_map_add_frame(run->map, &run->frame, &error));
    assert_refused(relief_survey_capture(run->survey, &error), "after every frame");
}

static void find_highest(const relief_voxel *voxel, void *highest) {
    if (fabs(voxel->x - 6.55) < 0.01 && fabs(voxel->y - 0.05) < 0.01)
        *(double *)highest = fmax(*(double *)highest, voxel->z);
}

TEST(voxels_keep_their_height_to_the_millimetre) {
    sim_drive drive = drive_with(BOTH);
    drive.noise = 0;
    sim_add_box(&drive.world, 6.5, 0, 0.6, 0.6, 0.5, 0.6234);
    double highest = 0;
    assert_ok(relief_map_voxels(whole_trip(drive)->map, find_highest, &highest, &error));
    assert_near(highest, 0.6234, 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_whole_route_is_kept_in_the_frame_of_the_newest_pose),
        cmocka_unit_test(sliding_any_way_neither_moves_nor_invents_a_cell),
        cmocka_unit_test(a_survey_that_was_not_drained_says_that_it_lost_cells),
        cmocka_unit_test(voxels_keep_their_height_to_the_millimetre),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
