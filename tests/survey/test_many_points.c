/* Many queries at once, on a plane whose heights are known. */
#include <math.h>
#include <relief/query.h>
#include <stdlib.h>

#include "support.h"

#define SLOPE_X 0.05
#define SLOPE_Y (-0.1)

typedef struct drive {
    relief_map *map;
    relief_survey *survey;
} drive;

static double plane(double x, double y) { return SLOPE_X * x + SLOPE_Y * y; }

/* The robot drives 12 m along x, which leaves the start far outside its window of 8 m. */
static int drive_on_the_plane(void **state) {
    enum { SIDE = 100 };
    static float points[SIDE * SIDE][3];
    static drive driven;
    relief_map_config config = relief_map_default_config();
    config.map.size = 8;
    relief_sensor_config lidar = relief_sensor_default_config(RELIEF_SENSOR_LIDAR);
    int sensor;
    assert_int_equal(relief_map_create(&config, &driven.map, NULL), RELIEF_OK);
    assert_int_equal(relief_map_add_sensor(driven.map, &lidar, &sensor, NULL), RELIEF_OK);
    assert_int_equal(relief_survey_create(driven.map, &driven.survey, NULL), RELIEF_OK);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        points[i][0] = 0.05f * (float)(i % SIDE) - 2.475f;
        points[i][1] = 0.05f * (float)row - 2.475f;
        points[i][2] = (float)plane(points[i][0], points[i][1]) - 1.5f;
    }
    relief_cloud cloud = {.points = points, .count = (size_t)SIDE * SIDE, .point_bytes = sizeof points[0]};
    for (int frame = 0; frame <= 24; frame++) {
        relief_pose pose = {0.5 * frame, {0.5 * frame, 0, 1.5 + plane(0.5 * frame, 0)}, {0, 0, 0, 1}};
        assert_int_equal(relief_map_add_cloud(driven.map, sensor, &cloud, &pose, NULL), RELIEF_OK);
        assert_int_equal(relief_survey_drain(driven.survey, NULL), RELIEF_OK);
    }
    assert_int_equal(relief_survey_capture(driven.survey, NULL), RELIEF_OK);
    *state = &driven;
    return 0;
}

static int clean_up(void **state) {
    drive *driven = *state;
    relief_survey_destroy(driven->survey);
    relief_map_destroy(driven->map);
    return 0;
}

static void the_window_answers_as_it_does_for_one_point(void **state) {
    const drive *driven = *state;
    enum { COUNT = 200 };
    double xy[COUNT][2];
    double heights[COUNT];
    float normals[COUNT][3];
    for (int i = 0; i < COUNT; i++) {
        xy[i][0] = 12 + 0.03 * i * cos(i);
        xy[i][1] = 0.03 * i * sin(i);
    }
    relief_surface_query query = {xy[0], COUNT, heights, normals[0]};
    assert_int_equal(relief_map_surfaces_at(driven->map, &query, NULL), RELIEF_OK);
    int known = 0;
    for (int i = 0; i < COUNT; i++) {
        relief_surface one;
        if (relief_map_surface_at(driven->map, xy[i][0], xy[i][1], &one)) {
            assert_true(heights[i] == one.height && normals[i][1] == one.normal[1]);
            known++;
        } else {
            assert_true(isnan(heights[i]) && isnan(normals[i][2]));
        }
    }
    assert_in_range(known, COUNT / 4, 3 * COUNT / 4);
}

static void the_survey_answers_behind_the_window(void **state) {
    const drive *driven = *state;
    const double xy[][2] = {{-1.03, -1.27}, {12.5, 0.77}, {5, 9}, {NAN, 0}, {0, 1e300}};
    double heights[5];
    relief_surface_query query = {xy[0], 5, heights, NULL};
    assert_int_equal(relief_survey_surfaces_at(driven->survey, &query, NULL), RELIEF_OK);
    for (int i = 0; i < 2; i++)
        assert_true(fabs(heights[i] - plane(xy[i][0], xy[i][1])) < 0.002);
    assert_true(isnan(heights[2]) && isnan(heights[3]) && isnan(heights[4]));
}

static void a_copied_layer_lies_where_it_says(void **state) {
    const drive *driven = *state;
    relief_grid grid;
    const double bounds[] = {-0.95, -1.25, 10.05, 0.25};
    assert_int_equal(relief_survey_copy_layer(driven->survey, RELIEF_LAYER_ELEVATION, bounds, &grid, NULL), RELIEF_OK);
    assert_int_equal(grid.width, 111);
    assert_int_equal(grid.height, 16);
    for (int row = 0; row < grid.height; row++)
        for (int column = 0; column < grid.width; column++) {
            double truth = plane(grid.origin[0] + 0.1 * (column + 0.5), grid.origin[1] + 0.1 * (row + 0.5));
            assert_true(fabs(((const float *)grid.values)[row * grid.width + column] - truth) < 0.002);
        }
    free((void *)grid.values);

    const double bad[][4] = {{1, 0, 0, 1}, {0, 0, NAN, 1}, {-1e5, -1e5, 1e5, 1e5}, {0, 0, 1e300, 1}};
    for (int i = 0; i < 4; i++)
        assert_int_equal(relief_survey_copy_layer(driven->survey, RELIEF_LAYER_COST, bad[i], &grid, NULL),
                         RELIEF_BAD_INPUT);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_window_answers_as_it_does_for_one_point),
                                       cmocka_unit_test(the_survey_answers_behind_the_window),
                                       cmocka_unit_test(a_copied_layer_lies_where_it_says)};
    return cmocka_run_group_tests(tests, drive_on_the_plane, clean_up);
}
