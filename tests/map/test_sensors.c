/* The forms that images and scans come in, and the returns that must not reach the map. */
#include "support.h"

static const area NEAR = {2, -1, 3.5, 1};

static trip *one_exact_frame(sim_drive drive) {
    drive.noise = 0;
    drive.world.grade[0] = 0.05;
    drive.world.grade[1] = 0.1;
    trip *t = start_trip(drive);
    assert_true(render_frame(t));
    return t;
}

static void assert_maps_the_plane(trip *t, double tolerance) {
    map_frame(t);
    statistics height = over_area(t, RELIEF_LAYER_ELEVATION, NEAR);
    assert_near(height.rms, 0, tolerance);
    assert_near(height.unknown + height.lethal, 0, 0.2);
}

TEST(padded_float_rows_with_gaps_map_like_packed_ones) {
    trip *t = one_exact_frame(drive_with(CAMERA));
    relief_depth_image *image = &t->frame.image;
    static float metres[200][451];
    const float gaps[] = {NAN, INFINITY, -1, 0};
    for (int i = 0; i < image->width * image->height; i++)
        metres[i / image->width][i % image->width] =
            i % 97 ? 0.001f * (float)((const uint16_t *)image->pixels)[i] : gaps[i % 4];
    image->pixels = metres;
    image->row_bytes = sizeof *metres;
    image->format = RELIEF_DEPTH_F32;
    assert_maps_the_plane(t, 0.003);
    assert_true(t->dropped[RELIEF_DROP_INVALID] >= 448 * 200 / 97);
}

TEST(zero_and_full_scale_are_no_reading) {
    trip *t = one_exact_frame(drive_with(CAMERA));
    for (int i = 0; i < 448 * 200; i++)
        ((uint16_t *)t->memory)[i] = i % 3 ? 0 : UINT16_MAX;
    map_frame(t);
    assert_int_equal(t->report.dropped[RELIEF_DROP_INVALID], 448 * 200);
    assert_near(over_area(t, RELIEF_LAYER_COST, NEAR).unknown, 1, 0);
}

TEST(coarse_and_odd_sized_images_work) {
    const int sizes[][2] = {{161, 121}, {451, 203}};
    for (int i = 0; i < LENGTH(sizes); i++) {
        sim_drive drive = sim_default_drive();
        sim_add_camera(&drive, sizes[i][0], sizes[i][1], 0);
        assert_maps_the_plane(one_exact_frame(drive), 0.003);
    }
}

TEST(the_centroid_reducer_keeps_real_points) {
    sim_drive drive = drive_with(CAMERA);
    drive.rig.sensors[0].config.reducer = RELIEF_REDUCER_CENTROID;
    assert_maps_the_plane(one_exact_frame(drive), 0.005);
}

/* The image is made with OpenCV's published model, inverted by fixed-point iteration. */
TEST(lens_distortion_is_taken_out) {
    sim_drive drive = drive_with(CAMERA);
    relief_sensor_config *c = &drive.rig.sensors[0].config;
    const double k1 = -0.1;
    const double k2 = 0.02;
    const double p1 = 0.01;
    const double p2 = -0.008;
    const double k3 = 0.002;
    memcpy(c->distortion, (float[]){(float)k1, (float)k2, (float)p1, (float)p2, (float)k3}, sizeof c->distortion);
    trip *t = one_exact_frame(drive);
    rotation base = rotation_from(t->frame.pose.orientation);
    rotation facing = composed(base, rotation_from(c->mount + 3));
    for (int v = 0; v < c->height; v++)
        for (int u = 0; u < c->width; u++) {
            double xd = ((float)u - c->intrinsics.cx) / c->intrinsics.fx;
            double yd = ((float)v - c->intrinsics.cy) / c->intrinsics.fy;
            double x = xd;
            double y = yd;
            for (int round = 0; round < 30; round++) {
                double r2 = x * x + y * y;
                double radial = 1 + k1 * r2 + k2 * r2 * r2 + k3 * r2 * r2 * r2;
                x = (xd - 2 * p1 * x * y - p2 * (r2 + 2 * x * x)) / radial;
                y = (yd - p1 * (r2 + 2 * y * y) - 2 * p2 * x * y) / radial;
            }
            double z = sim_cast(&t->drive.world, 0, rotated(base, vector_from(c->mount)),
                                rotated(facing, vector_of(x, y, 1)), 20);
            ((uint16_t *)t->memory)[v * c->width + u] = z < 20 ? (uint16_t)lrint(1000 * z) : 0;
        }
    assert_maps_the_plane(t, 0.003);
}

TEST(unaligned_points_in_any_order_from_an_upside_down_lidar) {
    sim_drive drive = drive_with(LIDAR);
    trip *t = one_exact_frame(drive);
    static uint8_t packed[20000][22];
    for (int i = 0; i < 20000; i++)
        for (int k = 0; k < 3; k++)
            memcpy(&packed[i][17 - 7 * k], &(float){((float *)t->memory)[4 * i + k] * (k ? -1.0f : 1.0f)},
                   sizeof(float));
    relief_pose pose = t->frame.pose;
    memcpy(drive.rig.sensors[0].config.mount + 3, (double[]){1, 0, 0, 0}, sizeof(double[4]));
    t = one_exact_frame(drive);
    t->frame = (relief_frame){
        .pose = pose, .cloud = {.points = packed, .count = 20000, .point_bytes = 22, .xyz_offsets = {17, 10, 3}}};
    assert_maps_the_plane(t, 0.005);
}

TEST(each_dropped_point_is_counted_by_its_cause) {
    trip *t = drive_until(start_trip(drive_with(LIDAR)), 0.5);
    const float points[][3] = {{NAN, 1, 1}, {0, 0, 0},     {INFINITY, 0, 0}, {0.1f, 0, 0}, {200, 0, 0},
                               {30, 0, 0},  {3, 1, -0.4f}, {3, -1, -4},      {3, 0, 6},    {3, 0, -1.2f}};
    const uint32_t expected[RELIEF_DROP_COUNT] = {
        [RELIEF_DROP_INVALID] = 3, [RELIEF_DROP_TOO_NEAR] = 1,    [RELIEF_DROP_TOO_FAR] = 1, [RELIEF_DROP_OUTSIDE] = 1,
        [RELIEF_DROP_LONE] = 1,    [RELIEF_DROP_UNDERGROUND] = 1, [RELIEF_DROP_TOO_HIGH] = 1};
    t->frame = (relief_frame){.pose = sim_odometry(&t->drive, 0.5),
                              .cloud = {.points = points, .count = LENGTH(points), .point_bytes = sizeof *points}};
    map_frame(t);
    assert_memory_equal(t->report.dropped, expected, sizeof expected);
    assert_int_equal(t->report.used, 1);

    t->frame.cloud = (relief_cloud){0};
    map_frame(t);
    assert_int_equal(t->report.returns, 0);
}

TEST(dust_and_reflections_leave_no_mark_even_in_the_first_scan) {
    sim_drive drive = drive_with(LIDAR);
    trip *t = start_trip(drive);
    for (int scan = 0; scan < 10; scan++) {
        assert_true(render_frame(t));
        for (int i = scan; i < 20000; i += 997)
            for (int k = 0; k < 3; k++)
                ((float *)t->memory)[4 * i + k] *= i % 2 ? 0.6f : 2.5f;
        map_frame(t);
        statistics height = over_area(t, RELIEF_LAYER_ELEVATION, (area){-6, -6, 6, 6});
        assert_near(height.lethal, 0, 0);
        assert_near(height.low, 0, 0.1);
    }
}

TEST(a_shallow_reflection_that_was_taken_for_ground_heals) {
    trip *t = start_trip(drive_with(LIDAR));
    assert_true(render_frame(t));
    for (int i = 0; i < 20000; i += 101)
        for (int k = 0; k < 3; k++)
            ((float *)t->memory)[4 * i + k] *= 1.17f;
    map_frame(t);
    statistics height = over_area(drive_until(t, 3), RELIEF_LAYER_ELEVATION, (area){0, -3, 4, 3});
    assert_near(height.lethal, 0, 0);
    assert_near(height.low, 0, 0.01);
}

TEST(boxes_in_the_rig_mask_the_body) {
    for (int masked = 0; masked < 2; masked++) {
        sim_drive drive = drive_with(BOTH);
        sim_add_box(&drive.world, 1.3, 0, 0.3, 0.4, 0.3, 0.7)->velocity[0] = drive.speed;
        drive.rig.config.robot.body[0] = (relief_box){{1.05f, -0.3f, 0.2f}, {1.55f, 0.3f, 0.8f}};
        drive.rig.config.robot.body_count = masked;
        trip *t = whole_trip(drive);
        assert_int_equal(over_area(t, RELIEF_LAYER_COST, (area){1, -1, 7, 1}).lethal > 0, !masked);
        assert_int_equal(t->dropped[RELIEF_DROP_BODY] > 0, masked);
    }
}

TEST(point_times_take_the_smear_out_of_a_fast_turn) {
    for (int timed = 0; timed < 2; timed++) {
        sim_drive drive = drive_with(LIDAR);
        drive.speed = 3;
        drive.turn_rate = 1.5;
        drive.seconds = 1;
        drive.sensors[0].sweep = 0.1;
        drive.rig.sensors[0].config.mount[0] = 0.4;
        sim_add_box(&drive.world, 2, -4.25, 8, 0.4, -1, 2);
        trip *t = start_trip(drive);
        while (render_frame(t))
            t->frame.cloud.time.format = timed ? RELIEF_TIME_F32 : RELIEF_TIME_NONE;
        map_frame(t);
        assert_int_equal(over_area(t, RELIEF_LAYER_COST, (area){-1, -3.8, 5, -3}).lethal == 0, timed);
        if (timed) assert_near(over_area(t, RELIEF_LAYER_COST, (area){0, -4.1, 4, -4}).lethal, 1, 0);
    }
}

TEST(bad_settings_and_frames_are_refused_by_name) {
    relief_map *map;
    relief_map_config config = relief_map_default_config();
    config.robot.max_step = NAN;
    assert_refused(relief_map_create(&config, &map, &error), "robot.max_step");
    config = relief_map_default_config();
    config.map.size = 1000;
    assert_refused(relief_map_create(&config, &map, &error), "map.size");

    trip *t = one_exact_frame(drive_with(BOTH));
    relief_sensor_config camera = relief_sensor_default_config(RELIEF_SENSOR_DEPTH);
    assert_refused(relief_map_add_sensor(t->map, &camera, &(int){0}, &error), "intrinsics");
    relief_depth_image image = t->frame.image;
    relief_pose pose = t->frame.pose;
    assert_refused(relief_map_add_depth(t->map, 1, &image, &pose, &error), "not a camera");
    image.row_bytes = 10;
    assert_refused(relief_map_add_depth(t->map, 0, &image, &pose, &error), "rows");
    image.width = 10;
    assert_refused(relief_map_add_depth(t->map, 0, &image, &pose, &error), "10 x 200");
    assert_refused(
        relief_map_add_cloud(t->map, 1, &(relief_cloud){.points = t, .count = 1, .point_bytes = 8}, &pose, &error),
        "8 bytes");
    assert_refused(relief_map_add_cloud(t->map, 1, &(relief_cloud){.points = t, .count = 200000}, &pose, &error),
                   "reserve_points");
    pose.position[1] = NAN;
    assert_refused(relief_map_add_depth(t->map, 0, &t->frame.image, &pose, &error), "position");
    assert_refused(relief_map_add_depth(t->map, 0, &t->frame.image, &(relief_pose){0}, &error), "quaternion");
}

TEST(a_copied_frame_has_its_rows_packed) {
    const uint16_t padded[] = {1, 2, 99, 3, 4, 99};
    const uint16_t packed[] = {1, 2, 3, 4};
    uint16_t memory[4];
    relief_frame frame = {.sensor = 1, .image = {.pixels = padded, .width = 2, .height = 2, .row_bytes = 6}};
    assert_int_equal(relief_frame_bytes(&frame), sizeof memory);
    relief_frame copy = relief_frame_copy(&frame, memory);
    assert_true(copy.sensor == 1 && copy.image.pixels == memory && copy.image.row_bytes == 0);
    assert_memory_equal(memory, packed, sizeof packed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copied_frame_has_its_rows_packed),
        cmocka_unit_test(padded_float_rows_with_gaps_map_like_packed_ones),
        cmocka_unit_test(zero_and_full_scale_are_no_reading),
        cmocka_unit_test(coarse_and_odd_sized_images_work),
        cmocka_unit_test(the_centroid_reducer_keeps_real_points),
        cmocka_unit_test(lens_distortion_is_taken_out),
        cmocka_unit_test(unaligned_points_in_any_order_from_an_upside_down_lidar),
        cmocka_unit_test(each_dropped_point_is_counted_by_its_cause),
        cmocka_unit_test(dust_and_reflections_leave_no_mark_even_in_the_first_scan),
        cmocka_unit_test(a_shallow_reflection_that_was_taken_for_ground_heals),
        cmocka_unit_test(boxes_in_the_rig_mask_the_body),
        cmocka_unit_test(point_times_take_the_smear_out_of_a_fast_turn),
        cmocka_unit_test(bad_settings_and_frames_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
