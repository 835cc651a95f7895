/* A saved map that is resumed for another robot has the costs that mapping for that robot gives. */
#include <relief/mapping.h>
#include <unistd.h>

#include "support.h"

static char saved[] = "/tmp/relief-XXXXXX";

enum { COLUMNS = 340, ROWS = 160, CELLS = COLUMNS * ROWS };
static const relief_region site = {-80, -80, COLUMNS, ROWS};

typedef struct site_layers {
    float heights[CELLS];
    uint8_t costs[CELLS];
    uint8_t reasons[CELLS];
} site_layers;

static void read_site(relief_mapping *mapping, site_layers *layers) {
    relief_survey *survey = relief_mapping_survey(mapping);
    assert_ok(relief_survey_capture(survey, &error));
    assert_ok(relief_survey_read(survey, RELIEF_LAYER_ELEVATION, site, layers->heights, &error));
    assert_ok(relief_survey_read(survey, RELIEF_LAYER_COST, site, layers->costs, &error));
    assert_ok(relief_survey_read(survey, RELIEF_LAYER_REASON, site, layers->reasons, &error));
}

static relief_rig rig_for(float height, float step, float slope_deg, float roughness) {
    relief_rig rig = drive_with(LIDAR).rig;
    rig.config.map.size = 12;
    rig.config.robot.height = height;
    rig.config.robot.max_step = step;
    rig.config.robot.max_slope_deg = slope_deg;
    rig.config.robot.max_roughness = roughness;
    return rig;
}

/* The robot drives 16 m past the demo's hazards and two pits, and 6 m back. So some hazards lie in the survey, some in
 * the window, and some in tiles that the window remembers. */
static relief_mapping *map_route(const relief_rig *rig) {
    sim_drive drive = drive_with(LIDAR);
    drive.world = sim_demo_drive().world;
    sim_add_box(&drive.world, 2, -2, 1.5, 1.5, -0.7, 0)->is_pit = true;
    sim_add_box(&drive.world, 2, 0, 0.3, 5, 1.3, 1.4);
    relief_pose pose = {.orientation = {0, 0, 0, 1}};
    drive.steered = &pose;
    trip *run = start_trip(drive);
    relief_mapping *mapping;
    assert_ok(relief_mapping_create(rig, &mapping, &error));
    for (int frame = 0; frame < 56; frame++) {
        pose.time = 0.1 * frame;
        pose.position[0] = 16 - 0.4 * abs(frame - 40);
        pose.position[2] = sim_ground(&drive.world, pose.position[0], 0);
        sim_render_frame(&run->drive, 0, pose.time, run->memory, &run->frame);
        assert_ok(relief_mapping_add(mapping, &run->frame, &error));
    }
    return mapping;
}

/* At the window's edge the mapper cannot see a ceiling or a rim that has left it. Grading the survey can, so a few
 * more cells may be lethal. */
static void assert_regraded(const site_layers *before, const site_layers *regraded, const site_layers *mapped) {
    int changed[RELIEF_REASON_COUNT] = {0};
    int stricter = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        bool was_lethal = before->costs[cell] == RELIEF_COST_LETHAL;
        bool is_lethal = mapped->costs[cell] == RELIEF_COST_LETHAL;
        if (was_lethal != is_lethal) changed[(is_lethal ? mapped : before)->reasons[cell]]++;
        bool differs = abs(regraded->costs[cell] - mapped->costs[cell]) > 1 ||
                       (is_lethal && regraded->costs[cell] != RELIEF_COST_LETHAL);
        if (differs) assert_int_equal(regraded->costs[cell], RELIEF_COST_LETHAL);
        stricter += differs;
    }
    assert_memory_equal(regraded->heights, mapped->heights, sizeof mapped->heights);
    assert_in_range(stricter, 0, 10);
    const relief_reason reasons[] = {RELIEF_REASON_STEP, RELIEF_REASON_SLOPE, RELIEF_REASON_OBSTACLE,
                                     RELIEF_REASON_OVERHANG, RELIEF_REASON_DROP};
    for (int i = 0; i < LENGTH(reasons); i++)
        assert_in_range(changed[reasons[i]], 5, CELLS);
}

TEST(window_and_survey_are_graded_for_a_larger_robot_and_back) {
    const relief_rig rigs[] = {rig_for(0.8f, 0.07f, 10, 0.03f), rig_for(2.2f, 0.45f, 35, 0.2f)};
    static site_layers mapped[2];
    static site_layers regraded[2];
    for (int i = 0; i < 2; i++) {
        relief_mapping *mapping = map_route(&rigs[i]);
        read_site(mapping, &mapped[i]);
        assert_ok(relief_mapping_save(mapping, saved, &error));
        relief_mapping_destroy(mapping);
        assert_ok(relief_mapping_resume(saved, &rigs[1 - i], &mapping, &error));
        read_site(mapping, &regraded[1 - i]);
        relief_mapping_destroy(mapping);
    }
    for (int i = 0; i < 2; i++)
        assert_regraded(&mapped[1 - i], &regraded[i], &mapped[i]);
}

TEST(things_keep_their_heights_in_the_taller_voxels_of_a_tall_robot) {
    sim_drive drive = drive_with(LIDAR);
    sim_add_box(&drive.world, 6.5, 2, 0.6, 0.6, -1, 0.9);
    trip *run = whole_trip(drive);
    double top = value_at(run, RELIEF_LAYER_ELEVATION, 6.45, 1.85);
    assert_near(top, 0.9, 0.03);
    assert_ok(relief_map_save(run->map, saved, &error));
    drive.rig.config.robot.height = 5;
    relief_map *map;
    assert_ok(relief_map_resume(saved, &drive.rig, &map, &error));
    relief_frame empty = {.pose = run->frame.pose};
    empty.pose.time += 0.1;
    assert_ok(relief_map_add_frame(map, &empty, &error));
    assert_near(value_at(&(trip){.map = map}, RELIEF_LAYER_ELEVATION, 6.45, 1.85), top, 0.005);
    relief_map_destroy(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(window_and_survey_are_graded_for_a_larger_robot_and_back),
        cmocka_unit_test(things_keep_their_heights_in_the_taller_voxels_of_a_tall_robot),
    };
    close(mkstemp(saved));
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(saved);
    return failed;
}
