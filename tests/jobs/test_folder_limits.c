/* A map folder is graded again for a robot that pushes through other growth, or climbs other stairs. */
#include <ftw.h>
#include <relief/mapping.h>
#include <relief/plan_io.h>
#include <stdio.h>

#include "sim/staircase.h"
#include "support.h"

static char folder[] = "/tmp/relief-XXXXXX";

static int make_folder(void **state __attribute__((unused))) { return !mkdtemp(folder); }

static int remove_entry(const char *path, const struct stat *info __attribute__((unused)),
                        int kind __attribute__((unused)), struct FTW *place __attribute__((unused))) {
    return remove(path);
}

static int remove_folder(void **state __attribute__((unused))) { return nftw(folder, remove_entry, 2, FTW_DEPTH); }

static void write_map_of(sim_drive drive) {
    drive.rig.config.map.size = 12;
    trip *t = start_trip(drive);
    relief_mapping *mapping;
    assert_ok(relief_mapping_create(&drive.rig, &mapping, &error));
    while (render_frame(t))
        assert_ok(relief_mapping_add(mapping, &t->frame, &error));
    assert_ok(relief_mapping_write(mapping, folder, &error));
    relief_mapping_destroy(mapping);
}

/* The worst cost in a square of 0.4 m, for a robot with one limit changed. `limit` points into `options`. */
static uint8_t cost_with(relief_terrain_options *options, double *limit, double value) {
    *options = relief_terrain_default_options();
    *limit = value;
    relief_terrain terrain;
    assert_ok(relief_terrain_load(folder, options, &terrain, &error));
    uint8_t cost = relief_footprint_cost(&terrain.cost, 0.4, 0.4, (relief_placement){3.2, 0, 0});
    relief_terrain_free(&terrain);
    return cost;
}

TEST(grass_opens_and_closes_with_max_grass) {
    sim_drive drive = drive_with(LIDAR);
    drive.noise = 0;
    drive.speed = 1;
    drive.seconds = 2.5;
    sim_add_box(&drive.world, 22, 0, 40, 40, -1, 0.5)->free_path = 0.6;
    relief_terrain_options options;
    for (int was_pushing = 0; was_pushing < 2; was_pushing++) {
        drive.rig.config.robot.max_grass = was_pushing ? 0.8f : 0;
        write_map_of(drive);
        assert_in_range(cost_with(&options, &options.robot.max_grass, 0.7), 1, RELIEF_COST_MAX_GRADED);
        assert_int_equal(cost_with(&options, &options.robot.max_grass, 0.4), RELIEF_COST_LETHAL);
        assert_int_equal(cost_with(&options, &options.robot.max_grass, 0), RELIEF_COST_LETHAL);
    }
    options.robot.max_stair_deg = 40;
    relief_terrain terrain;
    assert_refused(relief_terrain_load(folder, &options, &terrain, &error), "map it again with robot.max_stair_deg");
}

TEST(stairs_stay_open_only_for_a_robot_that_climbs_as_well) {
    sim_staircase flight = {.steps = 8, .rise = 0.17, .going = 0.29, .width = 1.6};
    sim_drive drive = sim_staircase_drive(&flight, RELIEF_SENSOR_DEPTH);
    drive.rig.config.robot.max_stair_deg = 40;
    write_map_of(drive);
    relief_terrain_options options;
    assert_in_range(cost_with(&options, &options.robot.height, 1), 1, RELIEF_COST_MAX_GRADED);
    assert_int_equal(cost_with(&options, &options.robot.max_stair_deg, 0), RELIEF_COST_LETHAL);
    assert_int_equal(cost_with(&options, &options.robot.max_step, 0.15), RELIEF_COST_LETHAL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grass_opens_and_closes_with_max_grass),
        cmocka_unit_test(stairs_stay_open_only_for_a_robot_that_climbs_as_well),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
