/* Which returns are taken for the robot itself. The scenes have boxes that are fixed to the base, which the simulated
 * drives lack, so the frames are rendered here. */
#include <math.h>
#include <relief/mapping.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

enum { BEAMS = 32, BEARINGS = 360, WIDTH = 160, HEIGHT = 120 };
#define FOCAL 84.0
#define FRAME_STEP 0.15 /* metres between frames */

typedef struct scene {
    sim_world world;
    sim_world carried;  /* In the base frame. Its ground is out of the way. */
    double tower[3];    /* The x, y and radius of a round tower. */
    double lowest_beam; /* Degrees. */
    relief_rig rig;
    relief_map *map;
    relief_placement at;
    double time;
    unsigned seed;
    uint64_t masked;
} scene;

/* The ground of `carried` lies this far under the base. */
#define CARRIED_LIFT 500.0

static void carry(scene *s, double x, double y, double length, double width, double low, double high) {
    sim_add_box(&s->carried, x, y, length, width, CARRIED_LIFT + low, CARRIED_LIFT + high);
}

static scene lidar_scene(double height) {
    scene s = {.rig = {.config = relief_map_default_config(), .sensor_count = 1}, .lowest_beam = -30, .seed = 1};
    s.rig.sensors[0].config = relief_sensor_default_config(RELIEF_SENSOR_LIDAR);
    s.rig.sensors[0].config.mount[2] = height;
    return s;
}

/* It is 0.9 m up, and looks ahead and 25 degrees down. */
static scene camera_scene(void) {
    scene s = lidar_scene(0);
    relief_sensor_config *camera = &s.rig.sensors[0].config;
    *camera = relief_sensor_default_config(RELIEF_SENSOR_DEPTH);
    camera->mount[2] = 0.9;
    rotation optical = rotation_from((double[]){-0.5, 0.5, -0.5, 0.5});
    store_rotation(composed(rotation_exp(vector_of(0, 25 * DEGREE, 0)), optical), camera->mount + 3);
    camera->width = WIDTH;
    camera->height = HEIGHT;
    camera->intrinsics.fx = FOCAL;
    camera->intrinsics.fy = FOCAL;
    camera->intrinsics.cx = 0.5f * (WIDTH - 1);
    camera->intrinsics.cy = 0.5f * (HEIGHT - 1);
    return s;
}

static double range_to_tower(const double tower[3], vector origin, vector ray) {
    double x = tower[0] - origin.x;
    double y = tower[1] - origin.y;
    double run2 = ray.x * ray.x + ray.y * ray.y;
    double along = (x * ray.x + y * ray.y) / run2;
    double half_chord2 = along * along - (x * x + y * y - tower[2] * tower[2]) / run2;
    return tower[2] > 0 && along > 0 && half_chord2 > 0 ? along - sqrt(half_chord2) : INFINITY;
}

/* Gives a multiple of `ray`, which is in the sensor's frame, or 0. */
static double cast(scene *s, const relief_pose *pose, vector ray) {
    const double *mount = s->rig.sensors[0].config.mount;
    rotation attitude = rotation_from(pose->orientation);
    vector in_base = rotated(rotation_from(mount + 3), ray);
    vector origin = plus(vector_from(pose->position), rotated(attitude, vector_from(mount)));
    vector direction = rotated(attitude, in_base);
    double range = fmin(sim_cast(&s->world, 0, origin, direction, 30), range_to_tower(s->tower, origin, direction));
    range = fmin(range, sim_cast(&s->carried, 0, plus(vector_from(mount), vector_of(0, 0, CARRIED_LIFT)), in_base, 5));
    return range < 30 ? range * random_between(&s->seed, 0.997, 1.003) : 0;
}

static void add_image(scene *s, const relief_pose *pose) {
    static float pixels[HEIGHT][WIDTH];
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++) {
            vector ray = vector_of((column - 0.5 * (WIDTH - 1)) / FOCAL, (row - 0.5 * (HEIGHT - 1)) / FOCAL, 1);
            pixels[row][column] = (float)cast(s, pose, ray);
        }
    relief_depth_image image = {.pixels = pixels, .width = WIDTH, .height = HEIGHT, .format = RELIEF_DEPTH_F32};
    assert_ok(relief_map_add_depth(s->map, 0, &image, pose, &error));
}

static void add_scan(scene *s, const relief_pose *pose) {
    static float points[BEAMS * BEARINGS][3];
    double phase = random_between(&s->seed, 0, 1);
    for (int i = 0; i < BEAMS * BEARINGS; i++) {
        int column = i / BEAMS;
        double up = (s->lowest_beam + 40.0 * (i % BEAMS) / (BEAMS - 1)) * DEGREE;
        double bearing = 2 * PI * (column + phase) / BEARINGS;
        vector ray = vector_of(cos(up) * cos(bearing), cos(up) * sin(bearing), sin(up));
        vector point = scaled(ray, cast(s, pose, ray));
        for (int k = 0; k < 3; k++)
            points[i][k] = (float)dot(point, unit_axis(k));
    }
    relief_cloud cloud = {.points = points, .count = LENGTH(points), .point_bytes = sizeof *points};
    assert_ok(relief_map_add_cloud(s->map, 0, &cloud, pose, &error));
}

/* Returns how many of the frame's returns were masked. */
static uint32_t add_frame(scene *s) {
    if (!s->map) assert_ok(relief_map_create_for_rig(&s->rig, &s->map, &error));
    s->time += 0.1;
    relief_pose pose = {s->time, {s->at.x, s->at.y, 0}, {0, 0, sin(s->at.yaw / 2), cos(s->at.yaw / 2)}};
    if (s->rig.sensors[0].config.type == RELIEF_SENSOR_DEPTH)
        add_image(s, &pose);
    else
        add_scan(s, &pose);
    relief_frame_report report;
    assert_ok(relief_map_report(s->map, &report, &error));
    s->masked += report.dropped[RELIEF_DROP_BODY];
    return report.dropped[RELIEF_DROP_BODY];
}

/* `curvature` is in radians a metre, to the left. */
static void drive(scene *s, double metres, double curvature) {
    for (int i = 0; i < (int)lround(metres / FRAME_STEP); i++) {
        add_frame(s);
        double heading = s->at.yaw + 0.5 * curvature * FRAME_STEP;
        s->at.x += FRAME_STEP * cos(heading);
        s->at.y += FRAME_STEP * sin(heading);
        s->at.yaw += curvature * FRAME_STEP;
    }
}

static void drive_slalom(scene *s) {
    drive(s, 2.1, 0);
    drive(s, 1.5, 0.15);
    drive(s, 3, -0.15);
    drive(s, 1.5, 0.15);
}

static relief_body_estimate body_of(const scene *s) {
    relief_body_estimate body;
    assert_ok(relief_map_body(s->map, 0, &body, &error));
    return body;
}

/* Counts the lethal cells within `radius` of a place that is given from the base. */
static int lethal_cells(const scene *s, double ahead, double left, double radius) {
    double x = s->at.x + ahead * cos(s->at.yaw) - left * sin(s->at.yaw);
    double y = s->at.y + ahead * sin(s->at.yaw) + left * cos(s->at.yaw);
    relief_grid cost = relief_map_layer(s->map, RELIEF_LAYER_COST);
    int count = 0;
    for (int row = 0; row < cost.height; row++)
        for (int column = 0; column < cost.width; column++) {
            double dx = cost.origin[0] + (column + 0.5) * cost.resolution - x;
            double dy = cost.origin[1] + (row + 0.5) * cost.resolution - y;
            bool is_lethal = ((const uint8_t *)cost.values)[row * cost.width + column] == RELIEF_COST_LETHAL;
            count += is_lethal && hypot(dx, dy) < radius;
        }
    return count;
}

static scene rack_scene(void) {
    scene s = lidar_scene(1.6);
    carry(&s, -1.35, 0, 0.3, 1, 1.1, 1.25);
    return s;
}

/* The robot's parts are masked, and nothing of them is left anywhere on the map. */
static void expect_clean_map(scene *s) {
    assert_true(body_of(s).is_found);
    assert_int_equal(lethal_cells(s, 0, 0, 20), 0);
    relief_map_destroy(s->map);
}

static void expect_nothing_masked(scene *s) {
    assert_int_equal(s->masked, 0);
    assert_false(body_of(s).is_found);
    relief_map_destroy(s->map);
}

TEST(a_rack_is_masked_after_a_turn_and_its_trail_goes) {
    scene s = rack_scene();
    drive(&s, 6, 0);
    assert_int_equal(s.masked, 0);
    assert_true(lethal_cells(&s, -2, 0, 1) > 20);
    drive(&s, 1.8, 0.15);
    expect_clean_map(&s);
}

TEST(a_steady_turn_is_enough_for_what_hangs_free) {
    scene s = rack_scene();
    drive(&s, 4.5, 0.2);
    expect_clean_map(&s);
}

TEST(the_proposed_box_fits_the_part_and_masks_it_from_the_first_frame) {
    scene s = rack_scene();
    drive_slalom(&s);
    relief_box box = body_of(&s).box;
    relief_map_destroy(s.map);
    const relief_box rack = {{-1.5f, -0.5f, 1.1f}, {-1.2f, 0.5f, 1.25f}};
    for (int k = 0; k < 3; k++) {
        assert_between(rack.min[k] - box.min[k], 0, 0.3);
        assert_between(box.max[k] - rack.max[k], 0, 0.3);
    }
    s = rack_scene();
    s.rig.config.robot.body[s.rig.config.robot.body_count++] = box;
    assert_true(add_frame(&s) > 0);
    drive_slalom(&s);
    assert_false(body_of(&s).is_found);
    assert_int_equal(lethal_cells(&s, 0, 0, 20), 0);
    relief_map_destroy(s.map);
}

TEST(masts_that_cross_the_whole_view_are_masked) {
    scene s = lidar_scene(1);
    carry(&s, -0.3, 0.25, 0.04, 0.04, 0.4, 1.6);
    carry(&s, 0.3, -0.25, 0.04, 0.04, 0.4, 1.6);
    drive_slalom(&s);
    expect_clean_map(&s);
}

TEST(a_camera_masks_its_bonnet) {
    scene s = camera_scene();
    carry(&s, 0.3, 0, 1, 0.8, 0.3, 0.5);
    drive_slalom(&s);
    expect_clean_map(&s);
}

TEST(a_deck_is_masked_if_the_footprint_holds_it) {
    scene s = lidar_scene(1.6);
    carry(&s, 0, 0, 2.6, 1.2, 0.4, 1.1);
    s.rig.config.robot.footprint[0] = 2.7f;
    s.rig.config.robot.footprint[1] = 1.3f;
    drive_slalom(&s);
    expect_clean_map(&s);
}

TEST(a_part_that_is_taken_off_is_no_longer_masked_even_at_rest) {
    scene s = rack_scene();
    drive_slalom(&s);
    assert_true(add_frame(&s) > 0);
    s.carried.box_count = 0;
    for (int i = 0; i < 7; i++)
        add_frame(&s);
    assert_false(body_of(&s).is_found);
    carry(&s, -1.35, 0, 0.3, 0.4, 0, 1.3);
    assert_int_equal(add_frame(&s), 0);
    assert_true(lethal_cells(&s, -1.35, 0, 0.4) > 0);
    relief_map_destroy(s.map);
}

TEST(a_masked_part_still_hides_what_is_behind_it) {
    scene s = lidar_scene(1);
    carry(&s, -1, 0, 0.1, 1.2, 0.55, 1.3);
    drive_slalom(&s);
    assert_true(body_of(&s).is_found);
    /* The robot turns its back on a bar, which then is taken away. */
    sim_add_box(&s.world, s.at.x + 2.5, s.at.y, 0.2, 0.6, 0.8, 1.1);
    for (int i = 0; i < 12; i++) {
        add_frame(&s);
        s.at.yaw += PI / 12;
    }
    s.world.box_count = 0;
    for (int i = 0; i < 20; i++)
        add_frame(&s);
    assert_true(lethal_cells(&s, -2.5, 0, 0.5) >= 5);
    relief_map_destroy(s.map);
}

TEST(a_sensor_that_is_added_later_leaves_the_mask_as_it_is) {
    scene s = rack_scene();
    drive_slalom(&s);
    int added;
    assert_ok(relief_map_add_sensor(s.map, &s.rig.sensors[0].config, &added, &error));
    assert_true(add_frame(&s) > 0);
    expect_clean_map(&s);
}

TEST(a_resumed_mapper_goes_on_learning) {
    scene whole = rack_scene();
    scene resumed = rack_scene();
    drive(&whole, 4.5, 0);
    drive(&resumed, 4.5, 0);
    char path[] = "/tmp/relief-body-XXXXXX";
    close(mkstemp(path));
    unlink(path);
    assert_ok(relief_map_save(resumed.map, path, &error));
    relief_map_destroy(resumed.map);
    assert_ok(relief_map_resume(path, NULL, &resumed.map, &error));
    unlink(path);
    drive(&whole, 1.5, 0.15);
    drive(&resumed, 1.5, 0.15);
    assert_int_equal(resumed.masked, whole.masked);
    expect_clean_map(&whole);
    expect_clean_map(&resumed);
}

TEST(threads_learn_the_same_body) {
    scene scenes[2] = {camera_scene(), camera_scene()};
    scenes[1].rig.config.compute.threads = 3;
    for (int i = 0; i < 2; i++) {
        carry(&scenes[i], 0.3, 0, 1, 0.8, 0.3, 0.5);
        drive_slalom(&scenes[i]);
    }
    assert_int_equal(scenes[0].masked, scenes[1].masked);
    relief_box boxes[2] = {body_of(&scenes[0]).box, body_of(&scenes[1]).box};
    assert_memory_equal(&boxes[0], &boxes[1], sizeof *boxes);
    expect_clean_map(&scenes[0]);
    expect_clean_map(&scenes[1]);
}

TEST(what_stands_on_the_ground_is_never_masked_however_well_it_keeps_its_place) {
    /* The high lidar sees neither the feet nor the ground under them. */
    scene sensors[] = {lidar_scene(0.4), lidar_scene(0.8), lidar_scene(1.8), camera_scene()};
    const double heights[] = {0.5, 1.75};
    for (int i = 0; i < 4 * LENGTH(sensors); i++) {
        scene s = sensors[i / 4];
        double ahead = i & 1 ? 0.9 : 2.4;
        double height = heights[i / 2 % 2];
        carry(&s, ahead, 0, 0.3, 0.4, 0, height);
        if (height > 1) carry(&s, ahead, 0.45, 0.1, 0.5, 1.3, 1.4); /* An arm that is held out. */
        drive_slalom(&s);
        if (height > 1) assert_true(lethal_cells(&s, ahead - FRAME_STEP, 0, 0.35) > 0);
        expect_nothing_masked(&s);
    }
}

TEST(level_ground_and_a_low_ceiling_are_never_masked) {
    scene sensors[] = {lidar_scene(0.2), lidar_scene(1), lidar_scene(1), camera_scene(), camera_scene()};
    sensors[2].lowest_beam = 5;
    /* This camera looks straight down, and sees only ground that is very near. */
    memcpy(sensors[4].rig.sensors[0].config.mount, (double[]){0, 0, 0.35, 1, 0, 0, 0}, sizeof(double[7]));
    for (int i = 0; i < LENGTH(sensors); i++) {
        scene s = sensors[i];
        sim_add_box(&s.world, 0, 0, 60, 60, s.rig.sensors[0].config.mount[2] + 0.25, 3);
        drive_slalom(&s);
        expect_nothing_masked(&s);
    }
}

TEST(a_wall_or_rail_that_is_followed_through_turns_is_never_masked) {
    const double sides[] = {0.4, 0.8, 1.5};
    for (int i = 0; i < 2 * LENGTH(sides); i++) {
        scene s = lidar_scene(1);
        carry(&s, 0, sides[i / 2] + 0.05, 12, 0.1, i & 1 ? 0.75 : 0, i & 1 ? 0.85 : 2);
        drive_slalom(&s);
        expect_nothing_masked(&s);
    }
}

TEST(a_tower_that_is_circled_is_never_masked) {
    const double radii[] = {0.15, 1, 5};
    for (int i = 0; i < 2 * LENGTH(radii); i++) {
        scene s = lidar_scene(1.5);
        double circle = radii[i / 2] + (i & 1 ? 0.4 : 1.2);
        memcpy(s.tower, (double[]){2.1, circle, radii[i / 2]}, sizeof s.tower);
        drive(&s, 2.1, 0);
        drive(&s, 7.5, 1 / circle);
        expect_nothing_masked(&s);
    }
}

TEST(the_report_gives_a_size_that_holds_the_returns) {
    scene sensors[] = {lidar_scene(2.5), camera_scene()};
    for (int i = 0; i < LENGTH(sensors); i++) {
        double outside[3];
        double size = 3;
        for (int run = 0; run < 3; run++) {
            scene s = sensors[i];
            s.rig.config.map.size = (double[]){3, size, 0.6 * size}[run];
            add_frame(&s);
            relief_frame_report report;
            assert_ok(relief_map_report(s.map, &report, &error));
            if (run == 0) size = report.size_to_hold;
            uint32_t in_range =
                report.returns - report.dropped[RELIEF_DROP_INVALID] - report.dropped[RELIEF_DROP_TOO_FAR];
            outside[run] = (double)report.dropped[RELIEF_DROP_OUTSIDE] / in_range;
            relief_map_destroy(s.map);
        }
        assert_between(outside[1], 0, 0.1);
        assert_between(outside[2], 0.1, outside[0]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rack_is_masked_after_a_turn_and_its_trail_goes),
        cmocka_unit_test(a_steady_turn_is_enough_for_what_hangs_free),
        cmocka_unit_test(the_proposed_box_fits_the_part_and_masks_it_from_the_first_frame),
        cmocka_unit_test(masts_that_cross_the_whole_view_are_masked),
        cmocka_unit_test(a_camera_masks_its_bonnet),
        cmocka_unit_test(a_deck_is_masked_if_the_footprint_holds_it),
        cmocka_unit_test(a_part_that_is_taken_off_is_no_longer_masked_even_at_rest),
        cmocka_unit_test(a_masked_part_still_hides_what_is_behind_it),
        cmocka_unit_test(a_sensor_that_is_added_later_leaves_the_mask_as_it_is),
        cmocka_unit_test(a_resumed_mapper_goes_on_learning),
        cmocka_unit_test(threads_learn_the_same_body),
        cmocka_unit_test(what_stands_on_the_ground_is_never_masked_however_well_it_keeps_its_place),
        cmocka_unit_test(level_ground_and_a_low_ceiling_are_never_masked),
        cmocka_unit_test(a_wall_or_rail_that_is_followed_through_turns_is_never_masked),
        cmocka_unit_test(a_tower_that_is_circled_is_never_masked),
        cmocka_unit_test(the_report_gives_a_size_that_holds_the_returns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
