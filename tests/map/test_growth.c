/* Soft growth is told from what is solid, and only its cost depends on the robot. */
#include <relief/mapping.h>
#include <unistd.h>

#include "support.h"

#define GRASS_HEIGHT 0.5
#define FREE_PATH 0.6

static const area lane = {3, -1.5, 5, -0.5};

/* Grass from x = 2 on. The robot drives into it, and stops at x = 3.5. */
static sim_drive meadow(float max_grass) {
    sim_drive drive = sim_default_drive();
    drive.rig.sensors[sim_add_lidar(&drive, 20000)].config.mount[2] = 1.2;
    drive.rig.config.map.size = 12;
    drive.rig.config.robot.max_grass = max_grass;
    drive.speed = 1;
    drive.stop_time = 3.5;
    drive.seconds = 4.5;
    sim_add_box(&drive.world, 22, 0, 40, 40, -1, GRASS_HEIGHT)->free_path = FREE_PATH;
    return drive;
}

static statistics costs_in(const trip *t, area region) { return over_area(t, RELIEF_LAYER_COST, region); }

static void assert_barred(const trip *t, area a) {
    for (long row = lround(a.y0 * 10); row < lround(a.y1 * 10); row++)
        assert_true(costs_in(t, (area){a.x0, 0.1 * (double)row, a.x1, 0.1 * (double)(row + 1)}).lethal > 0);
}

TEST(grass_is_an_obstacle_by_default_but_the_elevation_is_the_same_soil) {
    static float heights[120 * 120];
    trip *t = whole_trip(meadow(0));
    assert_near(costs_in(t, lane).lethal, 1, 0);
    assert_near(value_at(t, RELIEF_LAYER_REASON, 4.05, -1.05), RELIEF_REASON_GROWTH, 0);
    memcpy(heights, relief_map_layer(t->map, RELIEF_LAYER_ELEVATION).values, sizeof heights);

    t = whole_trip(meadow(0.7f));
    assert_memory_equal(heights, relief_map_layer(t->map, RELIEF_LAYER_ELEVATION).values, sizeof heights);
    assert_between(over_area(t, RELIEF_LAYER_ELEVATION, lane).rms, 0, 0.02);
    assert_near(over_area(t, RELIEF_LAYER_GROWTH_HEIGHT, lane).mean, GRASS_HEIGHT, 0.04);
    /* A level ray is stopped in one cell by a chance of 1 - exp(-0.1 / 0.6), or 15%. A slanting one goes further. */
    assert_between(over_area(t, RELIEF_LAYER_GROWTH_DENSITY, lane).mean, 14, 22);
    statistics costs = costs_in(t, (area){1, -1.5, 5, 1.5});
    assert_between(costs.lethal + costs.unknown, 0, 0.02);
    assert_between(costs_in(t, lane).mean, 30, 130);
    assert_near(costs_in(t, (area){0, -1, 1.5, 1}).high, 0, 5);
}

TEST(what_is_solid_in_the_grass_stays_lethal) {
    sim_drive drive = meadow(0.7f);
    sim_add_box(&drive.world, 5.25, 0.6, 0.5, 0.4, -1, 0.3);     /* a rock */
    sim_add_box(&drive.world, 4.85, 1.45, 0.07, 0.07, -1, 0.45); /* a post */
    sim_add_box(&drive.world, 2.9, 1.8, 0.2, 0.2, -1, 0.24);     /* a stump */
    sim_add_box(&drive.world, 4, -2.4, 1, 1, -1, 1.1)->free_path = FREE_PATH;
    trip *t = whole_trip(drive);
    assert_barred(t, (area){4.9, 0.4, 5.2, 0.8});
    assert_near(value_at(t, RELIEF_LAYER_COST, 4.85, 1.45), RELIEF_COST_LETHAL, 0);
    assert_barred(t, (area){2.7, 1.7, 3.1, 1.9});
    assert_near(costs_in(t, (area){3.6, -2.6, 4.4, -2}).lethal, 1, 0);
    assert_between(costs_in(t, (area){3, -1, 5, 0}).lethal, 0, 0.05);
}

TEST(an_animal_that_steps_into_known_grass_shows_within_half_a_second) {
    sim_drive drive = meadow(0.7f);
    drive.seconds = 5;
    sim_add_box(&drive.world, 5.3, 0, 0.4, 0.4, -1, 0.4)->appears = 4.5;
    area front = {5, -0.2, 5.3, 0.2};
    trip *t = drive_until(start_trip(drive), 4.4);
    assert_near(costs_in(t, front).lethal, 0, 0);
    assert_barred(drive_until(t, 5), front);
}

/* Rays pass through these too, and they are lower than max_grass. */
TEST(a_low_fence_and_a_pallet_on_bare_ground_are_no_growth) {
    sim_drive drive = meadow(0.7f);
    drive.world.boxes[0].max[1] = -1;
    sim_add_box(&drive.world, 5.2, 0.2, 0.02, 1.6, -1, 0.5)->free_path = 0.1;
    sim_add_box(&drive.world, 4.6, 2.2, 1.2, 1, 0.22, 0.25);
    trip *t = whole_trip(drive);
    assert_barred(t, (area){5, -0.5, 5.4, 0.9});
    assert_barred(t, (area){3.8, 1.8, 4.4, 2.6});
    assert_near(over_area(t, RELIEF_LAYER_GROWTH_HEIGHT, (area){3.8, -0.5, 5.5, 2.8}).high, 0, 0);
}

TEST(grass_too_thick_for_rays_to_reach_the_soil_is_not_entered) {
    sim_drive drive = meadow(0.7f);
    drive.world.boxes[0].free_path = 0.08;
    drive.stop_time = 0.5;
    assert_barred(whole_trip(drive), (area){1.8, -1.5, 2.4, 1.5});
}

static double lethal_share_of(relief_mapping *mapping, relief_region region) {
    uint8_t costs[400];
    relief_survey *survey = relief_mapping_survey(mapping);
    assert_ok(relief_survey_capture(survey, &error));
    assert_ok(relief_survey_read(survey, RELIEF_LAYER_COST, region, costs, &error));
    int lethal = 0;
    for (int i = 0; i < region.width * region.height; i++)
        lethal += costs[i] == RELIEF_COST_LETHAL;
    return (double)lethal / (double)(region.width * region.height);
}

/* The robot drives 12 m through the grass, so the lane leaves the window, and comes back to it. */
TEST(growth_is_surveyed_graded_again_and_remembered) {
    const relief_region surveyed = {30, -15, 20, 10};
    char path[] = "/tmp/relief-XXXXXX";
    close(mkstemp(path));
    sim_drive drive = meadow(0);
    relief_pose pose = {.orientation = {0, 0, 0, 1}};
    drive.steered = &pose;
    trip *t = start_trip(drive);
    relief_mapping *mapping;
    assert_ok(relief_mapping_create(&drive.rig, &mapping, &error));
    for (int frame = 0; frame <= 120; frame++) {
        pose.time = 0.1 * frame;
        pose.position[0] = 0.2 * (frame <= 72 ? frame : 144 - frame);
        sim_render_frame(&t->drive, 0, pose.time, t->memory, &t->frame);
        assert_ok(relief_mapping_add(mapping, &t->frame, &error));
        if (frame == 72) assert_ok(relief_mapping_save(mapping, path, &error));
        if (frame >= 72 && frame % 4 == 0) assert_near(lethal_share_of(mapping, surveyed), 1, 0);
    }
    relief_mapping_destroy(mapping);

    drive.rig.config.robot.max_grass = 0.7f;
    assert_ok(relief_mapping_resume(path, &drive.rig, &mapping, &error));
    assert_between(lethal_share_of(mapping, surveyed), 0, 0.08); /* The simulated dust leaves some specks. */
    relief_mapping_destroy(mapping);
    unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grass_is_an_obstacle_by_default_but_the_elevation_is_the_same_soil),
        cmocka_unit_test(what_is_solid_in_the_grass_stays_lethal),
        cmocka_unit_test(an_animal_that_steps_into_known_grass_shows_within_half_a_second),
        cmocka_unit_test(a_low_fence_and_a_pallet_on_bare_ground_are_no_growth),
        cmocka_unit_test(grass_too_thick_for_rays_to_reach_the_soil_is_not_entered),
        cmocka_unit_test(growth_is_surveyed_graded_again_and_remembered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
