/* Footholds on flights of stairs that were mapped from simulated sensors. */
#include "footholds/polygon_checks.h"
#include "sim/staircase.h"

enum { STEPS = 5 };

typedef struct walk {
    sim_staircase flight;
    relief_sensor_type sensor;
    double resolution;
    double seconds; /* 0 to walk to the end */
} walk;

static relief_map *map_walk(const walk *plan, sim_drive *drive) {
    *drive = sim_staircase_drive(&plan->flight, plan->sensor);
    drive->rig.config.map.resolution = plan->resolution;
    drive->rig.config.map.size = 8;
    if (plan->seconds > 0) drive->seconds = plan->seconds;
    relief_map *map;
    assert_ok(relief_map_create_for_rig(&drive->rig, &map, &error));
    void *memory = malloc(sim_frame_bytes(drive));
    relief_frame frame;
    while (sim_staircase_frame(&plan->flight, drive, memory, &frame))
        assert_ok(relief_map_add_frame(map, &frame, &error));
    free(memory);
    return map;
}

static double true_height(const walk *plan, const sim_drive *drive, double x, double y) {
    double yaw = plan->flight.yaw;
    return sim_surface(&drive->world, x * cos(yaw) + y * sin(yaw), y * cos(yaw) - x * sin(yaw));
}

/* A foot on any vertex of an inset must lie wholly on the region's own tread. The treads are convex. */
static void check_insets(const walk *plan, const sim_drive *drive, const relief_foothold *region, double margin) {
    for (const relief_polygon *inset = region->insets; inset < region->insets + region->inset_count; inset++) {
        check_valid(inset);
        for (const relief_ring *ring = inset->rings; ring < inset->rings + inset->ring_count; ring++)
            for (size_t i = 0; i < 4 * ring->count; i++) {
                relief_vertex at = ring->vertices[i / 4];
                double angle = plan->flight.yaw + (double)(i % 4) * PI / 2;
                double reach = margin - 0.005; /* The sensor's noise moves an edge by this much. */
                assert_near(at.z, true_height(plan, drive, at.x + reach * cos(angle), at.y + reach * sin(angle)), 0.01);
            }
    }
}

/* Every region above the floor is a tread, and each of the first `seen` treads has exactly one. */
static void check_walk(walk plan, int seen) {
    sim_drive drive;
    relief_map *map = map_walk(&plan, &drive);
    relief_footholds_config config = relief_footholds_default_config();
    relief_footholds *finder;
    relief_foothold_set found;
    assert_ok(relief_footholds_create(&config, &finder, &error));
    assert_ok(relief_footholds_find(finder, map, &found, &error));

    double rise = fabs(plan.flight.rise);
    int regions_on[STEPS + 1] = {0};
    for (const relief_foothold *region = found.regions; region < found.regions + found.count; region++) {
        long step = lround(region->centre[2] / rise);
        assert_in_range(step, 0, STEPS);
        regions_on[step]++;
        check_valid(&region->outline);
        if (step == 0) continue;
        for (size_t i = 0; i < region->outline.rings->count; i++)
            assert_near(region->outline.rings->vertices[i].z, (double)step * rise, 0.005);
        check_insets(&plan, &drive, region, found.margin);
        /* With a camera and fine cells, a strip of the tread is left to step on. */
        if (plan.resolution > 0.04 || step > seen || plan.sensor == RELIEF_SENSOR_LIDAR) continue;
        assert_between(insets_area(region), 0.01 * plan.flight.width, 10);
    }
    assert_true(regions_on[0] > 0);
    for (int step = 1; step <= STEPS; step++)
        assert_in_range(regions_on[step], step <= seen, 1);
    relief_footholds_destroy(finder);
    relief_map_destroy(map);
}

static sim_staircase flight_at(double rise, double yaw_deg) {
    return (sim_staircase){.steps = STEPS, .rise = rise, .going = 0.29, .width = 1.4, .yaw = yaw_deg * DEGREE};
}

TEST(a_camera_finds_each_tread_on_the_way_up) {
    check_walk((walk){flight_at(0.17, 0), RELIEF_SENSOR_DEPTH, 0.1, 0}, STEPS);
    check_walk((walk){flight_at(0.17, 110), RELIEF_SENSOR_DEPTH, 0.1, 0}, STEPS);
    check_walk((walk){flight_at(0.17, 45), RELIEF_SENSOR_DEPTH, 0.04, 0}, STEPS);
}

TEST(a_camera_finds_each_tread_on_the_way_down) {
    check_walk((walk){flight_at(-0.17, 225), RELIEF_SENSOR_DEPTH, 0.1, 0}, STEPS);
    check_walk((walk){flight_at(-0.17, -12), RELIEF_SENSOR_DEPTH, 0.04, 0}, STEPS);
}

TEST(a_lidar_finds_each_tread) {
    check_walk((walk){flight_at(0.17, 30), RELIEF_SENSOR_LIDAR, 0.04, 0}, STEPS);
    check_walk((walk){flight_at(0.15, 160), RELIEF_SENSOR_LIDAR, 0.05, 0}, STEPS);
}

TEST(shallow_steps_are_no_ramp) { check_walk((walk){flight_at(0.06, 7), RELIEF_SENSOR_DEPTH, 0.1, 0}, STEPS); }

/* The camera is lower than the fourth tread, and sees only the risers from there on. */
TEST(a_riser_that_is_seen_from_below_is_no_foothold) {
    check_walk((walk){flight_at(0.17, 20), RELIEF_SENSOR_DEPTH, 0.04, 1.8}, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_camera_finds_each_tread_on_the_way_up),
        cmocka_unit_test(a_camera_finds_each_tread_on_the_way_down),
        cmocka_unit_test(a_lidar_finds_each_tread),
        cmocka_unit_test(shallow_steps_are_no_ramp),
        cmocka_unit_test(a_riser_that_is_seen_from_below_is_no_foothold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
