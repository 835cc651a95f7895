/* The map follows the evidence: only rays clear a thing, and frames that disagree raise the variance. */
#include "support.h"

static double lethal_share(const trip *t, area a) { return over_area(t, RELIEF_LAYER_COST, a).lethal; }

/* Every straight way along x through the area meets a lethal cell. */
static void assert_barred(const trip *t, area a) {
    for (long row = lround(a.y0 * 10); row < lround(a.y1 * 10); row++) {
        double y = 0.1 * (double)row;
        assert_true(lethal_share(t, (area){a.x0, y, a.x1, y + 0.1}) > 0);
    }
}

TEST(a_person_who_stops_just_out_of_view_stays_lethal) {
    sim_drive drive = sim_default_drive();
    sim_add_camera(&drive, 224, 100, 0); /* few pixels are quick to simulate */
    drive.speed = 0;
    drive.sensors[0].rate = 10;
    sim_box *walking = sim_add_box(&drive.world, 3, 0, 0.4, 0.4, -1, 1.75);
    walking->velocity[1] = 1;
    walking->vanishes = 3.05;
    /* The view ends at y = 2.82 there, and the person stands from y = 2.85 on. */
    sim_add_box(&drive.world, 3, 3.05, 0.4, 0.4, -1, 1.75)->appears = 3.05;
    area edge_of_view = {2.7, 2.3, 3.3, 3.3};
    trip *t = drive_until(start_trip(drive), 4);
    double at_first = lethal_share(t, edge_of_view);
    assert_true(at_first > 0);
    assert_between(lethal_share(drive_until(t, 20), edge_of_view), at_first, 1);
    assert_near(lethal_share(t, (area){2.5, -0.5, 3.5, 1.8}), 0, 0);
}

enum { RINGS = 20, RING_POINTS = 360 };

/* Maps a noiseless scan of the half in front of a lidar, whose rings are 2 degrees apart. The robot is level and
 * faces along x. Returns how many beams hit something above the ground. */
static int map_rings(trip *t, double time) {
    static float points[RINGS * RING_POINTS][3];
    relief_pose pose = sim_true_pose(&t->drive, time);
    vector origin = plus(vector_from(pose.position), vector_from(t->drive.rig.sensors[0].config.mount));
    int raised = 0;
    for (int i = 0; i < LENGTH(points); i++) {
        int column = i / RINGS;
        double azimuth = (-90 + 180.0 * column / RING_POINTS) * DEGREE;
        double elevation = (-31 + 2 * (i % RINGS)) * DEGREE;
        vector ray = vector_of(cos(azimuth) * cos(elevation), sin(azimuth) * cos(elevation), sin(elevation));
        double range = sim_cast(&t->drive.world, time, origin, ray, 30);
        vector hit = scaled(ray, isinf(range) ? 0 : range);
        points[i][0] = (float)hit.x;
        points[i][1] = (float)hit.y;
        points[i][2] = (float)hit.z;
        raised += !isinf(range) && origin.z + hit.z > 0.1;
    }
    t->frame = (relief_frame){.pose = pose,
                              .cloud = {.points = points, .count = LENGTH(points), .point_bytes = sizeof *points}};
    map_frame(t);
    return raised;
}

TEST(a_chain_stays_lethal_while_beams_pass_above_and_below_it) {
    sim_drive drive = drive_with(LIDAR);
    drive.speed = 0.5;
    drive.stop_time = 1.6;
    /* The ring at -7 degrees hits it from 4.9 m. From 4.25 m, that ring and the next miss it by 6 cm each. */
    sim_add_box(&drive.world, 5.05, 0, 0.03, 2, 0.585, 0.615);
    area chain = {4.9, -0.8, 5.2, 0.8};
    trip *t = start_trip(drive);
    int hits = 0;
    for (int scan = 0; scan < 12; scan++)
        hits += map_rings(t, 0.1 * scan);
    assert_true(hits > 0);
    assert_barred(t, chain);
    for (int scan = 12; scan < 80; scan++)
        assert_int_equal(map_rings(t, 0.1 * scan), 0);
    assert_barred(t, chain);
    assert_near(lethal_share(t, (area){2, -1, 4.7, 1}), 0, 0);
}

/* The same cells get no return in every scan: a random fifth of them, and a strip three cells wide. */
TEST(pinholes_close_but_a_strip_without_returns_stays_unknown) {
    enum { SIDE = 60, STRIP = 40 };
    static float points[SIDE * SIDE][3];
    trip *t = start_trip(drive_with(LIDAR));
    const double *mount = t->drive.rig.sensors[0].config.mount;
    unsigned seed = 1;
    size_t count = 0;
    for (int cell = 0; cell < SIDE * SIDE; cell++) {
        int column = cell % SIDE;
        int row = cell / SIDE;
        if (random_between(&seed, 0, 1) < 0.2 || (column >= STRIP && column < STRIP + 3)) continue;
        points[count][0] = (float)(1.05 + 0.1 * column - mount[0]);
        points[count][1] = (float)(-2.95 + 0.1 * row - mount[1]);
        points[count++][2] = (float)-mount[2];
    }
    for (int scan = 0; scan < 4; scan++) {
        t->frame = (relief_frame){.pose = {.time = 0.1 * scan, .orientation = {0, 0, 0, 1}},
                                  .cloud = {.points = points, .count = count, .point_bytes = sizeof *points}};
        map_frame(t);
    }
    assert_between(over_area(t, RELIEF_LAYER_COST, (area){1.4, -2.6, 4.6, 2.6}).unknown, 0, 0);
    assert_near(over_area(t, RELIEF_LAYER_COST, (area){5.1, -2.6, 5.2, 2.6}).unknown, 1, 0);
}

TEST(a_van_that_has_left_is_cleared_with_only_sky_behind_it) {
    sim_drive drive = drive_with(LIDAR);
    drive.speed = 0;
    /* No beam through its upper half returns, since they all point upwards. */
    sim_add_box(&drive.world, 6.05, 0, 2, 4, 0.3, 2.4)->vanishes = 1;
    trip *t = drive_until(start_trip(drive), 1);
    assert_barred(t, (area){4.9, -1.8, 5.2, 1.8});
    statistics place = over_area(drive_until(t, 4), RELIEF_LAYER_COST, (area){4.5, -2.5, 6, 2.5});
    assert_near(place.lethal, 0, 0);
    assert_near(place.unknown, 0, 0);
}

/* Ends one beam in fifty at a flake, 0.5 to 6 m from the lidar. */
static void add_snow(trip *t, unsigned *seed) {
    float(*points)[4] = t->memory;
    for (size_t i = 0; i < t->frame.cloud.count; i++) {
        if (random_between(seed, 0, 1) > 0.02) continue;
        float range = hypotf(hypotf(points[i][0], points[i][1]), points[i][2]);
        float flake = (float)random_between(seed, 0.5, 6);
        if (flake >= range) continue;
        for (int k = 0; k < 3; k++)
            points[i][k] *= flake / range;
    }
}

TEST(snow_leaves_open_ground_drivable_and_a_post_lethal) {
    sim_drive drive = drive_with(LIDAR);
    sim_add_box(&drive.world, 6.05, 2.05, 0.08, 0.08, -1, 1.2);
    unsigned seed = 1;
    trip *t = start_trip(drive);
    while (render_frame(t)) {
        add_snow(t, &seed);
        map_frame(t);
        if (t->frame.pose.time < 2) continue;
        statistics open = over_area(t, RELIEF_LAYER_COST, (area){2, -3, 7, 1.5});
        assert_near(open.lethal, 0, 0);
        assert_near(open.unknown, 0, 0);
        assert_int_equal(value_at(t, RELIEF_LAYER_COST, 6.05, 2.05), RELIEF_COST_LETHAL);
    }
}

TEST(a_drop_is_lethal_although_its_rays_end_outside_the_window) {
    sim_drive drive = drive_with(LIDAR);
    drive.speed = 1;
    /* The edge is at x = 5. Rays over it land at least 12 m from the robot, and the window reaches 10 m. */
    sim_add_box(&drive.world, 55, 0, 100, 100, -8, 0)->is_pit = true;
    area beyond = {5.1, -3, 11, 3};
    trip *t = drive_until(start_trip(drive), 2);
    statistics from_afar = over_area(t, RELIEF_LAYER_COST, beyond);
    assert_near(from_afar.unknown + from_afar.lethal, 1, 1e-9);
    /* The steepest ray so far falls 1.2 m in 3.1 m. A ramp that the robot can drive would fit under it. */
    assert_near(value_at(t, RELIEF_LAYER_UPPER_BOUND, 8.05, 0.05), -1.2 / 3.1 * 3.05, 0.1);
    statistics from_near_by = over_area(drive_until(t, 3.5), RELIEF_LAYER_COST, beyond);
    assert_near(from_near_by.unknown + from_near_by.lethal, 1, 1e-9);
    assert_barred(t, (area){4.8, -1, 6, 1});
}

/* The share of the heights that lie more than three of their own sigmas from level ground. */
static double share_beyond_three_sigmas(const trip *t) {
    int beyond = 0;
    int cells = 0;
    for (int row = -15; row < 15; row++)
        for (int column = 30; column < 70; column++) {
            double x = 0.1 * (column + 0.5);
            double y = 0.1 * (row + 0.5);
            double height = value_at(t, RELIEF_LAYER_ELEVATION, x, y);
            bool is_within = height * height <= 9 * value_at(t, RELIEF_LAYER_VARIANCE, x, y);
            beyond += !is_within;
            cells++;
        }
    return (double)beyond / cells;
}

TEST(the_variance_is_learnt_when_a_sensor_is_noisier_than_its_settings_say) {
    for (int sensor = CAMERA; sensor <= LIDAR; sensor++) {
        sim_drive drive = drive_with(sensor);
        drive.noise = 4;
        trip *t = whole_trip(drive);
        assert_between(share_beyond_three_sigmas(t), 0, 0.05);
        /* A huge variance would pass that too. */
        area ground = {3, -1.5, 7, 1.5};
        double sigma = sqrt(over_area(t, RELIEF_LAYER_VARIANCE, ground).mean);
        assert_between(sigma, 0, 3 * over_area(t, RELIEF_LAYER_ELEVATION, ground).rms);
    }
}

TEST(stairs_with_open_risers_have_the_heights_of_their_treads) {
    sim_drive drive = drive_with(CAMERA);
    drive.seconds = 2;
    for (int step = 0; step < 4; step++) {
        double top = 0.17 * (step + 1);
        sim_add_box(&drive.world, 5.15 + 0.3 * step, 0, 0.3, 2, top - 0.04, top);
    }
    trip *t = whole_trip(drive);
    for (int step = 0; step < 4; step++) {
        area middle = {5.1 + 0.3 * step, -0.8, 5.2 + 0.3 * step, 0.8};
        statistics tread = over_area(t, RELIEF_LAYER_ELEVATION, middle);
        double top = 0.17 * (step + 1);
        assert_near(tread.mean, top, 0.015);
        /* No cell has the height of another tread, or of the floor below. */
        assert_near(tread.low, top, 0.17 / 2);
        assert_near(tread.high, top, 0.17 / 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_person_who_stops_just_out_of_view_stays_lethal),
        cmocka_unit_test(a_chain_stays_lethal_while_beams_pass_above_and_below_it),
        cmocka_unit_test(pinholes_close_but_a_strip_without_returns_stays_unknown),
        cmocka_unit_test(a_van_that_has_left_is_cleared_with_only_sky_behind_it),
        cmocka_unit_test(snow_leaves_open_ground_drivable_and_a_post_lethal),
        cmocka_unit_test(a_drop_is_lethal_although_its_rays_end_outside_the_window),
        cmocka_unit_test(the_variance_is_learnt_when_a_sensor_is_noisier_than_its_settings_say),
        cmocka_unit_test(stairs_with_open_risers_have_the_heights_of_their_treads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
