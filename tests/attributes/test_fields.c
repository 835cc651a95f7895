/* Checks layers from points and costs by class: in the window, in the survey, and after resuming. */
#include <relief/mapping.h>
#include <unistd.h>

#include "painted_world.h"

static const sim_world SWELL = {.swell = 0.03};
static const area ROADWAY = {3, -0.8, 5, 0.8};

TEST(fields_become_layers_where_their_points_lie) {
    painted_robot *robot = start_robot(new_robot(SWELL));
    scan_along(robot, -1, 2, 0, LABELLED);
    assert_between(share_of_class(robot->map, POND, WATER), 0.97, 1);
    assert_between(share_of_class(robot->map, MIRE, MUD), 0.97, 1);
    assert_between(share_of_class(robot->map, ROADWAY, ROAD), 0.97, 1);
    FOR_CELLS(((area){3.2, -2.2, 4.8, -1.2})) {
        if (byte_at(robot->map, RELIEF_LAYER_FILLED, x, y) != RELIEF_HEIGHT_MEASURED) continue;
        assert_near(attribute_at(robot->map, "warmth", x, y), warmth_at(x, y), 0.16);
        assert_near(attribute_at(robot->map, "terrain_confidence", x, y), 1, 0);
        relief_grid tints = relief_map_attribute(robot->map, "tint");
        assert_memory_equal((const relief_colour *)tints.values + index_in(tints, x, y),
                            (&(relief_colour){MUD, 100, 7, 255}), sizeof(relief_colour));
    }
    assert_null(relief_map_attribute(robot->map, "warmth_confidence").values);
    free_robot(robot);
}

/* A level floor of `per_cell` points in each cell, with a cell's points one after another. */
enum { FLOOR_SIDE = 20, MOST_PER_CELL = 100 };
typedef struct floor_point {
    float x, y, z, number;
    int32_t id;
} floor_point;

static void map_floor(painted_robot *robot, int per_cell, void (*label)(floor_point *point, int k)) {
    static floor_point points[FLOOR_SIDE * FLOOR_SIDE * MOST_PER_CELL];
    floor_point *point = points;
    for (int cell = 0; cell < FLOOR_SIDE * FLOOR_SIDE; cell++) {
        int row = cell / FLOOR_SIDE;
        for (int k = 0; k < per_cell; k++, point++) {
            *point = (floor_point){.x = 1.02f + 0.1f * (float)(cell % FLOOR_SIDE) + 0.0006f * (float)k,
                                   .y = 0.05f + 0.1f * (float)row,
                                   .z = -1.2f};
            label(point, k);
        }
    }
    robot->time += 0.1;
    robot->frame =
        (relief_frame){.pose = pose_on_ground(robot, 0, 0),
                       .cloud = {.points = points,
                                 .count = (size_t)(point - points),
                                 .point_bytes = sizeof *points,
                                 .fields = {[TERRAIN] = {&points->id, sizeof *points, RELIEF_FORMAT_I32},
                                            [WARMTH] = {&points->number, sizeof *points, RELIEF_FORMAT_F32}}}};
    map_scan(robot);
}

/* Of ten points, four vote for the road and three for others. The rest cast no vote. */
static void split_vote(floor_point *point, int k) {
    static const int ids[] = {7, ROAD, UNLABELLED, ROAD, -1, 7, ROAD, 70000, 900, ROAD};
    point->id = ids[k % 10];
    point->number = k % 10 == 9 ? NAN : 1e-20f * (float)(k % 10);
}

static void all_water(floor_point *point, int k) {
    point->id = WATER;
    point->number = k % 2 ? 3e38f : 1e38f;
}

static void all_road(floor_point *point, int k) {
    (void)k;
    point->id = ROAD;
}

TEST(numbers_are_averaged_and_classes_are_voted_on) {
    painted_robot *robot = start_robot(new_robot((sim_world){0}));
    map_floor(robot, 10, split_vote);
    map_floor(robot, 20, split_vote);
    assert_near(attribute_at(robot->map, "terrain", 2.05, 1.05), ROAD, 0);
    assert_near(attribute_at(robot->map, "terrain_confidence", 2.05, 1.05), 4.0 / 7, 1e-6);
    assert_near(attribute_at(robot->map, "warmth", 2.05, 1.05), 4e-20, 1e-26);
    assert_true(isnan(attribute_at(robot->map, "warmth", -3, -3)));
    map_floor(robot, 18, all_water);
    assert_near(attribute_at(robot->map, "warmth", 2.05, 1.05), 2e38 * 18 / (27 + 18), 1e32);
    assert_near(attribute_at(robot->map, "terrain", 2.05, 1.05), WATER, 0);
    assert_near(attribute_at(robot->map, "terrain_confidence", 2.05, 1.05), 18.0 / (21 + 18), 1e-6);
    free_robot(robot);
}

TEST(one_frame_does_not_overturn_a_class_but_a_lasting_change_does) {
    painted_robot *robot = start_robot(new_robot((sim_world){0}));
    for (int i = 0; i < 20; i++)
        map_floor(robot, MOST_PER_CELL, all_water);
    map_floor(robot, MOST_PER_CELL, all_road);
    assert_int_equal(byte_at(robot->map, RELIEF_LAYER_COST, 2.05, 1.05), RELIEF_COST_LETHAL);
    for (int i = 0; i < 3; i++)
        map_floor(robot, MOST_PER_CELL, all_road);
    assert_between(byte_at(robot->map, RELIEF_LAYER_COST, 2.05, 1.05), 0, 5);
    assert_int_equal(byte_at(robot->map, RELIEF_LAYER_REASON, 2.05, 1.05), RELIEF_REASON_OPEN);
    free_robot(robot);
}

TEST(a_class_only_ever_raises_a_cost) {
    sim_world world = SWELL;
    sim_add_box(&world, 4, -1.7, 0.5, 0.5, -1, 0.6);
    painted_robot *robot = start_robot(new_robot(world));
    painted_robot *plain = new_robot(world);
    plain->rig.config.attributes = (relief_attribute_config){0};
    start_robot(plain);
    scan_along(robot, -1, 2, 0, LABELLED);
    scan_along(plain, -1, 2, 0, LABELLED);

    relief_grid heights = relief_map_layer(robot->map, RELIEF_LAYER_ELEVATION);
    size_t cells = (size_t)heights.width * heights.height;
    assert_memory_equal(heights.values, relief_map_layer(plain->map, RELIEF_LAYER_ELEVATION).values, 4 * cells);
    const uint8_t *costs = relief_map_layer(robot->map, RELIEF_LAYER_COST).values;
    const uint8_t *shapes = relief_map_layer(plain->map, RELIEF_LAYER_COST).values;
    for (size_t i = 0; i < cells; i++)
        assert_true(costs[i] >= shapes[i] || costs[i] == RELIEF_COST_LETHAL);
    assert_between(share_of_byte(robot->map, RELIEF_LAYER_COST, POND, RELIEF_COST_LETHAL), 0.97, 1);
    assert_between(share_of_byte(robot->map, RELIEF_LAYER_REASON, POND, RELIEF_REASON_CLASS), 0.97, 1);
    assert_between(share_of_byte(robot->map, RELIEF_LAYER_COST, (area){3, -2.4, 3.5, -1}, MUD_COST), 0.97, 1);
    assert_int_equal(byte_at(robot->map, RELIEF_LAYER_REASON, 3.78, -1.65), RELIEF_REASON_OBSTACLE);
    assert_int_equal(byte_at(robot->map, RELIEF_LAYER_INFLATED_COST, 4, 0.75), RELIEF_COST_INSCRIBED);
    free_robot(robot);
    free_robot(plain);
}

TEST(no_cell_between_the_rings_of_a_scan_is_free_in_a_pond) {
    painted_robot *robot = start_robot(new_robot(SWELL));
    render_scan(robot, 0, 0);
    for (size_t i = 0; i < robot->frame.cloud.count; i++)
        robot->classes[i] = WATER;
    map_scan(robot);
    int filled = 0;
    FOR_CELLS(((area){-6, -6, 6, 6})) {
        assert_between(byte_at(robot->map, RELIEF_LAYER_COST, x, y), RELIEF_COST_LETHAL, RELIEF_COST_UNKNOWN);
        if (byte_at(robot->map, RELIEF_LAYER_FILLED, x, y) != RELIEF_HEIGHT_FILLED) continue;
        filled++;
        assert_near(attribute_at(robot->map, "terrain_confidence", x, y), 0, 0);
        assert_near(attribute_at(robot->map, "warmth", x, y), warmth_at(x, y), 0.8);
    }
    assert_between(filled, 500, 14400);
    free_robot(robot);
}

TEST(neither_a_roof_nor_a_passer_by_hides_the_class_of_the_ground) {
    sim_world world = SWELL;
    sim_add_box(&world, 4, -1.7, 2, 1.4, 1.7, 1.9);
    sim_box *visitor = sim_add_box(&world, 3.45, 1.45, 0.3, 0.3, -1, 1);
    visitor->appears = 1.5;
    visitor->vanishes = 3.5;
    painted_robot *robot = start_robot(new_robot(world));
    scan_along(robot, -1, 2, 0, LABELLED);
    scan_along(robot, 2, -1, 0, LABELLED);
    assert_between(share_of_class(robot->map, MIRE, MUD), 0.97, 1);
    area visited = {3.2, 1.2, 3.7, 1.7};
    assert_between(share_of_class(robot->map, visited, THING), 0.15, 1);
    scan_along(robot, -1, 2, 0, PLAIN);
    scan_along(robot, 2, 0, 0, PLAIN);
    assert_between(share_of_class(robot->map, visited, WATER), 0.9, 1);
    free_robot(robot);
}

static double surveyed_share(relief_survey *survey, relief_layer layer, area a, int value) {
    assert_ok(relief_survey_capture(survey, &error));
    int cells = 0;
    int matching = 0;
    FOR_CELLS(a) {
        uint8_t byte;
        relief_region cell = {(int64_t)floor(10 * x), (int64_t)floor(10 * y), 1, 1};
        assert_ok(relief_survey_read(survey, layer, cell, &byte, &error));
        cells++;
        matching += byte == value;
    }
    return (double)matching / cells;
}

TEST(layers_and_their_costs_slide_out_and_come_back) {
    painted_robot *robot = start_robot(new_robot(SWELL));
    scan_along(robot, -1, 2, 0, LABELLED);
    float warmth = attribute_at(robot->map, "warmth", 3.55, 1.55);
    for (int is_outside = 0; is_outside < 2; is_outside++) {
        if (is_outside) scan_along(robot, 2, 16, 0, BLIND);
        assert_between(surveyed_share(robot->survey, RELIEF_LAYER_COST, POND, RELIEF_COST_LETHAL), 0.97, 1);
        assert_between(surveyed_share(robot->survey, RELIEF_LAYER_REASON, MIRE, RELIEF_REASON_CLASS), 0.97, 1);
        assert_near(surveyed_share(robot->survey, RELIEF_LAYER_INFLATED_COST, (area){3.5, 0.7, 4.5, 0.9}, 253), 1, 0);
        float values[2];
        assert_ok(relief_survey_read_attribute(robot->survey, "warmth", (relief_region){34, 15, 2, 1}, values, &error));
        assert_near(values[1], warmth, 0);
    }
    assert_near(share_of_class(robot->map, (area){11, -3, 22, 3}, WATER), 0, 0);
    scan_along(robot, 16, 2, 0, BLIND);
    assert_between(share_of_byte(robot->map, RELIEF_LAYER_COST, POND, RELIEF_COST_LETHAL), 0.97, 1);
    scan_along(robot, 2, -1, 0, PLAIN);
    assert_between(share_of_byte(robot->map, RELIEF_LAYER_COST, POND, RELIEF_COST_LETHAL), 0.97, 1);
    scan_along(robot, -1, -12, 0, BLIND);
    assert_between(surveyed_share(robot->survey, RELIEF_LAYER_COST, POND, RELIEF_COST_LETHAL), 0.97, 1);
    assert_refused(relief_survey_read_attribute(robot->survey, "wetness", (relief_region){0}, NULL, &error), "wetness");
    free_robot(robot);
}

static void check_resumed(const char *path, const relief_rig *rig, int pond_cost) {
    relief_mapping *resumed;
    assert_ok(relief_mapping_resume(path, rig, &resumed, &error));
    relief_survey *survey = relief_mapping_survey(resumed);
    assert_between(surveyed_share(survey, RELIEF_LAYER_COST, POND, pond_cost), 0.97, 1);
    assert_between(surveyed_share(survey, RELIEF_LAYER_COST, MIRE, MUD_COST), 0.97, 1);
    assert_between(share_of_byte(relief_mapping_map(resumed), RELIEF_LAYER_COST, (area){4.2, 1, 5, 2.4}, pond_cost),
                   0.97, 1);
    relief_mapping_destroy(resumed);
}

/* The edge of the window ends up in the pond, so both the mapper and the survey hold some of it. */
TEST(costs_hold_after_resuming_and_regrading) {
    painted_robot *robot = new_robot(SWELL);
    relief_mapping *mapping;
    assert_ok(relief_mapping_create(&robot->rig, &mapping, &error));
    for (int i = 0; i < 28; i++) {
        render_scan(robot, 0.4 * i - 0.4, 0);
        assert_ok(relief_mapping_add(mapping, &robot->frame, &error));
    }
    assert_between(relief_map_layer(relief_mapping_map(mapping), RELIEF_LAYER_COST).origin[0], 3.1, 4.1);
    char path[] = "/tmp/relief-attributes-XXXXXX";
    close(mkstemp(path));
    assert_ok(relief_mapping_save(mapping, path, &error));
    relief_mapping_destroy(mapping);

    check_resumed(path, NULL, RELIEF_COST_LETHAL);
    relief_rig rig = robot->rig;
    rig.config.robot.max_step = 0.4f;
    check_resumed(path, &rig, RELIEF_COST_LETHAL);
    rig.config.attributes = (relief_attribute_config){.count = 1, .list = {{.name = "added"}}};
    check_resumed(path, &rig, RELIEF_COST_LETHAL);
    rig.config.attributes = three_attributes();
    rig.config.attributes.classes[0].cost = 90;
    check_resumed(path, &rig, 90);
    rig.config.attributes.list[WARMTH].type = RELIEF_ATTRIBUTE_COLOUR;
    assert_refused(relief_mapping_resume(path, &rig, &mapping, &error), "warmth");
    unlink(path);
    free_robot(robot);
}

TEST(a_copied_frame_keeps_its_fields) {
    painted_robot *robot = start_robot(new_robot(SWELL));
    render_scan(robot, 1, 0);
    void *memory = malloc(relief_frame_bytes(&robot->frame));
    robot->frame = relief_frame_copy(&robot->frame, memory);
    memset(robot->classes, 0, sizeof robot->classes);
    map_scan(robot);
    assert_between(share_of_class(robot->map, POND, WATER), 0.1, 1);
    assert_near(share_of_class(robot->map, POND, MUD), 0, 0);
    free(memory);
    free_robot(robot);
}

TEST(bad_settings_and_fields_are_refused) {
    relief_attribute_config config = three_attributes();
    static const char *const names[][2] = {{"../up", "must be a letter"},
                                           {"", "must be a letter"},
                                           {"Cost", "every map has"},
                                           {"TERRAIN_confidence", "two"}};
    for (int i = 0; i < LENGTH(names); i++) {
        stpcpy(config.list[WARMTH].name, names[i][0]);
        assert_refused(relief_attribute_check_config(&config, &error), names[i][1]);
    }
    config = three_attributes();
    config.classes[1].cost = RELIEF_COST_UNKNOWN;
    assert_refused(relief_attribute_check_config(&config, &error), "costs 255");
    config.classes[1] = config.classes[0];
    assert_refused(relief_attribute_check_config(&config, &error), "twice");
    config.classes[1].attribute = WARMTH;
    assert_refused(relief_attribute_check_config(&config, &error), "must be class");

    painted_robot *robot = start_robot(new_robot(SWELL));
    render_scan(robot, 0, 0);
    robot->frame.cloud.fields[WARMTH].stride = 4;
    assert_refused(relief_map_add_frame(robot->map, &robot->frame, &error), "overlap");
    robot->frame.cloud.fields[WARMTH].format = RELIEF_FORMAT_RGB8;
    assert_refused(relief_map_add_frame(robot->map, &robot->frame, &error), "given colours");
    free_robot(robot);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_become_layers_where_their_points_lie),
        cmocka_unit_test(numbers_are_averaged_and_classes_are_voted_on),
        cmocka_unit_test(one_frame_does_not_overturn_a_class_but_a_lasting_change_does),
        cmocka_unit_test(a_class_only_ever_raises_a_cost),
        cmocka_unit_test(no_cell_between_the_rings_of_a_scan_is_free_in_a_pond),
        cmocka_unit_test(neither_a_roof_nor_a_passer_by_hides_the_class_of_the_ground),
        cmocka_unit_test(layers_and_their_costs_slide_out_and_come_back),
        cmocka_unit_test(costs_hold_after_resuming_and_regrading),
        cmocka_unit_test(a_copied_frame_keeps_its_fields),
        cmocka_unit_test(bad_settings_and_fields_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
