/* The trace of a frame's returns, against scenes whose every return is known, and against the frame's own report. */
#include <math.h>
#include <relief/returns.h>
#include <string.h>

#include "base/portable.h"
#include "support.h"

enum { CAPACITY = 1 << 17, SIDE = 81 };
#define LIDAR_HEIGHT 1.0f

static relief_return returns[CAPACITY];

typedef struct planted_return {
    float at[3]; /* in the base frame */
    int fate;
} planted_return;

/* The post's returns lie close together. The others are alone in their cells. */
static const planted_return PLANTED[] = {
    {{0.1f, 0, 0.9f}, RELIEF_DROP_TOO_NEAR},
    {{150, 0, 0}, RELIEF_DROP_TOO_FAR},
    {{-0.5f, 0, 0.6f}, RELIEF_DROP_BODY},
    {{30, 2, 0}, RELIEF_DROP_OUTSIDE},
    {{-1.53f, 1.03f, 0.7f}, RELIEF_DROP_LONE},
    {{1.03f, -1.53f, -2}, RELIEF_DROP_UNDERGROUND},
    {{-1.03f, -1.53f, 9}, RELIEF_DROP_TOO_HIGH},
    {{1.53f, 1.03f, 0.40f}, RELIEF_FATE_ABOVE_GROUND},
    {{1.53f, 1.03f, 0.42f}, RELIEF_FATE_ABOVE_GROUND},
    {{1.53f, 1.03f, 0.44f}, RELIEF_FATE_ABOVE_GROUND},
};

static relief_map *map_with_lidar(void) {
    relief_map_config config = relief_map_default_config();
    config.robot.body_count = 1;
    config.robot.body[0] = (relief_box){{-0.6f, -0.1f, 0.5f}, {-0.4f, 0.1f, 0.7f}};
    relief_sensor_config lidar = relief_sensor_default_config(RELIEF_SENSOR_LIDAR);
    lidar.mount[2] = LIDAR_HEIGHT;
    relief_map *map;
    int index;
    assert_ok(relief_map_create(&config, &map, &error));
    assert_ok(relief_map_add_sensor(map, &lidar, &index, &error));
    return map;
}

/* A point without a reading, then the planted returns, then a floor. The robot looks along y, far from the origin. */
static void add_scan(relief_map *map, bool is_planted) {
    static float points[1 + LENGTH(PLANTED) + SIDE * SIDE][3];
    memset(points, 0, sizeof points);
    for (int i = 0; is_planted && i < LENGTH(PLANTED); i++) {
        memcpy(points[1 + i], PLANTED[i].at, sizeof *points);
        points[1 + i][2] -= LIDAR_HEIGHT;
    }
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        float *point = points[1 + LENGTH(PLANTED) + i];
        point[0] = 0.05f * (float)(i % SIDE) - 2.01f;
        point[1] = 0.05f * (float)row - 2.01f;
        point[2] = -LIDAR_HEIGHT;
    }
    relief_cloud cloud = {.points = points, .count = LENGTH(points), .point_bytes = sizeof *points};
    relief_pose pose = {
        .time = is_planted, .position = {500000, 4100000, 320}, .orientation = {0, 0, M_SQRT1_2, M_SQRT1_2}};
    assert_ok(relief_map_add_cloud(map, 0, &cloud, &pose, &error));
}

TEST(each_planted_return_has_its_place_and_its_fate) {
    relief_map *map = map_with_lidar();
    size_t count;
    add_scan(map, false);
    assert_refused(relief_map_returns(map, returns, &count, &error), "was not traced");
    assert_refused(relief_map_trace_next_frame(map, 0, &error), "from 1 to");
    assert_ok(relief_map_trace_next_frame(map, CAPACITY, &error));
    add_scan(map, true);
    assert_ok(relief_map_returns(map, returns, &count, &error));
    assert_int_equal(count, LENGTH(PLANTED) + SIDE * SIDE);
    for (int i = 0; i < LENGTH(PLANTED); i++) {
        assert_string_equal(relief_fate_label(returns[i].fate).name, relief_fate_label(PLANTED[i].fate).name);
        assert_near(returns[i].offset[0], -PLANTED[i].at[1], 0.01);
        assert_near(returns[i].offset[1], PLANTED[i].at[0], 0.01);
        assert_near(returns[i].offset[2], PLANTED[i].at[2], 0.01);
    }
    for (size_t i = LENGTH(PLANTED); i < count; i++) {
        assert_int_equal(returns[i].fate, RELIEF_FATE_GROUND);
        assert_near(returns[i].offset[2], 0, 0.002);
    }

    assert_ok(relief_map_trace_next_frame(map, 100, &error));
    add_scan(map, true);
    assert_ok(relief_map_returns(map, returns, &count, &error));
    assert_between((double)count, 80, 100);
    add_scan(map, true);
    assert_refused(relief_map_returns(map, returns, &count, &error), "was not traced");
    relief_map_destroy(map);
}

static size_t trace_frame(trip *run, double fates[RELIEF_FATE_COUNT]) {
    size_t count;
    assert_ok(relief_map_trace_next_frame(run->map, CAPACITY, &error));
    map_frame(run);
    assert_ok(relief_map_returns(run->map, returns, &count, &error));
    for (size_t i = 0; i < count; i++)
        fates[returns[i].fate]++;
    return count;
}

static sim_drive drive_past_a_wall(int sensors) {
    sim_drive drive = drive_with(sensors);
    sim_add_box(&drive.world, 4.05, 1, 0.2, 3, -1, 1.2);
    return drive;
}

/* A report counts a voxel of lone returns as one, so there the trace may show more. */
TEST(the_fates_of_whole_scans_add_up_to_their_reports) {
    trip *run = start_trip(drive_past_a_wall(LIDAR));
    for (int frame = 0; frame < 6 && render_frame(run); frame++) {
        double fates[RELIEF_FATE_COUNT] = {0};
        size_t count = trace_frame(run, fates);
        assert_int_equal(count, run->report.returns - run->report.dropped[RELIEF_DROP_INVALID]);
        for (int cause = RELIEF_DROP_INVALID + 1; cause < RELIEF_DROP_COUNT; cause++)
            assert_between(fates[cause], run->report.dropped[cause],
                           cause == RELIEF_DROP_LONE ? count : run->report.dropped[cause]);
        assert_true(fates[RELIEF_FATE_GROUND] > 1000 && fates[RELIEF_FATE_ABOVE_GROUND] > 10);
    }
}

TEST(a_camera_tells_the_ground_from_a_wall) {
    trip *run = start_trip(drive_past_a_wall(CAMERA));
    double fates[RELIEF_FATE_COUNT] = {0};
    assert_true(render_frame(run));
    size_t count = trace_frame(run, fates);
    const double *base = run->frame.pose.position;
    for (size_t i = 0; i < count; i++) {
        double height = base[2] + returns[i].offset[2];
        if (returns[i].fate == RELIEF_FATE_GROUND) assert_near(height, 0, 0.3);
        if (returns[i].fate == RELIEF_FATE_ABOVE_GROUND) assert_near(base[0] + returns[i].offset[0], 4.05, 0.3);
    }
    assert_true(fates[RELIEF_FATE_ABOVE_GROUND] > 100 && fates[RELIEF_FATE_GROUND] > 1000);
    double readings = run->report.returns - run->report.dropped[RELIEF_DROP_INVALID];
    assert_near(fates[RELIEF_DROP_TOO_FAR] / (double)count, run->report.dropped[RELIEF_DROP_TOO_FAR] / readings, 0.03);
}

static void *elevation_after(bool is_traced, size_t *bytes) {
    trip *run = start_trip(drive_past_a_wall(BOTH));
    for (int frame = 0; frame < 8 && render_frame(run); frame++) {
        if (is_traced) assert_ok(relief_map_trace_next_frame(run->map, 5000, &error));
        map_frame(run);
    }
    relief_grid grid = relief_map_layer(run->map, RELIEF_LAYER_ELEVATION);
    *bytes = sizeof(float) * grid.width * grid.height;
    void *copy = malloc(*bytes);
    if (!copy) abort();
    return memcpy(copy, grid.values, *bytes);
}

TEST(tracing_changes_nothing_in_the_map) {
    size_t bytes;
    void *plain = elevation_after(false, &bytes);
    void *traced = elevation_after(true, &bytes);
    assert_memory_equal(plain, traced, bytes);
    free(plain);
    free(traced);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_planted_return_has_its_place_and_its_fate),
        cmocka_unit_test(the_fates_of_whole_scans_add_up_to_their_reports),
        cmocka_unit_test(a_camera_tells_the_ground_from_a_wall),
        cmocka_unit_test(tracing_changes_nothing_in_the_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
